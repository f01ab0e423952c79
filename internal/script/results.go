package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"droidscene/adb"
	"droidscene/internal/suggest"
)

var errNotYet = errors.New("results are not known before the run")

// Results are the values that the steps of one attempt have yielded.
type Results struct {
	Values  map[string]any // as JSON gives them
	unnamed int
	spoiled map[string]bool
	secrets map[string]string
}

// NewResults starts an attempt's results.
func (s *Scenario) NewResults() *Results {
	return &Results{Values: map[string]any{}, spoiled: map[string]bool{}, secrets: s.Secrets}
}

// Keep stores a value under name or, if that is empty, under the next of "0", "1"… It returns the key.
func (r *Results) Keep(name string, value any) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	var plain any
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber() // a long order number keeps its digits
	if err := decoder.Decode(&plain); err != nil {
		return "", err
	}
	if name == "" {
		name = strconv.Itoa(r.unnamed)
		r.unnamed++
	}
	r.Values[name], r.spoiled[name] = plain, false
	return name, nil
}

// Spoil notes that the step named name has failed, so that later steps do not take an older value for its.
func (r *Results) Spoil(name string) { r.spoiled[name] = true }

// fill puts results into a template, once: what they hold is never read as a reference.
func (r *Results) fill(t template) (string, error) {
	var whole, run strings.Builder // run is the text since the last secret
	for _, p := range t {
		text := p.text
		if p.result != nil {
			var err error
			if text, err = r.text(p); err != nil {
				return "", err
			}
		}
		if whole.WriteString(text); p.secret {
			text = "\n"
		}
		if run.WriteString(text); p.result != nil && whole.Len() > longestText {
			return "", fmt.Errorf("%s makes the text longer than %d KiB", p.text, longestText>>10)
		}
	}
	if r == nil {
		return whole.String(), nil
	}
	// The device gets a secret wherever its name stands, so only the scenario may write that name.
	for _, name := range slices.Sorted(maps.Keys(r.secrets)) {
		if strings.Contains(run.String(), "${"+name+"}") {
			return "", fmt.Errorf("a result or variable holds the text ${%s}, which names a secret; to use the secret, write its name in the step", name)
		}
	}
	return whole.String(), nil
}

func (r *Results) text(p piece) (string, error) {
	if r == nil {
		return "", errNotYet
	}
	value, found := r.Values[p.result[0]]
	if !found || r.spoiled[p.result[0]] {
		return "", fmt.Errorf("%s has no value: the step named %q did not run, or failed", p.text, p.result[0])
	}
	for _, field := range p.result[1:] {
		var err error
		if value, err = fieldOf(value, field); err != nil {
			return "", fmt.Errorf("%s has no value: %w", p.text, err)
		}
	}
	text, isText := value.(string)
	if value == nil {
		return "", fmt.Errorf("%s has no value: the result is null", p.text)
	} else if !isText {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			return "", err
		}
		text = encoded.String()
	}
	if text = strings.TrimRight(text, "\r\n"); p.quoted { // as a shell trims a command's output
		text = adb.Quote(text)
	}
	return text, nil
}

func fieldOf(value any, field string) (any, error) {
	switch v := value.(type) {
	case map[string]any:
		if inner, found := v[field]; found {
			return inner, nil
		}
		return nil, fmt.Errorf("the result has no field %q%s", field, suggest.Hint(field, slices.Sorted(maps.Keys(v))))
	case []any:
		if field == "length" {
			return len(v), nil
		}
		if i, err := strconv.Atoi(field); err == nil && i >= 0 && i < len(v) {
			return v[i], nil
		}
		return nil, fmt.Errorf("the list has %d items, counted from 0, and no %q", len(v), field)
	}
	return nil, fmt.Errorf("the result is a single value, with no field %q", field)
}
