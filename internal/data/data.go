// Package data holds steps' results as JSON gives them: nil, bool, json.Number,
// string, []any and map[string]any. A long number keeps all its digits.
package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

// Parse reads one JSON value.
func Parse(text []byte) (value any, err error) {
	if !json.Valid(text) {
		return nil, errors.New("not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Plain returns a copy of any Go value in those types.
func Plain(value any) (any, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(encoded)
}

// Structured returns the list or mapping that text holds as JSON, or else the text.
func Structured(text []byte) any {
	switch value, _ := Parse(text); value.(type) {
	case []any, map[string]any:
		return value
	}
	return string(text)
}

// EscapeJSON writes text as it stands between the quotes of a JSON string.
func EscapeJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

// Hidden is what every output shows for a result that is a secret.
const Hidden = "(secret)"

// Map returns a copy of the tree in which f has replaced each leaf of its type.
func Map[Leaf any](tree any, f func(Leaf) (any, error)) (any, error) {
	var err error
	switch v := tree.(type) {
	case Leaf:
		return f(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = Map(item, f); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if fields[name], err = Map(v[name], f); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return tree, nil
}
