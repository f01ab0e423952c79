package loop

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"droidscene/adb"
)

var secretReference = regexp.MustCompile(`\$\{[^{}]+\}`)

// secrets turns references into values on the way to the device, and values back into references on every other way.
type secrets struct {
	values map[string]string // by reference: "${NAME}"
	hidden map[string]string // what stands for each text that must not show
	hider  atomic.Pointer[strings.Replacer]
}

func newSecrets(byName map[string]string, apiKeys []string) *secrets {
	s := &secrets{values: map[string]string{}, hidden: map[string]string{}}
	for _, key := range apiKeys {
		s.hidden[key] = "[API key]"
	}
	s.compile()
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		s.add(name, byName[name])
	}
	return s
}

func (s *secrets) add(name, value string) {
	reference := "${" + name + "}"
	s.values[reference], s.hidden[reference] = value, reference
	// Errors and logs quote what they mention.
	quoted, _ := json.Marshal(value)
	for _, form := range []string{value, unquoted(strconv.Quote(value)), unquoted(string(quoted)), url.QueryEscape(value), url.PathEscape(value)} {
		s.hidden[form] = reference
	}
	if strings.Contains(value, "'") {
		s.hidden[adb.Quote(value)] = reference
	}
	s.compile()
}

// compile puts longer texts first, so that a secret within another leaves nothing of that one.
func (s *secrets) compile() {
	delete(s.hidden, "")
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(s.hidden), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		pairs = append(pairs, text, s.hidden[text])
	}
	s.hider.Store(strings.NewReplacer(pairs...))
}

func unquoted(quoted string) string { return quoted[1 : len(quoted)-1] }

// named lists the secrets that text refers to.
func (s *secrets) named(text string) []string {
	return slices.DeleteFunc(secretReference.FindAllString(text, -1), func(reference string) bool {
		_, known := s.values[reference]
		return !known
	})
}

func (s *secrets) valuesIn(text string) []string {
	values := s.named(text)
	for i, reference := range values {
		values[i] = s.values[reference]
	}
	return values
}

// reveal puts the values in, each passed through escape if there is one, and reports whether there were any.
func (s *secrets) reveal(text string, escape func(string) string) (revealed string, found bool) {
	revealed = secretReference.ReplaceAllStringFunc(text, func(reference string) string {
		value, known := s.values[reference]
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

func (s *secrets) redact(text string) string { return s.hider.Load().Replace(text) }

// redactValue redacts a result as JSON gives it.
func (s *secrets) redactValue(value any) any {
	switch v := value.(type) {
	case string:
		return s.redact(v)
	case float64, json.Number: // a PIN or card number that was read back
		digits, _ := json.Marshal(v)
		for reference, secret := range s.values {
			if strings.TrimLeft(strings.ReplaceAll(secret, " ", ""), "0") == string(digits) {
				return reference
			}
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = s.redactValue(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, item := range v {
			fields[s.redact(key)] = s.redactValue(item)
		}
		return fields
	}
	return value
}
