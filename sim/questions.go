package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"droidscene/sim/internal/scene"
)

// quoted matches text in any of several kinds of quotes, as one group.
const quoted = `("(?:[^"\\]|\\.)*"|'[^']*'|\[[^\]]*\]|“[^”]*”)`

func unquote(text string) string {
	var plain string
	if json.Unmarshal([]byte(text), &plain) == nil {
		return plain
	}
	runes := []rune(text)
	return string(runes[1 : len(runes)-1])
}

var (
	showsText = regexp.MustCompile(`(?is)(.*?)\b(not |n't )?(shows?|says?|contains?|reads?|is)( not)? ` + quoted + `(?: on the screen)?(\W*$|\s*\n)`)
	isText    = regexp.MustCompile(quoted + `\s*$`)
	hasState  = regexp.MustCompile(`(?i)(.*)\b(?:is|are)( not| no longer)? (visible|shown|showing|displayed|open|hidden|gone|on|off|empty)\b`)
	asksState = regexp.MustCompile(`(?i)\bis (.+?)( not)? (visible|shown|showing|displayed|open|hidden|gone|on|off|empty)\s*\?`)
	anyNumber = regexp.MustCompile(`(?i)^\W*number\b|\b(as a|the) number\b|\bhow (many|much)\b`)
)

// A finding is the answer to one question.
type finding struct {
	value    any
	thought  string
	evidence string
	read     []rect // where it was read; none for an absence, a count or an order
}

// textOf is what can be read in an element.
func (c *chat) textOf(e *scene.Element) string {
	if c.sight.Blanked(e.Box) {
		return "███"
	}
	return e.Text
}

// found is a finding that was read in an element, or with nil in the whole screen.
func found(value any, e *scene.Element, thought string) finding {
	if e == nil {
		return finding{value, thought, "app", nil}
	}
	return finding{value, thought, either(e.Name == "clock", "status-bar", "app"), []rect{e.Box}}
}

// judge decides a statement. It returns false if the text is not one.
func (c *chat) judge(text string) (finding, bool) {
	verdict := func(holds, negated bool, e *scene.Element, format string, args ...any) (finding, bool) {
		return found(holds != negated, e, fmt.Sprintf(format, args...)), true
	}
	onScreen := func(wanted string, negated bool) (finding, bool) {
		there := slices.ContainsFunc(c.sight.Texts, func(seen string) bool { return strings.Contains(seen, wanted) })
		f, _ := verdict(there, negated, nil, "The screen %s %q.", either(there, "shows", "does not show"), wanted)
		f.read = c.sight.BoxesOf(wanted)
		return f, true
	}
	if m := showsText.FindStringSubmatch(text); m != nil {
		subject, wanted, negated := m[1], unquote(m[5]), m[2]+m[4] != ""
		if e := c.named(subject); e != nil && e.Class != "FrameLayout" {
			seen := c.textOf(e)
			return verdict(seen == wanted || !strings.EqualFold(m[3], "is") && strings.Contains(seen, wanted), negated, e, "The %s reads %q.", e.Name, seen)
		} else if words := tokens(subject); e == nil && !slices.Contains(words[max(len(words)-2, 0):], "screen") {
			return verdict(false, negated, nil, "%s", whyMissing(subject))
		}
		return onScreen(wanted, negated)
	}
	m := hasState.FindStringSubmatch(text)
	if question := asksState.FindStringSubmatch(text); question != nil {
		m = question
	} else if m == nil {
		return finding{}, false
	}
	e, _ := c.target(m[1])
	switch state, negated := strings.ToLower(m[3]), m[2] != ""; {
	case e == nil && isText.MatchString(m[1]):
		return onScreen(unquote(isText.FindStringSubmatch(m[1])[1]), negated != (state == "hidden" || state == "gone"))
	case e == nil:
		return verdict(state == "hidden" || state == "gone", negated, nil, "%s", whyMissing(m[1]))
	case state == "on" || state == "off":
		return verdict(e.On == (state == "on"), negated, e, "The %s is %s.", e.Name, either(e.On, "on", "off"))
	case state == "empty":
		return verdict(c.textOf(e) == "", negated, e, "The %s reads %q.", e.Name, c.textOf(e))
	default:
		return verdict(state != "hidden" && state != "gone", negated, e, "The %s is on the screen.", e.Name)
	}
}

func wantsVerdict(key string) bool { return key == "StatementIsTruthy" || key == "Boolean" }

// find answers a statement or question, whose key may give the type of the answer.
func (c *chat) find(key, text string) (finding, bool) {
	words := tokens(text)
	if mentions(words, tokens("today's date")) {
		return finding{time.Now().Format(time.DateOnly), "The date is not on the screen; I know it from the clock.", "clock", nil}, true
	} else if c.sight == nil {
		return finding{}, false
	}
	if f, ok := c.judge(text); ok || wantsVerdict(key) {
		return f, ok
	}
	e := c.named(text)
	switch {
	case e != nil && (key == "Number" || key != "String" && anyNumber.MatchString(text)):
		n, ok := numberIn(c.textOf(e))
		return found(n, e, fmt.Sprintf("The %s reads %q.", e.Name, c.textOf(e))), ok
	case slices.Contains(words, "destinations"):
		cities := []string{}
		for _, t := range c.trains() {
			cities = append(cities, t.City)
		}
		return found(cities, nil, "I read the list from the top."), true
	case e != nil:
		return found(c.textOf(e), e, fmt.Sprintf("The %s reads %q.", e.Name, c.textOf(e))), true
	case slices.Contains(words, "trains"):
		return found(c.trains(), nil, "I read the list from the top."), true
	}
	return finding{}, false
}

// typedKeys are those under which clients ask for one value of a type.
var typedKeys = regexp.MustCompile(`"(StatementIsTruthy|Boolean|Number|String)"`)

// extract answers a demand: a question, or a JSON object of them.
func (c *chat) extract(demand string) string {
	var thoughts, errs []string
	var read []rect
	evidence, whole := "app", false
	var answer func(key string, question any) any
	answer = func(key string, question any) any {
		if fields, ok := question.(object); ok {
			values := object{}
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				values[name] = answer(name, fields[name])
			}
			return values
		}
		f, ok := c.find(key, fmt.Sprint(question))
		if !ok {
			why := whyMissing(fmt.Sprint(question))
			if c.sight == nil {
				why = notThere
			} else if wantsVerdict(key) {
				why = notUnderstood
			}
			c.unknown, errs = append(c.unknown, fmt.Sprint(question)), append(errs, why)
			return nil
		}
		if thoughts = append(thoughts, f.thought); f.evidence != "app" {
			evidence = f.evidence
		}
		read, whole = append(read, f.read...), whole || f.read == nil
		return f.value
	}
	var question any = demand
	if fields := (object{}); json.Unmarshal([]byte(demand), &fields) == nil {
		question = fields
	} else if key := typedKeys.FindStringSubmatch(c.words); key != nil {
		question = object{key[1]: demand}
	}
	data := answer("", question)
	reply := "<thought>" + cmp.Or(strings.Join(thoughts, " "), cmp.Or(errs...), notThere) + "</thought>\n"
	if thoughts == nil {
		return reply + "<data-json>null</data-json>\n<errors>" + toJSON(errs) + "</errors>"
	}
	reply += "<data-json>" + toJSON(data) + "</data-json>"
	if c.evidence {
		reply += "\n<evidence>" + evidence + "</evidence>"
	}
	if c.anchors && (whole || errs != nil) {
		reply += "\n<anchors>all</anchors>"
	} else if c.anchors {
		reply += "\n<anchors>" + toJSON(c.boxes(read)) + "</anchors>"
	}
	return reply
}
