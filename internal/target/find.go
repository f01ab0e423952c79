// Package target finds what an action is to touch: in the cache, or by asking.
// Either way the target passes replay's test on the newest frame before it is touched.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/watch"
	"droidscene/replay"
	"droidscene/screen"
)

// Located is an action's targets on the present screen.
type Located struct {
	observe.Picture
	Spots    map[string]action.Spot // by parameter
	Recorded *replay.Move           // if they came from the cache
	Exact    bool                   // and this is the very frame that was recorded
}

// Box holds all the targets.
func (l Located) Box() (box image.Rectangle) {
	for _, spot := range l.Spots {
		box = box.Union(spot.Box)
	}
	return box
}

// An Answer is where a target was said to be on one frame, which the screen may since have overtaken.
type Answer struct {
	Raw    *screen.Frame
	Spot   action.Spot
	Edited match.Areas // fields typed into since

	earlier *screen.Frame // on which it was in the same place
}

// A Source says where the named targets of a call are on a picture. It may
// leave some out, or give ErrScreenChanged, if the screen has moved on.
type Source func(ctx context.Context, call action.Call, names []string, on observe.Picture) (map[string]Answer, error)

// A Search is for the targets of one call.
type Search struct {
	Call     action.Call
	Names    []string
	Source   Source            // nil for the model
	Known    map[string]Answer // from a planner
	Deadline time.Time         // until when a missing target may come
	AskAhead bool              // the coming steps follow this action
}

// A Finder has no state of its own.
type Finder struct {
	Observer    observe.Observer
	Memory      *reuse.Memory
	Calls       *prefetch.Prefetcher
	ClearPopups func(context.Context, action.Call) (bool, error)
}

// maxLooks bounds how often a target is asked for again because the screen has moved on from the answer.
const maxLooks = 4

// Find asks for a search's targets, and returns once all of them hold on a screen that may be acted on.
func (f Finder) Find(ctx context.Context, search Search) (Located, error) {
	w, seen := f.Observer.Watcher, map[string]Answer{}
	maps.Copy(seen, search.Known)
	for looks := 0; ; {
		p, err := f.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToLook})
		if err != nil {
			return Located{}, err
		}
		found := Located{Picture: p, Spots: map[string]action.Spot{}}
		lost := slices.DeleteFunc(slices.Clone(search.Names), func(name string) (ok bool) {
			found.Spots[name], ok = f.Follow(seen[name], p.Raw)
			return ok
		})
		switch {
		case len(lost) == 0 && w.Allows(p.State, watch.Need{Purpose: watch.ToAct, Target: found.Box()}):
			return found, nil
		case len(lost) == 0:
			err = w.Refresh(ctx, w.WatchEnds())
		case looks > maxLooks && time.Now().After(search.Deadline):
			return Located{}, fmt.Errorf("the screen kept changing while the target of %s was looked for, so nothing was touched", search.Call)
		default:
			looks++
			lastLook := f.isLast(p.State, search)
			err = f.lookFor(ctx, search, lost, p, seen)
			if _, missing := errors.AsType[*adapters.NotFoundError](err); missing {
				again, waitErr := f.awaitTarget(ctx, search, p, lastLook)
				if !again {
					f.Memory.Log.Saw(p.Shown)
					return Located{}, cmp.Or(waitErr, err)
				}
				looks, err = 0, nil
			}
		}
		if err != nil && !errors.Is(err, observe.ErrScreenChanged) {
			return Located{}, err
		}
	}
}

// lookFor adds the source's answers to seen.
func (f Finder) lookFor(ctx context.Context, search Search, names []string, p observe.Picture, seen map[string]Answer) error {
	ask := search.Source
	if ask == nil {
		ask = func(ctx context.Context, call action.Call, names []string, on observe.Picture) (map[string]Answer, error) {
			return f.askModel(ctx, call, names, on, search.AskAhead)
		}
	}
	answers, err := ask(ctx, search.Call, names, p)
	for name, now := range answers {
		if last := seen[name]; last.Raw != nil && now.Spot.Center().In(last.Spot.Box) && last.Spot.Center().In(now.Spot.Box) {
			now.earlier = last.Raw
		}
		seen[name] = now
	}
	return err
}

// isLast reports whether a missing target has had its time by a state.
func (f Finder) isLast(s *watch.State, search Search) bool {
	return f.Observer.Watcher.Allows(s, watch.Need{Purpose: watch.ToJudge}) && !s.Last.Before(search.Deadline)
}

// awaitTarget reports whether a target that was not in a picture is worth looking for again.
func (f Finder) awaitTarget(ctx context.Context, search Search, p observe.Picture, lastLook bool) (again bool, err error) {
	f.Calls.DropExcept(nil)
	if cleared, err := f.ClearPopups(ctx, search.Call); cleared || lastLook || err != nil {
		return cleared, err
	}
	w := f.Observer.Watcher
	err = w.Wait(ctx, func() bool {
		s, present := f.Observer.Present()
		last := f.isLast(s, search)
		again = present && (w.ChangedShare(p.Raw, s.Frame) > 0 || last && !match.Same(p.Raw, s.Frame))
		return again || last && (present || s.Dark())
	}, search.Deadline)
	return again, err
}

// marginDP leaves room for the next slide or value to be a little larger.
const marginDP = 8

// Follow says where an answer's target is on a frame, if that is certain.
func (f Finder) Follow(seen Answer, now *screen.Frame) (action.Spot, bool) {
	if seen.Raw == nil || seen.Raw == now {
		return seen.Spot, seen.Raw != nil
	}
	w, spot := f.Observer.Watcher, seen.Spot
	live := slices.Concat(w.Harmless(spot.Anchors.Given), seen.Edited)
	if seen.earlier != nil { // what differed between two looks that gave one answer, such as a carousel, has no bearing on it
		live = append(live, match.Changes(seen.earlier, seen.Raw).Grow(now.Px(marginDP))...)
	}
	box, err := match.TargetOf(seen.Raw, spot).Find(now, live)
	if err != nil {
		// A video, or a button with a countdown on it, can be hit only by staying in one place.
		return spot, seen.earlier != nil && w.ChangedShare(seen.Raw, now) == 0 && match.KeepsMoving(seen.earlier, seen.Raw, now, spot, w.Moving())
	}
	shift := box.Min.Sub(spot.Box.Min)
	spot.Box, spot.Anchors.Boxes = box, slices.Clone(spot.Anchors.Boxes)
	for i, anchor := range spot.Anchors.Boxes {
		spot.Anchors.Boxes[i] = anchor.Add(shift)
	}
	return spot, true
}

// askModel asks about the named targets at the same time.
func (f Finder) askModel(ctx context.Context, call action.Call, names []string, on observe.Picture, last bool) (_ map[string]Answer, err error) {
	questions, calls := f.Calls.Questions(call), map[string]*prefetch.Call{}
	for _, name := range names {
		q := questions[slices.Index(call.Targets(), name)]
		if calls[name] = f.Calls.Take(q, on); calls[name] == nil {
			calls[name] = f.Calls.Ask(ctx, on, q)
		}
	}
	if last {
		f.Calls.Ahead(ctx, on, &call)
	}
	seen := map[string]Answer{}
	for _, name := range names {
		c, answered := calls[name], false
		if err != nil {
			f.Calls.Drop(c)
		} else if answered, err = f.Calls.Await(ctx, c, func() bool { return f.Calls.Overtaken(c) }); answered {
			answer := Answer{Raw: c.Picture.Raw, Spot: c.Spot, Edited: c.Edited}
			if _, holds := f.Follow(answer, on.Raw); (c.Err != nil || !holds) && !match.Same(answer.Raw, on.Raw) {
				f.Calls.Drop(c) // it was asked early, about a screen that was not yet the step's
			} else if err = f.Calls.Use(c); err == nil {
				seen[name] = answer
			}
		}
	}
	return seen, err
}

// LookOnce asks for a search's targets on one picture, and waits for nothing.
// It gives a *adapters.NotFoundError if one is missing, and observe.ErrScreenChanged if the screen has moved on.
func (f Finder) LookOnce(ctx context.Context, search Search, p observe.Picture) (map[string]Answer, error) {
	seen := map[string]Answer{}
	search.AskAhead = false
	err := f.lookFor(ctx, search, search.Names, p, seen)
	if err == nil && len(seen) < len(search.Names) {
		err = observe.ErrScreenChanged
	}
	return seen, err
}
