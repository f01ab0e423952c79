// Package chat talks to an OpenAI-compatible server. It retries what may yet
// succeed, bounds each reply in time and size, and keeps keys out of its errors.
package chat

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"time"

	"droidscene/internal/clock"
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
	scrub    *strings.Replacer
}

// New checks an endpoint and makes its client.
func New(e Endpoint, gate *Gate) (*Client, error) {
	c := &Client{endpoint: e, gate: gate}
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
	var pairs []string
	for _, secret := range e.Secrets(4) {
		pairs = append(pairs, secret, "[key]")
	}
	c.scrub = strings.NewReplacer(pairs...)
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

// An Attempt is one HTTP request, as its caller saw it.
type Attempt struct {
	Reply  Reply
	Err    error
	Took   time.Duration
	Shared bool // another caller's request answered it, and counts its tokens
}

const longestPause = time.Minute

// Ask sends a request until a reply comes or the retries are used up, and tells
// observe of each attempt. Errors other than the context's wrap ErrUnavailable or ErrBudget.
func (c *Client) Ask(ctx context.Context, r Request, observe func(Attempt)) (Reply, error) {
	key, err := digestOf(c.endpoint, r)
	if err != nil {
		return Reply{}, fmt.Errorf("%w: the request cannot be written as JSON: %w", ErrUnavailable, err)
	}
	backOff := c.endpoint.RetryInterval
	for tries := 1; ; tries++ {
		began := time.Now()
		reply, owed, err := c.gate.pass(ctx, key, func(ctx context.Context) (Reply, error) { return c.send(ctx, r) })
		if owed == follower {
			reply.InputTokens, reply.OutputTokens = 0, 0
		}
		if owed != nothing {
			observe(Attempt{Reply: reply, Err: err, Took: time.Since(began), Shared: owed == follower})
		}
		f, failed := errors.AsType[*failure](err)
		if !failed {
			return reply, err
		}
		if f.final || tries > c.endpoint.Retries || f.retryAfter > longestPause {
			return Reply{}, c.giveUp(f, tries)
		}
		// The spread keeps a farm's devices from all coming back at once.
		pause := max(f.retryAfter, backOff+rand.N(backOff/4+1))
		backOff = min(2*backOff, longestPause)
		if err := clock.Sleep(ctx, pause); err != nil {
			return Reply{}, err
		}
	}
}

func (c *Client) giveUp(f *failure, tries int) error {
	text := fmt.Sprintf("%s at %s: %s", c.endpoint.Model, c.base.Host, f.text)
	if tries > 1 {
		text += fmt.Sprintf(" (%d attempts)", tries)
	}
	if f.retryAfter > longestPause {
		text += fmt.Sprintf("; the server asks for a wait of %v", f.retryAfter.Round(time.Second))
	}
	if f.cure != "" {
		text = strings.TrimSuffix(text, ".") + "; " + strings.ReplaceAll(f.cure, "$", c.endpoint.Settings)
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, text)
}
