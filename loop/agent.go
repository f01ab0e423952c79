// Package loop is droidscene's Go API. An Agent observes a device's screen,
// finds out what to do from the replay cache or a model, acts, and checks the
// effect.
//
// Start with Connect, or with New to supply the device and the models yourself.
// Agent.Do runs any step of the action table; the other methods are shorthands
// for it. An Agent drives one device and is not safe for concurrent use.
package loop

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/replay"
	"droidscene/screen"
)

// An Agent runs steps on one device.
type Agent struct {
	dev     *adb.Device
	models  *adapters.Models
	options Options
	actions action.Set

	eye     *eye
	secrets *secrets
	crashes *crashWatch
	album   *album
	ahead   inquiries
	memory  *memory

	steps       int
	ineffective string // the last action, if it should have changed the screen and did not
	warned      []string
	thinking    time.Duration // how long the model takes, on the short side
	cost        event.Cost

	closeOnce sync.Once
	onClose   func() // releases what Connect opened
}

// New makes an agent. Without models, only steps that need none work. Close it when done.
func New(dev *adb.Device, models *adapters.Models, o Options) *Agent {
	o.Patience = o.Patience.withDefaults()
	a := &Agent{dev: dev, models: models, options: o, actions: slices.Clone(action.Builtin)}
	for _, custom := range o.Custom {
		a.actions = append(a.actions, custom.Def)
	}
	var keys []string
	var identity string
	if models != nil {
		keys, identity = models.Secrets(), models.Identity()
	}
	a.secrets = newSecrets(o.Secrets, keys)
	a.crashes = watchCrashes(dev)
	a.eye = &eye{camera: camera{dev: dev}, patience: o.Patience, inspect: a.inspect}
	a.album = &album{events: o.Events, enabled: o.Frames}
	a.memory = &memory{book: o.Cache, scope: replay.Key(identity, fmt.Sprint(o.Shrink), dev.Props().Model, dev.Props().Release)[:8]}
	return a
}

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
// returns its result as well as an error. Errors are of type *StepError.
func (a *Agent) Do(ctx context.Context, step Step) (any, error) {
	a.steps++
	r := newRun(a, step)
	a.options.Events.Emit(&event.StepStarted{StepInfo: r.record.StepInfo})

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if step.Timeout > 0 {
		timer := time.AfterFunc(step.Timeout, func() { cancel(&TimeoutError{What: "the step to end", After: step.Timeout}) })
		defer timer.Stop()
	}
	a.crashes.onCrash(cancel)
	value, err := r.do(ctx, step.Call)
	if crash := a.crashes.take(); crash != nil {
		err = crash
	} else if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r.finish(value, err)
}

// Bind checks the arguments of a built-in or custom step.
func (a *Agent) Bind(name string, args action.Args) (action.Call, error) {
	return a.actions.Bind(name, args)
}

// Screenshot returns the screen once it is still, with any secret's field blanked.
func (a *Agent) Screenshot(ctx context.Context) (*screen.Frame, error) {
	defer a.eye.camera.stop()
	s, err := a.eye.look(ctx)
	if err != nil {
		return nil, err
	}
	return s.frame, nil
}

// App returns the package under test: the first one launched or, failing that, acted in.
func (a *Agent) App() string { return a.crashes.firstApp() }

// Cost sums the steps so far.
func (a *Agent) Cost() event.Cost { return a.cost }

// AddSecret declares one more of Options.Secrets. Call it between steps.
func (a *Agent) AddSecret(name, value string) { a.secrets.add(name, value) }

// Redact replaces each secret's value in text with its name, and hides API keys.
func (a *Agent) Redact(text string) string { return a.secrets.redact(text) }

// Close stops the agent's background work and emits its last frames. It closes
// the device only if Connect opened it.
func (a *Agent) Close() {
	a.closeOnce.Do(func() {
		a.eye.camera.stop()
		a.crashes.stop()
		for _, call := range a.ahead.dropExcept(nil) {
			a.cost.Add(costOf(call))
		}
		a.album.wait()
		if a.onClose != nil {
			a.onClose()
		}
	})
}

// inspect deals with system dialogs on each new frame, and reports whether the frame is now out of date.
func (a *Agent) inspect(ctx context.Context, f *screen.Frame) (bool, error) {
	if err := a.crashes.checkDialog(f); err != nil {
		return false, err
	}
	return a.dev.ClearSystemDialog(ctx, f)
}
