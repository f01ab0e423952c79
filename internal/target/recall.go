package target

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/internal/clock"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/watch"
	"droidscene/replay"
)

// A Candidate is a recorded move that may be the one to make now.
type Candidate struct {
	Move *replay.Move
	// SameFrame says that it may not be followed to a changed frame, as when the model read something off its own.
	SameFrame bool
}

// Stage is what must hold before an entry's nth move or, past the last one, for a plan's completion.
func Stage(entry *replay.Entry, n int) Candidate {
	if n < len(entry.Moves) {
		return Candidate{Move: &entry.Moves[n], SameFrame: entry.Moves[n].Memory != ""}
	}
	// A plan with no action is a verdict of absence.
	return Candidate{Move: &replay.Move{Frame: entry.Frame, Live: entry.Live, Wait: entry.Wait}, SameFrame: n == 0}
}

// Starts lists the first stage of each entry.
func Starts(entries []*replay.Entry) []Candidate {
	candidates := make([]Candidate, len(entries))
	for i, entry := range entries {
		candidates[i] = Stage(entry, 0)
	}
	return candidates
}

// maxFollowed keeps a step that is repeated hundreds of times from trying to follow every one of its targets.
const maxFollowed = 8

// Match returns the first candidate that holds on a picture, or else the reason why none does.
func (f Finder) Match(candidates []Candidate, p observe.Picture) (found Located, index int, miss error) {
	exact := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Move.Frame.Check(p.Shown) == nil })
	for i, c := range candidates {
		if i != exact && (exact >= 0 || i >= maxFollowed) {
			continue
		}
		var err error
		if c.SameFrame {
			err = c.Move.Frame.Check(p.Shown)
		} else if len(c.Move.Targets) == 0 {
			err = c.Move.Frame.Within(p.Shown, c.Move.Live)
		}
		found = Located{Picture: p, Spots: map[string]action.Spot{}, Recorded: c.Move, Exact: i == exact}
		for _, name := range slices.Sorted(maps.Keys(c.Move.Targets)) {
			box, lost := c.Move.Targets[name].Find(p.Shown, slices.Concat(c.Move.Live, f.Observer.Watcher.Harmless(false)))
			found.Spots[name], err = action.Spot{Box: box}, cmp.Or(err, lost)
		}
		if err == nil {
			return found, i, nil
		}
		miss = cmp.Or(miss, err)
	}
	return Located{Picture: p}, -1, cmp.Or(miss, errors.New("not recorded yet"))
}

// Recall is Match on the present screen, once that may be acted on. If the first
// candidate is expected and none holds, it gives the app the time that it took to show that one's screen.
func (f Finder) Recall(ctx context.Context, candidates []Candidate, expected bool) (found Located, index int, miss, err error) {
	w := f.Observer.Watcher
	for {
		p, err := f.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToLook})
		if err != nil {
			return Located{}, -1, nil, err
		}
		found, index, miss = f.Match(candidates, p)
		var due time.Time
		if expected && miss != nil {
			due = f.Memory.Due(candidates[0].Move.Wait, p)
		}
		if miss == nil {
			due = clock.Latest(due, w.ActedAt().Add(found.Recorded.Pace))
		} else if f.Memory.Only {
			due = clock.Latest(due, w.RetryEnds())
		}
		// A miss on a screen that is merely not ready yet would cost a call.
		need := watch.Need{Purpose: watch.ToDecide}
		if miss == nil && candidates[index].Move.Name != "" {
			need = watch.Need{Purpose: watch.ToAct, Target: found.Box(), Known: found.Exact || p.State.Recognised}
		}
		if !time.Now().Before(due) && w.Allows(p.State, need) {
			return found, index, miss, nil
		}
		if err := w.Refresh(ctx); err != nil {
			return Located{}, -1, nil, err
		}
	}
}

// Record describes located targets for the cache, before they are touched. If
// an earlier run had them in the same place, what differs from its frame is live.
func (f Finder) Record(call action.Call, at Located, earlier *replay.Move) (replay.Move, error) {
	w := f.Observer.Watcher
	move := replay.Move{
		Name: call.Name(), Frame: match.FingerprintOf(at.Shown), Wait: w.Delay(f.firstSeen(at)), Tapped: w.Delay(time.Now()),
	}
	for name, spot := range at.Spots {
		if never := replay.StorableTarget(spot.Evidence); never != nil {
			return move, never
		}
		if move.Targets == nil {
			move.Targets = map[string]match.Target{}
		}
		move.Targets[name] = match.TargetOf(at.Shown, spot)
		if earlier != nil && !spot.Center().In(earlier.Targets[name].Box()) {
			earlier = nil
		}
	}
	if earlier != nil && earlier.Name == move.Name {
		if changes, err := earlier.Frame.Changes(at.Shown); err == nil {
			move.Live, move.Pace = earlier.Live.Union(changes), earlier.Pace
		}
	}
	return move, nil
}

// firstSeen is when the targets came to be as they are, which a ticking clock beside them does not change.
func (f Finder) firstSeen(at Located) time.Time {
	w := f.Observer.Watcher
	for _, s := range w.History() {
		same := !s.Dark() && (len(at.Spots) > 0 || w.ChangedShare(s.Frame, at.Raw) == 0)
		for _, spot := range at.Spots {
			if same {
				there, ok := f.Follow(Answer{Raw: at.Raw, Spot: spot}, s.Frame)
				same = ok && there.Box == spot.Box && w.ChangedShare(s.Frame, at.Raw) < watch.SmallChange
			}
		}
		if same {
			return s.First
		}
	}
	return at.State.First
}
