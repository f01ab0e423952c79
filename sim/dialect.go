package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strings"

	"droidscene/sim/internal/scene"
)

// A dialect is how a family of models writes positions.
type dialect struct {
	scale         float64 // the value at the far edge; 0 for pixels
	point         bool
	yFirst        bool
	tokens        bool     // it locates with special tokens instead of JSON
	boxTokens     bool     // as a planner, it writes start_box='(x,y)' rather than point='<point>x y</point>'
	resized       bool     // its pixels are those of the picture rounded to multiples of 28
	shortSide     int      // it shrinks a larger picture to this, and answers in those pixels
	longSide      int      // likewise
	noTemperature bool     // it refuses a request that sets one
	grammar       *grammar // nil if it writes whichever format it is asked for
}

var dialects = func() map[string]dialect {
	all := map[string]dialect{
		"qwen2.5-vl": {}, "gpt-5": {}, "gpt-6": {}, "claude": {longSide: 1568, noTemperature: true}, "gemma": {scale: 1000, yFirst: true},
		"gemini": {scale: 1000, yFirst: true}, "deepseek": {scale: 1000, point: true, tokens: true},
		"kimi": {scale: 1, point: true}, "kimi3": {scale: 1, point: true},
		"vlm-ui-tars": {scale: 1000, boxTokens: true, grammar: uiTARSGrammar}, "vlm-ui-tars-1.5": {resized: true, boxTokens: true, grammar: uiTARSGrammar},
		"auto-glm": {scale: 1000, grammar: autoGLMGrammar}, "auto-glm-multilingual": {scale: 1000, grammar: autoGLMGrammar},
		"gui-owl": {scale: 1000, grammar: owlGrammar}, "mai-ui": {scale: 999, grammar: maiGrammar},
		"ui-venus": {scale: 1000, grammar: venusGrammar}, "gelab": {scale: 1000, grammar: gelabGrammar},
		"holo": {scale: 1000, grammar: holoGrammar}, "holo-1.5": {resized: true, grammar: holoGrammar},
	}
	for family := range strings.FieldsSeq(`qwen3-vl qwen3 qwen3.5 qwen3.6 doubao-vision doubao-seed glm-v xiaomi-mimo
		vlm-ui-tars-doubao vlm-ui-tars-doubao-1.5`) {
		all[family] = dialect{scale: 1000}
	}
	return all
}()

// coordinates writes a pixel of the picture in the dialect.
func (c *chat) coordinates(x, y float64) []float64 {
	d, values := c.dialect, []float64{x, y}
	for i, side := range []float64{float64(c.size.X), float64(c.size.Y)} {
		v := min(max(values[i], 0), side-1)
		switch short, long := float64(min(c.size.X, c.size.Y)), float64(max(c.size.X, c.size.Y)); {
		case d.scale == 1:
			v = math.Round(v/(side-1)*1000) / 1000
		case d.scale > 0:
			v = math.Round(v / (side - 1) * d.scale)
		case d.longSide > 0 && long > float64(d.longSide):
			v = math.Floor(v * float64(d.longSide) / long)
		case d.resized:
			v = math.Floor(v * math.RoundToEven(side/28) * 28 / side)
		case d.shortSide > 0 && short > float64(d.shortSide):
			v = math.Floor(v * float64(d.shortSide) / short)
		default:
			v = math.Round(v)
		}
		values[i] = v
	}
	if d.yFirst {
		values[0], values[1] = values[1], values[0]
	}
	return values
}

func (c *chat) center(box rect) []float64 {
	x, y := c.sight.Place(box).Center()
	return c.coordinates(x-0.5, y-0.5)
}

func (c *chat) corners(box rect) []float64 {
	box = c.sight.Place(box)
	return append(c.coordinates(box.X, box.Y), c.coordinates(box.Right()-1, box.Bottom()-1)...)
}

// position is an element's place as the fields of a JSON object.
func (c *chat) position(e *scene.Element, evidence string) object {
	fields := object{"bbox": c.corners(e.Box)}
	if c.dialect.point {
		fields = object{"point": c.center(e.Box)}
	}
	maps.Copy(fields, c.basis(e, evidence))
	return fields
}

// basis is the fields that say what a target rests on, as far as they were asked for.
func (c *chat) basis(e *scene.Element, evidence string) object {
	fields := object{}
	if c.evidence {
		fields["evidence"] = evidence
	}
	if c.anchors {
		var named []rect
		if _, owner, owned := strings.Cut(e.Name, " of "); owned && evidence == "label" {
			named = c.sight.Near(owner, e.Box)
		}
		fields["anchors"] = c.boxes(named)
	}
	return fields
}

// boxes writes those of the places that are in the picture.
func (c *chat) boxes(places []rect) [][]float64 {
	all := [][]float64{}
	for _, box := range places {
		if !box.Within(c.sight.Part).Empty() {
			all = append(all, c.corners(box))
		}
	}
	return all
}

func toJSON(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return strings.TrimSpace(text.String())
}

func (c *chat) locate() string {
	e, evidence := c.target(c.words)
	if e == nil {
		return toJSON(object{either(c.dialect.point, "point", "bbox"): []int{}, "error": whyMissing(c.words)})
	}
	afterTokens := either(c.evidence, "\n"+toJSON(c.basis(e, evidence)), "")
	switch {
	case c.dialect.tokens && (strings.Contains(c.prompt, "｜ref｜") || strings.Contains(c.prompt, "|ref|")):
		return fmt.Sprintf("<｜｜ref｜｜>%s<｜｜/ref｜｜><｜｜box｜｜>[%s]<｜｜/box｜｜>", e.Name, toJSON(c.corners(e.Box))) + afterTokens
	case c.dialect.tokens:
		return fmt.Sprintf("<｜｜point｜｜>[%s]<｜｜/point｜｜>", toJSON(c.center(e.Box))) + afterTokens
	}
	return toJSON(c.position(e, evidence))
}

func (c *chat) standardMove(m move) string {
	var action string
	params := object{}
	switch m.kind {
	case finished, failed:
		return fmt.Sprintf("<thought>%s</thought>\n<complete success=\"%t\">%[1]s</complete>", m.why, m.kind == finished)
	case tapping:
		action = "Tap"
	case typing:
		action, params["value"] = "Input", m.text
	case scrolling:
		action, params["direction"], params["scrollType"] = "Scroll", m.text, "singleAction"
	case launching:
		action, params["uri"] = "Launch", m.text
	case goingBack:
		action = "AndroidBackButton"
	case goingHome:
		action = "AndroidHomeButton"
	case waiting:
		action, params["timeMs"] = "Sleep", 200
	}
	if m.on != nil {
		locate := c.position(m.on, "label")
		locate["prompt"], params["locate"] = "the "+m.on.Name, locate
	}
	return fmt.Sprintf("<thought>This is the %s screen. %s.</thought>\n<log>%[2]s</log>\n<action-type>%s</action-type>\n<action-param-json>%s</action-param-json>",
		c.sight.Screen, m.why, action, toJSON(params))
}

// focusFirst turns typing into a tap for the planners that type only at the focus.
func focusFirst(m move) move {
	if m.kind == typing && !m.on.Focused {
		return tap(m.on)
	}
	return m
}

// stroke is a finger's path that reveals one side of the screen.
func (c *chat) stroke(side string) (from, to []float64) {
	row := rect{W: c.sight.Size.W, H: 1}
	low, high := c.center(row.Move(0, c.sight.Size.H*0.7)), c.center(row.Move(0, c.sight.Size.H*0.35))
	return either(side == "down", low, high), either(side == "down", high, low)
}

func (c *chat) uiTARSMove(m move) string {
	at := func(name string, xy []float64) string {
		if c.dialect.boxTokens {
			return fmt.Sprintf("%s_box='<|box_start|>(%g,%g)<|box_end|>'", name, xy[0], xy[1])
		}
		return fmt.Sprintf("point='<point>%g %g</point>'", xy[0], xy[1])
	}
	var call string
	switch m = focusFirst(m); m.kind {
	case finished, failed:
		call = "finished(content='" + escapeQuotes(m.why) + "')"
	case tapping:
		call = "click(" + at("start", c.center(m.on.Box)) + ")"
	case typing:
		call = "type(content='" + escapeQuotes(m.text) + "')"
	case scrolling:
		from, to := c.stroke(m.text)
		call = "scroll(" + at("start", from) + ", " + either(c.dialect.boxTokens && !c.dialect.resized, at("end", to), "direction='"+m.text+"'") + ")"
	case launching:
		call = "open_app(app_name='" + escapeQuotes(m.text) + "')"
	case goingBack:
		call = "press_back()"
	case goingHome:
		call = "press_home()"
	case waiting:
		call = "wait()"
	}
	return "Thought: " + m.why + "\nAction: " + call
}

func (c *chat) autoGLMMove(m move) string {
	var call string
	switch m = focusFirst(m); m.kind {
	case finished, failed:
		call = `finish(message="` + m.why + `")`
	case tapping:
		call = `do(action="Tap", element=` + toJSON(c.center(m.on.Box)) + ")"
	case typing:
		call = `do(action="Type", text="` + m.text + `")`
	case scrolling:
		from, to := c.stroke(m.text)
		call = `do(action="Swipe", start=` + toJSON(from) + ", end=" + toJSON(to) + ")"
	case launching:
		call = `do(action="Launch", app="` + m.text + `")`
	case goingBack:
		call = `do(action="Back")`
	case goingHome:
		call = `do(action="Home")`
	case waiting:
		call = `do(action="Wait", duration="0.2 seconds")`
	}
	return "<think>" + m.why + "</think><answer>" + call + "</answer>"
}
