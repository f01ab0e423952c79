package chat

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Fallbacks is the value of an optional field: each is tried once the server has refused the one before.
type Fallbacks []any

// detailField stands for Request.Detail among the optional fields.
const detailField = "detail"

// refusals remembers which optional fields a server does not take.
type refusals struct {
	mu     sync.Mutex
	counts map[string]int // how many of a field's values it has refused
}

// A choice is the value that one attempt sends for an optional field.
type choice struct {
	value any
	index int // in its Fallbacks
}

// choose picks, for each optional field, the first value that has not been refused.
func (s *refusals) choose(r Request) map[string]choice {
	optional := maps.Clone(r.Optional)
	if optional == nil {
		optional = map[string]any{}
	}
	switch r.Detail {
	case "":
	case "original":
		optional[detailField] = Fallbacks{r.Detail, "high"}
	default:
		optional[detailField] = r.Detail
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen := map[string]choice{}
	for name, value := range optional {
		values, several := value.(Fallbacks)
		if !several {
			values = Fallbacks{value}
		}
		if _, fixed := r.Fields[name]; !fixed && value != nil && s.counts[name] < len(values) {
			chosen[name] = choice{values[s.counts[name]], s.counts[name]}
		}
	}
	return chosen
}

// add notes that a choice was refused, and reports whether that field never was before.
func (s *refusals) add(name string, c choice) (first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	first = s.counts[name] == 0
	s.counts[name] = max(s.counts[name], c.index+1)
	return first
}

// with is the request as it is sent.
func (r Request) with(chosen map[string]choice) Request {
	sent := Request{Messages: r.Messages, Unshared: r.Unshared, Fields: map[string]any{}}
	for name, c := range chosen {
		if name == detailField {
			sent.Detail, _ = c.value.(string)
		} else {
			sent.Fields[name] = c.value
		}
	}
	maps.Copy(sent.Fields, r.Fields)
	maps.DeleteFunc(sent.Fields, func(_ string, value any) bool { return value == nil })
	return sent
}

// blamed is the field that a server's message names first, or "".
func blamed(message string, chosen map[string]choice) string {
	found, first := "", len(message)
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		// Servers write thinking_level as thinkingLevel, thinking.level or in words.
		names := strings.ReplaceAll(strings.Join(append(namesIn(chosen[name].value), regexp.QuoteMeta(name)), "|"), "_", "[_. ]?")
		if at := regexp.MustCompile(`(?i)\b(?:` + names + `)\b`).FindStringIndex(message); at != nil && at[0] < first {
			found, first = name, at[0]
		}
	}
	return found
}

// namesIn lists the keys and values within a field that can only mean that field, as json_object does.
func namesIn(value any) []string {
	var names []string
	switch v := value.(type) {
	case string:
		if strings.Contains(v, "_") {
			names = append(names, regexp.QuoteMeta(v))
		}
	case map[string]any:
		for key, inner := range v {
			names = slices.Concat(names, namesIn(key), namesIn(inner))
		}
	}
	return names
}
