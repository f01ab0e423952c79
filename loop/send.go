package loop

import (
	"context"
	"fmt"
	"image"
	"time"

	"droidscene/action"
	"droidscene/ground"
)

// stroke records a finger's path in frame pixels, and returns its ends in the device's.
func (m *move) stroke(from, to image.Point) (image.Point, image.Point) {
	m.record.Strokes = append(m.record.Strokes, [4]int{from.X, from.Y, to.X, to.Y})
	return ground.ToDevice(from, m.frame.Size, m.frame.Input), ground.ToDevice(to, m.frame.Size, m.frame.Input)
}

// touch is stroke for the middle of a target.
func (m *move) touch(target string) image.Point {
	at, _ := m.stroke(m.spots[target].Center(), m.spots[target].Center())
	return at
}

var systemKeys = map[string]string{action.Back: "Back", action.Home: "Home", action.RecentApps: "Recents"}

// send gives the device a move's commands.
func (r *run) send(ctx context.Context, m *move) (err error) {
	call := m.call
	switch call.Name() {
	case action.Tap, action.TapOn:
		return r.dev.Tap(ctx, m.touch("locate"))
	case action.DoubleClick:
		return r.dev.DoubleTap(ctx, m.touch("locate"))
	case action.LongPress:
		return r.dev.LongPress(ctx, m.touch("locate"), call.Duration("duration"))
	case action.Input, action.ClearInput:
		return r.typeText(ctx, m)
	case action.KeyboardPress:
		if call.Has("locate") {
			if err := r.focus(ctx, m); err != nil {
				return err
			}
		}
		return r.press(ctx, call.Text("keyName"), 1)
	case action.CursorMove:
		return r.press(ctx, call.Text("direction"), call.Count("times"))
	case action.Back, action.Home, action.RecentApps:
		return r.press(ctx, systemKeys[call.Name()], 1)
	case action.Scroll:
		return r.scroll(ctx, m)
	case action.Swipe:
		return r.swipe(ctx, m)
	case action.DragAndDrop:
		from, to := m.stroke(m.spots["from"].Center(), m.spots["to"].Center())
		return r.dev.DragAndDrop(ctx, from, to)
	case action.Pinch:
		return r.pinch(ctx, m)
	case action.PullGesture:
		return r.pull(ctx, m)
	}
	for _, custom := range r.options.Custom {
		if custom.Def == call.Def {
			at := map[string]image.Point{}
			for _, name := range call.Targets() {
				at[name] = m.touch(name)
			}
			m.value, err = custom.Run(ctx, r.dev, call, at)
			return err
		}
	}
	m.value, err = r.manageApps(ctx, call)
	return err
}

func (r *run) press(ctx context.Context, keys string, times int) error {
	codes, err := action.ParseKeys(keys)
	if err != nil {
		return fmt.Errorf("keyName %w", err)
	}
	if times == 0 {
		return nil
	}
	return r.dev.Press(ctx, codes, times)
}

// focus taps the target of a key press, and lets it react. One that already has the focus will not.
func (r *run) focus(ctx context.Context, m *move) error {
	if err := r.dev.Tap(ctx, m.touch("locate")); err != nil {
		return err
	}
	for deadline := time.Now().Add(r.options.Patience.Hold); time.Now().Before(deadline); {
		if changed, err := r.fieldChanged(ctx, m); changed || err != nil {
			return err
		}
	}
	return nil
}
