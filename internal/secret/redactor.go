// Package secret keeps passwords, card numbers and keys out of everything that
// a run sends, prints or stores.
//
// A step names a secret as ${NAME}. Values puts the value in on the way to the
// device, a Redactor takes it out of text on every other way, and Masks takes
// it out of pictures.
package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// keyLabel stands for a credential that steps cannot name.
const keyLabel = "[API key]"

// A Redactor replaces secrets with their names. One serves a whole run. It is
// safe for concurrent use, and a nil Redactor knows no secret.
type Redactor struct {
	parent *Redactor

	mu      sync.RWMutex
	exact   trie // forms that must match as they are
	grouped trie // forms without their separators, in lower case
	byShape map[shape][]string
}

// NewRedactor returns a Redactor that knows no secret yet.
func NewRedactor() *Redactor { return new(Redactor) }

// Child returns a Redactor for one agent of r's run. It tells r of each secret that it is given, but
// replaces only those: what one scenario reads and types must not depend on another's secrets.
func (r *Redactor) Child() *Redactor { return &Redactor{parent: r} }

// Add has value replaced with ${name} from now on. A name may have several values.
func (r *Redactor) Add(name, value string) { r.add(reference(name), value) }

// AddAll adds values by name.
func (r *Redactor) AddAll(values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		r.Add(name, values[name])
	}
}

// AddKey has a credential, such as a model's API key, replaced from now on.
func (r *Redactor) AddKey(apiKey string) { r.add(keyLabel, apiKey) }

func (r *Redactor) add(label, value string) {
	if r == nil || strings.TrimSpace(value) == "" {
		return
	}
	r.parent.add(label, value)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byShape == nil {
		r.byShape = map[shape][]string{}
	}
	r.byShape[shapeOf(value)] = appendNew(r.byShape[shapeOf(value)], value)
	// A label stands for itself, so that redacting twice changes nothing.
	r.exact.add(label, &form{label: label, anywhere: true})
	for text, f := range forms(label, value) {
		r.exact.add(text, f)
		if f.grouping != ungrouped {
			r.grouped.add(ungroup(text), f)
		}
	}
}

// Run returns the Redactor that knows every secret of r's run.
func (r *Redactor) Run() *Redactor {
	if r != nil && r.parent != nil {
		return r.parent.Run()
	}
	return r
}

// shaped lists the run's secrets that have a shape.
func (r *Redactor) shaped(s shape) []string {
	if r = r.Run(); r == nil {
		return nil
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.byShape[s])
}

// Text replaces each secret in text: as it is, in groups, escaped or written as
// a number. It leaves alone a word that merely contains a short secret.
func (r *Redactor) Text(text string) string {
	if r == nil {
		return text
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	redacted := replace(text, r.find(text))
	if redacted == text {
		return text
	}
	// A short secret that was joined to a long one now stands alone.
	return replace(redacted, r.find(redacted))
}

// A hit is where a text holds a secret.
type hit struct {
	start, end int
	label      string
}

// find looks in text as it is, and again after undoing each layer of escapes.
func (r *Redactor) find(text string) (hits []hit) {
	if r.exact.empty() {
		return nil
	}
	for layer := range layers(text) {
		found := func(start, end int, f *form) {
			if f.anywhere || standsAlone(layer.text, start, end) {
				hits = append(hits, hit{layer.source(start), layer.source(end), f.label})
			}
		}
		for start := range len(layer.text) {
			r.exact.match(layer.text, start, found)
			r.grouped.matchGroups(layer.text, start, found)
		}
	}
	return hits
}

// replace leaves nothing of any hit, also where two overlap.
func replace(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done, last := 0, ""
	for _, h := range hits {
		if h.end <= done {
			continue
		}
		if h.start >= done {
			out.WriteString(text[done:h.start])
			last = ""
		}
		if h.label != last {
			out.WriteString(h.label)
		}
		done, last = h.end, h.label
	}
	out.WriteString(text[done:])
	return out.String()
}
