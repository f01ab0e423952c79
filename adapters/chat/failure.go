package chat

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	openai "github.com/sashabaranov/go-openai"
)

// A failure is an attempt that brought no reply.
type failure struct {
	text       string
	cure       string // $ stands for Endpoint.Settings
	final      bool   // another attempt would end the same way
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.text }

// unreached explains an attempt that got no whole HTTP response.
func (c *Client) unreached(err error) *failure {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the URL, query and all
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	f := &failure{text: c.excerpt(err.Error()), cure: "check $BASE_URL, and that the server is up"}
	switch {
	case errors.Is(err, errTooLong):
		f.cure, f.final = "", true
	case errors.Is(err, openai.ErrChatCompletionInvalidModel):
		f.cure, f.final = "check $NAME", true
	case untrusted, errors.Is(err, http.ErrSchemeMismatch):
		f.cure, f.final = "check $BASE_URL", true
	}
	return f
}

// refused explains a response that holds no completion.
func (x *exchange) refused() *failure {
	f := &failure{text: fmt.Sprintf("HTTP %d: %s", x.status, x.excerpt(cmp.Or(complaint(x.body), http.StatusText(x.status)))),
		retryAfter: retryAfter(x.header.Get("Retry-After"))}
	switch status := x.status; {
	case status == http.StatusOK:
		f.text, f.cure = "no completion in "+f.text, "check that $BASE_URL is an OpenAI-compatible API; most end in /v1"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.text, f.cure, f.final = "the key was rejected with "+f.text, "check $API_KEY", true
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		f.cure, f.final = "check $NAME and $BASE_URL; most end in /v1", true
	case status < http.StatusBadRequest:
		f.cure, f.final = "redirects are not followed, so put the final address in $BASE_URL", true
	case status == http.StatusBadRequest && reasoningField.Match(x.body):
		f.cure, f.final = "if this model takes no such reasoning setting, set $REASONING_ENABLED=default", true
	case status == http.StatusTooManyRequests:
		f.final = bytes.Contains(x.body, []byte("insufficient_quota"))
	case status < http.StatusInternalServerError:
		f.final = status != http.StatusRequestTimeout && status != http.StatusConflict && status != http.StatusTooEarly
	}
	return f
}

// Models of one family differ in the switches and levels of thinking that they take.
var reasoningField = regexp.MustCompile(`(?i)thinking|reasoning`)

var markup = regexp.MustCompile(`(?is)<style.*?</style>|<script.*?</script>|<[^<>]*>`)

// complaint finds the message in an error body of any of the shapes that servers use.
func complaint(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return strings.TrimSpace(markup.ReplaceAllString(string(body), " "))
	}
	for {
		switch v := value.(type) {
		case string:
			return v
		case []any:
			if len(v) == 0 {
				return string(body)
			}
			value = v[0]
		case map[string]any:
			value = nil
			for _, key := range []string{"error", "detail", "msg", "message"} {
				if v[key] != nil {
					value = v[key]
				}
			}
		default:
			return string(body)
		}
	}
}

// excerpt makes a server's words fit to print: short, on one line and with no key.
func (c *Client) excerpt(text string) string {
	const longest = 300
	words := strings.FieldsFunc(c.scrub.Replace(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	if line := []rune(strings.Join(words, " ")); len(line) > longest {
		return string(line[:longest]) + "…"
	}
	return strings.Join(words, " ")
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e7) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
