// Package prefetch makes an agent's model calls in the background, so that the
// screen is watched meanwhile, and starts them before their steps where it can.
package prefetch

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
)

// Models is what a Prefetcher needs of adapters.Models.
type Models interface {
	Locate(context.Context, adapters.Request, action.Prompt) (action.Spot, error)
	Extract(context.Context, adapters.Request, adapters.Query) (adapters.Answer, error)
	Plan(adapters.Goal) (adapters.Planning, error)
}

// Settings are what a Prefetcher works with.
type Settings struct {
	Models      Models // nil if none may be asked
	Shrink      float64
	Offered     action.Set // to a planner
	Context     func(action.Call) string
	Now         func(context.Context) (time.Time, error) // the clock that a planner is given
	CacheStatus func(action.Call, observe.Picture) CacheStatus
	Observer    observe.Observer
	Log         *steplog.Log
}

// A Prefetcher owns the model calls of one agent.
type Prefetcher struct {
	Settings
	next           []action.Call // the steps that are certain to follow the running one
	open           []*Call       // started early, and not yet taken
	needed, wasted int
	usual          time.Duration // how long the model takes, on the short side
}

// A Call is a request to a model, under way or answered.
type Call struct {
	Picture observe.Picture // what it is about
	Edited  match.Areas     // the fields typed into since

	// These are set once Await has returned true.
	Spot     action.Spot
	Answer   adapters.Answer
	Planning adapters.Planning
	Decision adapters.Decision
	Err      error

	id     string
	began  time.Time
	cancel context.CancelFunc
	done   chan struct{}

	mu        sync.Mutex
	exchanges []event.Exchange
	warnings  []string
}

// Ask starts a call.
func (p *Prefetcher) Ask(ctx context.Context, about observe.Picture, q Question) *Call {
	if q.Goal != nil {
		return p.Plan(ctx, about, q, nil, adapters.Progress{})
	}
	return p.start(ctx, about, q, func(ctx context.Context, request adapters.Request, c *Call) (err error) {
		if q.Target != nil {
			c.Spot, err = p.Models.Locate(ctx, request, *q.Target)
		} else {
			c.Answer, err = p.Models.Extract(ctx, request, *q.Query)
		}
		return err
	})
}

// Plan starts one round of a goal. With no planning so far, it is the first.
func (p *Prefetcher) Plan(ctx context.Context, about observe.Picture, q Question, planning adapters.Planning, progress adapters.Progress) *Call {
	return p.start(ctx, about, q, func(ctx context.Context, request adapters.Request, c *Call) (err error) {
		if c.Planning = planning; planning == nil {
			c.Planning, err = p.Models.Plan(*q.Goal)
		}
		if err == nil {
			progress.App = adb.AppName(about.Raw.Package())
			progress.Now, err = p.Now(ctx)
		}
		if err == nil {
			c.Decision, err = c.Planning.Next(ctx, request, progress)
		}
		return err
	})
}

// start runs ask in the background. It may outlive the step that began it.
func (p *Prefetcher) start(ctx context.Context, about observe.Picture, q Question, ask func(context.Context, adapters.Request, *Call) error) *Call {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &Call{Picture: about, id: q.id(), began: time.Now(), cancel: cancel, done: make(chan struct{})}
	request := adapters.Request{
		Frame: about.Shown, Context: q.Context, Shrink: p.Shrink, Unshared: q.Unshared,
		OnCall: func(exchange event.Exchange) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if ctx.Err() != nil && exchange.Error != "" {
				exchange.Error, exchange.Cancelled = "", true
			}
			c.exchanges = append(c.exchanges, exchange)
		},
		OnWarning: func(text string) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.warnings = append(c.warnings, text)
		},
	}
	go func() {
		defer close(c.done)
		c.Err = ask(ctx, request, c)
	}()
	return c
}

// Await watches the screen until a call is answered. It gives up, and reports
// false, once pointless, which may be nil, is true. If it does not report true, the call has been dropped.
func (p *Prefetcher) Await(ctx context.Context, c *Call, pointless func() bool) (bool, error) {
	defer steplog.Time(&p.Log.Step.Cost.Model)()
	began := time.Now()
	err := p.Observer.Watcher.During(ctx, c.done, c.began.Add(p.usual*9/10), func() bool {
		p.warn(c)
		return pointless != nil && pointless()
	})
	select {
	case <-c.done:
		if err == nil {
			return true, nil
		}
	default:
		// A model that has used up a step's time by itself says nothing about the app.
		deadline, limited := ctx.Deadline()
		if silent := time.Since(c.began); limited && !time.Now().Before(deadline) && silent > 3*p.usual && 2*time.Since(began) > p.Log.Elapsed() {
			err = fmt.Errorf("%w: it had not answered after %v, when the step's time ran out", adapters.ErrUnavailable, silent.Round(time.Millisecond))
		}
	}
	p.Drop(c)
	return false, err
}

// Use ends a call whose answer counts, and returns the model's error.
func (p *Prefetcher) Use(c *Call) error {
	p.needed++
	p.end(c, true)
	return c.Err
}

// Drop ends a call that was for nothing.
func (p *Prefetcher) Drop(c *Call) {
	p.wasted++
	p.end(c, false)
}

// end stops a call if it is still under way, and charges it to the running step.
func (p *Prefetcher) end(c *Call, used bool) {
	c.cancel()
	<-c.done
	for i, exchange := range c.exchanges {
		c.exchanges[i].Unused = !used
		if took := exchange.Took.Duration(); exchange.Error == "" && !exchange.Shared && !exchange.Cancelled {
			p.usual = min(took, (cmp.Or(p.usual, took)+took)/2)
		}
	}
	p.Log.Charge(c.exchanges)
	p.warn(c)
	if replay := &p.Log.Step.Replay; used && c.Err == nil && c.Planning == nil {
		replay.Answers++
		if cmp.Or(c.Spot.Evidence, c.Answer.Evidence) == "" || !c.Spot.Anchors.Given && !c.Answer.Anchors.Given {
			replay.NoEvidence++
		}
	}
}

func (p *Prefetcher) warn(c *Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, warning := range c.warnings {
		p.Log.Warn(warning)
	}
	c.warnings = nil
}

// StillHolds reports whether an answer about one frame is also one about another, by replay's rules.
func StillHolds(answer adapters.Answer, asked, now observe.Picture, w *watch.Watcher) bool {
	if asked.Raw == now.Raw {
		return true
	}
	if answer.Evidence != action.ByApp {
		return watch.Identical(asked.Raw, now.Raw)
	}
	return match.Holds(asked.Raw, now.Raw, answer.Anchors, w.Moving()) == nil
}
