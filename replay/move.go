package replay

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strconv"

	"droidscene/internal/match"
)

// plainMove is a Move without its JSON methods.
type plainMove Move

// MarshalJSON leaves out a target's frame where that is the move's own.
func (m Move) MarshalJSON() ([]byte, error) {
	m.Targets = maps.Clone(m.Targets)
	for name, t := range m.Targets {
		if reflect.DeepEqual(t.Frame, m.Frame) {
			t.Frame = match.Fingerprint{}
			m.Targets[name] = t
		}
	}
	return json.Marshal(plainMove(m))
}

// UnmarshalJSON reads a move of either format.
func (m *Move) UnmarshalJSON(data []byte) error {
	read := struct {
		*plainMove
		Patches *map[string]match.Target `json:"patches"` // format 1's name
	}{(*plainMove)(m), &m.Targets}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&read); err != nil {
		return err
	}
	for name, t := range m.Targets {
		if t.Frame.IsZero() {
			t.Frame = m.Frame
			m.Targets[name] = t
		}
	}
	floats(m.Args)
	return nil
}

// floats turns each number within value into a float64, unless that would change its digits.
func floats(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = floats(v[key])
		}
	case []any:
		for i := range v {
			v[i] = floats(v[i])
		}
	case json.Number:
		if f, err := v.Float64(); err == nil && strconv.FormatFloat(f, 'f', -1, 64) == v.String() {
			return f
		}
	}
	return value
}
