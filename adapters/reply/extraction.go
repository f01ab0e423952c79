package reply

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// An Extraction is the answer to a query.
type Extraction struct {
	Thought  string
	Data     any
	Written  any      // Data with its numbers as they were written, 10.50 and not 10.5
	Errors   []string // why there is no data
	Evidence string
	Anchors  Anchors
}

// ParseExtraction reads the answer to a query.
func ParseExtraction(text string) (Extraction, error) {
	answer := answerOf(text)
	data, _ := find(answer, "data-json")
	rest := data.removeFrom(answer)
	e := Extraction{Thought: thoughtOf(text), Evidence: Tag(rest, "evidence"), Anchors: anchorsOf(rest), Errors: errorsOf(Tag(rest, "errors"))}
	switch {
	case data.text == "" && len(e.Errors) > 0:
		return e, nil
	case data.text == "":
		return Extraction{}, errors.New("the reply has no <data-json> element with JSON in it")
	case !data.closed && !whole(data.text):
		return Extraction{}, errCutOff
	}
	value, err := readValue(data.text)
	if err != nil {
		return Extraction{}, fmt.Errorf("in <data-json>: %w", err)
	}
	e.Data, e.Written = tidy(value), value
	return e, nil
}

// noError is how models fill in an element that they should have left out.
var noError = regexp.MustCompile(`(?i)\A[\s\pP]*(none|null|n/a|no errors?)?[\s\pP]*\z`)

// errorsOf reads a list of reasons, or one in plain words.
func errorsOf(text string) []string {
	reasons := []string{text}
	if list, err := readValue(text); err == nil && len(texts(list)) > 0 {
		reasons = texts(tidy(list))
	}
	if reasons = slices.DeleteFunc(reasons, isNoError); len(reasons) == 0 {
		return nil
	}
	return reasons
}

func isNoError(text string) bool { return noError.MatchString(text) }
