package reply

import (
	"cmp"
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
	// Point and XFirst are what the reply itself says of Value, whatever the family was asked for.
	Point, XFirst bool
	// Open says that the reply stopped inside Value, so digits or numbers may be missing.
	Open bool
}

// At is the location that a grammar gives as text, such as "(364,460)".
func At(position string) Location {
	if nowhere(position) {
		return Location{}
	}
	return Location{Value: position}
}

// bareNumbers is a whole reply of one position, as models that are trained to point write it.
var bareNumbers = regexp.MustCompile(`\A(?:\[\s*\]|(?:[Cc]lick)?(?:[(\[]{1,2}|<(?:bbox|point)>)\s*(-?[\d.]+(?:[,\s]+-?[\d.]+){1,3})\s*(?:[)\]]{1,2}|</\w+>))\z`)

// ParseLocation reads a JSON reply whose coordinates stand under key, "bbox" or "point", or one of only those numbers.
func ParseLocation(text, key string) (Location, error) {
	text = answerOf(text)
	if m := bareNumbers.FindStringSubmatch(strings.TrimSpace(fence.ReplaceAllString(cmp.Or(Tag(text, "answer"), text), "$1"))); m != nil {
		if m[1] == "" {
			return Location{}, nil
		}
		return At(m[1]), nil
	}
	object, repaired, err := readObject(text)
	if err != nil {
		return Location{}, err
	}
	l, ok := LocationIn(tidyObject(object, ""), key)
	if !ok {
		return Location{}, fmt.Errorf("the JSON has no %q with numbers or an empty list", key)
	}
	text = withoutBrokenAnchors(text)
	ended := strings.Contains(text, "}")
	l.Open = repaired && !ended && strings.Count(text, "[") > strings.Count(text, "]")
	if _, isList := l.Value.([]any); !ended && (!isList || l.XFirst) {
		return Location{}, errCutOff
	}
	return l, nil
}

// PositionKeys are the names that models put a position under, whichever one they were asked for.
var PositionKeys = []string{"bbox", "bbox_2d", "box_2d", "point", "point_2d", "coordinate"}

// LocationIn reads the location in an object, and reports whether it has one or says that there is none.
func LocationIn(object map[string]any, key string) (l Location, ok bool) {
	l.Reason = strings.Join(slices.DeleteFunc(append(texts(object["error"]), texts(object["errors"])...), isNoError), "; ")
	l.Evidence, _ = object["evidence"].(string)
	l.Anchors = anchorsIn(object["anchors"])
	if l.Reason != "" {
		// A position beside an error is that of something covered, or of a look-alike.
		return l, true
	}
	for _, name := range append([]string{key}, PositionKeys...) {
		value, given := object[name]
		if ok = ok || given; value != nil {
			l.Value, l.Point, l.XFirst = value, !strings.Contains(name, "box"), name == "coordinate"
			break
		}
	}
	if x, y := object["x"], object["y"]; !ok && x != nil && y != nil && object["width"] == nil && object["w"] == nil {
		l.Value, l.Point, l.XFirst, ok = []any{x, y}, true, true, true
	}
	if nowhere(l.Value) {
		l.Value = nil
	}
	return l, ok
}

// nowhere knows the empty list that the prompts ask for, and the zeros or -1s that small models write in its place.
func nowhere(value any) bool {
	if list, isList := value.([]any); isList && len(list) == 0 {
		return true
	}
	numbers, _ := NumbersIn(value)
	return len(numbers) >= 2 && slices.Min(numbers) == slices.Max(numbers) && (numbers[0] == 0 || numbers[0] == -1)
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
