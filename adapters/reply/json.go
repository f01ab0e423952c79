package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	errCutOff         = errors.New("the reply is cut off")
	errSeveralActions = errors.New("the reply has several actions: give only the next one")
	errNotObject      = errors.New("want one JSON object")

	fence  = regexp.MustCompile("(?s)```[a-zA-Z]*\\s*(.*?)\\s*```")
	quoted = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"`)
)

// readObject finds the one JSON object in text, which may have prose or a fence around it.
func readObject(text string) (object map[string]any, repaired bool, err error) {
	if !strings.Contains(text, "{") {
		return nil, false, errNotObject
	}
	if text = objectText(strings.TrimSpace(text)); !json.Valid([]byte(text)) {
		text = withoutBrokenAnchors(text)
	}
	value, repaired, err := decode(text)
	if err != nil {
		return nil, false, err
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, false, errNotObject
	}
	return object, repaired, nil
}

func objectText(text string) string {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		return text
	}
	if m := fence.FindStringSubmatch(text); m != nil && strings.HasPrefix(m[1], "{") {
		return m[1]
	}
	first, last := strings.Index(text, "{"), strings.LastIndex(text, "}")
	switch {
	case first < 0:
		return text
	case last < first:
		return text[first:]
	}
	return text[first : last+1]
}

// readValue reads any JSON. The whole text comes first, so that a list of one object stays a list.
func readValue(text string) (any, error) {
	if m := fence.FindStringSubmatch(text); m != nil && !json.Valid([]byte(text)) {
		text = m[1]
	}
	if !strings.HasPrefix(text, "[") && !json.Valid([]byte(text)) {
		if !strings.Contains(text, "{") {
			// The repair would make a string of any prose, an apology included.
			return nil, errors.New("want JSON, with any text in double quotes")
		}
		text = objectText(text)
	}
	value, _, err := decode(text)
	return value, err
}

// decode keeps numbers as json.Number, so that no digit is lost.
func decode(text string) (value any, repaired bool, err error) {
	if repaired = !json.Valid([]byte(text)); repaired {
		if text, err = repair(text); err != nil {
			return nil, false, err
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, false, fmt.Errorf("the JSON is not valid: %w", err)
	}
	return value, repaired, nil
}

// whole reports whether JSON with no closing tag after it was written to its end.
func whole(text string) bool {
	text = strings.TrimRight(quoted.ReplaceAllString(text, "0"), "` \t\r\n")
	balanced := strings.Count(text, "{") == strings.Count(text, "}") && strings.Count(text, "[") == strings.Count(text, "]")
	return !strings.Contains(text, `"`) && balanced && (strings.HasSuffix(text, "}") || strings.HasSuffix(text, "]"))
}

// tidy trims keys and strings, and makes a float64 of each number that fits one.
func tidy(value any) any {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case json.Number:
		if n, ok := Number(string(v)); ok {
			return n
		}
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = tidy(v[i])
		}
		return items
	case map[string]any:
		return tidyObject(v, "")
	}
	return value
}

// tidyObject leaves the value under the key verbatim, if one is named, as it was written.
func tidyObject(object map[string]any, verbatim string) map[string]any {
	trimmed := make(map[string]any, len(object))
	for key, value := range object {
		if key = strings.TrimSpace(key); key == "" || key != verbatim {
			value = tidy(value)
		}
		trimmed[key] = value
	}
	return trimmed
}

// texts reads a string or a list of them.
func texts(value any) []string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var all []string
	for _, item := range items {
		if text, _ := item.(string); text != "" {
			all = append(all, text)
		}
	}
	return all
}
