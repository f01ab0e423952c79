package verdict

import (
	"context"
	"slices"

	"droidscene/internal/observe"
	"droidscene/internal/watch"
)

// maxTogether bounds the states that are asked about at once, when a model has fallen behind the screen.
const maxTogether = 3

// await returns the next state to read, or nil once the last reading is the step's answer.
func (s *judging) await(ctx context.Context) (next *watch.State, err error) {
	if s.rule.Kind == Present {
		if s.last != nil {
			return nil, nil
		}
		p, err := s.judge.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToLook})
		return p.State, err
	}
	err = s.watch.Wait(ctx, func() (decided bool) {
		next, decided = s.choose()
		return decided
	}, s.watch.WatchEnds(), s.rule.Deadline)
	return next, err
}

// choose is await on what has been seen so far.
func (s *judging) choose() (next *watch.State, decided bool) {
	r, states := s.last, s.states()
	switch {
	case r != nil && s.passesAtOnce(r):
		return nil, true
	case r != nil && r.Value == false && !s.rule.Deadline.IsZero() && (r.final || s.rule.Kind != Query):
		return s.retry(states)
	case r != nil && r.final:
		return nil, true
	case r == nil && s.rule.Kind != Query:
		i := slices.IndexFunc(states, s.isWorthReading)
		return at(states, i), i >= 0
	}
	// The answer has to be that of the first final state.
	i := slices.IndexFunc(states, func(state *watch.State) bool { return s.isFinal(state) && s.isWorthReading(state) })
	switch {
	case i >= 0 && r != nil && s.holdsOn(states[i]):
		r.final, r.seen, s.after = true, states[i].Last, states[i].First
		return s.choose()
	case i >= 0:
		return states[i], true
	}
	// Asking early costs no time, and is only wasted if the screen goes on to change.
	present := s.watch.Current()
	return present, r == nil && slices.Contains(states, present) && s.isWorthReading(present) && s.watch.Allows(present, watch.Need{Purpose: watch.ToDecide})
}

// retry chooses the next state in which a false statement may be true.
func (s *judging) retry(states []*watch.State) (next *watch.State, decided bool) {
	r := s.last
	if !r.seen.Before(s.rule.Deadline) && (r.final || s.rule.Strict) {
		return nil, true
	}
	for _, state := range states {
		over := s.isOver(state)
		if s.isWorthReading(state) && !s.holdsOn(state) {
			changed := state.Dark() || state != r.picture.State && !state.Tick || s.watch.ChangedShare(r.picture.Raw, state.Frame) > 0
			if over || changed || state.Last.Sub(r.seen) >= s.rule.Interval {
				return state, true
			}
		}
		if over && s.isWorthReading(state) {
			return nil, true
		}
	}
	return nil, false
}

// states lists those that the step may still be judged on, oldest first.
func (s *judging) states() []*watch.State {
	return slices.DeleteFunc(slices.Clone(s.watch.History()), func(state *watch.State) bool {
		return state.First.Before(s.after) || s.rule.Kind != AnyMoment && !s.watch.Allows(state, watch.Need{Purpose: watch.ToJudgeEarly})
	})
}

// following returns the next of them after one, or nil.
func (s *judging) following(state *watch.State) *watch.State {
	states := s.states()
	return at(states, slices.IndexFunc(states, func(other *watch.State) bool { return other.First.After(state.First) }))
}

// later lists the pictures that are next if a statement is false again.
func (s *judging) later(state *watch.State) (pictures []observe.Picture) {
	for s.last != nil && s.last.Value == false && len(pictures) < maxTogether-1 && !s.isOver(state) {
		next := s.following(state)
		p, ok := s.judge.Observer.Quick(next)
		if !ok || next.Dark() || next.Tick {
			break
		}
		pictures, state = append(pictures, p), next
	}
	return pictures
}

func (s *judging) isFinal(state *watch.State) bool {
	return s.watch.Allows(state, watch.Need{Purpose: watch.ToJudge})
}

// isOver reports whether no state after this one counts.
func (s *judging) isOver(state *watch.State) bool {
	return !state.Last.Before(s.rule.Deadline) && (s.rule.Strict || s.isFinal(state))
}

// isWorthReading passes over a screen that is dark or blanked, until it has had its time to give way to another.
func (s *judging) isWorthReading(state *watch.State) bool {
	if s.blanked != nil && !state.First.After(s.blanked.First) {
		return s.isOver(state)
	}
	return !state.Dark() || s.isOver(state) && state.Last.Sub(state.First) >= s.judge.Observer.Grace
}

func at(states []*watch.State, i int) *watch.State {
	if i < 0 {
		return nil
	}
	return states[i]
}
