package loop

import (
	"context"
	"fmt"
	"time"

	"droidscene/internal/gesture"
	"droidscene/internal/watch"
)

const flingTime = 100 * time.Millisecond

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
		return act.deliver(ctx, m, func(ctx context.Context, m *move) error { return device.drag(ctx, m, request) })
	}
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
		if _, err := device.watcher.Await(ctx, watch.Need{Purpose: watch.ToDecide}); err != nil {
			return err
		}
		if effect := device.watcher.Effect(); effect != watch.Shown && effect != watch.Slight {
			if m.record.After = each.record.After; m.memo != nil {
				m.memo.Changed = flings > 0
			}
			return nil
		}
	}
	return fmt.Errorf("the list had not ended after %d flings: if it is endless, scroll by a distance", gesture.MaxStrokes)
}
