package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// A Gate limits and counts calls, lets clients whose identical calls overlap share
// one request, and keeps what its callers have learnt about each server.
type Gate struct {
	limits Limits
	slots  *semaphore.Weighted // nil without a limit

	mu            sync.Mutex
	calls, tokens int
	open          map[digest]*sharedCall
	servers       map[[3]string]*serverState
}

// A serverState is shared by all the clients of one model, at one address, with one key.
type serverState struct {
	rateLimit rateLimit
	refusals  refusals
}

// A sharedCall is one HTTP attempt. It runs for as long as anyone waits for it.
type sharedCall struct {
	cancel  context.CancelFunc
	done    chan struct{}
	waiters int
	callers []*Client
	sent    bool
	counted bool // one waiter has counted it as its own
	reply   Reply
	err     error
}

// A role says how a caller is to count an attempt.
type role int

const (
	notSent  role = iota // no request went out on its behalf
	owner                // it counts the request as its own
	follower             // another caller counts it
)

// NewGate makes a gate.
func NewGate(limits Limits) *Gate {
	g := &Gate{limits: limits, open: map[digest]*sharedCall{}, servers: map[[3]string]*serverState{}}
	if limits.Concurrent > 0 {
		g.slots = semaphore.NewWeighted(int64(limits.Concurrent))
	}
	return g
}

func (g *Gate) server(e Endpoint) *serverState {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := [3]string{e.BaseURL, e.Model, e.APIKey}
	if g.servers[key] == nil {
		g.servers[key] = &serverState{}
	}
	return g.servers[key]
}

// pass runs send, or waits for another caller's with the same key. A nil caller shares with nobody. Each request has exactly one owner.
func (g *Gate) pass(ctx context.Context, caller *Client, key digest, send func(context.Context) (Reply, error)) (Reply, role, error) {
	if ctx.Err() != nil {
		return Reply{}, notSent, context.Cause(ctx)
	}
	call := g.join(ctx, caller, key, send)
	select {
	case <-call.done:
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if call.waiters--; call.waiters == 0 {
		g.remove(key, call)
		call.cancel()
	}
	select {
	case <-call.done:
		return call.reply, call.takeRole(), call.err
	default:
	}
	if call.waiters > 0 {
		return Reply{}, notSent, context.Cause(ctx)
	}
	return Reply{}, call.takeRole(), context.Cause(ctx)
}

func (c *sharedCall) takeRole() role {
	switch {
	case !c.sent:
		return notSent
	case c.counted:
		return follower
	}
	c.counted = true
	return owner
}

func (g *Gate) join(ctx context.Context, caller *Client, key digest, send func(context.Context) (Reply, error)) *sharedCall {
	g.mu.Lock()
	defer g.mu.Unlock()
	call := g.open[key]
	if taken := call != nil; !taken || caller == nil || slices.Contains(call.callers, caller) {
		own, cancel := context.WithCancel(context.WithoutCancel(ctx))
		call = &sharedCall{cancel: cancel, done: make(chan struct{})}
		if !taken && caller != nil {
			g.open[key] = call
		}
		go func() {
			reply, err := g.run(own, call, send)
			g.mu.Lock()
			defer g.mu.Unlock()
			call.reply, call.err = reply, err
			g.remove(key, call)
			close(call.done)
		}()
	}
	call.waiters, call.callers = call.waiters+1, append(call.callers, caller)
	return call
}

// remove keeps later callers from joining a call.
func (g *Gate) remove(key digest, call *sharedCall) {
	if g.open[key] == call {
		delete(g.open, key)
	}
}

func (g *Gate) run(ctx context.Context, call *sharedCall, send func(context.Context) (Reply, error)) (Reply, error) {
	if g.slots != nil {
		if err := g.slots.Acquire(ctx, 1); err != nil {
			return Reply{}, err
		}
		defer g.slots.Release(1)
	}
	if err := g.admit(ctx, call); err != nil {
		return Reply{}, err
	}
	reply, err := send(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tokens += reply.InputTokens + reply.OutputTokens
	return reply, err
}

func (g *Gate) admit(ctx context.Context, call *sharedCall) error {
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
	call.sent = true
	return nil
}
