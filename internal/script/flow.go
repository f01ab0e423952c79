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
	keyRetry    = "retry"
	keyForEach  = "forEach"
	keyRunFlow  = "runFlow"
	keyGherkin  = "runGherkinScenario"
	keyFinalize = "Finalize"
	// keyUnconverted marks what an import has left for a person to write.
	keyUnconverted = "unconverted"
)

var (
	webSteps = map[string]string{
		"javascript":   "use assert, http or runHost instead",
		"aiHover":      "use aiTap or aiLongPress instead",
		"aiRightClick": "use aiLongPress instead",
	}
	stepKeys = append(action.Builtin.Spellings(), keyIf, keyRepeat, keyRetry, keyForEach, keyRunFlow, keyGherkin, keyFinalize)
)

// steps reads a list of steps.
func (r *reader) steps(n *node, name string) []Step {
	var steps []Step
	for _, item := range r.list(n, name) {
		if !r.countSize(item, 1) {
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
	case keyRetry:
		return []Step{r.retry(n)}
	case keyForEach:
		return r.forEach(n)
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
		if p.key.text == keyUnconverted {
			r.fail(p.key, "this was not converted; write steps in its place, or remove it: %.300s", strings.Join(strings.Fields(p.value.text), " "))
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
	case n.get(keyRepeat) != nil || n.get(keyForEach) != nil || n.get(keyRetry) != nil:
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
var otherToolsSteps = map[string]string{"aiclick": "aiTap", "click": "aiTap", "aitype": "aiInput", "type": "aiInput", "wait": "aiWaitFor", "back": action.Back,
	"scroll": "aiScroll", "swipe": "aiSwipe", "asserttrue": action.Compute, "launchapp": "launch", "stopapp": "terminate", "inputtext": "aiInput"}

func (r *reader) unknownStep(n *node) {
	key, cure := n.pairs[0].key, ""
	for _, p := range n.pairs[:min(len(n.pairs), 8)] {
		isOption := slices.Contains(strings.Fields("name then else with flow as optional"), p.key.text) ||
			slices.ContainsFunc(action.Builtin, func(d *action.Def) bool { return hasParam(d, p.key.text) })
		if isOption && otherToolsSteps[p.key.text] == "" || len(r.errors) >= mostProblems {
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
			cure = `; say it in words with "ai:", or see the steps in docs/steps.md`
		}
		break
	}
	r.fail(key, "unknown step %.60q%s", key.text, cure)
	if name := n.get("name"); name.isScalar() {
		r.results[name.text] = false // spares its users an error each
	}
}

func (r *reader) branch(n *node) *If {
	r.exactly(n, keyIf, "equals", "then", "else")
	step := &If{Condition: r.condition(n, keyIf)}
	if n.get("else") == nil || n.get("then") != nil {
		step.Then = r.requiredSteps(n, "then", `the "if"`)
	}
	step.Else = r.steps(n.get("else"), "else")
	return step
}

func (r *reader) repeat(n *node) *Repeat {
	r.exactly(n, keyRepeat, "while", "until", "equals", "flow")
	step, times, errorsBefore := &Repeat{Place: r.place(n)}, n.find(keyRepeat), r.errorCount
	if !times.value.isScalar() {
		r.fail(times.key, `"repeat" takes the number of rounds, with "flow" beside it`)
		return step
	}
	step.times = r.template(times.value, false)
	if _, err := step.Times(nil); err != nil && !step.times.hasResult() && r.errorCount == errorsBefore {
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

// implied reads a value as that of a step whose key is not written.
func (r *reader) implied(key string, value *node) *Action {
	n := mappingOf(scalar(key, value.place), value)
	return r.action(n, n.pairs[0])
}
