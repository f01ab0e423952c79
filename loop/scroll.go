package loop

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"droidscene/internal/gesture"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/watch"
	"droidscene/screen"
)

const (
	flingTime = 100 * time.Millisecond
	// tickTime outlasts one tick of a countdown.
	tickTime = 1200 * time.Millisecond
)

var scrollEnds = map[string]string{"scrollToBottom": "down", "scrollToTop": "up", "scrollToLeft": "left", "scrollToRight": "right"}

// scrolling makes the handler of a scroll, by a distance or to one end.
func scrolling(act *actor, device *commands) performFunc {
	return func(ctx context.Context, m *move) error {
		request := m.gesture("locate")
		side, toEnd := scrollEnds[m.call.Text("scrollType")]
		if !toEnd {
			side = m.call.Text("direction")
		}
		request.Step = gesture.Directions[side].Mul(-1) // the finger goes the other way
		if toEnd {
			return scrollToEnd(ctx, act, device, m, request)
		}
		if err := act.deliver(ctx, m, func(ctx context.Context, m *move) error { return device.drag(ctx, m, request) }); err != nil {
			return err
		}
		if now := device.watcher.Current(); now != nil && !now.Dark() && movement(request, now.Frame, device.watcher.Animated()) == gesture.Unmoved {
			device.noteNoScroll()
		}
		return nil
	}
}

// movement is what has become of the content since a request's frame, apart from the areas that change by themselves.
func movement(request gesture.Request, now *screen.Frame, changing match.Areas) gesture.Movement {
	return request.Movement(slices.DeleteFunc(slices.Clone(match.Changes(request.Frame, now)), changing.Covers))
}

// changingAreas watches a still screen, and returns the rows in which something changes by itself.
func (c *commands) changingAreas(ctx context.Context, still *screen.Frame) (areas match.Areas, err error) {
	end := time.Now().Add(tickTime)
	err = c.watcher.Wait(ctx, func() bool {
		now := c.watcher.Current()
		if now != nil && now.Frame != nil {
			for _, box := range match.Changes(still, now.Frame) { // another digit of the same clock may be the next to change
				areas = areas.Union(match.Areas{image.Rect(0, box.Min.Y-box.Dy()/2, still.Size.X, box.Max.Y+box.Dy()/2)})
			}
		}
		return now != nil && now.Last.After(end)
	}, end)
	return areas, err
}

func (c *commands) noteNoScroll() {
	c.log.Note("the scroll moved nothing: the list is at its end, or nothing scrolls that way there")
}

func (c *commands) drag(ctx context.Context, m *move, request gesture.Request) error {
	path, times, err := request.Scroll()
	if err != nil {
		return err
	}
	from, to := m.stroke(path)
	for range times {
		if err := c.dev.Drag(ctx, from, to); err != nil {
			return err
		}
	}
	return nil
}

// scrollToEnd flings until a fling no longer moves anything.
func scrollToEnd(ctx context.Context, act *actor, device *commands, m *move, request gesture.Request) error {
	path, err := request.Fling()
	if err != nil {
		return err
	}
	from, to := m.stroke(path)
	fling := func(ctx context.Context, _ *move) error { return device.dev.Swipe(ctx, from, to, flingTime) }
	each := &move{call: m.call}
	each.at.Picture = m.at.Picture
	for flings := range gesture.MaxStrokes {
		if err := act.deliver(ctx, each, fling); err != nil {
			return err
		}
		// A long fling counts as an animation until it is over.
		now, err := device.watcher.Await(ctx, watch.Need{Purpose: watch.ToDecide})
		if err != nil {
			return err
		}
		if now.Dark() { // whether the list has ended cannot be seen
			return observe.Unseen(now)
		}
		moved := movement(request, now.Frame, device.watcher.Animated())
		if moved == gesture.Slight {
			after := now.Frame
			changing, err := device.changingAreas(ctx, after)
			if err != nil {
				return err
			}
			moved = movement(request, after, changing.Union(device.watcher.Animated()))
		}
		if moved == gesture.Unmoved {
			if m.record.After = each.record.After; m.memo != nil {
				m.memo.Changed = flings > 0
			}
			if flings == 0 {
				device.noteNoScroll()
			}
			return nil
		}
		request.Frame = now.Frame
	}
	return fmt.Errorf("the list had not ended after %d flings: if it is endless, scroll by a distance", gesture.MaxStrokes)
}
