package web

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var scheme = regexp.MustCompile(`^\w+://`)

// Escape prepares a value to follow the start of a URL. In a path or query it
// stays one value, whatever it holds. Before them it is left as it is, so that a variable can name the server.
func Escape(start, value string) string {
	switch start = scheme.ReplaceAllString(start, ""); {
	case !strings.ContainsAny(start, "/?#"):
		return value
	case value == "." || value == "..":
		return strings.Repeat("%2E", len(value))
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

// ParseURL accepts an http or https URL. Its error does not repeat the text, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the URL cannot be read: %.100w", wrapped.Err)
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the URL must begin with http:// or https:// and a host")
	}
	// Spaces and letters beyond ASCII are written as a browser would send them.
	u.RawQuery = unsafeInQuery.ReplaceAllStringFunc(u.RawQuery, url.PathEscape)
	return u, nil
}

var unsafeInQuery = regexp.MustCompile(`[^!-~]|["<>]`)
