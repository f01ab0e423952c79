package script

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"droidscene/event"
)

// A ForEach runs a flow for each item of a result. One over a list that is known
// when the file is read is replaced by the steps of all its rounds.
type ForEach struct {
	Place event.Place
	Flow  []Step

	list piece
	key  string // of the item, among the results
}

// Where is the step's place in its file.
func (f *ForEach) Where() event.Place { return f.Place }

// Items returns the list to go through.
func (f *ForEach) Items(results *Results) ([]any, error) {
	if results.isSecret(f.list) {
		return nil, fmt.Errorf("%s is a secret; name its items one by one, as in ${list.0}", f.list.text)
	}
	value, err := results.value(f.list)
	items, isList := value.([]any)
	switch {
	case value == nil && f.list.fallback != nil:
		return nil, nil
	case err != nil:
		return nil, err
	case !isList:
		return nil, fmt.Errorf("forEach needs a list, and %s is %.60s", f.list.text, encode(value))
	case len(items) > int(repeatTimes.Max):
		return nil, fmt.Errorf("%s has %d items, and forEach takes up to %.0f", f.list.text, len(items), repeatTimes.Max)
	}
	return items, nil
}

// Begin makes item the one that the flow's steps get.
func (f *ForEach) Begin(results *Results, item any) { results.scoped[f.key] = item }

func (r *reader) forEach(n *node) []Step {
	r.exactly(n, keyForEach, "as", "flow")
	name, errorsBefore := cmp.Or(r.text(n.get("as"), "as"), "item"), r.errorCount
	if !plainWord.MatchString(name) {
		r.fail(n.get("as"), `"as" names the item, in one word`)
	}
	round := func(from *reader, item any) []Step {
		inner := *from
		inner.params = map[string]any{}
		maps.Copy(inner.params, r.params)
		inner.params[name] = item
		return inner.requiredSteps(n, "flow", `the "forEach"`)
	}
	written := n.find(keyForEach)
	list := r.data(written.value)
	if ref, isWhole := wholeReference(written.value.text); isWhole && r.errorCount == errorsBefore { // with or without quotes
		list = r.resolve(written.value, ref)
	}
	if t, isText := list.(template); isText && t.isOneResult() && !t.hasSecret() {
		step := &ForEach{Place: r.place(n), list: t[0], key: scopedMark + strconv.Itoa(r.valueCount)}
		step.Flow = round(r, reference{written: "${" + name + "}"}.open([]string{step.key}, false))
		return []Step{step}
	}
	items, isList := list.([]any)
	if !isList && r.errorCount == errorsBefore {
		r.fail(written.key, `"forEach" takes a list, such as [a, b], or a result that is one and is no secret`)
	}
	if len(items) == 0 {
		round(r.dryCopy(), unknown(name))
	}
	var steps []Step
	for _, item := range items {
		if r.errorCount == errorsBefore && r.countSize(n, 1) {
			steps = append(steps, round(r, item)...)
		}
	}
	return steps
}
