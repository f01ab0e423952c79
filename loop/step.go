package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/goal"
	"droidscene/internal/watch"
)

// A Step is a call with what a scenario knows about it.
type Step struct {
	Call    action.Call
	Task    string
	Place   event.Place
	Label   string        // for people; by default the call's own description
	Timeout time.Duration // 0 means none
	Next    []action.Call // the calls certain to follow, so that their questions can be asked ahead
}

// Do runs one step and returns its result, if it has one. A failed assertion
// returns its result as well as an error.
func (a *Agent) Do(ctx context.Context, step Step) (any, error) {
	a.lastStep = event.StepInfo{Task: step.Task, Name: step.Call.Name(), Place: step.Place, Label: cmp.Or(step.Label, step.Call.String())}
	a.log.Begin(a.lastStep)
	if time.Since(a.idle) > a.options.Patience.Still {
		a.watcher.Advance(time.Now()) // what the screen showed before the caller's own pause is past
	}
	if step.Call.Def.Judges {
		a.checker.moveOnIfPolling(step.Call)
	}
	a.calls.Expect(step.Next)
	a.popups.reset()

	var value any
	err := a.guard(ctx, step.Timeout, func(ctx context.Context) (err error) {
		value, err = a.run(ctx, step.Call)
		return err
	})
	if step.Call.Name() == action.Sleep {
		a.log.Step.Cost.Sleep = event.Millis(a.log.Elapsed())
	}
	return a.end(ctx, value, err)
}

// Finish ends a test. It waits until the last action's watch time is over, and
// returns an error if an app under test has crashed by then.
func (a *Agent) Finish(ctx context.Context) error {
	a.watcher.Stop()
	if a.watcher.ActedAt().IsZero() {
		return nil
	}
	began := time.Now()
	err := a.guard(ctx, 0, func(ctx context.Context) error {
		if err := clock.Sleep(ctx, time.Until(a.watcher.WatchEnds())); err != nil {
			return err
		}
		return a.crashes.Read(ctx)
	})
	if a.log.Waited(time.Since(began)); err == nil {
		return nil
	}
	info := a.lastStep
	info.Name, info.Label = "finish", "watch the app after the last step"
	a.log.Begin(info)
	_, err = a.end(ctx, nil, err)
	return err
}

// guard ends work when its time is up or an app crashes, and returns the true reason.
func (a *Agent) guard(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, timeout, &timeoutError{what: "the step to end", after: timeout})
		defer stop()
	}
	a.crashes.Guard(cancel)
	err := work(ctx)
	if err != nil && ctx.Err() != nil && (errors.Is(ctx.Err(), context.Canceled) || !errors.Is(err, adapters.ErrUnavailable)) {
		err = context.Cause(ctx)
	}
	if crashed := a.crashes.Take(); crashed != nil && (err == nil || is[*CrashError](crashed)) {
		return crashed
	}
	return err
}

var errNoModel = errors.New("this step needs a model, and none is set up: set MIDSCENE_MODEL_NAME, _BASE_URL, _API_KEY and _FAMILY")

// run runs a call of any kind: a step's own, or a pop-up rule's.
func (a *Agent) run(ctx context.Context, call action.Call) (any, error) {
	h, known := a.handlers[call.Name()]
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !known:
		return nil, fmt.Errorf("the step %q is not one of this agent's: add it to Options.Custom", call.Name())
	case a.calls.Models == nil && call.NeedsModel() && !a.options.ReplayOnly:
		return nil, errNoModel
	}
	call.Def = a.actions.Find(call.Name())
	for _, q := range a.calls.Questions(call) {
		// "The screen does not show ${TOKEN}" would always be true.
		if named := a.secrets.Named(q.Sought()); len(named) > 0 {
			return nil, fmt.Errorf("the model is never told the value of the secret %s, so it cannot look for it: use assertVisible, assertNotVisible or tapOn", named[0])
		}
	}
	if h.run != nil {
		return h.run(ctx, call)
	}
	return a.actor.act(ctx, a.actor.search(call), h.perform)
}

// performPlanned carries out one move of a goal.
func (a *Agent) performPlanned(ctx context.Context, planned goal.Move) (any, error) {
	m := &move{call: planned.Call, at: planned.At, memo: planned.Memo, record: event.Move{Thought: planned.Thought}}
	if planned.Why != nil {
		m.record.Why = planned.Why.Error()
	}
	err := a.actor.carryOut(ctx, m, a.handlers[m.call.Name()].perform)
	return m.value, err
}

// end emits the step's record and returns its result, with no secret in either.
func (a *Agent) end(ctx context.Context, value any, err error) (any, error) {
	if err != nil {
		a.calls.Expect(nil)
		if cause := causeOf(err); cause.Status() == event.Failed {
			if ignored := a.actor.ineffective(); ignored != "" && cause != event.CauseStep {
				err = fmt.Errorf("%w (the screen has not changed since %s)", err, ignored)
			}
			a.photographFailure(ctx, cause == event.CauseCrash)
		}
		err = &stepError{place: a.log.Step.Place, err: err, redact: a.Redact}
	}
	if len(a.calls.Next()) == 0 {
		a.watcher.Stop()
	}
	a.calls.DropExcept(a.calls.Next())
	value = a.redactor.Value(value)
	a.log.End(value, Describe(err))
	a.idle = time.Now()
	return value, err
}

// photographFailure records the screen as a failure left it, if that can be done quickly. A crash ends a step before it shows.
func (a *Agent) photographFailure(ctx context.Context, crashed bool) {
	if !a.options.Frames {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, a.options.Patience.Settle)
	defer cancel()
	if crashed {
		a.watcher.Advance(time.Now())
		_ = a.watcher.Wait(ctx, func() bool { return a.watcher.Allows(a.watcher.Current(), watch.Need{Purpose: watch.ToJudgeEarly}) })
	}
	if s := a.watcher.Current(); s != nil && s.Frame != nil {
		if p, err := a.observer.Of(ctx, s); err == nil {
			a.log.Step.After = a.log.Picture(p.Shown)
		}
	}
}
