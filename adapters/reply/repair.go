package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/kaptinlin/jsonrepair"
)

// Longer broken JSON is asked for again: on some texts the repair takes cubic time.
const maxRepairedBytes = 1500

// Doubao writes a position as <bbox>1 2 3 4</bbox>, and others as (1, 2), even within JSON.
var barePosition = regexp.MustCompile(`("(?:bbox|point|coordinate)\w*"\s*:\s*)(?:<(?:bbox|point)>([\d\s.,]+)</\w+>|\(([\d\s.,]+)\))`)

// repair makes valid JSON of text.
func repair(text string) (string, error) {
	if len(text) > maxRepairedBytes {
		return "", errors.New("the JSON is not valid")
	}
	text = barePosition.ReplaceAllStringFunc(text, func(field string) string {
		m := barePosition.FindStringSubmatch(field)
		return m[1] + "[" + strings.Join(decimal.FindAllString(m[2]+m[3], -1), ",") + "]"
	})
	if json.Valid([]byte(text)) {
		return text, nil
	}
	if fixed, ok := fixBracket(text); ok {
		return fixed, nil
	}
	fixed, err := jsonrepair.Repair(text)
	if err != nil {
		return "", fmt.Errorf("the JSON is not valid: %w", err)
	}
	return fixed, nil
}

// fixBracket changes, removes or adds one bracket. It succeeds only if all the ways to do so give the same JSON.
func fixBracket(text string) (fixed string, ok bool) {
	readings := map[string]bool{}
	try := func(edited string) {
		if json.Valid([]byte(edited)) {
			readings[strings.Join(strings.Fields(edited), "")], fixed = true, edited
		}
	}
	outside := quoted.ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat("_", len(s)) })
	for i, c := range []byte(outside) {
		if strings.IndexByte("[]{}()", c) >= 0 {
			for _, other := range []string{"", "[", "]", "{", "}"} {
				try(text[:i] + other + text[i+1:])
			}
		}
		if strings.IndexByte(",]}", c) >= 0 {
			try(text[:i] + "]" + text[i:])
			try(text[:i] + "}" + text[i:])
		}
	}
	try(text + "]")
	try(text + "}")
	return fixed, len(readings) == 1
}
