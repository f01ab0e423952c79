package loop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"time"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/ground"
	"droidscene/internal/crash"
	"droidscene/internal/gesture"
	"droidscene/internal/secret"
	"droidscene/internal/secret/mask"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
)

// commands turns moves into the device's commands. Each method is a sendFunc.
type commands struct {
	dev      *adb.Device
	secrets  *secret.Values
	redactor *secret.Redactor
	masks    *mask.Masks
	crashes  *crash.Monitor
	watcher  *watch.Watcher
	log      *steplog.Log
	hold     time.Duration
	saveFile FileSaver
}

// stroke records a finger's path in frame pixels, and returns its ends in the device's.
func (m *move) stroke(s gesture.Stroke) (from, to image.Point) {
	f := m.at.Raw
	m.record.Strokes = append(m.record.Strokes, [4]int{s.From.X, s.From.Y, s.To.X, s.To.Y})
	return ground.ToDevice(s.From, f.Size, f.Input), ground.ToDevice(s.To, f.Size, f.Input)
}

// touch is stroke for the middle of a target.
func (m *move) touch(target string) image.Point {
	centre := m.at.Spots[target].Center()
	at, _ := m.stroke(gesture.Stroke{From: centre, To: centre})
	return at
}

// gesture describes the move's gesture from a target, in the direction that it names.
func (m *move) gesture(target string) gesture.Request {
	return gesture.Request{
		Frame: m.at.Raw, Target: m.at.Spots[target].Box, Step: gesture.Directions[m.call.Text("direction")], Distance: m.call.Number("distance"),
	}
}

func (c *commands) tap(ctx context.Context, m *move) error { return c.dev.Tap(ctx, m.touch("locate")) }

func (c *commands) doubleTap(ctx context.Context, m *move) error {
	return c.dev.DoubleTap(ctx, m.touch("locate"))
}

func (c *commands) longPress(ctx context.Context, m *move) error {
	return c.dev.LongPress(ctx, m.touch("locate"), m.call.Duration("duration"))
}

func (c *commands) dragAndDrop(ctx context.Context, m *move) error {
	from, to := m.stroke(gesture.Stroke{From: m.at.Spots["from"].Center(), To: m.at.Spots["to"].Center()})
	return c.dev.DragAndDrop(ctx, from, to)
}

func (c *commands) swipe(ctx context.Context, m *move) (err error) {
	path := gesture.Stroke{From: m.gesture("start").Start(), To: m.at.Spots["end"].Center()}
	if !m.call.Has("end") {
		if path, err = m.gesture("start").Swipe(); err != nil {
			return err
		}
	}
	from, to := m.stroke(path)
	for range cmp.Or(m.call.Count("repeat"), 10) {
		if err := c.dev.Swipe(ctx, from, to, m.call.Duration("duration")); err != nil {
			return err
		}
	}
	return nil
}

func (c *commands) pull(ctx context.Context, m *move) error {
	path, err := m.gesture("locate").Pull()
	if err != nil {
		return err
	}
	usual := map[string]time.Duration{"down": 800 * time.Millisecond, "up": 600 * time.Millisecond}
	from, to := m.stroke(path)
	return c.dev.Swipe(ctx, from, to, cmp.Or(m.call.Duration("duration"), usual[m.call.Text("direction")]))
}

func (c *commands) pinch(ctx context.Context, m *move) error {
	finger := func(path gesture.Stroke) [2]image.Point {
		from, to := m.stroke(path)
		return [2]image.Point{from, to}
	}
	left, right := m.gesture("locate").Pinch(m.call.Text("direction") == "in")
	return c.dev.Pinch(ctx, finger(left), finger(right), m.call.Duration("duration"))
}

func (c *commands) systemKey(name string) sendFunc {
	return func(ctx context.Context, _ *move) error { return c.press(ctx, name, 1) }
}

func (c *commands) moveCursor(ctx context.Context, m *move) error {
	return c.press(ctx, m.call.Text("direction"), m.call.Count("times"))
}

func (c *commands) pressKeys(ctx context.Context, m *move) error {
	if m.call.Has("locate") {
		if err := c.focus(ctx, m); err != nil {
			return err
		}
	}
	return c.press(ctx, m.call.Text("keyName"), 1)
}

func (c *commands) press(ctx context.Context, keys string, times int) error {
	codes, err := action.ParseKeys(keys)
	if err != nil {
		return fmt.Errorf("keyName %w", err)
	}
	if times == 0 {
		return nil
	}
	return c.dev.Press(ctx, codes, times)
}
