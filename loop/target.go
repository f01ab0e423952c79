package loop

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// An aim is a call's targets, all on the frame that is current.
type aim struct {
	scene    *scene // nil if the screen cannot be captured
	frame    *screen.Frame
	spots    map[string]action.Spot // by parameter
	recorded *replay.Move           // what the cache holds about this move, if anything
	replayed bool                   // the spots, or the move itself, came from the cache
}

// A sighting is a model's word on where a target was, which the screen may since have overtaken.
type sighting struct {
	frame  *screen.Frame
	spot   action.Spot
	early  bool // asked before the steps in between had run
	edited []image.Rectangle
	agreed bool // a second look, at a later frame, found the same place
}

// surroundingsDP is how far above and below a target a change makes its sighting doubtful.
const surroundingsDP = 48

// carry says where a sighted target is on frame now, if that is certain.
func (e *eye) carry(seen sighting, now *screen.Frame) (action.Spot, bool) {
	if match.Same(seen.frame, now) {
		return seen.spot, true
	}
	if !seen.early && seen.frame.Window == now.Window {
		box := seen.spot.Box
		near := image.Rect(0, box.Min.Y, now.Size.X, box.Max.Y).Inset(-now.Px(surroundingsDP))
		if seen.spot.Evidence == action.ByPosition && !seen.agreed {
			near = now.App // its rank depends on all the others
		}
		// What moves without end, such as a video, can be hit only by staying in one place.
		resting := seen.agreed || !e.ambient.overlaps(box) || len(screen.Changes(seen.frame, now, box)) == 0
		if resting && len(e.ambient.changes(seen.frame, now, near)) == 0 {
			return seen.spot, true
		}
	}
	box, err := match.TargetOf(seen.frame, seen.spot).Find(now, seen.edited)
	return action.Spot{Box: box, Evidence: seen.spot.Evidence}, err == nil
}

// sight has the model find a call's targets, starting from those in known, and
// returns once all of them hold on the current frame.
func (r *run) sight(ctx context.Context, call action.Call, known map[string]sighting) (aim, error) {
	seen := map[string]sighting{}
	maps.Copy(seen, known)
	var graceEnds time.Time
	for looks := 0; ; looks++ {
		s, err := r.eye.lookLit(ctx)
		if err != nil {
			return aim{}, err
		}
		at := aim{scene: s, frame: s.frame, spots: map[string]action.Spot{}}
		var lost []string
		for _, name := range call.Targets() {
			if last, ok := seen[name]; ok {
				if at.spots[name], ok = r.eye.carry(last, s.frame); ok {
					continue
				}
			}
			lost = append(lost, name)
		}
		if len(lost) == 0 {
			return at, nil
		}
		if looks > maxLooks+r.cleared {
			return aim{}, fmt.Errorf("%q kept moving while the model was looking for it, so nothing was touched", call.Prompt(lost[0]).Text)
		}
		err = r.lookFor(ctx, call, lost, s.frame, seen)
		if !is[*adapters.NotFoundError](err) {
			if err != nil {
				return aim{}, err
			}
			continue
		}
		if graceEnds.IsZero() {
			graceEnds = time.Now().Add(r.options.Patience.Grace)
		}
		again, waitErr := r.awaitTarget(ctx, call, s, graceEnds)
		if waitErr != nil {
			return aim{}, waitErr
		}
		if !again || looks >= maxLooks+r.cleared {
			r.saw(s.frame)
			return aim{}, err
		}
	}
}

// awaitTarget reports whether a target that was not in scene s is worth looking for again.
func (r *run) awaitTarget(ctx context.Context, call action.Call, s *scene, graceEnds time.Time) (bool, error) {
	r.paid(r.ahead.dropExcept(nil))
	if cleared, err := r.clearPopups(ctx, call); cleared || err != nil {
		return cleared, err
	}
	return r.eye.awaitChange(ctx, s, graceEnds)
}

// lookFor asks about the named targets at the same time, and adds the answers to seen.
func (r *run) lookFor(ctx context.Context, call action.Call, names []string, f *screen.Frame, seen map[string]sighting) (err error) {
	questions := r.questionsOf(call)
	of := func(name string) question { return questions[slices.Index(call.Targets(), name)] }
	inquiries := make([]*inquiry, len(names))
	for i, name := range names {
		if inquiries[i] = r.ahead.take(of(name)); inquiries[i] == nil {
			inquiries[i] = r.ask(ctx, f, of(name))
		}
	}
	r.askAhead(ctx, f, &call)
	for i, name := range names {
		in, found := inquiries[i], sighting{}
		if err == nil && in.frame != f {
			if found, err = r.earlySighting(ctx, in, f); err == nil && found.frame == nil {
				in = r.ask(ctx, f, of(name))
			}
		}
		if err != nil {
			r.paid(in.end(false))
			continue
		}
		if found.frame == nil {
			if err = r.answer(ctx, in); err != nil {
				continue
			}
			last, again := seen[name]
			found = sighting{frame: f, spot: in.spot, agreed: again && in.spot.Center().In(last.spot.Box) && last.spot.Center().In(in.spot.Box)}
		}
		seen[name] = found
	}
	return err
}

// earlySighting moves an answer about an earlier frame to f. It returns the zero sighting if the replay rules forbid that.
func (r *run) earlySighting(ctx context.Context, in *inquiry, f *screen.Frame) (sighting, error) {
	if match.Same(in.frame, f) {
		err := r.answer(ctx, in)
		return sighting{frame: f, spot: in.spot}, err
	}
	if r.eye.ambient.changedShare(in.frame, f) < mostlyChanged {
		if err := r.await(ctx, in); err != nil {
			return sighting{}, err
		}
		if in.err == nil {
			if spot, ok := r.eye.carry(sighting{frame: in.frame, spot: in.spot, early: true, edited: in.edited}, f); ok {
				r.close(in, true)
				return sighting{frame: f, spot: spot}, nil
			}
		}
	}
	r.close(in, false)
	return sighting{}, nil
}

// mostlyChanged is the share of the screen past which an early answer is not worth waiting for.
const mostlyChanged = 0.6
