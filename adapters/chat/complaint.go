package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// A complaint is what an error body says.
type complaint struct {
	message string
	code    int // an HTTP status or a vendor's number; 0 if there is none
}

var markup = regexp.MustCompile(`(?is)<style.*?</style>|<script.*?</script>|<[^<>]*>`)

// complaintOf reads an error body of any of the shapes that servers use.
func complaintOf(body string) complaint {
	var value any
	if json.Unmarshal([]byte(body), &value) != nil {
		return complaint{message: strings.TrimSpace(markup.ReplaceAllString(body, " "))}
	}
	c := complaintIn(value)
	c.message = cmp.Or(c.message, body)
	return c
}

func complaintIn(value any) (c complaint) {
	switch v := value.(type) {
	case string:
		c.message = v
	case []any:
		if len(v) > 0 {
			c = complaintIn(v[0])
		}
	case map[string]any:
		for _, key := range []string{"message", "msg", "detail", "error", "choices"} {
			if c = complaintIn(v[key]); c.message != "" {
				break
			}
		}
		if c.message == "" {
			return c
		}
		if c.code == 0 {
			_, _ = fmt.Sscan(fmt.Sprint(v["code"]), &c.code)
		}
		c.message += particulars(v, c.message)
	}
	return c
}

// particulars is what an error says outside its message: the field at fault, or the words of the provider behind a gateway.
func particulars(e map[string]any, message string) string {
	if param, _ := e["param"].(string); param != "" && !strings.Contains(message, param) {
		return " (" + param + ")"
	}
	if place, _ := e["loc"].([]any); len(place) > 0 {
		return fmt.Sprintf(" (%v)", place[len(place)-1])
	}
	metadata, _ := e["metadata"].(map[string]any)
	provider, _ := metadata["provider_name"].(string)
	inner := complaintIn(metadata["raw"]).message
	if inner == "" {
		return ""
	}
	return fmt.Sprintf(" (%s: %s)", cmp.Or(provider, "upstream"), complaintOf(inner).message)
}
