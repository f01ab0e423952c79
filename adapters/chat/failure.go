package chat

import (
	"bytes"
	"cmp"
	"crypto/tls"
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
	refused    bool   // the server answered, and declined
	limited    bool   // by a rate limit
	invalid    string // the server's whole message, if it found fault with the request's body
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
	said, status := complaintOf(string(x.body)), x.status
	f := &failure{text: fmt.Sprintf("HTTP %d: %s", status, x.excerpt(cmp.Or(said.message, http.StatusText(status)))), retryAfter: x.retryAfter()}
	// A gateway that has sent its 200 can give the real status only in the body.
	if status == http.StatusOK && said.code >= http.StatusBadRequest && said.code < 600 {
		status, f.text = said.code, fmt.Sprintf("error %d in %s", said.code, f.text)
	}
	switch {
	case status == http.StatusOK:
		f.text, f.cure = "no completion in "+f.text, "check that $BASE_URL is an OpenAI-compatible API; most end in /v1"
		return f
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooEarly:
		return f
	case status == http.StatusTooManyRequests && !outOfCredit(said, x.body):
		f.limited, f.cure = true, "lower --model-concurrency, or wait longer with $RATE_LIMIT_WAIT"
	case status == http.StatusUnauthorized:
		f.text, f.cure = "the key was rejected with "+f.text, "check $API_KEY"
	case status == http.StatusForbidden:
		f.cure = "check that $API_KEY may use this model, and any filter that the provider applies"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		f.cure = "check $NAME and $BASE_URL; most end in /v1"
	case status < http.StatusBadRequest:
		f.cure = "redirects are not followed, so put the final address in $BASE_URL"
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		if f.invalid = said.message; reasoningField.MatchString(said.message) {
			f.cure = "if this model takes no such reasoning setting, set $REASONING_ENABLED=default"
		}
	}
	f.final, f.refused = !f.limited, true
	return f
}

// stopped explains a completion that the provider broke off through a fault of its own.
func (x *exchange) stopped(reason string) *failure {
	f := &failure{text: fmt.Sprintf("the provider broke off its reply (%s)", x.excerpt(reason))}
	if said := complaintOf(string(x.body)); said.message != string(x.body) {
		f.text, f.limited = f.text+": "+x.excerpt(said.message), said.code == http.StatusTooManyRequests
	}
	return f
}

var (
	// Models of one family differ in the switches and levels of thinking that they take.
	reasoningField = regexp.MustCompile(`(?i)thinking|reasoning`)
	// OpenAI's and Moonshot's words for an empty account.
	emptyAccount = regexp.MustCompile(`(?is)billing details.*insufficient_quota|insufficient_quota.*billing details|insufficient balance|exceeded_current_quota_error`)
	// Alibaba uses OpenAI's words for a limit by the minute, with a link to this part of its manual.
	tokenLimit = []byte("token-limit")
)

// outOfCredit tells a 429 that no wait will end from a rate limit.
func outOfCredit(said complaint, body []byte) bool {
	const zhipuNoBalance = 1113
	return said.code == zhipuNoBalance || emptyAccount.Match(body) && !bytes.Contains(body, tokenLimit)
}

// excerpt makes a server's words fit to print: short, on one line and with no key.
func (c *Client) excerpt(text string) string {
	const longest = 600
	words := strings.FieldsFunc(c.redactor.Text(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	if line := []rune(strings.Join(words, " ")); len(line) > longest {
		return string(line[:longest]) + "…"
	}
	return strings.Join(words, " ")
}

// Gemini gives the wait in a field of the body, and OpenAI and Moonshot in words.
var waitInBody = regexp.MustCompile(`(?i)(?:"retryDelay"\s*:\s*"|(?:try again|retry) (?:in|after) )((?:\d[\d.]* ?(?:ms|[hms]))+)(?:\b|ec|in|our)`)

// retryAfter is the wait that the server asks for, or 0.
func (x *exchange) retryAfter() time.Duration {
	header := x.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e7) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	if m := waitInBody.FindSubmatch(x.body); m != nil {
		wait, _ := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(m[1]), " ", "")))
		return wait
	}
	return 0
}
