// Package watch follows a screen over time: whether it is still, what moves by
// itself, and what an action did to it. [Watcher.Allows] is the one answer to
// "may this be judged, or acted on?". It knows nothing of steps, models or the cache.
package watch

import (
	"context"
	"image"
	"slices"
	"time"

	"droidscene/internal/match"
	"droidscene/screen"
)

// A Source captures the screen.
type Source func(context.Context) (*screen.Frame, error)

// A WithheldError from a Source is no fault: the device will not show this screen, and may show the next.
type WithheldError struct{ Why error }

func (e WithheldError) Error() string { return e.Why.Error() }

// Limits end the waits whose condition does not come.
type Limits struct {
	Still  time.Duration // a screen is still when two frames this far apart are the same
	Settle time.Duration // how long after an action new motion holds the next action back
	Motion time.Duration // and a final verdict
	Watch  time.Duration // how long after an action the app's doing counts, however fast we run
	Retry  time.Duration // how long after an action what a step needs may take to come
}

// A State is what the screen showed for a stretch of time, apart from animations and the system bars.
type State struct {
	Frame       *screen.Frame // the newest; nil if the device withholds it
	Withheld    error         // why it does
	First, Last time.Time     // when it was seen
	Recognised  bool          // as the known result of the last action
	Tick        bool          // it differs from the still state before only in what was known to tick

	arrived time.Time // of its first frame
	still   bool
	busy    bool // an animation that began after the last action is running
	mayMove bool // or one may be starting, or in a pause
}

// Dark reports whether there is nothing to see.
func (s *State) Dark() bool { return s.Frame == nil || s.Frame.Black() }

// maxHistory bounds the states that are kept after one action.
const maxHistory = 12

// A Watcher follows one screen. It captures only while one of its waits runs.
type Watcher struct {
	limits   Limits
	capturer capturer
	motion   motion
	action   lastAction

	newest        *screen.Frame
	newestArrived time.Time       // its first byte
	current       *State          // nil if nothing has been seen since the last action
	history       []*State        // the still ones since the action took effect, oldest first
	previous      *State          // the last still one since the action, for telling what ticks
	restless      time.Time       // since when the screen has not been still
	crossed       image.Rectangle // by what has kept it from being still
	from          time.Time       // see From
}

// New makes a watcher. Stop it when done.
func New(source Source, limits Limits, slots Slots) *Watcher {
	return &Watcher{
		limits: limits, capturer: capturer{source: source, slots: slots}, from: time.Now(),
		motion: motion{still: limits.Still * 9 / 10, sustained: limits.Settle / 4},
	}
}

// observe takes in a capture.
func (w *Watcher) observe(c *capture, withheld error) {
	f, taken, arrived := c.frame, c.sent, c.came
	if f != nil && !f.Arrived.IsZero() {
		taken, arrived = f.Taken, f.Arrived
	}
	stopped := f != nil && w.trackMotion(f, taken)
	before, beforeArrived := w.newest, w.newestArrived
	w.newest, w.newestArrived = f, arrived

	s := w.current
	if s == nil || stopped || !w.same(s.Frame, f) {
		s = &State{Frame: f, Withheld: withheld, First: taken, arrived: arrived}
		if stopped && w.current != nil && before != nil && match.Same(before, f) { // it began with the frame before
			s.First, s.arrived = w.current.Last, beforeArrived
		}
		if w.current == nil || w.current.still {
			w.restless, w.crossed = taken, image.Rectangle{}
		}
		w.current = s
	} else if f != nil && !Identical(s.Frame, f) {
		s.Frame = f // otherwise the earlier frame keeps its encodings for the model and the report
	}
	if !s.still && w.action.recognises(f) {
		s.Recognised = true
		w.motion.forgetNew() // a spinner on the way to it is over
	}
	s.Last, s.busy = taken, w.motion.anyNew((*cell).animates)
	s.mayMove = w.motion.anyNew(func(c *cell) bool { return c.rapid })
	// On a starved device, captures that were asked for apart can show one instant.
	apart := taken.Sub(s.First) >= w.motion.still && arrived.Sub(s.arrived) >= w.motion.still/2
	settles := !s.still && (apart || s.Recognised)
	if settles {
		w.settle(s)
	}
	if settles || s.still && w.action.effect == Pending {
		w.updateEffect(s)
	}
	if s.still && w.action.effect != Pending && !slices.Contains(w.history, s) {
		w.remember(s)
	}
}

// remember adds a state to the history. If that is full, it first drops one that no verdict is likely to need.
func (w *Watcher) remember(s *State) {
	if len(w.history) == maxHistory {
		final := slices.IndexFunc(w.history, func(s *State) bool { return w.Allows(s, Need{Purpose: ToJudge}) })
		drop := slices.IndexFunc(w.history, func(s *State) bool { return s.Last.Before(w.from) && s != w.history[0] })
		if drop < 0 {
			drop = slices.IndexFunc(w.history, func(s *State) bool { return s.Tick && (final < 0 || s != w.history[final]) })
		}
		if drop < 0 && final == maxHistory/2 {
			drop = final + 1
		} else if drop < 0 {
			drop = maxHistory / 2
		}
		w.history = slices.Delete(w.history, drop, drop+1)
	}
	w.history = append(w.history, s)
}

// trackMotion reports whether an animation has stopped, since what replaces a spinner comes up where changes were being ignored.
func (w *Watcher) trackMotion(f *screen.Frame, taken time.Time) bool {
	w.motion.fit(f)
	if w.newest == nil {
		return false
	}
	changes := match.Changes(w.newest, f)
	w.action.answered = w.action.answered || len(changes) > 0
	if w.current != nil && !w.current.still && taken.Sub(w.restless) > w.motion.sustained {
		w.crossed = w.crossed.Union(w.motion.outside(changes, (*cell).animates).Bounds())
		if taken.Sub(w.restless) > 2*w.motion.sustained && !w.crossed.Empty() {
			// It is taken to cross the whole width in time, as a marquee does.
			w.motion.path = w.motion.path.Union(image.Rect(0, w.crossed.Min.Y, f.Size.X, w.crossed.Max.Y))
		}
	}
	return w.motion.observe(changes, taken)
}

// settle marks a state as still, and learns from how it differs from the still one before.
func (w *Watcher) settle(s *State) {
	s.still = true
	earlier, byItself := w.action.before, w.previous != nil
	if byItself {
		earlier = w.previous.Frame
	}
	if w.previous = s; earlier == nil || s.Frame == nil {
		w.motion.newPage()
	} else if changes := w.motion.outside(match.Changes(earlier, s.Frame), (*cell).animates); HeightShare(changes, s.Frame) >= newPageShare {
		w.motion.newPage()
	} else if byItself {
		s.Tick = len(w.motion.outside(changes, (*cell).moving)) == 0
		w.motion.tick(changes)
	}
}

// same reports whether two frames show one state.
func (w *Watcher) same(a, b *screen.Frame) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Size == b.Size && a.Activity == b.Activity && len(w.motion.outside(match.Changes(a, b), (*cell).animates)) == 0
}

// Identical reports whether two frames are the same also in what match.Same leaves out: the system bars and what the device said.
func Identical(a, b *screen.Frame) bool {
	if a.Size != b.Size || a.Keyboard != b.Keyboard || a.Window != b.Window || a.Input != b.Input || a.App != b.App {
		return false
	}
	top, bottom := image.Rect(0, 0, a.Size.X, a.App.Min.Y), image.Rect(0, a.App.Max.Y, a.Size.X, a.Size.Y)
	return len(screen.Changes(a, b, top))+len(screen.Changes(a, b, bottom)) == 0 && match.Same(a, b)
}

// Current returns the newest state, or nil if nothing has been seen since the last action.
func (w *Watcher) Current() *State { return w.current }

// History lists the still states since the last action took effect, oldest first.
func (w *Watcher) History() []*State { return w.history }

// Moving returns the parts of the screen that move by themselves.
func (w *Watcher) Moving() match.Areas { return w.motion.areas((*cell).moving) }

// Animated returns those of them that hardly pause.
func (w *Watcher) Animated() match.Areas { return w.motion.areas((*cell).animates) }

// Harmless returns those that cannot change what a target is: animations, and
// digits that tick. A line that ticks may name the product over a button, so it
// is harmless only if the target's anchors are known, and it is no whole carousel.
func (w *Watcher) Harmless(anchored bool) match.Areas {
	const digitsDP, twoLines = 72, 0.08
	ticking := w.motion.areas((*cell).ticking)
	if len(ticking) > 0 && w.newest != nil && (!anchored || HeightShare(ticking, w.newest) > twoLines) {
		wide := slices.DeleteFunc(slices.Clone(ticking), func(box image.Rectangle) bool { return box.Dx() <= w.newest.Px(digitsDP) })
		ticking = slices.DeleteFunc(ticking, wide.Grow(1).Overlaps)
	}
	return append(w.Animated(), ticking...)
}

// ChangedShare is the part of the app's height that differs between two frames, apart from what moves by itself.
func (w *Watcher) ChangedShare(a, b *screen.Frame) float64 {
	if a.Size != b.Size || a.Activity != b.Activity {
		return 1
	}
	return HeightShare(w.motion.outside(match.Changes(a, b), (*cell).moving), b)
}

// Stop abandons the captures under way. The next wait starts them again.
func (w *Watcher) Stop() { w.capturer.stop() }
