package loop

import (
	"context"
	"maps"
	"math"
	"slices"

	"droidscene/action"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// remembered tests a recorded move on a frame. With anywhere, its targets may be followed to a changed one.
func remembered(move *replay.Move, anywhere bool) recollection {
	known := recollection{frame: move.Frame, wait: move.Wait}
	if anywhere && len(move.Targets) > 0 {
		known.follow = func(f *screen.Frame) error {
			_, err := findPatches(move, f)
			return err
		}
	}
	return known
}

func findPatches(move *replay.Move, f *screen.Frame) (map[string]action.Spot, error) {
	spots := map[string]action.Spot{}
	for _, name := range slices.Sorted(maps.Keys(move.Targets)) {
		box, err := move.Targets[name].Find(f, nil)
		if err != nil {
			return nil, err
		}
		spots[name] = action.Spot{Box: box}
	}
	return spots, nil
}

// aimRecorded aims a recorded move at the present scene. It reports false if one of the call's targets is not certain.
func (r *run) aimRecorded(call action.Call, move *replay.Move) (aim, bool) {
	s := r.eye.scene
	if s == nil || !s.settled {
		return aim{}, false
	}
	spots, err := findPatches(move, s.frame)
	whole := err == nil && !slices.ContainsFunc(call.Targets(), func(name string) bool { return spots[name].Box.Empty() })
	return aim{scene: s, frame: s.frame, spots: spots, recorded: move, replayed: true}, whole
}

// memorable makes the cache's record of an aim, before the move. It reports false if that may not be stored.
func (r *run) memorable(call action.Call, at aim) (replay.Move, bool) {
	move := replay.Move{Name: call.Name()}
	if at.frame == nil || r.memory.book == nil {
		return move, r.memory.book != nil
	}
	move.Frame, move.Wait = match.FingerprintOf(at.frame), r.eye.delay(at.scene)
	for name, spot := range at.spots {
		if never := replay.StorableTarget(spot.Evidence); never != nil {
			r.record.Replay.Why = never.Error()
			return move, false
		}
		if move.Targets == nil {
			move.Targets = map[string]match.Target{}
		}
		move.Targets[name] = match.TargetOf(at.frame, spot)
	}
	return move, true
}

// find aims a step's own call, from the cache or else the model.
func (r *run) find(ctx context.Context, call action.Call) (at aim, key string, entry *replay.Entry, err error) {
	s, err := r.eye.lookLit(ctx)
	if err != nil {
		return aim{}, "", nil, err
	}
	key = r.keyOf(call, s.frame)
	entry, err = r.recallEntry(ctx, key, func(e *replay.Entry) recollection {
		if len(e.Moves) != 1 {
			return recollection{}
		}
		return remembered(&e.Moves[0], true)
	})
	if err != nil {
		return aim{}, "", nil, err
	}
	if entry != nil {
		if at, ok := r.aimRecorded(call, &entry.Moves[0]); ok {
			r.hit()
			return at, key, entry, nil
		}
		r.miss(errOtherFrame.Error())
	}
	at, err = r.sight(ctx, call, nil)
	return at, key, nil, err
}

// locate returns a target's place in the pixels of the screenshot, shrunk as the scenario asks.
func (r *run) locate(ctx context.Context, call action.Call) (any, error) {
	at, key, entry, err := r.find(ctx, call)
	if err != nil {
		return nil, err
	}
	if entry != nil {
		r.memory.use(entry)
	} else if move, ok := r.memorable(call, at); ok {
		r.memory.record(key, &replay.Entry{Moves: []replay.Move{move}})
	}
	r.saw(at.frame)
	r.record.Moves = append(r.record.Moves, r.describeMove(call, at))

	shrink, spot := max(r.options.Shrink, 1), at.spots["locate"]
	px := func(n int) float64 { return math.Round(float64(n) / shrink) }
	return map[string]any{
		"rect":   map[string]any{"left": px(spot.Box.Min.X), "top": px(spot.Box.Min.Y), "width": px(spot.Box.Dx()), "height": px(spot.Box.Dy())},
		"center": []any{px(spot.Center().X), px(spot.Center().Y)},
		"dpr":    float64(at.frame.Density) / 160,
	}, nil
}
