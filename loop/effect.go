package loop

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/steplog"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// sending makes the handler of an action that is one batch of device commands.
func (a *actor) sending(send sendFunc) performFunc {
	return func(ctx context.Context, m *move) error { return a.deliver(ctx, m, send) }
}

// tapping is sending for a tap. That is never repeated, with one exception: a
// replay made it sooner than the recording did, and not one pixel answered.
func (a *actor) tapping(send sendFunc) performFunc {
	return func(ctx context.Context, m *move) error {
		w := a.observer.Watcher
		previous, tapped := w.ActedAt(), time.Now()
		if err := a.deliver(ctx, m, send); err != nil {
			return err
		}
		recorded := m.at.Recorded
		if recorded == nil || !recorded.Changed || recorded.Pace > 0 || previous.IsZero() || !w.Unanswered() {
			return nil
		}
		pace := time.Since(previous)
		if recorded.Tapped > 0 { // format 1 does not say, but a model had to answer first
			pace = min(pace, recorded.Tapped)
		}
		if sooner := tapped.Add(a.patience.Still).Before(previous.Add(pace)); !sooner {
			return nil
		}
		a.log.Warn("the replay was too quick for the app, which ignored " + m.call.String() + ": it was tapped once more, and will be tapped later from now on")
		m.memo.Pace = pace
		return a.deliver(ctx, m, send)
	}
}

// deliver sends a move's commands and waits until the screen has settled.
func (a *actor) deliver(ctx context.Context, m *move, send sendFunc) error {
	w, def := a.observer.Watcher, m.call.Def
	// A command may stop the app, leave it or read its backend before the last touch has run its course.
	if def.Blind && a.last.Def != nil && !a.last.Def.Blind {
		if err := w.Sleep(ctx, w.WatchEnds().Sub(w.From()), nil); err != nil {
			return err
		}
	}
	if def.Effect == action.EditEffect && !m.at.Box().Empty() {
		a.calls.Edited(m.at.Box(), m.at.Raw)
	}
	a.crashes.Acting(m.at.Raw)
	w.Stop()
	began, stop := time.Now(), steplog.Time(&a.log.Step.Cost.Device)
	sendErr := send(ctx, m)
	stop()
	w.Acted(a.expectation(m), began)
	if a.last = m.call; m.at.Recorded != nil && m.at.Recorded.Changed {
		a.memory.ExpectChange()
	}
	// Whether a touch or key got through a dropped link shows on the screen, but half a text would look the same.
	linkDropped := errors.Is(sendErr, adb.ErrMaybeDelivered) && m.at.Raw != nil && def.Effect != action.EditEffect
	if sendErr != nil && !linkDropped {
		return sendErr
	}
	if err := w.Sleep(ctx, a.pause, nil); err != nil || def.Blind && (def.Effect == action.UnknownEffect || stopsAnApp(a.calls.Next())) {
		return err // the next step that looks will wait for the screen
	}
	p, err := a.observer.Look(ctx, watch.Need{Purpose: watch.ToLook})
	if err != nil {
		return err
	}
	a.crashes.InFront(p.Raw)
	m.record.After = a.log.Picture(p.Shown)
	a.log.Step.After = m.record.After
	changed := w.Effect() == watch.Shown || w.Effect() == watch.Slight
	a.remember(m, p, changed)
	switch {
	case linkDropped && !changed:
		return sendErr
	case linkDropped:
		a.log.Note("the link dropped during the action; the screen changed, so it was not sent again")
	case a.ineffective() != "":
		a.log.Note("the screen did not change after %s", m.call)
	}
	return nil
}

var stopCommand = regexp.MustCompile(`^(am force-stop|pm clear) [\w.]+$`)

// stopsAnApp reports whether the next step ends an app, as many files do right after their launch. Its screen is then not worth waiting for.
func stopsAnApp(next []action.Call) bool {
	return len(next) > 0 && (next[0].Name() == action.Terminate || next[0].Name() == action.ClearData || stopCommand.MatchString(next[0].Text("command")))
}

// ineffective names the last action if it should have changed the screen, and has not.
func (a *actor) ineffective() string {
	if a.observer.Watcher.Effect() != watch.Absent || a.last.Def.Blind || a.last.Def.Effect != action.ExactEffect {
		return ""
	}
	return a.last.String()
}

// expectation says how long a move's effect may take, and what it was last time.
func (a *actor) expectation(m *move) watch.Action {
	expected := watch.Action{Within: a.patience.Hold, Touched: m.at.Box()}
	switch def := m.call.Def; {
	case def.Effect == action.ExactEffect && def.Blind:
		expected.Within = 0 // a launch has waited for its first frame, and an app that is already in front stays as it is
	case def.Effect == action.ExactEffect:
		expected.Within = max(a.patience.Reaction, a.observer.Watcher.WatchTime())
	}
	if recorded := m.at.Recorded; recorded != nil && recorded.Changed {
		expected.Within *= 2
	}
	if a.memory.Cache != nil && m.call.Def.Effect != action.InexactEffect {
		expected.Result = func(raw *screen.Frame) bool {
			shown, safe := a.observer.Masks.HideNow(raw)
			return safe && a.isResult(m, shown)
		}
	}
	return expected
}

// isResult reports whether a frame is the one that a move led to in an earlier
// run. An action with no target has no entry, but the step after it may have.
func (a *actor) isResult(m *move, shown *screen.Frame) bool {
	if recorded := m.at.Recorded; recorded != nil {
		return recorded.After.Within(shown, recorded.AfterLive) == nil
	}
	coming := a.calls.Next()
	i := slices.IndexFunc(coming, func(call action.Call) bool { return call.Name() != action.Sleep })
	if m.memo != nil || i < 0 {
		return false
	}
	entry := a.memory.Lookup(coming[i], shown).Next()
	return entry != nil && target.Stage(entry, 0).Move.Frame.Check(shown) == nil
}

// mostLive is the share of the screen that may differ between runs in a result that is recognised at first sight.
const mostLive = 0.25

// remember notes a move's result for the cache. What a replay finds to differ in it is learnt once.
func (a *actor) remember(m *move, p observe.Picture, changed bool) {
	if m.memo == nil {
		return
	}
	recognisable := changed && p.Shown != nil && m.call.Def.Effect != action.InexactEffect && len(a.observer.Watcher.Animated()) == 0
	if m.at.Recorded == nil {
		if m.memo.Changed, m.memo.After = changed, (match.Fingerprint{}); recognisable {
			m.memo.After = match.FingerprintOf(p.Shown)
		}
	} else if recognisable && len(m.memo.AfterLive) == 0 {
		if live, err := m.memo.After.Changes(p.Shown); err == nil && watch.HeightShare(live, p.Shown) < mostLive {
			m.memo.AfterLive = live
		}
	}
}
