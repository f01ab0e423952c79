package watch

import (
	"image"
	"time"

	"droidscene/internal/match"
	"droidscene/screen"
)

// An Effect is what the last action has done to the screen so far.
type Effect int

const (
	Unknown Effect = iota // it cannot be told: no action yet, no frame from before it, or a video hides it
	Pending               // nothing yet, and its time is not up
	Slight                // a small change, which may be a greyed button or a countdown's tick
	Shown                 // the screen has changed
	Absent                // its time is up, and the screen is as it was
)

// SmallChange is the share of the screen's height below which a change is not a new page.
const SmallChange = 0.15

// nearDP is how far above and below a touch its own effect is looked for.
const nearDP = 48

// An Action is what is known of an action's effect before it shows.
type Action struct {
	Within  time.Duration   // how long the first effect may take
	Touched image.Rectangle // its target, if it has one
	// Result, if set, recognises the screen that the action is known to lead to, which then needs no second frame.
	Result func(*screen.Frame) bool
}

// lastAction is an Action that has been sent.
type lastAction struct {
	Action
	ended    time.Time
	before   *screen.Frame // nil if unknown
	effect   Effect
	near     bool // a Slight effect is beside the touch
	answered bool // some pixel has changed, if only for a moment
}

func (a *lastAction) recognises(f *screen.Frame) bool {
	return a.Result != nil && f != nil && (a.before == nil || !match.Same(a.before, f)) && a.Result(f)
}

// Acted says that an action has just ended. All that was seen before is out of date.
func (w *Watcher) Acted(a Action, began time.Time) {
	before := w.newest
	if w.current == nil || began.Sub(w.capturer.lastCame) > w.limits.Settle/2 {
		before = nil
	}
	w.capturer.stop()
	w.motion.acted()
	w.action = lastAction{Action: a, ended: time.Now(), before: before, effect: Pending}
	w.current, w.previous, w.history, w.from = nil, nil, nil, w.action.ended
}

// updateEffect is the one place where an action's effect changes.
func (w *Watcher) updateEffect(s *State) {
	a := &w.action
	if a.ended.IsZero() {
		return
	}
	var changes match.Areas
	if a.before != nil && s.Frame != nil {
		changes = w.motion.outside(match.Changes(a.before, s.Frame), (*cell).inBackground)
	}
	switch {
	case s.Recognised, a.before != nil && s.Frame == nil:
		a.effect = Shown
	case len(changes) > 0 && HeightShare(changes, s.Frame) >= SmallChange:
		a.effect = Shown
	case len(changes) > 0:
		a.effect, a.near = Slight, a.Touched.Empty() || changes.Overlaps(w.around(a.Touched))
	case s.Last.Before(a.ended.Add(a.Within)):
		a.effect = Pending // also after a ripple that has faded
	case a.effect != Pending: // what was decided stands, even if the screen has gone back
	case a.before == nil, a.answered && w.motion.areas((*cell).inBackground).Overlaps(w.around(a.Touched)):
		a.effect = Unknown
	default:
		a.effect = Absent
	}
}

// around is the rows near a touch, or the whole screen for an action with no target.
func (w *Watcher) around(touched image.Rectangle) image.Rectangle {
	f := w.action.before
	if touched.Empty() {
		return f.Bounds()
	}
	return image.Rect(0, touched.Min.Y-f.Px(nearDP), f.Size.X, touched.Max.Y+f.Px(nearDP))
}

// Effect says what the last action has done so far.
func (w *Watcher) Effect() Effect { return w.action.effect }

// Unanswered reports whether the last action's time is up and not one pixel has answered it.
func (w *Watcher) Unanswered() bool { return w.action.effect == Absent && !w.action.answered }

// ActedAt is when the last action ended, or the zero time.
func (w *Watcher) ActedAt() time.Time { return w.action.ended }

// Delay is how long after the last action a moment came, or 0 if there was no action.
func (w *Watcher) Delay(t time.Time) time.Duration {
	if w.action.ended.IsZero() {
		return 0
	}
	return max(0, t.Sub(w.action.ended)).Truncate(10 * time.Millisecond)
}

// CameAfterAction reports whether all that is within the boxes on f is new since the last action.
// What has only moved, come out from under a dialog, or ticked on is not.
func (w *Watcher) CameAfterAction(f *screen.Frame, boxes []image.Rectangle) bool {
	before := w.action.before
	if before == nil || len(boxes) == 0 || before.Size != f.Size {
		return false
	}
	changes := w.motion.outside(match.Changes(before, f), (*cell).inBackground)
	for _, box := range boxes {
		if !changes.Overlaps(box) {
			return false
		}
		if _, wasThere := match.Track(f, box, before); wasThere {
			return false
		}
	}
	return true
}
