package script

import (
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/internal/suggest"
)

// The steps that are not in the action table.
const (
	keyIf       = "if"
	keyRepeat   = "repeat"
	keyRunFlow  = "runFlow"
	keyGherkin  = "runGherkinScenario"
	keyFinalize = "Finalize"
)

var (
	webSteps = map[string]string{
		"javascript":   "use runAdbShell, or a named result, instead",
		"aiHover":      "use aiTap or aiLongPress instead",
		"aiRightClick": "use aiLongPress instead",
	}
	stepKeys = append(action.Builtin.Spellings(), keyIf, keyRepeat, keyRunFlow, keyGherkin, keyFinalize)
)

// steps reads a list of steps.
func (r *reader) steps(n *node, name string) []Step {
	var steps []Step
	for _, item := range r.list(n, name) {
		if !r.spend(item, 1) {
			break
		}
		steps = append(steps, r.step(item)...)
	}
	return steps
}

// requiredSteps reads the steps under a key of n that must be there.
func (r *reader) requiredSteps(n *node, key, owner string) []Step {
	if p := n.find(key); p.key == nil {
		r.fail(n, "%s has no %q; list its steps under that key", owner, key)
	} else if p.value.isNull() || p.value.isList() && len(p.value.items) == 0 {
		r.warn(p.key, "%q has no steps", key)
	}
	return r.steps(n.get(key), key)
}

func (r *reader) step(n *node) []Step {
	switch {
	case n.isNull() || n.isMapping() && len(n.pairs) == 0:
		r.warn(n, `an empty step is skipped; remove its "-"`)
		return nil
	case n.isList(): // an alias of several steps
		return r.steps(n, "flow")
	case n.isScalar() && slices.Contains(stepKeys, n.text):
		bare := *n
		bare.pairs = []pair{{n, &node{place: n.place}}}
		n = &bare
	case n.isScalar():
		r.fail(n, `a step is "name: value", with a space after the colon, such as "ai: open the cart"`)
		return nil
	}
	head, found := r.head(n)
	if !found {
		return nil
	}
	switch head.key.text {
	case keyIf:
		return []Step{r.branch(n)}
	case keyRepeat:
		return []Step{r.repeat(n)}
	case keyRunFlow:
		return r.runFlow(n)
	case keyGherkin:
		return r.gherkin(n)
	case keyFinalize:
		return nil
	}
	return []Step{r.action(n, head)}
}

// head finds the one key that says what a step is.
func (r *reader) head(n *node) (pair, bool) {
	var heads []pair
	for _, p := range n.pairs {
		if cure, isWeb := webSteps[p.key.text]; isWeb {
			r.fail(p.key, "%q works only in a browser; %s", p.key.text, cure)
			return pair{}, false
		}
		if slices.Contains(stepKeys, p.key.text) {
			heads = append(heads, p)
		}
	}
	if len(heads) > 1 && slices.ContainsFunc(heads, func(p pair) bool { return hasParam(action.Builtin.Find(p.key.text), keyRepeat) }) {
		heads = slices.DeleteFunc(heads, func(p pair) bool { return p.key.text == keyRepeat })
	}
	switch {
	case len(heads) == 1:
		return heads[0], true
	case len(heads) == 0:
		r.unknownStep(n)
	case n.get(keyIf) != nil:
		r.fail(heads[1].key, `%q and %q are in one step; list the steps that depend on the "if" under "then"`, heads[0].key.text, heads[1].key.text)
	case n.get(keyRepeat) != nil:
		r.fail(heads[1].key, `%q and %q are in one step; list the steps to repeat under "flow"`, heads[0].key.text, heads[1].key.text)
	default:
		r.fail(heads[1].key, `%q and %q are in one step; begin each with its own "- "`, heads[0].key.text, heads[1].key.text)
	}
	return pair{}, false
}

func hasParam(def *action.Def, name string) bool {
	return def != nil && slices.Contains(def.ParamNames(), name)
}

// otherToolsSteps are likely guesses that no spelling comes near.
var otherToolsSteps = map[string]string{"aiclick": "aiTap", "click": "aiTap", "aitype": "aiInput", "type": "aiInput", "wait": "aiWaitFor", "back": action.Back}

func (r *reader) unknownStep(n *node) {
	key, cure := n.pairs[0].key, ""
	for _, p := range n.pairs[:min(len(n.pairs), 8)] {
		isOption := slices.Contains(strings.Fields("name then else with flow"), p.key.text) ||
			slices.ContainsFunc(action.Builtin, func(d *action.Def) bool { return hasParam(d, p.key.text) })
		if isOption || len(r.errors) >= mostProblems {
			cure = `; it is an option, so remove its "- " and line it up with the step above`
			continue
		}
		key, cure = p.key, suggest.Hint(p.key.text, stepKeys)
		if usual := otherToolsSteps[strings.ToLower(key.text)]; usual != "" {
			cure = suggest.Hint(usual, stepKeys)
		}
		if r.flows[key.text] != nil {
			cure = `; to run that flow, write "runFlow: ` + key.text + `"`
		} else if cure == "" {
			cure = `; say it in words with "ai:", or see the steps in docs/scenarios.md`
		}
		break
	}
	r.fail(key, "unknown step %.60q%s", key.text, cure)
	if name := n.get("name"); name.isScalar() {
		r.results[name.text] = true // spares its users an error each
	}
}

func (r *reader) branch(n *node) *If {
	r.only(n, keyIf, "equals", "then", "else")
	step := &If{Condition: r.condition(n, keyIf)}
	if n.get("else") == nil || n.get("then") != nil {
		step.Then = r.requiredSteps(n, "then", `the "if"`)
	}
	step.Else = r.steps(n.get("else"), "else")
	return step
}

func (r *reader) repeat(n *node) *Repeat {
	r.only(n, keyRepeat, "while", "until", "equals", "flow")
	step, times, faults := &Repeat{Place: n.source()}, n.find(keyRepeat), r.faults
	if !times.value.isScalar() {
		r.fail(times.key, `"repeat" takes the number of rounds, with "flow" beside it`)
		return step
	}
	step.times = r.template(times.value, false)
	if _, err := step.Times(nil); err != nil && !step.times.hasResult() && r.faults == faults {
		r.fail(times.value, "%v", err)
	}
	for _, key := range []string{"while", "until"} {
		if n.get(key) == nil {
			continue
		}
		if step.Stop != nil {
			r.fail(n.find(key).key, `"while" and "until" are in one step; keep one`)
		}
		stop := r.condition(n, key)
		step.Stop, step.StopOn = &stop, key == "until"
	}
	if equals := n.find("equals"); equals.key != nil && step.Stop == nil {
		r.fail(equals.key, `"equals" has nothing to compare; add "while" or "until"`)
	}
	step.Flow = r.requiredSteps(n, "flow", `the "repeat"`)
	return step
}

// condition reads the condition under a key of n: a statement, a step that
// answers true or false, or a value.
func (r *reader) condition(n *node, key string) Condition {
	c, p, equals := Condition{Place: n.source()}, n.find(key), n.get("equals")
	switch written := p.value; {
	case written.isMapping() && len(written.pairs) > 0 && equals == nil:
		if head, found := r.head(written); !found {
			return c
		} else if def := action.Builtin.Find(head.key.text); def != nil && (def.Name == action.Boolean || def.Name == action.IsVisible) {
			c.Ask = r.action(written, head)
		} else {
			r.fail(head.key, "%q does not answer true or false; use aiBoolean or isVisible", head.key.text)
			return c
		}
	case !written.isScalar() || written.isBlank():
		r.fail(p.key, "%q needs a statement about the screen, {isVisible: text}, or a ${value}", key)
		return c
	case equals != nil || written.isBool || braces.FindString(written.text) == strings.TrimSpace(written.text):
		r.comparison(&c, written, equals)
		return c
	default:
		c.Ask = r.implied(action.Boolean, written)
	}
	c.Ask.Place, c.Ask.Keep = c.Place, c.Ask.Name != ""
	return c
}

func (r *reader) comparison(c *Condition, written, equals *node) {
	faults := r.faults
	c.value = r.template(written, false)
	both := c.value
	if equals != nil {
		if !equals.isScalar() {
			r.fail(equals, `"equals" must be a single value; write "" for empty text`)
		}
		other := r.template(equals, false)
		c.equals, both = &other, slices.Concat(both, other)
	}
	if both.hasSecret() {
		r.fail(written, "a condition cannot test a secret; test another variable")
		return
	}
	if _, err := c.Holds(nil); err != nil && !both.hasResult() && r.faults == faults {
		r.fail(written, "%v", err)
	}
}

// implied reads a value as that of a step whose key is not written.
func (r *reader) implied(key string, value *node) *Action {
	n := mappingOf(scalar(key, value.place), value)
	return r.action(n, n.pairs[0])
}
