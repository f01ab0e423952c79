package chat

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"
)

var (
	// ErrUnavailable marks every failure to get a reply out of a server.
	ErrUnavailable = errors.New("the model is out of reach")
	// ErrBudget marks a call that was not made because of a cap.
	ErrBudget = errors.New("the run's model budget is spent")
)

// Limits bound the calls that pass one Gate. Zero means no limit.
type Limits struct {
	Concurrent int
	MaxCalls   int // exact; failed attempts count
	MaxTokens  int // no call starts once they are used, so calls under way may go over
}

// A Gate limits and counts calls, and lets identical calls that overlap share one request.
type Gate struct {
	limits Limits
	slots  *semaphore.Weighted // nil without a limit

	mu            sync.Mutex
	calls, tokens int
	flights       map[digest]*flight
}

// A flight is one HTTP attempt. It runs for as long as anyone waits for it.
type flight struct {
	cancel  context.CancelFunc
	done    chan struct{}
	waiters int
	sent    bool
	claimed bool // one waiter has taken its cost
	reply   Reply
	err     error
}

// A share says what a caller owes for an attempt.
type share int

const (
	nothing  share = iota // no request went out on its behalf
	payer                 // it counts the request as its own
	follower              // another caller counts it
)

// NewGate makes a gate.
func NewGate(limits Limits) *Gate {
	g := &Gate{limits: limits, flights: map[digest]*flight{}}
	if limits.Concurrent > 0 {
		g.slots = semaphore.NewWeighted(int64(limits.Concurrent))
	}
	return g
}

// pass runs send, or waits for a running one with the same key. Each request has exactly one payer.
func (g *Gate) pass(ctx context.Context, key digest, send func(context.Context) (Reply, error)) (Reply, share, error) {
	if ctx.Err() != nil {
		return Reply{}, nothing, context.Cause(ctx)
	}
	f := g.join(ctx, key, send)
	select {
	case <-f.done:
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if f.waiters--; f.waiters == 0 {
		g.land(key, f)
		f.cancel()
	}
	select {
	case <-f.done:
		return f.reply, f.claim(), f.err
	default:
	}
	if f.waiters > 0 {
		return Reply{}, nothing, context.Cause(ctx)
	}
	return Reply{}, f.claim(), context.Cause(ctx)
}

func (f *flight) claim() share {
	switch {
	case !f.sent:
		return nothing
	case f.claimed:
		return follower
	}
	f.claimed = true
	return payer
}

func (g *Gate) join(ctx context.Context, key digest, send func(context.Context) (Reply, error)) *flight {
	g.mu.Lock()
	defer g.mu.Unlock()
	f := g.flights[key]
	if f == nil {
		own, cancel := context.WithCancel(context.WithoutCancel(ctx))
		f = &flight{cancel: cancel, done: make(chan struct{})}
		g.flights[key] = f
		go func() {
			reply, err := g.fly(own, f, send)
			g.mu.Lock()
			defer g.mu.Unlock()
			f.reply, f.err = reply, err
			g.land(key, f)
			close(f.done)
		}()
	}
	f.waiters++
	return f
}

// land closes a flight to newcomers.
func (g *Gate) land(key digest, f *flight) {
	if g.flights[key] == f {
		delete(g.flights, key)
	}
}

func (g *Gate) fly(ctx context.Context, f *flight, send func(context.Context) (Reply, error)) (Reply, error) {
	if g.slots != nil {
		if err := g.slots.Acquire(ctx, 1); err != nil {
			return Reply{}, err
		}
		defer g.slots.Release(1)
	}
	if err := g.admit(ctx, f); err != nil {
		return Reply{}, err
	}
	reply, err := send(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tokens += reply.InputTokens + reply.OutputTokens
	return reply, err
}

func (g *Gate) admit(ctx context.Context, f *flight) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case g.limits.MaxCalls > 0 && g.calls >= g.limits.MaxCalls:
		return fmt.Errorf("%w: it has made the %d calls that its cap allows", ErrBudget, g.calls)
	case g.limits.MaxTokens > 0 && g.tokens >= g.limits.MaxTokens:
		return fmt.Errorf("%w: it has used %d tokens, and its cap is %d", ErrBudget, g.tokens, g.limits.MaxTokens)
	}
	g.calls++
	f.sent = true
	return nil
}
