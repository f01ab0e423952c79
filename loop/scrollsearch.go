package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/gesture"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/reuse"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/replay"
)

const (
	// searchStride is the share of the screen that one round scrolls. What it
	// leaves in view covers the app's own bars, so that no row passes unseen.
	searchStride = 0.6
	// maxRereads bounds how often one place in a list is looked at because it keeps changing.
	maxRereads = 4
)

// A scrollSearch scrolls until a step's target shows, for the step's "scroll" option.
//
// The cache keeps how many rounds that took, and a replay makes them without
// asking. If the target is not there then, the places passed over are searched too.
type scrollSearch struct {
	act      *actor
	call     action.Call
	deadline time.Time // until when the list may still come or grow

	// remembered reports whether the cache finds the target on a picture.
	remembered func(observe.Picture) bool
	// find looks for it. byLabel says that it would be the same target wherever in the list it stood.
	find func(context.Context, observe.Picture) (byLabel bool, err error)

	picture  observe.Picture
	position int // rounds from where the step began
	rounds   int
	missing  *adapters.NotFoundError
	byLabel  bool
	asked    bool // it was not the cache that found it
}

// scrollToTargets returns a search once its targets are on the screen.
func (a *actor) scrollToTargets(ctx context.Context, search target.Search) (target.Search, error) {
	s := scrollSearch{act: a, call: search.Call, deadline: search.Deadline}
	s.remembered = func(p observe.Picture) bool {
		_, _, miss := a.finder.Match(target.Starts(a.memory.Lookup(search.Call, p.Shown).All), p)
		return miss == nil
	}
	s.find = func(ctx context.Context, p observe.Picture) (bool, error) {
		seen, err := a.finder.LookOnce(ctx, search, p)
		if err == nil {
			search.Known = seen
		}
		for _, answer := range seen {
			if e := answer.Spot.Evidence; e != action.ByLabel && e != "" {
				return false, err
			}
		}
		return true, err
	}
	err := s.run(ctx)
	if s.rounds > 0 {
		search.Deadline = a.search(search.Call).Deadline
	}
	return search, err
}

// run returns nil once the target is on the screen, and a *adapters.NotFoundError at the end of the list.
func (s *scrollSearch) run(ctx context.Context) (err error) {
	if err := s.look(ctx); err != nil {
		return err
	}
	memory := s.act.memory
	entries := memory.Lookup(s.call.With("scroll", "rounds "+s.call.Text("scroll")), s.picture.Shown)
	recorded, start := entries.Next(), s.picture
	if recorded == nil && len(entries.All) > 0 {
		recorded = entries.All[0]
	}
	if recorded != nil {
		if start, err = s.replay(ctx, recorded); err != nil {
			return err
		}
	}
	if memory.Only && s.call.NeedsModel() {
		return nil // the step itself waits for its remembered screen, or says why it cannot be replayed
	}
	if err := s.search(ctx); err != nil {
		return err
	}
	s.record(entries, recorded, start)
	return nil
}

// replay makes the recorded rounds. It returns the screen that they began on.
func (s *scrollSearch) replay(ctx context.Context, recorded *replay.Entry) (start observe.Picture, err error) {
	isReady := func(p observe.Picture) bool { return recorded.Frame.Check(p.Shown) == nil || s.remembered(p) }
	w := s.act.observer.Watcher
	for !isReady(s.picture) && !w.Allows(s.picture.State, watch.Need{Purpose: watch.ToJudge}) {
		if _, err := s.awaitChange(ctx, time.Time{}); err != nil {
			return start, err
		}
	}
	start = s.picture
	rounds, _ := strconv.Atoi(string(recorded.Value))
	for moved := true; moved && s.position < rounds && !s.remembered(s.picture); {
		if moved, err = s.scroll(ctx, 1); err != nil {
			return start, err
		}
	}
	return start, nil
}

func (s *scrollSearch) record(entries reuse.Entries, recorded *replay.Entry, start observe.Picture) {
	memory, rounds := s.act.memory, json.RawMessage(strconv.Itoa(s.position))
	switch {
	case recorded != nil && (!s.asked || s.byLabel && string(recorded.Value) == string(rounds)):
		memory.Keep(recorded, recorded)
	case entries.Stores() && (s.byLabel || !s.asked):
		if recorded != nil {
			memory.Spend(recorded)
		}
		memory.Record(entries, &replay.Entry{Frame: match.FingerprintOf(start.Shown), Value: rounds})
	}
}

// search looks here, then back over what a replay has passed, then on to the end.
func (s *scrollSearch) search(ctx context.Context) error {
	searched := s.position
	for s.position > 0 {
		if found, err := s.probe(ctx); found || err != nil {
			return err
		}
		if moved, err := s.scroll(ctx, -1); err != nil {
			return err
		} else if !moved {
			s.position = 0
		}
	}
	for waits := 0; ; {
		if s.position == 0 || s.position > searched {
			if found, err := s.probe(ctx); found || err != nil {
				return err
			}
		}
		// The first page must have come before it is scrolled away, and the last may still grow.
		again, err := false, error(nil)
		if s.rounds == 0 && waits < maxRereads {
			again, err = s.awaitMore(ctx, time.Time{})
		}
		if !again && err == nil {
			if again, err = s.scroll(ctx, 1); again {
				waits = 0
				continue
			}
		}
		if !again && err == nil && waits < maxRereads {
			again, err = s.awaitMore(ctx, s.deadline)
		}
		if err != nil {
			return err
		} else if !again {
			s.missing.Reason = withReason("the list ended after "+s.scrolled(), s.missing.Reason)
			return s.missing
		}
		waits, searched = waits+1, 0
	}
}

func (s *scrollSearch) scrolled() string {
	if s.position == 1 {
		return "1 scroll " + s.call.Text("scroll")
	}
	return fmt.Sprintf("%d scrolls %s", s.position, s.call.Text("scroll"))
}

// probe reports whether the target is on the screen. A "no" is about the screen as it still is.
func (s *scrollSearch) probe(ctx context.Context) (found bool, err error) {
	for reads := 1; ; reads++ {
		asked := s.picture
		if s.remembered(asked) {
			return true, nil
		}
		if s.byLabel, err = s.find(ctx, asked); err == nil {
			s.asked = true
			return true, nil
		}
		missing, isMissing := errors.AsType[*adapters.NotFoundError](err)
		if !isMissing && (!errors.Is(err, observe.ErrScreenChanged) || reads > maxRereads) {
			return false, err
		}
		if err := s.look(ctx); err != nil {
			return false, err
		}
		if isMissing && (reads >= maxRereads || !s.differs(asked, s.picture.State)) {
			s.missing = missing
			return false, nil
		}
	}
}

func (s *scrollSearch) look(ctx context.Context) (err error) {
	s.picture, err = s.act.observer.LookLit(ctx, watch.Need{Purpose: watch.ToDecide})
	return err
}

func (s *scrollSearch) differs(p observe.Picture, now *watch.State) bool {
	return now.Dark() || s.act.observer.Watcher.ChangedShare(p.Raw, now.Frame) > 0
}

// awaitMore reports whether there is something new to look at: a pop-up has gone, or the screen has changed.
func (s *scrollSearch) awaitMore(ctx context.Context, deadline time.Time) (bool, error) {
	cleared, err := s.act.finder.ClearPopups(ctx, s.call)
	if err != nil {
		return false, err
	} else if cleared {
		return true, s.look(ctx)
	}
	return s.awaitChange(ctx, deadline)
}

// awaitChange waits for another screen, until the watch time and the deadline are over.
func (s *scrollSearch) awaitChange(ctx context.Context, deadline time.Time) (bool, error) {
	w, before := s.act.observer.Watcher, s.picture
	err := w.Wait(ctx, func() bool {
		now := w.Current()
		return w.Allows(now, watch.Need{Purpose: watch.ToLook}) &&
			(s.differs(before, now) || w.Allows(now, watch.Need{Purpose: watch.ToJudge}) && !now.Last.Before(deadline))
	}, w.WatchEnds(), deadline)
	if err == nil {
		err = s.look(ctx)
	}
	return err == nil && s.differs(before, s.picture.State), err
}

// scroll makes one round, onwards for 1 and back for -1, and reports whether the list moved.
func (s *scrollSearch) scroll(ctx context.Context, way int) (bool, error) {
	if s.rounds++; s.rounds > gesture.MaxStrokes {
		return false, fmt.Errorf("the target was not found in %d scrolls, and the list goes on; narrow it first, as with a search", gesture.MaxStrokes)
	}
	before, side := s.picture, s.call.Text("scroll")
	for name, step := range gesture.Directions {
		if step == gesture.Directions[s.call.Text("scroll")].Mul(way) {
			side = name
		}
	}
	size := gesture.Reach(before.Raw).Size()
	length := map[bool]int{true: size.X, false: size.Y}[gesture.Directions[side].X != 0]
	call, err := action.New(action.Scroll, action.Args{"direction": side, "distance": int(searchStride * float64(length) * 160 / float64(before.Raw.Density))})
	if err != nil {
		return false, err
	}
	m := &move{call: call, at: target.Located{Picture: before}}
	if err := s.act.carryOut(ctx, m, s.act.scroll); err != nil {
		return false, err
	}
	if err := s.look(ctx); err != nil || !s.differs(before, s.picture.State) {
		return false, err
	}
	s.position += way
	return true, nil
}
