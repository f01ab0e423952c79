// Package verdict answers assertions, waits, conditions and queries so that the
// model's speed does not change the answer. It goes through the states of the
// screen in their order, from where the step before left off, and so may judge
// one that has passed by the time that a slow model gets to it.
package verdict

import (
	"context"
	"errors"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/clock"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
	"droidscene/replay"
	"droidscene/screen"
)

// A Kind says which states of the screen an answer may be about.
type Kind int

const (
	// Query is about the screen when the watch time ends.
	Query Kind = iota
	// Assertion passes on the first state in which it is true of something new, or else on a final one.
	Assertion
	// AnyMoment passes on any state since the last action, as for a toast.
	AnyMoment
	// Present is about the screen as it is now, as for a pop-up rule.
	Present
)

// A Rule says how a step is judged.
type Rule struct {
	Kind Kind
	// Deadline is until when a false answer is asked again as the screen changes. It is zero for never.
	Deadline time.Time
	// Strict makes an answer that is false at the deadline final, even if the screen is still busy.
	Strict bool
	// Interval is how often to ask again if only what moves by itself has changed.
	Interval time.Duration
	// Popups has the pop-up rules tried on a false answer.
	Popups bool
	Source Source
	// Certain says that the source cannot misread, so that one run's verdict is enough to replay.
	Certain bool
}

// A Source answers a call about a picture. If that is false, the later ones are
// next. likely says that the coming steps are probably about the same picture.
type Source func(ctx context.Context, call action.Call, about observe.Picture, later []observe.Picture, likely bool) (adapters.Answer, error)

// A Judge has no state of its own.
type Judge struct {
	Observer    observe.Observer
	Memory      *reuse.Memory
	Log         *steplog.Log
	ClearPopups func(context.Context, action.Call) (bool, error)
}

// ErrGuessed means that a picture is too much blanked to be judged.
var ErrGuessed = errors.New("this screen cannot be judged: it may show a secret, and more than that had to be blanked. " +
	"Usually the screen never stops moving, so its views cannot be read: stop its animation, or see docs/secrets.md")

// A reading is an answer about one picture.
type reading struct {
	adapters.Answer
	picture observe.Picture
	seen    time.Time // how late its state was known to show, when it was picked
	final   bool      // the state could be judged for good by then
	entries reuse.Entries
	entry   *replay.Entry // if it is from the cache
}

// A judging is one step being judged.
type judging struct {
	judge       Judge
	watch       *watch.Watcher
	call        action.Call
	rule        Rule
	last        *reading
	triedPopups *screen.Frame // on which the pop-up rules were last tried
	blanked     *watch.State  // the last one that was too much blanked to be judged
	after       time.Time     // states that began before this are done with
}

// maxUnread bounds how often a screen may change under a source that can only read the present one.
const maxUnread = 6

// Judge answers a call.
func (j Judge) Judge(ctx context.Context, call action.Call, rule Rule) (adapters.Answer, error) {
	s := &judging{judge: j, watch: j.Observer.Watcher, call: call, rule: rule}
	for unread := 0; ; {
		state, err := s.await(ctx)
		if err != nil {
			return adapters.Answer{}, err
		}
		if state == nil {
			return s.conclude(), nil
		}
		err = s.read(ctx, state)
		if errors.Is(err, observe.ErrScreenChanged) && (unread < maxUnread || time.Now().Before(rule.Deadline)) {
			if s.last = nil; state == s.watch.Current() {
				unread++
			}
			s.after = s.watch.Current().First
			continue
		}
		if errors.Is(err, ErrGuessed) && rule.Kind != Present && !s.isOver(state) {
			s.blanked = state
			continue
		}
		if err != nil {
			return adapters.Answer{}, err
		}
		if rule.Popups && s.last.Value == false && s.mayHavePopup(s.last.picture) {
			s.triedPopups = s.last.picture.Raw
			if cleared, err := j.ClearPopups(ctx, call); err != nil {
				return adapters.Answer{}, err
			} else if cleared {
				s.last = nil
				if !rule.Deadline.IsZero() { // the rule's time is not the step's
					s.rule.Deadline = clock.Latest(s.rule.Deadline, s.watch.WatchEnds())
				}
			}
		}
	}
}

// mayHavePopup reports whether a picture's page is still showing, and the pop-up rules have not been tried on it.
func (s *judging) mayHavePopup(p observe.Picture) bool {
	now := s.watch.Current()
	showing := !now.Dark() && s.watch.ChangedShare(p.Raw, now.Frame) < watch.SmallChange
	return showing && (s.triedPopups == nil || s.watch.ChangedShare(s.triedPopups, now.Frame) > 0)
}

// read gets the answer about a state, from the cache or the source.
func (s *judging) read(ctx context.Context, state *watch.State) error {
	if state.Dark() {
		return observe.Unseen(state)
	}
	r, miss, err := s.recall(ctx, state)
	if err != nil {
		return err
	}
	if r.entry == nil {
		if err := s.judge.Memory.Miss(s.call, miss); err != nil {
			s.judge.Log.Saw(r.picture.Shown)
			return err
		}
		if r.Answer, err = s.rule.Source(ctx, s.call, r.picture, s.later(r.picture.State), s.last == nil); err != nil {
			return err
		}
		if isAbsence(s.call) {
			r.Anchors = action.Anchors{Given: true, All: true}
		}
	} else {
		s.judge.Log.Hit()
	}
	s.last, s.after = r, r.picture.State.First
	return nil
}

// look makes the reading of a state, with the cache's answer if there is one.
func (s *judging) look(ctx context.Context, state *watch.State) (r *reading, miss, err error) {
	r = &reading{seen: state.Last, final: s.isFinal(state)}
	if r.picture, err = s.judge.Observer.Of(ctx, state); err != nil {
		return nil, nil, err
	}
	if r.picture.Guessed {
		return nil, nil, ErrGuessed
	}
	r.entries = s.judge.Memory.Lookup(s.call, r.picture.Shown)
	r.Answer, r.entry, miss = r.entries.Answer(r.picture.Shown, s.call.Def.Asserts)
	return r, miss, nil
}

// recall is look that passes over the states on the app's way to the remembered one, if that comes.
func (s *judging) recall(ctx context.Context, state *watch.State) (first *reading, miss, err error) {
	first, miss, err = s.look(ctx, state)
	if err != nil || first.entry != nil || first.entries.Next() == nil || errors.Is(miss, reuse.ErrNotAgreed) || s.rule.Kind == Present {
		return first, miss, err
	}
	for r, why := first, miss; ; {
		due := s.judge.Memory.Due(first.entries.Next().Wait, r.picture)
		if s.judge.Memory.Only {
			due = clock.Latest(s.rule.Deadline, s.watch.WatchEnds())
		} else if first.entries.HasArrived(r.picture.Shown) {
			return r, why, nil
		} else if due.IsZero() {
			return first, miss, nil
		}
		var next *watch.State
		err := s.watch.Wait(ctx, func() bool {
			next = s.following(state)
			return next != nil || s.isOver(state) || !time.Now().Before(due)
		})
		// Nothing that the source would not have been asked about may be replayed.
		if err != nil || next == nil || s.isOver(state) {
			return first, miss, err
		}
		if state = next; state.Dark() {
			continue
		}
		if r, why, err = s.look(ctx, state); err != nil || r.entry != nil || errors.Is(why, reuse.ErrNotAgreed) {
			return r, why, err
		}
	}
}

// conclude puts the last reading in the step's record and, where the rules allow, in the cache.
func (s *judging) conclude() adapters.Answer {
	r, j := s.last, s.judge
	if s.rule.Kind != Present {
		j.Log.Saw(r.picture.Shown)
		j.Log.Step.Thought = r.Thought
	}
	if s.rule.Kind == Query || s.rule.Kind == Assertion {
		if s.watch.Advance(r.picture.State.First); r.final && !s.passesAtOnce(r) {
			s.watch.Advance(s.watch.WatchEnds())
		}
	}
	switch {
	case r.entry != nil:
		j.Memory.Keep(r.entry, r.entry)
	case r.entries.Stores() && (r.Value != false || !s.call.Def.Asserts):
		j.Memory.Answered(r.entries, r.picture.Shown, r.Answer, s.watch.Delay(r.picture.State.First), s.rule.Certain)
	}
	return r.Answer
}

// passesAtOnce reports whether a true answer need not wait for the watch time.
func (s *judging) passesAtOnce(r *reading) bool {
	switch {
	case r.Value != true || s.rule.Kind == Query:
		return false
	case s.rule.Kind != Assertion:
		return true
	}
	return !r.Anchors.All && !isAbsence(s.call) && s.watch.CameAfterAction(r.picture.Raw, r.Anchors.Boxes)
}

// holdsOn reports whether the last answer is also one about a state.
func (s *judging) holdsOn(state *watch.State) bool {
	answer := s.last.Answer
	if answer.Value == false {
		answer.Anchors = action.Anchors{} // what makes it true may come anywhere
	}
	if s.last.entry != nil && !state.Dark() {
		if p, ok := s.judge.Observer.Quick(state); ok && s.last.entry.Frame.Holds(p.Shown, answer.Anchors, s.last.entry.Live) == nil {
			return true
		}
	}
	return !state.Dark() && prefetch.StillHolds(answer, s.last.picture, observe.Picture{Raw: state.Frame}, s.watch)
}
