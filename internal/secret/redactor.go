// Package secret keeps passwords, card numbers and keys out of everything that
// a run sends, prints or stores.
//
// A step names a secret as ${NAME}. Values puts the value in on the way to the
// device, a Redactor takes it out of text on every other way, and package mask
// takes it out of pictures.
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
	byShape map[Shape][]string
}

// NewRedactor returns a Redactor that knows no secret yet.
func NewRedactor() *Redactor { return new(Redactor) }

// Child returns a Redactor for one agent of r's run. It tells r of each secret that it is given, but
// replaces only those: what one scenario reads and types must not depend on another's secrets.
func (r *Redactor) Child() *Redactor { return &Redactor{parent: r} }

// Add has value replaced with ${name} from now on. A name may have several values.
func (r *Redactor) Add(name, value string) { r.AddAs(reference(name), value) }

// AddAll adds values by name.
func (r *Redactor) AddAll(values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		r.Add(name, values[name])
	}
}

// AddKey has a credential, such as a model's API key, replaced from now on.
func (r *Redactor) AddKey(apiKey string) { r.AddAs(keyLabel, apiKey) }

// AddAs has value replaced with label from now on.
func (r *Redactor) AddAs(label, value string) {
	if r == nil || strings.TrimSpace(value) == "" {
		return
	}
	r.parent.AddAs(label, value)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byShape == nil {
		r.byShape = map[Shape][]string{}
	}
	if shape := ShapeOf(value); !slices.Contains(r.byShape[shape], value) {
		r.byShape[shape] = append(r.byShape[shape], value)
	}
	// A label stands for itself, so that redacting twice changes nothing.
	r.exact.add(label, &form{label: label, anywhere: true})
	for text, f := range forms(label, value) {
		r.exact.add(text, f)
		if f.grouping != ungrouped {
			r.grouped.add(Ungroup(text), f)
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

// Shaped lists the run's secrets that have a shape.
func (r *Redactor) Shaped(s Shape) []string {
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
	redacted := Replace(text, r.find(text))
	if redacted == text {
		return text
	}
	// A short secret that was joined to a long one now stands alone.
	return Replace(redacted, r.find(redacted))
}

// A Hit is where a text holds a secret.
type Hit struct {
	Start, End int
	Label      string
}

// Find returns where text holds a secret's value.
func (r *Redactor) Find(text string) []Hit {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.DeleteFunc(r.find(text), func(h Hit) bool { return text[h.Start:h.End] == h.Label })
}

// find looks in text as it is, and again after undoing each layer of escapes.
func (r *Redactor) find(text string) (hits []Hit) {
	if r.exact.empty() {
		return nil
	}
	for layer := range layers(text) {
		found := func(start, end int, f *form) {
			if f.anywhere || standsAlone(layer.text, start, end) {
				hits = append(hits, Hit{layer.source(start), layer.source(end), f.label})
			}
		}
		for start := range len(layer.text) {
			r.exact.match(layer.text, start, found)
			r.grouped.matchGroups(layer.text, start, found)
		}
	}
	return hits
}

// Replace puts labels in place of hits. It leaves nothing of any, also where two overlap.
func Replace(text string, hits []Hit) string {
	if len(hits) == 0 {
		return text
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var out strings.Builder
	done, last := 0, ""
	for _, h := range hits {
		if h.End <= done {
			continue
		}
		if h.Start >= done {
			out.WriteString(text[done:h.Start])
			last = ""
		}
		if h.Label != last {
			out.WriteString(h.Label)
		}
		done, last = h.End, h.Label
	}
	out.WriteString(text[done:])
	return out.String()
}
