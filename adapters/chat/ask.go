package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"droidscene/internal/clock"
)

// An Attempt is one HTTP request, as its caller saw it.
type Attempt struct {
	Reply  Reply
	Err    error
	Took   time.Duration
	Shared bool // another caller's request answered it, and counts its tokens
}

// An Observer hears how a request goes.
type Observer struct {
	Attempt func(Attempt)
	Notice  func(string) // for the user; each comes once for all callers of a server
}

const longestPause = time.Minute

// Ask sends a request until a reply comes, or the retries or the time for a rate
// limit are used up. Errors other than the context's wrap ErrUnavailable or ErrBudget.
func (c *Client) Ask(ctx context.Context, r Request, o Observer) (Reply, error) {
	var limitedSince time.Time
	failures, backOff := 0, c.endpoint.RetryInterval
	for tries := 1; ; tries++ {
		if err := c.server.rateLimit.wait(ctx); err != nil {
			return Reply{}, c.interrupted(ctx, err)
		}
		chosen := c.server.refusals.choose(r)
		reply, err := c.attempt(ctx, r.with(chosen), o)
		f, failed := errors.AsType[*failure](err)
		if !failed {
			if err == nil {
				c.server.rateLimit.answered()
			}
			return reply, err
		}
		switch field := blamed(f.invalid, chosen); {
		case field != "":
			if c.server.refusals.add(field, chosen[field]) {
				o.Notice(fmt.Sprintf("%s refused the optional field %q, so it is lowered or left out from now on (%s)", c.name(), field, f.text))
			}
		case f.limited:
			if limitedSince.IsZero() {
				limitedSince = time.Now()
			}
			if !c.server.rateLimit.refused(c.endpoint, f.retryAfter, limitedSince) {
				return Reply{}, c.giveUp(f, tries)
			}
			if c.server.rateLimit.firstReport() {
				o.Notice(fmt.Sprintf("%s has hit a rate limit, so its calls wait, for up to %v (%s)", c.name(), c.endpoint.RateLimitWait, f.text))
			}
		case f.final || failures >= c.endpoint.Retries || f.retryAfter > longestPause:
			return Reply{}, c.giveUp(f, tries)
		default:
			if err := clock.Sleep(ctx, max(f.retryAfter, spread(backOff))); err != nil {
				return Reply{}, c.interrupted(ctx, err)
			}
			failures, backOff = failures+1, min(2*backOff, longestPause)
		}
	}
}

func (c *Client) attempt(ctx context.Context, r Request, o Observer) (Reply, error) {
	key, err := digestOf(c.endpoint, r)
	if err != nil {
		return Reply{}, fmt.Errorf("%w: the request cannot be written as JSON: %w", ErrUnavailable, err)
	}
	began := time.Now()
	caller := c
	if r.Unshared {
		caller = nil
	}
	reply, role, err := c.gate.pass(ctx, caller, key, func(ctx context.Context) (Reply, error) { return c.send(ctx, r) })
	if role == follower {
		reply.InputTokens, reply.CachedTokens, reply.OutputTokens = 0, 0, 0
	}
	if role != notSent {
		o.Attempt(Attempt{Reply: reply, Err: err, Took: time.Since(began), Shared: role == follower})
	}
	return reply, err
}

func (c *Client) name() string { return c.endpoint.Model + " at " + c.base.Host }

// interrupted blames the server if the caller's time ran out while it waited to try again.
func (c *Client) interrupted(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w: %s was still refusing calls: %w", ErrUnavailable, c.name(), err)
	}
	return err
}

// A refusedError is an ErrUnavailable from a server that did answer.
type refusedError string

func (e refusedError) Error() string { return "the model's server refused the request: " + string(e) }
func (refusedError) Unwrap() error   { return ErrUnavailable }

func (c *Client) giveUp(f *failure, tries int) error {
	text := c.name() + ": " + f.text
	if tries > 1 {
		text += fmt.Sprintf(" (%d attempts)", tries)
	}
	if f.retryAfter > longestPause {
		text += fmt.Sprintf("; the server asks for a wait of %v", f.retryAfter.Round(time.Second))
	}
	if f.cure != "" {
		text = strings.TrimSuffix(text, ".") + "; " + strings.ReplaceAll(f.cure, "$", c.endpoint.Settings)
	}
	if f.refused {
		return refusedError(text)
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, text)
}
