// Package web carries out the http step.
package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"droidscene/action"
	"droidscene/internal/data"
	"droidscene/internal/secret"
)

const (
	largestBody   = 8 << 20
	mostRedirects = 10
)

// A Response is the result of an http step.
type Response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"` // by lower-case name
	Body    any               `json:"body"`    // parsed if it is JSON
}

// A StatusError reports a response whose status was not among those expected.
type StatusError struct {
	Got  string
	Want []string
	Body string // as it came, so it may hold a secret
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %s, not %s", e.Got, strings.Join(e.Want, " or "))
}

// Send makes the request of an http call, with its secrets filled in. A *StatusError comes with the response.
func Send(ctx context.Context, call action.Call, secrets *secret.Values) (*Response, error) {
	limited, cancel := context.WithTimeout(ctx, call.Duration("timeout"))
	defer cancel()
	request, err := newRequest(limited, call, secrets)
	if err != nil {
		return nil, err
	}
	response, err := exchange(request, call)
	if wrapped, ok := errors.AsType[*url.Error](err); ok { // whose text has the URL, secrets included
		err = fmt.Errorf("the request failed: %w", wrapped.Err)
	}
	if response == nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf(`the server did not answer within %v; raise "timeout" if it needs longer`, call.Duration("timeout"))
	}
	return response, err
}

var secretName = regexp.MustCompile(`\$\{[^{}]*\}`)

func revealURL(written string, secrets *secret.Values) string {
	revealed, done := "", 0
	for _, at := range secretName.FindAllStringIndex(written, -1) {
		revealed, done = revealed+written[done:at[0]], at[1]
		value, _ := secrets.Reveal(written[at[0]:at[1]], func(value string) string { return Escape(revealed, value) })
		revealed += value
	}
	return revealed + written[done:]
}

func newRequest(ctx context.Context, call action.Call, secrets *secret.Values) (*http.Request, error) {
	address, err := ParseURL(revealURL(call.Text("url"), secrets))
	if err != nil {
		return nil, err
	}
	method, header := http.MethodGet, http.Header{"User-Agent": {"droidscene"}}
	body, _ := secrets.Reveal(call.Text("body"), nil)
	if call.Has("json") {
		encoded, err := json.Marshal(call.Args["json"])
		if err != nil {
			return nil, err
		}
		body, _ = secrets.Reveal(string(encoded), data.EscapeJSON)
		header.Set("Content-Type", "application/json")
	}
	if call.Has("json") || call.Has("body") {
		method = http.MethodPost
	}
	for name, written := range call.TextMap("headers") {
		value, _ := secrets.Reveal(written, nil)
		header.Set(name, value)
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(call.Text("method"), method), address.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host)
	return request, nil
}

func exchange(request *http.Request, call action.Call) (*Response, error) {
	want := call.List("status")
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		sameServer := next.URL.Host == request.URL.Host && (next.URL.Scheme == request.URL.Scheme || next.URL.Scheme == "https")
		next.Header.Del("Referer")
		switch {
		case slices.ContainsFunc(want, func(status string) bool { return status[0] == '3' }):
			return http.ErrUseLastResponse
		case len(earlier) >= mostRedirects:
			return fmt.Errorf("it was redirected %d times", mostRedirects)
		case !sameServer && (call.Has("headers") || next.ContentLength > 0):
			return fmt.Errorf("it was redirected to %s://%s, which would get its headers and body; if that is right, send it there", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
	answer, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, largestBody+1))
	if err != nil {
		return nil, fmt.Errorf("the response broke off: %w", err)
	} else if len(body) > largestBody {
		return nil, fmt.Errorf("the response is larger than %d MiB; ask for less", largestBody>>20)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	response := &Response{Status: answer.StatusCode, Headers: map[string]string{}, Body: data.Structured(body)}
	if parsed, err := data.Parse(body); err == nil && strings.Contains(answer.Header.Get("Content-Type"), "json") {
		response.Body = parsed
	}
	for name, values := range answer.Header {
		response.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	got := strconv.Itoa(answer.StatusCode)
	if !slices.ContainsFunc(want, func(status string) bool {
		return slices.Contains([]string{got, got[:1] + "xx", "any"}, strings.ToLower(status))
	}) {
		return response, &StatusError{strings.TrimSpace(got + " " + http.StatusText(answer.StatusCode)), want, string(body)}
	}
	return response, nil
}
