// Package loop is droidscene's Go API. An Agent watches a device's screen,
// finds out what to do from the replay cache or a model, acts, and checks the
// effect.
//
// Start with Connect, or with New to supply the device and the models yourself.
// Agent.Run runs any step of the action table; most other methods are shorthands
// for it. An Agent drives one device and is not safe for concurrent use.
package loop

import (
	"context"
	"slices"
	"sync"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/crash"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/secret"
	"droidscene/internal/secret/mask"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// An Agent runs steps on one device. It hands each to the part whose job it is; docs/architecture.md has the map.
type Agent struct {
	options  Options
	actions  action.Set
	handlers map[string]handler

	watcher  *watch.Watcher
	observer observe.Observer
	memory   *reuse.Memory
	calls    *prefetch.Prefetcher
	crashes  *crash.Monitor
	log      *steplog.Log
	redactor *secret.Redactor
	secrets  *secret.Values
	masks    *mask.Masks
	screen   screenDevice
	actor    *actor
	checker  *checker
	popups   *popupRules

	lastStep event.StepInfo
	idle     time.Time // since when the caller has been about its own business
	close    func()
}

// New makes an agent. Without models, only steps that need none work. Close it when done.
func New(dev *adb.Device, models *adapters.Models, o Options) *Agent {
	return assemble(connectedTo(dev, models), o)
}

// Bind checks the arguments of a built-in or custom step.
func (a *Agent) Bind(name string, args action.Args) (action.Call, error) {
	return a.actions.Bind(name, args)
}

// Screenshot returns the screen once it is still, with any secret blanked.
func (a *Agent) Screenshot(ctx context.Context) (*screen.Frame, error) {
	defer a.watcher.Stop()
	a.watcher.Advance(time.Now())
	p, err := a.observer.Look(ctx, watch.Need{Purpose: watch.ToJudgeEarly})
	if err == nil && p.Shown == nil {
		err = observe.Unseen(p.State)
	}
	return p.Shown, err
}

// Views lists the screen's views, with any secret taken out of their texts.
func (a *Agent) Views(ctx context.Context) ([]adb.View, error) {
	defer a.watcher.Stop()
	a.watcher.Advance(time.Now())
	p, err := a.observer.Look(ctx, watch.Need{Purpose: watch.ToJudgeEarly})
	if err != nil {
		return nil, err
	}
	a.watcher.Stop()
	views, err := a.screen.Views(ctx)
	return a.masks.Views(p.Raw, views), err
}

// App returns the package under test: the first one launched or, failing that, in front.
func (a *Agent) App() string { return a.crashes.App() }

// Cost sums the steps so far.
func (a *Agent) Cost() event.Cost { return a.log.Total() }

// AddSecret declares one more of Options.Secrets. Call it between steps.
func (a *Agent) AddSecret(name, value string) { a.secrets.Add(name, value) }

// Redact replaces each secret's value in text with its name, and hides API keys.
func (a *Agent) Redact(text string) string { return a.masks.Text(a.redactor.Run().Text(text)) }

// Close stops the agent's background work and emits its last frames. It closes
// the device only if Connect opened it.
func (a *Agent) Close() { a.close() }

// onClose adds to what Close does, after the rest.
func (a *Agent) onClose(release func()) {
	earlier := a.close
	a.close = sync.OnceFunc(func() {
		if earlier != nil {
			earlier()
		}
		release()
	})
}

// contextFor returns the background that the model gets with a call.
func (o Options) contextFor(call action.Call) string {
	text := call.Text("context")
	for _, key := range slices.Concat(call.Def.Aliases, []string{call.Name(), "default"}) {
		if text == "" {
			text = o.Contexts[key]
		}
	}
	return text
}
