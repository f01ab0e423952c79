package watch

import (
	"context"
	"errors"
	"image"
	"time"

	"droidscene/internal/clock"
)

// A Purpose is what a state of the screen is wanted for.
type Purpose int

const (
	// ToLook is for asking about the present screen, where the answer will be checked before it is used.
	ToLook Purpose = iota
	// ToDecide is ToLook once new motion, such as a spinner, has stopped or has had its time.
	ToDecide
	// ToAct is for touching the screen now.
	ToAct
	// ToJudgeEarly is for a verdict that may come before the watch time is over, on the present state or an earlier one.
	ToJudgeEarly
	// ToJudge is for a final verdict, on the present state or an earlier one.
	ToJudge
)

// A Need is a Purpose with what bears on it.
type Need struct {
	Purpose Purpose
	Target  image.Rectangle // ToAct: what is to be touched
	Known   bool            // ToAct: an earlier run acted on this very frame, having waited as long as it had to
}

// Allows reports whether a state may be used as needed. The steps add only their own deadlines to that.
func (w *Watcher) Allows(s *State, need Need) bool {
	if s == nil || !s.still {
		return false
	}
	if s == w.current && w.action.effect == Pending {
		return false // it is still the screen from before the action
	}
	after := func(d time.Duration) bool { return !s.Last.Before(w.action.ended.Add(d)) }
	present := s == w.current && time.Since(w.capturer.lastCame) <= w.limits.Still*5/2
	recent := !s.Last.Before(w.from)

	switch need.Purpose {
	case ToLook:
		return present
	case ToJudgeEarly:
		return recent
	case ToJudge:
		return recent && after(w.limits.Watch) && (!s.busy && !s.mayMove || after(w.limits.Motion))
	}
	if !present || s.busy && !after(w.limits.Settle) {
		return false
	}
	if need.Purpose == ToDecide {
		return true
	}
	if need.Known {
		return !w.capturer.lastCame.Before(w.from.Add(-w.limits.Still))
	}
	// A change far from the touch may be a clock's. One at it may be a button that is busy, and must not get a second tap.
	premature := w.action.effect == Slight && (!w.action.near || need.Target.Overlaps(w.action.Touched))
	return recent && (!premature || after(min(w.action.Within, w.limits.Watch)))
}

// From is the moment that the scenario has reached on the screen's own time:
// the end of the last action or sleep, or the state on which the last verdict
// fell. The next verdict starts there, however long a model has taken since.
func (w *Watcher) From() time.Time { return w.from }

// Advance moves From on to t.
func (w *Watcher) Advance(t time.Time) { w.from = clock.Latest(w.from, t) }

// WatchTime is Limits.Watch.
func (w *Watcher) WatchTime() time.Duration { return w.limits.Watch }

// WatchEnds is when the last action's watch time is over.
func (w *Watcher) WatchEnds() time.Time { return w.action.ended.Add(w.limits.Watch) }

// RetryEnds is until when a missing target or a false assertion may still come right.
func (w *Watcher) RetryEnds() time.Time { return w.action.ended.Add(w.limits.Retry) }

// Wait captures until the condition holds. It is tested at once, and after each
// frame. A capture starts at each of the moments, so that a wait for a time ends promptly.
func (w *Watcher) Wait(ctx context.Context, condition func() bool, moments ...time.Time) error {
	for !condition() {
		if err := w.Refresh(ctx, moments...); err != nil {
			return err
		}
	}
	return nil
}

// Await returns the present state once it meets the need.
func (w *Watcher) Await(ctx context.Context, need Need) (*State, error) {
	var now time.Time
	if len(w.capturer.running) == 0 {
		now = time.Now()
	}
	err := w.Wait(ctx, func() bool { return w.Allows(w.current, need) }, now)
	return w.current, err
}

// Refresh takes in one more frame.
func (w *Watcher) Refresh(ctx context.Context, moments ...time.Time) error {
	_, err := w.next(ctx, w.pace(append(moments, w.from)), nil)
	return err
}

// During watches until done is closed, or a frame makes stop, which may be nil,
// true. It has a frame arrive when done is due, so that the next need is met at once.
func (w *Watcher) During(ctx context.Context, done <-chan struct{}, due time.Time, stop func() bool) error {
	for stop == nil || !stop() {
		p := w.pace([]time.Time{due.Add(-w.capturer.latency), w.WatchEnds(), w.from})
		if saw, err := w.next(ctx, p, done); !saw {
			return err
		}
	}
	return nil
}

// Sleep watches until d has passed from From, or a frame makes stop true.
func (w *Watcher) Sleep(ctx context.Context, d time.Duration, stop func() bool) error {
	began, done := w.from, make(chan struct{})
	if w.Advance(began.Add(d)); !time.Now().Before(w.from) {
		return nil
	}
	defer time.AfterFunc(time.Until(w.from), func() { close(done) }).Stop()
	err := w.During(ctx, done, w.from, stop)
	if time.Now().Before(w.from) {
		w.from = began
		if w.current != nil {
			w.Advance(w.current.First)
		}
	}
	return err
}

// pace is quick while a change is under way or expected, steady within the watch time, and ever slower after it.
func (w *Watcher) pace(moments []time.Time) pace {
	p := pace{spacing: w.limits.Still, at: moments}
	unsettled := w.current == nil || !w.current.still || w.action.effect == Pending
	if !unsettled && w.current.busy {
		p.at = append(p.at, w.action.ended.Add(w.limits.Settle), w.action.ended.Add(w.limits.Motion))
	}
	p.overlap = unsettled && time.Since(clock.Latest(w.action.ended, w.restless)) < w.limits.Settle/2
	if idle := time.Since(clock.Latest(w.WatchEnds(), w.restless)); !unsettled && idle > 0 {
		// Frames that are far apart may catch a spinner at the same point of its turn.
		if p.rest = w.limits.Still; idle > w.limits.Motion || !w.motion.any((*cell).animates) {
			p.rest = min(w.limits.Still+idle/10, w.limits.Settle/4)
		}
	}
	return p
}

// next takes in one more frame. It reports false if done was closed first.
func (w *Watcher) next(ctx context.Context, p pace, done <-chan struct{}) (bool, error) {
	c, err := w.capturer.next(ctx, p, done)
	if c == nil {
		return false, err
	}
	withheld, is := errors.AsType[WithheldError](c.err)
	if c.err != nil && !is {
		return false, c.err
	}
	w.observe(c, withheld.Why)
	return true, nil
}
