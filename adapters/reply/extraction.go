package reply

import (
	"errors"
	"fmt"
)

// An Extraction is the answer to a query.
type Extraction struct {
	Thought  string
	Data     any
	Written  any      // Data with its numbers as they were written, 10.50 and not 10.5
	Errors   []string // why there is no data
	Evidence string
}

// ParseExtraction reads the answer to a query.
func ParseExtraction(text string) (Extraction, error) {
	answer := answerOf(text)
	data, _ := find(answer, "data-json")
	rest := data.removeFrom(answer)
	e := Extraction{Thought: thoughtOf(text), Evidence: Tag(rest, "evidence")}
	if list, err := readValue(Tag(rest, "errors")); err == nil {
		e.Errors = texts(tidy(list))
	}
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
