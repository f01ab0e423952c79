package reuse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adapters/reply"
	"droidscene/internal/match"
	"droidscene/internal/secret/mask"
	"droidscene/replay"
	"droidscene/screen"
)

// ErrNotAgreed means that the screen is the remembered one, and that only one run has judged it.
var ErrNotAgreed = errors.New("a verdict is reused only once two runs have agreed on it")

var errHoldsSecret = errors.New("the answer holds a secret")

// Answer returns the stored verdict or query that holds on a frame, or else
// why there is none. With agreed, it takes only one that two runs have given.
func (e Entries) Answer(shown *screen.Frame, agreed bool) (adapters.Answer, *replay.Entry, error) {
	var miss error
	for _, entry := range e.All {
		answer := adapters.Answer{Thought: entry.Thought, Evidence: action.ByApp, Anchors: entry.Anchors}
		err := entry.Frame.Holds(shown, entry.Anchors, entry.Live)
		if err == nil {
			answer.Value, err = reply.Value(entry.Value)
		}
		if err == nil && agreed && !entry.Agreed {
			miss = ErrNotAgreed
		} else if miss = cmp.Or(miss, err); err == nil {
			return answer, entry, nil
		}
	}
	return adapters.Answer{}, nil, cmp.Or(miss, e.Why)
}

// HasArrived reports whether what the next entry's answer was read from is on a frame, whatever else has changed.
func (e Entries) HasArrived(shown *screen.Frame) bool {
	entry := e.Next()
	changes, err := entry.Frame.Changes(shown)
	return err == nil && entry.Frame.Holds(shown, entry.Anchors, changes) == nil
}

// Answered stores an answer that a step has just got about a frame, which came
// wait after the last action. If an earlier run got the same one, what differs
// between their frames is live.
func (m *Memory) Answered(to Entries, shown *screen.Frame, answer adapters.Answer, wait time.Duration, certain bool) {
	value, err := json.Marshal(answer.Value)
	if err = cmp.Or(err, replay.StorableAnswer(answer.Evidence)); m.Redactor.Holds(answer.Value) || certain && bytes.Contains(value, []byte(mask.Placeholder)) {
		err = errHoldsSecret
	}
	if err != nil {
		m.NeverStored(err)
		return
	}
	for _, entry := range to.All[:to.unused] {
		changes, err := entry.Frame.Changes(shown)
		if err != nil || !bytes.Equal(entry.Value, value) {
			continue
		}
		learnt := *entry
		learnt.Live = entry.Live.Union(changes)
		if answer.Anchors.Given && len(entry.Live) == 0 { // the answer rests on all that either reading named
			learnt.Anchors = action.Anchors{
				Given: true, All: entry.Anchors.All || answer.Anchors.All,
				Boxes: slices.Compact(slices.Concat(entry.Anchors.Boxes, answer.Anchors.Boxes)),
			}
		}
		read := action.Anchors{Given: true, Boxes: slices.Concat(entry.Anchors.Boxes, answer.Anchors.Boxes)}
		if len(read.Boxes) > 0 && entry.Frame.Holds(shown, read, learnt.Live) != nil {
			continue // the same answer was read from something else
		}
		learnt.Agreed = entry.Agreed || learnt.Frame.Holds(shown, learnt.Anchors, learnt.Live) == nil
		// An answer that needs the same frame follows a page that has changed for good, but not one that changes on every run.
		if needsSame := learnt.Anchors.All || len(learnt.Anchors.Boxes) == 0; needsSame && entry.Frame.Within(shown, entry.Live) != nil {
			learnt.Frame, learnt.Agreed = match.FingerprintOf(shown), certain
		}
		m.Keep(entry, &learnt)
		return
	}
	if next := to.Next(); next != nil {
		m.Spend(next)
	}
	m.Record(to, &replay.Entry{
		Frame: match.FingerprintOf(shown), Anchors: answer.Anchors, Agreed: certain, Value: value, Thought: m.Redactor.Run().Text(answer.Thought), Wait: wait,
	})
}
