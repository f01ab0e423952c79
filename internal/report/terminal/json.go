package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"droidscene/event"
	"droidscene/internal/report/text"
)

// WriteJSON writes e as one line that is as harmless in a terminal or CI log as the plain lines are.
func WriteJSON(out io.Writer, e event.Event) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	var line strings.Builder
	previous := rune(0)
	for _, r := range string(data) {
		// These occur only within strings, where an escape means the same.
		if text.IsControl(r) || r == '#' && previous == '#' {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
		previous = r
	}
	_, err = io.WriteString(out, line.String()+"\n")
	return err
}
