package terminal

import (
	"encoding/json"
	"io"

	"droidscene/event"
	"droidscene/internal/report/text"
)

// WriteJSON writes e as one line.
func WriteJSON(out io.Writer, e event.Event) error {
	data, err := json.Marshal(e)
	if err == nil {
		_, err = io.WriteString(out, text.CleanJSON(data)+"\n")
	}
	return err
}
