package sim

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// A grammar is the format of a model that was trained on one. It writes positions in no other, whatever it is asked.
type grammar struct {
	point   func(c *chat, xy []float64) string
	missing string                       // "not found"; a model with no such reply points at the middle of the screen
	move    func(c *chat, m move) string // nil if it only locates
	asksFor string                       // marks a prompt that asks for a move
	goal    *regexp.Regexp               // finds the goal in such a prompt, and any history that is given as text
}

var (
	uiTARSGrammar = &grammar{move: (*chat).uiTARSMove, asksFor: "Thought:", goal: regexp.MustCompile(`(?s)(?:.*User Instruction)?(.*)()`),
		point: func(_ *chat, xy []float64) string { return "Action: click(start_box='(" + pair(xy) + ")')" }}

	autoGLMGrammar = &grammar{move: (*chat).autoGLMMove, asksFor: "Swipe", goal: regexp.MustCompile(`(?s)(.*)()`),
		missing: `<answer>finish(message="` + notThere + `")</answer>`,
		point: func(_ *chat, xy []float64) string {
			return `<answer>do(action="Tap", element=` + toJSON(xy) + ")</answer>"
		}}

	owlGrammar = &grammar{asksFor: "mobile_use", goal: regexp.MustCompile(`(?s)(.*?)(?:Previous actions:\s*(?:None)?(.*))?\z`),
		missing: toolCall("computer_use", object{"action": "terminate", "status": "failure"}),
		point: func(_ *chat, xy []float64) string {
			return toolCall("computer_use", object{"action": "left_click", "coordinate": xy})
		},
		move: func(c *chat, m move) string { return "Action: " + m.why + "\n" + c.mobileUseCall(m, false) }}

	maiGrammar = &grammar{asksFor: "mobile_use", goal: owlGrammar.goal,
		point: func(_ *chat, xy []float64) string {
			return "<grounding_think>That is the one.</grounding_think>\n<answer>\n" + toJSON(object{"coordinate": xy}) + "\n</answer>"
		},
		move: func(c *chat, m move) string {
			return "<thinking>\n" + m.why + "\n</thinking>\n" + c.mobileUseCall(m, true)
		}}

	venusGrammar = &grammar{move: (*chat).venusMove, asksFor: "<conclusion>", goal: regexp.MustCompile(`(?s)(?:.*用户任务)?(.*?)(?:#+ *先前的动作(.*))?\z`),
		missing: "[-1,-1]", point: func(_ *chat, xy []float64) string { return toJSON(xy) }}

	gelabGrammar = &grammar{move: (*chat).gelabMove, asksFor: "SLIDE", goal: regexp.MustCompile(`(?s)(?:.*用户指令：)?(.*?)(?:历史动作：(?:暂无)?(.*))?\z`),
		missing: "<THINK> No. </THINK>\nexplain:Stop\taction:ABORT\tvalue:" + notThere + "\tsummary:Stopped",
		point: func(_ *chat, xy []float64) string {
			return "<THINK> There. </THINK>\nexplain:Tap it\taction:CLICK\tpoint:" + pair(xy) + "\tsummary:Tapped"
		}}

	holoGrammar = &grammar{point: func(_ *chat, xy []float64) string { return toJSON(object{"x": xy[0], "y": xy[1]}) }}
)

func pair(xy []float64) string { return fmt.Sprintf("%g,%g", xy[0], xy[1]) }

func toolCall(function string, arguments object) string {
	return fmt.Sprintf("<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>", function, toJSON(arguments))
}

// answerIn replies to a request to locate or to plan.
func (c *chat) answerIn(g *grammar) (Kind, string) {
	if g.move != nil && (strings.Contains(c.prompt, g.asksFor) || strings.Contains(c.prompt, "<action-type>")) {
		m := g.goal.FindStringSubmatch(c.words)
		if history := strings.TrimSpace(m[2]); history != "" {
			c.replies = append([]string{history}, c.replies...)
		}
		return Plan, g.move(c, c.plan(between(m[1], "user_instruction")))
	}
	switch e, _ := c.target(c.words); {
	case e != nil:
		return Locate, g.point(c, c.center(e.Box))
	case g.missing != "":
		return Locate, g.missing
	}
	return Locate, g.point(c, c.coordinates(float64(c.size.X)/2, float64(c.size.Y)/2))
}

// mobileUseCall writes GUI-Owl's call, or with mai MAI-UI's variant of it.
func (c *chat) mobileUseCall(m move, mai bool) string {
	var arguments object
	switch m = focusFirst(m); m.kind {
	case finished:
		arguments = object{"action": "terminate", "status": "success"}
	case failed:
		arguments = object{"action": "terminate", "status": either(mai, "fail", "failure")}
	case tapping:
		arguments = object{"action": "click", "coordinate": c.center(m.on.Box)}
	case typing:
		arguments = object{"action": "type", "text": m.text}
	case scrolling:
		from, to := c.stroke(m.text)
		arguments = either(mai, object{"action": "swipe", "direction": either(m.text == "down", "up", "down")},
			object{"action": "swipe", "coordinate": from, "coordinate2": to})
	case launching:
		arguments = object{"action": "open", "text": m.text}
	case goingBack:
		arguments = object{"action": "system_button", "button": either(mai, "back", "Back")}
	case goingHome:
		arguments = object{"action": "system_button", "button": either(mai, "home", "Home")}
	case waiting:
		arguments = either(mai, object{"action": "wait"}, object{"action": "wait", "time": 0.2})
	}
	return toolCall("mobile_use", arguments)
}

var escapeQuotes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace

func (c *chat) venusMove(m move) string {
	var call string
	switch m = focusFirst(m); m.kind {
	case finished, failed:
		call = "Finished(content='" + escapeQuotes(m.why) + "')"
	case tapping:
		call = "Click(box=(" + pair(c.center(m.on.Box)) + "))"
	case typing:
		call = "Type(content='" + escapeQuotes(m.text) + "')"
	case scrolling:
		from, to := c.stroke(m.text)
		call = "Scroll(start=(" + pair(from) + "), end=(" + pair(to) + "))"
	case launching:
		call = "Launch(app='" + m.text + "')"
	case goingBack:
		call = "PressBack()"
	case goingHome:
		call = "PressHome()"
	case waiting:
		call = "Wait()"
	}
	return fmt.Sprintf("<think>%s</think>\n<action>%s</action>\n<conclusion>%[1]s %[3]s</conclusion>", m.why, call, m.text)
}

func (c *chat) gelabMove(m move) string {
	var call string
	switch m.kind {
	case finished:
		call = "COMPLETE\treturn:" + m.why
	case failed:
		call = "ABORT\tvalue:" + m.why
	case tapping:
		call = "CLICK\tpoint:" + pair(c.center(m.on.Box))
	case typing:
		call = "TYPE\tvalue:" + m.text + "\tpoint:" + pair(c.center(m.on.Box))
	case scrolling:
		from, to := c.stroke(m.text)
		call = "SLIDE\tpoint1:" + pair(from) + "\tpoint2:" + pair(to)
	case launching:
		call = "AWAKE\tvalue:" + m.text
	case goingBack, goingHome:
		// It has no action for either, so it taps the navigation bar.
		x := c.sight.Size.W/2 - either(m.kind == goingBack, 80.0, 0)
		call = "CLICK\tpoint:" + pair(c.center(rect{X: x - 1, Y: c.sight.Size.H - navBarHeight, W: 2, H: navBarHeight}))
	case waiting:
		call = "WAIT\tvalue:0.2"
	}
	before, _, _ := strings.Cut(cmp.Or(c.replies...), "\n")
	return fmt.Sprintf("<THINK> %s </THINK>\nexplain:%[1]s\taction:%s\tsummary:%s %[1]s %[4]s.", m.why, call, before, m.text)
}
