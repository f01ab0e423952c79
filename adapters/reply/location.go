package reply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Location is a model's answer to "where is it?", with coordinates as they were written.
type Location struct {
	Value    any     // nil if the target was not found
	Anchors  Anchors // the other things that the description names
	Evidence string  // what identified the target
	Reason   string  // why it was not found
	// Open says that the reply stopped inside Value, so digits or numbers may be missing.
	Open bool
}

// ParseLocation reads a JSON reply whose coordinates stand under key: "bbox" or "point".
func ParseLocation(text, key string) (Location, error) {
	text = answerOf(text)
	object, mended, err := readObject(text)
	if err != nil {
		return Location{}, err
	}
	l, ok := LocationIn(tidyObject(object, ""), key)
	if !ok {
		return Location{}, fmt.Errorf("the JSON has no %q with numbers or an empty list", key)
	}
	text = withoutBrokenAnchors(text)
	l.Open = mended && strings.Count(text, "[") > strings.Count(text, "]")
	_, isList := l.Value.([]any)
	if !isList && (l.Open || !strings.Contains(text, "}")) {
		return Location{}, errCutOff
	}
	return l, nil
}

// LocationIn reads the location in an object, and reports whether there is one.
func LocationIn(object map[string]any, key string) (Location, bool) {
	l := Location{Reason: strings.Join(append(texts(object["error"]), texts(object["errors"])...), "; ")}
	l.Evidence, _ = object["evidence"].(string)
	l.Anchors = anchorsIn(object["anchors"])
	// Qwen writes bbox_2d and point_2d unasked, and Gemini box_2d.
	for _, name := range []string{key, key + "_2d", strings.TrimPrefix(key, "b") + "_2d"} {
		if value := object[name]; value != nil {
			if !nowhere(value) {
				l.Value = value
			}
			return l, true
		}
	}
	return Location{}, false
}

// nowhere knows the empty list that the prompts ask for, and the zeros that small models write in its place.
func nowhere(value any) bool {
	if list, isList := value.([]any); isList && len(list) == 0 {
		return true
	}
	numbers, _ := NumbersIn(value)
	return len(numbers) >= 2 && slices.Min(numbers) == 0 && slices.Max(numbers) == 0
}

var (
	markedPoint = regexp.MustCompile(`<\|point\|>([^<]*)<\|/point\|>`)
	markedBox   = regexp.MustCompile(`<\|box\|>([^<]*)<\|/box\|>`)
)

// ParseMarked reads DeepSeek's markers: one point, or for a section one box for
// the target and one for each reference. A reply with none is read as the JSON for "not found".
func ParseMarked(text string, section bool) (Location, error) {
	text = strings.ReplaceAll(answerOf(text), "｜｜", "|")
	pattern := markedPoint
	if section {
		pattern = markedBox
	}
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		if l, err := ParseLocation(text, "point"); err == nil && l.Value == nil {
			return l, nil
		}
	}
	if len(matches) == 0 || !section && len(matches) > 1 {
		return Location{}, errors.New("the reply must hold the position once, between the markers that were asked for")
	}
	if nowhere(matches[0][1]) {
		return Location{}, nil
	}
	l := Location{Value: matches[0][1]}
	if object, _, err := readObject(pattern.ReplaceAllString(text, "")); err == nil {
		l.Evidence, _ = object["evidence"].(string)
		l.Anchors = anchorsIn(tidy(object["anchors"]))
	}
	if len(matches) > 1 {
		var others []any
		for _, m := range matches[1:] {
			others = append(others, m[1])
		}
		l.Anchors = anchorsIn(others)
	}
	return l, nil
}
