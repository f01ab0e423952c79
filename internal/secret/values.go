package secret

import (
	"regexp"
	"slices"
	"sync"
)

var (
	references = regexp.MustCompile(`\$\{[^{}]+\}`)
	// joined is a word that is made with a secret, such as user${PIN}.
	joined = regexp.MustCompile(`[\pL\pN]*(\$\{[^{}]+\}[\pL\pN]*)+`)
)

func reference(name string) string { return "${" + name + "}" }

// Values holds the secrets that one agent's steps may name. It is safe for concurrent use.
type Values struct {
	redactor *Redactor

	mu          sync.RWMutex
	byReference map[string]string
}

// NewValues returns an empty set, which tells r of every secret that it is given.
func NewValues(r *Redactor) *Values { return &Values{redactor: r, byReference: map[string]string{}} }

// Add makes ${name} stand for value. An earlier value of that name stays redacted.
// With no name, the value is only redacted.
func (v *Values) Add(name, value string) {
	if name == "" {
		v.redactor.AddAs("[secret]", value)
		return
	}
	v.redactor.Add(name, value)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.byReference[reference(name)] = value
}

func (v *Values) lookup(reference string) (value string, known bool) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	value, known = v.byReference[reference]
	return value, known
}

// Named lists the secrets that text refers to, each as ${NAME}.
func (v *Values) Named(text string) []string {
	return slices.DeleteFunc(references.FindAllString(text, -1), func(reference string) bool {
		_, known := v.lookup(reference)
		return !known
	})
}

// In lists the values of the secrets that text refers to.
func (v *Values) In(text string) []string {
	values := v.Named(text)
	for i, reference := range values {
		values[i], _ = v.lookup(reference)
	}
	return values
}

// Reveal puts the values into text, each passed through escape if there is one, and reports whether there were any.
func (v *Values) Reveal(text string, escape func(string) string) (revealed string, found bool) {
	// The redactor would take such a word for another one, and leave it alone.
	for _, word := range joined.FindAllString(text, -1) {
		if value, found := v.reveal(word, nil); found && references.FindString(word) != word {
			v.redactor.AddAs(word, value)
		}
	}
	return v.reveal(text, escape)
}

func (v *Values) reveal(text string, escape func(string) string) (revealed string, found bool) {
	revealed = references.ReplaceAllStringFunc(text, func(reference string) string {
		value, known := v.lookup(reference)
		if !known {
			return reference
		}
		if found = true; escape != nil {
			return escape(value)
		}
		return value
	})
	return revealed, found
}
