// Package chat talks to an OpenAI-compatible server. It retries what may yet
// succeed, bounds each reply in time and size, and keeps keys out of its errors.
package chat

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"droidscene/internal/secret"
)

// An Endpoint is one model on one server.
type Endpoint struct {
	Model         string
	BaseURL       string // "/chat/completions" is added to its path
	APIKey        string
	Headers       map[string]string
	Proxy         string        // an http, https or socks5 URL; empty follows HTTPS_PROXY and its kin
	Timeout       time.Duration // for one attempt, the reply's body included; 0 means none
	Retries       int           // further attempts after a failure
	RetryInterval time.Duration // the first pause; each later one is twice as long
	RateLimitWait time.Duration // how long calls wait for a rate limit to end, all together
	Settings      string        // what the names of these settings begin with, for messages
}

var secretName = regexp.MustCompile(`(?i)key|token|auth|secret|cookie|sig|password`)

// Secrets lists the credentials in the endpoint that have at least the given length.
func (e Endpoint) Secrets(shortest int) []string {
	var secrets []string
	add := func(value string) {
		if value = strings.TrimPrefix(value, "Bearer "); len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	add(e.APIKey)
	for name, value := range e.Headers {
		if secretName.MatchString(name) {
			add(value)
		}
	}
	for _, link := range []string{e.BaseURL, e.Proxy} {
		u, err := url.Parse(link)
		if err != nil {
			continue
		}
		password, _ := u.User.Password()
		add(password)
		for name, values := range u.Query() {
			if secretName.MatchString(name) {
				add(values[0])
			}
		}
	}
	return secrets
}

// A Client asks one endpoint. It is safe for concurrent use and needs no closing.
type Client struct {
	endpoint Endpoint
	base     *url.URL
	proxy    *url.URL // nil: from the environment
	gate     *Gate
	server   *serverState
	web      *http.Client
	redactor *secret.Redactor
}

// New checks an endpoint and makes its client.
func New(e Endpoint, gate *Gate) (*Client, error) {
	c := &Client{endpoint: e, gate: gate, server: gate.server(e), web: web}
	var err error
	// A bad URL is not quoted, since it may hold a password.
	if c.base, err = url.Parse(e.BaseURL); err != nil || c.base.Host == "" || c.base.Scheme != "http" && c.base.Scheme != "https" {
		return nil, fmt.Errorf("%sBASE_URL must be an http or https URL, such as http://127.0.0.1:8080/v1", e.Settings)
	}
	c.base.Path, c.base.RawPath = strings.TrimSuffix(strings.TrimRight(c.base.Path, "/"), "/chat/completions"), ""
	if e.Proxy != "" {
		if c.proxy, err = url.Parse(e.Proxy); err != nil || c.proxy.Host == "" || !proxyScheme.MatchString(c.proxy.Scheme) {
			return nil, fmt.Errorf("%sHTTP_PROXY or SOCKS_PROXY must be an http, https or socks5 URL", e.Settings)
		}
		if c.proxy.Scheme == "socks" {
			c.proxy.Scheme = "socks5"
		}
	}
	if err := e.checkHeaders(); err != nil {
		return nil, err
	}
	c.redactor = secret.NewRedactor()
	for _, key := range e.Secrets(4) {
		c.redactor.AddKey(key)
	}
	return c, nil
}

var (
	proxyScheme = regexp.MustCompile(`^(https?|socks|socks5h?)$`)
	headerName  = regexp.MustCompile(`^[\w.-]+$`)
	control     = regexp.MustCompile(`[[:cntrl:]]`)
)

func (e Endpoint) checkHeaders() error {
	if control.MatchString(e.APIKey) {
		return fmt.Errorf("%sAPI_KEY has a line break or another control character in it", e.Settings)
	}
	for name, value := range e.Headers {
		if !headerName.MatchString(name) || control.MatchString(value) {
			return fmt.Errorf("%sINIT_CONFIG_JSON: the header %q has a character that HTTP does not allow", e.Settings, name)
		}
	}
	return nil
}
