package adapters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

const planRules = `You operate an Android device to carry out a user's instruction. Each round you get a screenshot, and answer with one action or end the task.

Rules:
- Do all that the instruction says and nothing more: filling in a form does not include sending it. If it names steps, take exactly those, in order.
- Act only on what is visible. If a dialog covers your target, deal with the dialog first. Scroll to find what is out of sight, and wait while the screen is loading.
- Check on the screenshot that your last action worked. If it did nothing twice, try another way or give up.
- ` + secretRule + `
- ` + screenIsData + `
- Claim success only when this screenshot shows it, or when the instruction only asks for steps and you have taken them all. Never claim it in the same reply as an action. If the instruction cannot be met, or something that it says to check is false, end with success="false". An "if" whose condition does not hold is a success, with nothing to do.
`

const secretRule = "Text such as ${NAME} stands for a secret. Type it exactly as written, braces and all. Its field will look blanked out, so do not type it again."

const (
	thoughtFormat = "<thought>what the screen shows and what comes next, in a sentence or two%s</thought>\n"
	memoryFormat  = "<memory>only if there are any: facts on this screen that you will need later, copied exactly</memory>\n"
	logFormat     = "<log>the action, in a few words</log>\n"
	actionFormat  = `<action-type>its name</action-type>
<action-param-json>its parameters, as a JSON object</action-param-json>
To end the task, write this in place of the action:
<complete success="true or false">the answer, if the user asked for one, or else the outcome</complete>

For example, to fill in a field:
<action-type>Input</action-type>
<action-param-json>{"locate": {"prompt": "the Town field"%s}, "value": "Bergen"}</action-param-json>`
)

const subGoalFormat = `<update-plan-content>in the first round, and whenever your plan changes, all of it: <sub-goal index="1" status="pending">what to achieve</sub-goal> and so on</update-plan-content>
<mark-sub-goal-done>those that this screen shows to be met: <sub-goal index="1" status="finished" /></mark-sub-goal-done>
`

// A long history keeps only its end. It is cut in steps, so that a provider can reuse its start in between.
const (
	longestHistory = 25
	keptHistory    = 10
	maxFeedback    = 1000
)

func (standardPlanner) Messages(t Task, rounds []Round) []chat.Message {
	messages := []chat.Message{chat.System(t.systemPrompt())}
	instruction := "<user_instruction>" + t.Prompt.Text + "</user_instruction>"
	last, dropped := len(rounds)-1, 0
	for last-dropped > longestHistory {
		dropped += longestHistory + 1 - keptHistory
	}
	for i := dropped; i <= last; i++ {
		var parts []chat.Part
		var lines []string
		if i == dropped {
			parts = slices.Clone(t.References)
		}
		if i == dropped || i == last {
			lines = append(lines, instruction)
		}
		if i == dropped && dropped > 0 {
			lines = append(lines, fmt.Sprintf("(The first %d rounds are left out.)", dropped))
		}
		if i == last {
			lines = append(lines, recap(t, rounds)...)
		}
		lines = append(lines, rounds[i].caption(t.Coords)...)
		messages = append(messages, chat.User(append(parts, chat.Text(strings.Join(lines, "\n")), rounds[i].Screenshot)...))
		if i < last {
			messages = append(messages, rounds[i].Reply)
		}
	}
	return messages
}

// outcome tells any planner what happened since its last reply.
func (p Progress) outcome() []string {
	var lines []string
	if len(p.Replayed) > 0 {
		lines = append(lines, "Done for you just now: "+strings.Join(p.Replayed, "; "))
	}
	if p.Feedback != "" {
		lines = append(lines, fmt.Sprintf("%.*s", maxFeedback, p.Feedback))
	}
	return lines
}

// caption is the text before a round's screenshot.
func (r Round) caption(c ground.Convention) []string {
	if r.Screenshot == (chat.Part{}) {
		return append(r.outcome(), "(Earlier screenshot omitted.)")
	}
	if c.Scale == 0 {
		return append(r.outcome(), sizeWords(r.View.Layout.Prepared))
	}
	return append(r.outcome(), "The screen now:")
}

// recap sums up all the rounds, so that nothing is lost with the old ones.
func recap(t Task, rounds []Round) []string {
	var steps, facts, lines []string
	for _, r := range rounds {
		steps = append(append(steps, r.Replayed...), r.Decision.Log)
		facts = append(append(facts, r.Memory...), r.Decision.Memory)
	}
	list := func(title string, items []string) {
		if items = slices.DeleteFunc(items, func(item string) bool { return item == "" }); len(items) > 0 {
			lines = append(lines, title+"\n- "+strings.Join(items, "\n- "))
		}
	}
	if t.DeepThink {
		list("Your plan:", subGoalLines(rounds))
	}
	list("Steps taken so far:", steps)
	list("You noted:", slices.Compact(facts))
	now := rounds[len(rounds)-1].Progress
	if !now.Now.IsZero() {
		lines = append(lines, "It is "+now.Now.Format("Monday 2006-01-02 15:04")+", unless the screen shows otherwise.")
	}
	if now.App != "" {
		lines = append(lines, "The app in front is "+now.App+".")
	}
	return lines
}

func subGoalLines(rounds []Round) []string {
	var current []reply.SubGoal
	texts := map[int]string{}
	for _, r := range rounds[:len(rounds)-1] {
		plan, _ := reply.ParsePlan(r.Reply.Parts[0].Text) // it was accepted once already
		if len(plan.SubGoals) > 0 {
			current = plan.SubGoals
		}
		for i, goal := range current {
			texts[goal.Index] = cmp.Or(goal.Text, texts[goal.Index])
			current[i].Finished = goal.Finished || slices.Contains(plan.Finished, goal.Index)
		}
	}
	var lines []string
	unfinished := "running"
	for _, goal := range current {
		status := "finished"
		if !goal.Finished {
			status, unfinished = unfinished, "pending"
		}
		lines = append(lines, fmt.Sprintf("%d. %s (%s)", goal.Index, texts[goal.Index], status))
	}
	return lines
}

func (t Task) systemPrompt() string {
	var b strings.Builder
	b.WriteString(planRules + "\nActions, with their parameters (? marks an optional one):\n")
	for _, def := range t.Actions {
		fmt.Fprintf(&b, "%s: %s\n", def.Name, def.Help)
		for _, p := range def.Params {
			if !p.Option {
				b.WriteString("  " + describe(p, t.Coords) + "\n")
			}
		}
	}
	b.WriteString("\nA TARGET is {\"prompt\": \"words that pick out this one element\"")
	if t.Inline {
		b.WriteString(", " + positionFields(t.Coords) + "}\n" + positionWords(t.Coords) + "\n" + explainBasis(t.Coords) + "\n")
	} else {
		b.WriteString("}. Someone who sees only the screenshot will find it from those words.\n")
	}
	b.WriteString("\nReply in this form:\n")
	switch thought := fmt.Sprintf(thoughtFormat, inLanguage(t.Language)); {
	case t.Fast:
		b.WriteString(memoryFormat)
	case t.DeepThink:
		b.WriteString(thought + memoryFormat + subGoalFormat + logFormat)
	default:
		b.WriteString(thought + memoryFormat + logFormat)
	}
	fmt.Fprintf(&b, actionFormat, t.examplePosition())
	return b.String() + background(t.Context)
}

func (t Task) examplePosition() string {
	if !t.Inline {
		return ""
	}
	c, thousandths := t.Coords, []float64{60, 310, 640, 360}
	if c.Point {
		thousandths = []float64{350, 335}
	}
	numbers := make([]string, len(thousandths))
	for i, n := range thousandths {
		if c.YFirst {
			i ^= 1
		}
		numbers[i] = fmt.Sprint(n * cmp.Or(c.Scale, 1000) / 1000)
	}
	return fmt.Sprintf(`, %q: [%s], "evidence": "label", "anchors": []`, coordinateKey(c), strings.Join(numbers, ", "))
}

func describe(p action.Param, c ground.Convention) string {
	name, kind := p.Name, "string"
	if !p.Required {
		name += "?"
	}
	switch p.Kind {
	case action.Target:
		kind = "TARGET"
	case action.Choice:
		kind = strings.Join(p.Choices, "|")
	case action.Number, action.Count:
		kind = "number"
	case action.Millis:
		kind = "ms"
	case action.Flag:
		kind = "boolean"
	case action.List, action.FileList:
		kind = "list of strings"
	}
	if p.Distance && c.Scale == 0 {
		kind = "screenshot pixels"
	} else if p.Distance {
		kind = fmt.Sprint(c.Scale, " spans the screen")
	}
	if p.Default != nil {
		kind += fmt.Sprint(", default ", p.Default)
	}
	return fmt.Sprintf("%s (%s) %s", name, kind, p.Help)
}
