package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/internal/crash"
	"droidscene/internal/goal"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/secret"
	"droidscene/internal/secret/mask"
	"droidscene/internal/steplog"
	"droidscene/internal/target"
	"droidscene/internal/verdict"
	"droidscene/internal/watch"
	"droidscene/replay"
	"droidscene/screen"
)

// world is all that an agent reaches outside itself. Tests in virtual time put their own in its place.
type world struct {
	dev    *adb.Device // for the commands of actions
	screen screenDevice
	models prefetch.Models // nil for none
	keys   []string        // the models' credentials
	scope  []string        // what must be the same for a recorded answer to be reused, ahead of and after the picture's size
	slots  watch.Slots
	rounds int // that a goal may take
}

// A screenDevice is the part of an *adb.Device that the waiting rules rest on.
type screenDevice interface {
	crash.Log
	mask.Device
	ClearDialog(ctx context.Context, f *screen.Frame, underTest func(pkg string) bool) (bool, error)
}

// captureSlots are shared by all the agents of a process.
var captureSlots = watch.NewSlots()

func connectedTo(dev *adb.Device, models *adapters.Models) world {
	w := world{dev: dev, slots: captureSlots, screen: dev, scope: []string{"", dev.Props().Model, dev.Props().Release}}
	if models != nil {
		w.models, w.keys, w.scope[0], w.rounds = models, models.Secrets(), models.Identity(), models.ReplanLimit()
	}
	return w
}

// assemble makes the parts of an agent, each from those before it.
func assemble(w world, o Options) *Agent {
	o.Patience = o.Patience.withDefaults()
	a := &Agent{options: o, actions: slices.Clone(action.Builtin), redactor: o.Redactor.Child(), idle: time.Now()}
	for _, custom := range o.Custom {
		def := *custom.Def
		def.Effect = cmp.Or(def.Effect, action.ExactEffect) // one that does not say is taken to be like a tap
		a.actions = append(a.actions, &def)
	}
	if o.ReplayOnly {
		w.models = nil
	}
	for _, key := range w.keys {
		a.redactor.AddKey(key)
	}
	a.secrets = secret.NewValues(a.redactor)
	for _, name := range slices.Sorted(maps.Keys(o.Secrets)) {
		a.secrets.Add(name, o.Secrets[name])
	}
	a.screen, a.masks = w.screen, mask.Of(w.screen, a.redactor)

	a.log = steplog.New(a.redactor.Sink(o.Events), o.Frames)
	a.crashes = crash.Start(w.screen)
	a.watcher = watch.New(frames(w.screen, a.crashes), o.limits(), w.slots)
	a.observer = observe.Observer{Watcher: a.watcher, Masks: a.masks, Grace: o.Patience.Grace}
	a.memory = reuse.New(reuse.Settings{
		Cache: o.Cache, Scope: replay.Key(slices.Insert(w.scope, 1, fmt.Sprint(o.Shrink))...)[:8], Only: o.ReplayOnly,
		Context: o.contextFor, Secrets: a.secrets, Redactor: a.redactor, Hold: o.Patience.Hold, Watcher: a.watcher, Log: a.log,
	})
	a.calls = &prefetch.Prefetcher{Settings: prefetch.Settings{
		Models: w.models, Shrink: o.Shrink, Offered: offered(a.actions, o), Context: o.contextFor, Now: clockFor(w.dev, o),
		Observer: a.observer, Log: a.log,
	}}
	a.popups = &popupRules{rules: o.Popups, run: a.run, log: a.log}
	finder := target.Finder{Observer: a.observer, Memory: a.memory, Calls: a.calls, ClearPopups: a.popups.clear}
	a.calls.CacheStatus = cacheStatus(finder)
	a.actor = &actor{
		observer: a.observer, finder: finder, memory: a.memory, calls: a.calls, crashes: a.crashes, log: a.log,
		patience: o.Patience, pause: o.WaitAfterAction, shortenSleeps: o.ShortenSleeps, shrink: o.Shrink,
	}
	commands := &commands{dev: w.dev, secrets: a.secrets, redactor: a.redactor, masks: a.masks, crashes: a.crashes, watcher: a.watcher, log: a.log, hold: o.Patience.Hold, saveFile: o.SaveFile}
	a.checker = &checker{
		judge: verdict.Judge{Observer: a.observer, Memory: a.memory, Log: a.log, ClearPopups: a.popups.clear},
		calls: a.calls, watcher: a.watcher, log: a.log, patience: o.Patience,
	}
	views := &viewSteps{
		reader:   viewReader{dev: w.screen, watcher: a.watcher, log: a.log},
		commands: commands, actor: a.actor, checker: a.checker, observer: a.observer, secrets: a.secrets, masks: a.masks, log: a.log,
	}
	goals := goal.Runner{
		Observer: a.observer, Finder: finder, Calls: a.calls, Memory: a.memory, Log: a.log, Secrets: a.secrets, Redactor: a.redactor,
		Limit: cmp.Or(o.ReplanLimit, w.rounds), Perform: a.performPlanned, ClearPopups: a.popups.clear, Confirm: o.Confirm, Recoverable: recoverable,
	}
	a.handlers = handlers(a.actor, commands, a.checker, views, dataSteps{a.secrets, a.redactor, o.AllowHost}, goals, o.Custom)
	a.actor.scroll = a.handlers[action.Scroll].perform
	a.onClose(func() {
		a.watcher.Stop()
		a.crashes.Stop()
		a.calls.DropExcept(nil)
		a.log.Flush()
		if err := a.masks.Close(); err != nil {
			o.Events.Warn("%s", a.redactor.Error(err))
		}
	})
	return a
}

// offered lists the actions that a planner may choose.
func offered(all action.Set, o Options) action.Set {
	return slices.DeleteFunc(slices.Clone(all), func(def *action.Def) bool {
		return !def.Planner || def.Name == action.RunAdbShell && !o.ExposeShell
	})
}

func clockFor(dev *adb.Device, o Options) func(context.Context) (time.Time, error) {
	if o.UseDeviceTime {
		return dev.Now
	}
	return func(context.Context) (time.Time, error) { return time.Now(), nil }
}

// frames captures a device's screen, and first clears the dialog of any crash that is not the test's business.
func frames(dev screenDevice, crashes *crash.Monitor) watch.Source {
	var clearing sync.Mutex
	var cleared time.Time
	outdated := func(ctx context.Context, f *screen.Frame) (bool, error) {
		clearing.Lock()
		defer clearing.Unlock()
		if f.Taken.Before(cleared) {
			return true, nil
		}
		done, err := dev.ClearDialog(ctx, f, crashes.UnderTest)
		if done {
			cleared = time.Now()
		}
		return done, err
	}
	return func(ctx context.Context) (*screen.Frame, error) {
		for {
			f, err := dev.Capture(ctx)
			if errors.Is(err, adb.ErrBlack) {
				return nil, watch.WithheldError{Why: err}
			} else if err != nil {
				return nil, err
			}
			crashes.Inspect(f)
			if again, err := outdated(ctx, f); !again || err != nil {
				return f, err
			}
		}
	}
}

// cacheStatus says what the cache holds for a coming step, if it were to run on a picture.
func cacheStatus(finder target.Finder) func(action.Call, observe.Picture) prefetch.CacheStatus {
	return func(call action.Call, p observe.Picture) prefetch.CacheStatus {
		entries := finder.Memory.Lookup(call, p.Shown)
		if len(entries.All) == 0 {
			return prefetch.Unrecorded
		}
		var miss error
		var exact bool
		found := prefetch.Replayable
		if call.Def.Judges {
			_, _, miss = entries.Answer(p.Shown, call.Def.Asserts)
			exact = miss == nil || errors.Is(miss, reuse.ErrNotAgreed)
		} else {
			at, i, why := finder.Match(target.Starts(entries.All), p)
			if miss, exact = why, at.Exact; why == nil && len(entries.All[i].Moves) == 0 {
				found = prefetch.Idle
			}
		}
		switch next := entries.Next(); {
		case !exact && next != nil && time.Now().Before(finder.Memory.Due(target.Stage(next, 0).Move.Wait, p)):
			return prefetch.NotYet
		case miss != nil:
			return prefetch.Stale
		}
		return found
	}
}
