package reply

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Anchors are the places that a model says its answer rests on, as it wrote them.
// The zero value stands for anchors that are missing or malformed.
type Anchors struct {
	Given  bool
	All    bool
	Places [][]float64
}

// More than this many is a model repeating itself.
const maxAnchors = 64

// anchorsIn reads "all", a list of places, or one place.
func anchorsIn(value any) Anchors {
	if text, _ := value.(string); strings.EqualFold(strings.Trim(text, ` ."'`), "all") {
		return Anchors{Given: true, All: true}
	}
	items, isList := value.([]any)
	if !isList || len(items) > maxAnchors {
		return Anchors{}
	}
	if len(items) > 0 {
		if _, flat := items[0].(float64); flat {
			items = []any{items}
		}
	}
	a := Anchors{Given: true}
	for _, item := range items {
		if object, isObject := item.(map[string]any); isObject {
			l, _ := LocationIn(object, "bbox")
			item = l.Value
		}
		numbers, err := NumbersIn(item)
		if err != nil || len(numbers) == 0 || nowhere(item) {
			return Anchors{}
		}
		a.Places = append(a.Places, numbers)
	}
	return a
}

// anchorsOf reads an <anchors> element. Nothing is repaired, since a guess could leave an anchor out.
func anchorsOf(text string) Anchors {
	element, _ := find(text, "anchors")
	var value any
	if json.Unmarshal([]byte(element.text), &value) != nil && json.Unmarshal([]byte("["+element.text+"]"), &value) != nil {
		value = element.text
	}
	if element.text == "" {
		return Anchors{}
	}
	return anchorsIn(value)
}

var (
	anchorsField = regexp.MustCompile(`("anchors"\s*:\s*)(\[[^"{}]*?)(\s*(?:,\s*"|\}|\z))`)
	openAnchors  = regexp.MustCompile(`(?:"anchors"\s*:|<anchors>)[\[\]\d\s.,]*\z`)
)

// withoutBrokenAnchors puts null for an "anchors" list that is not JSON, so that it cannot spoil the object around it.
func withoutBrokenAnchors(text string) string {
	return anchorsField.ReplaceAllStringFunc(text, func(field string) string {
		m := anchorsField.FindStringSubmatch(field)
		if json.Valid([]byte(m[2])) {
			return field
		}
		return m[1] + "null" + m[3]
	})
}

// EndsInAnchors reports whether a reply stops within its anchors, which come after the answer.
func EndsInAnchors(text string) bool { return openAnchors.MatchString(text) }
