package loop

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/crash"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/steplog"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/replay"
)

// A move is one action being carried out.
type move struct {
	call   action.Call
	at     target.Located // it has no frames for a blind action, or on a secure screen
	memo   *replay.Move   // what the cache is to hold of it; nil for nothing
	record event.Move
	value  any
}

// An actor runs the steps that act: it has their targets located, has them sent, and waits for their effect.
type actor struct {
	observer observe.Observer
	finder   target.Finder
	memory   *reuse.Memory
	calls    *prefetch.Prefetcher
	crashes  *crash.Monitor
	log      *steplog.Log
	scroll   performFunc // for a target that is to be scrolled to

	patience      Patience
	pause         time.Duration // after each action
	shortenSleeps bool
	shrink        float64

	last action.Call // the last one sent
}

// search is the usual search for a call's targets: the model's, for as long as they may still come.
func (a *actor) search(call action.Call) target.Search {
	w := a.observer.Watcher
	deadline := clock.Latest(w.RetryEnds(), w.From().Add(a.patience.Grace))
	return target.Search{Call: call, Names: call.Targets(), Deadline: deadline, AskAhead: true}
}

// act runs a step that is a single action.
func (a *actor) act(ctx context.Context, search target.Search, perform performFunc) (_ any, err error) {
	if search.Call.Has("scroll") {
		if search, err = a.scrollToTargets(ctx, search); err != nil {
			return nil, err
		}
	}
	m := &move{call: search.Call}
	keep, err := a.findTargets(ctx, search, m)
	if err == nil {
		err = a.carryOut(ctx, m, perform)
	}
	if err != nil {
		return m.value, err
	}
	keep()
	if s, ok := a.observer.Present(); ok {
		p, _ := a.observer.Quick(s)
		a.calls.Ahead(ctx, p, nil)
	}
	return m.value, nil
}

// findTargets finds a move's targets on a screen that may be acted on: in the cache, or
// else by the search. keep stores the move, once it has been made.
func (a *actor) findTargets(ctx context.Context, search target.Search, m *move) (keep func(), err error) {
	def := m.call.Def
	if len(search.Names) == 0 {
		if !def.Blind {
			m.at.Picture, err = a.observer.Look(ctx, watch.Need{Purpose: watch.ToAct})
		}
		if err == nil && m.at.Raw == nil && def.Effect == action.InexactEffect {
			err = observe.Unseen(m.at.State) // a gesture needs the screen's size
		}
		return func() {}, err
	}
	p, err := a.observer.LookLit(ctx, watch.Need{Purpose: watch.ToLook})
	if err != nil {
		return nil, err
	}
	entries := a.memory.Lookup(m.call, p.Shown)
	miss, earlier := entries.Why, entries.Next()
	if len(entries.All) > 0 {
		var i int
		if m.at, i, miss, err = a.finder.Recall(ctx, target.Starts(entries.All), earlier != nil); err != nil {
			return nil, err
		}
		if miss == nil && !slices.ContainsFunc(search.Names, func(name string) bool { return m.at.Spots[name].Box.Empty() }) {
			a.log.Hit()
			learnt := *entries.All[i]
			learnt.Moves = []replay.Move{*m.at.Recorded}
			m.memo = &learnt.Moves[0]
			return func() { a.memory.Keep(entries.All[i], &learnt) }, nil
		}
	}
	if err := a.memory.Miss(m.call, miss); err != nil {
		a.log.Saw(cmp.Or(m.at.Shown, p.Shown))
		return nil, err
	}
	if m.at, err = a.finder.Find(ctx, search); err != nil || !entries.Stores() {
		return func() {}, err
	}
	var before *replay.Move
	if earlier != nil {
		a.memory.Spend(earlier)
		before = target.Stage(earlier, 0).Move
	}
	memo, never := a.finder.Record(m.call, m.at, before)
	if never != nil {
		a.memory.NeverStored(never)
		return func() {}, nil
	}
	m.memo = &memo
	return func() { a.memory.Record(entries, &replay.Entry{Moves: []replay.Move{memo}}) }, nil
}

// carryOut performs a move whose targets have been found, and puts it in the step's record.
func (a *actor) carryOut(ctx context.Context, m *move, perform performFunc) error {
	m.record.Name, m.record.Label, m.record.Args = m.call.Name(), m.call.String(), m.call.PlainArgs()
	m.record.Before, m.record.Replayed = a.log.Picture(m.at.Shown), m.at.Recorded != nil
	for _, p := range m.call.Def.Params {
		if spot, ok := m.at.Spots[p.Name]; ok {
			m.record.Boxes = append(m.record.Boxes, steplog.Box(spot.Box))
		}
	}
	a.log.Saw(m.at.Shown)
	err := perform(ctx, m)
	a.log.Step.Moves = append(a.log.Step.Moves, m.record)
	return err
}

// sleep watches the screen for its time, and has the next questions asked meanwhile.
func (a *actor) sleep(ctx context.Context, m *move) error {
	return a.observer.Watcher.Sleep(ctx, m.call.Duration("timeMs"), func() bool {
		s, present := a.observer.Present()
		p, safe := a.observer.Quick(s)
		if next := a.calls.Next(); !present || !safe || m.at.State != nil || len(next) == 0 {
			return false // a pause within a goal is followed by the goal's own next move
		} else if a.shortenSleeps && slices.Contains([]prefetch.CacheStatus{prefetch.Replayable, prefetch.Idle}, a.calls.CacheStatus(next[0], p)) {
			a.log.Note("it ended early: the next step's screen was showing")
			return true
		}
		a.calls.Ahead(ctx, p, nil)
		return false
	})
}

// locate returns a target's place in the pixels of the screenshot, shrunk as the scenario asks.
func (a *actor) locate(ctx context.Context, call action.Call) (any, error) {
	return a.act(ctx, a.search(call), func(_ context.Context, m *move) error {
		spot := m.at.Spots["locate"]
		px := func(n int) float64 { return math.Round(float64(n) / max(a.shrink, 1)) }
		m.value = map[string]any{
			"rect":   map[string]any{"left": px(spot.Box.Min.X), "top": px(spot.Box.Min.Y), "width": px(spot.Box.Dx()), "height": px(spot.Box.Dy())},
			"center": []any{px(spot.Center().X), px(spot.Center().Y)},
			"dpr":    float64(m.at.Raw.Density) / 160,
		}
		return nil
	})
}

// photograph puts the screen in the report.
func (a *actor) photograph(ctx context.Context, call action.Call) (any, error) {
	p, err := a.observer.Look(ctx, watch.Need{Purpose: watch.ToAct})
	if err == nil && p.Shown == nil {
		err = observe.Unseen(p.State)
	}
	if a.log.Saw(p.Shown); call.Has("content") {
		a.log.Note("%s", call.Text("content"))
	}
	return nil, err
}
