package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"droidscene/screen"
)

const (
	// shortestStrokeDP is past Android's touch slop: a shorter stroke would be a tap.
	shortestStrokeDP = 12
	// edgeDP keeps fingers out of the system's own gestures at the screen's edges.
	edgeDP = 40
	// defaultScroll is the share of the screen that one scroll moves, so that some of it stays in view.
	defaultScroll = 0.7
	maxFlings     = 100
	flingTime     = 100 * time.Millisecond
	scrollBarDP   = 12
)

var directions = map[string]image.Point{"down": {0, 1}, "up": {0, -1}, "left": {-1, 0}, "right": {1, 0}}

var scrollEnds = map[string]string{"scrollToBottom": "down", "scrollToTop": "up", "scrollToLeft": "left", "scrollToRight": "right"}

var errNoRoom = errors.New("there is no room for the finger to move that way from the target")

// reach is the part of the screen in which a finger touches the app.
func reach(f *screen.Frame) image.Rectangle {
	area := f.App
	if !f.Keyboard.Empty() && f.Keyboard.Min.Y > area.Min.Y {
		area.Max.Y = min(area.Max.Y, f.Keyboard.Min.Y)
	}
	return area
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func clamp(p image.Point, r image.Rectangle) image.Point {
	return image.Pt(max(r.Min.X, min(p.X, r.Max.X-1)), max(r.Min.Y, min(p.Y, r.Max.Y-1)))
}

// along is the length of p in the direction of a unit step.
func along(p, step image.Point) int { return p.X*step.X + p.Y*step.Y }

// extent is the size of r along the axis of a unit step.
func extent(r image.Rectangle, step image.Point) int {
	return max(along(r.Size(), step), -along(r.Size(), step))
}

// start is where a gesture begins: on its target, or else at fallback.
func (m *move) start(target string, fallback image.Point) image.Point {
	if m.call.Has(target) {
		return m.spots[target].Center()
	}
	return fallback
}

// length is the call's distance in frame pixels, or else fallback.
func (m *move) length(fallback int) int {
	if m.call.Number("distance") > 0 {
		return max(m.frame.Px(m.call.Number("distance")), m.frame.Px(shortestStrokeDP))
	}
	return fallback
}

// path runs from a point for up to length pixels, and stops at the screen's edge.
func (m *move) path(from, step image.Point, length int) (image.Point, error) {
	to := clamp(from.Add(step.Mul(length)), m.frame.Bounds())
	if along(to.Sub(from), step) < m.frame.Px(shortestStrokeDP) {
		return to, errNoRoom
	}
	return to, nil
}

// scrollStart places the finger so that a stroke of the given length fits if it
// can: centred on the screen, or drawn back within the target.
func (m *move) scrollStart(step image.Point, length int) image.Point {
	area := reach(m.frame)
	lane := area.Inset(min(m.frame.Px(edgeDP), min(area.Dx(), area.Dy())/4))
	// Toolbars and tab bars do not scroll, and they are at the edges.
	zone := image.Rectangle{Min: area.Min.Add(area.Size().Div(5)), Max: area.Max.Sub(area.Size().Div(5))}
	centre := middle(area)
	if m.call.Has("locate") {
		box := m.spots["locate"].Box
		centre, zone = middle(box), image.Rectangle{Min: box.Min.Add(box.Size().Div(8)), Max: box.Max.Sub(box.Size().Div(8))}.Intersect(lane)
		if zone.Empty() {
			return centre
		}
	}
	back := along(clamp(centre.Sub(step.Mul(length/2)), zone).Sub(centre), step)
	return centre.Add(step.Mul(back))
}

// scroll moves the content by the distance asked, in as many even drags as that takes.
func (r *run) scroll(ctx context.Context, m *move) error {
	step := directions[m.call.Text("direction")].Mul(-1)
	area := reach(m.frame)
	if box := m.spots["locate"].Box; extent(box, step) > extent(area, step)/4 {
		area = box.Intersect(area)
	}
	length := m.length(int(defaultScroll * float64(extent(area, step))))
	from := m.scrollStart(step, length)
	farthest, err := m.path(from, step, length)
	if err != nil {
		return err
	}
	room, drags := along(farthest.Sub(from), step), 1
	if m.call.Has("distance") {
		drags = (length + room - 1) / room
		room = max(length/drags, m.frame.Px(shortestStrokeDP))
	}
	if drags > maxFlings {
		return fmt.Errorf("that distance takes %d drags, and the limit is %d: use scrollType to reach the end of a list", drags, maxFlings)
	}
	start, end := m.stroke(from, from.Add(step.Mul(room)))
	for range drags {
		if err := r.dev.Drag(ctx, start, end); err != nil {
			return err
		}
	}
	return nil
}

// scrollToEnd flings until a fling no longer moves anything.
func (r *run) scrollToEnd(ctx context.Context, m *move) error {
	step := directions[scrollEnds[m.call.Text("scrollType")]].Mul(-1)
	length := int(defaultScroll * float64(extent(reach(m.frame), step)))
	from := m.scrollStart(step, length)
	to, err := m.path(from, step, length)
	if err != nil {
		return err
	}
	start, end := m.stroke(from, to)
	fling := func(ctx context.Context, _ *move) error { return r.dev.Swipe(ctx, start, end, flingTime) }
	first, last := m.aim, m.last
	defer func() { m.aim, m.last = first, last }()
	m.recorded, m.last = nil, false
	for flings := range maxFlings {
		if err := r.deliver(ctx, m, fling); err != nil {
			return err
		}
		s, err := r.eye.look(ctx)
		if err != nil {
			return err
		}
		// Each fling lights the scroll bar up, also at the end.
		if len(r.eye.ambient.changes(m.frame, s.frame, s.frame.App.Inset(s.frame.Px(scrollBarDP)))) == 0 {
			m.changed, r.eye.unmoved = flings > 0, nil
			return nil
		}
		m.frame = s.frame
	}
	return fmt.Errorf("the list had not ended after %d flings: if it is endless, scroll by a distance", maxFlings)
}

func (r *run) swipe(ctx context.Context, m *move) (err error) {
	from, to := m.start("start", middle(reach(m.frame))), m.spots["end"].Center()
	if !m.call.Has("end") {
		step := directions[m.call.Text("direction")]
		if to, err = m.path(from, step, m.length(extent(reach(m.frame), step)*2/5)); err != nil {
			return err
		}
	}
	start, end := m.stroke(from, to)
	for range cmp.Or(m.call.Count("repeat"), 10) {
		if err := r.dev.Swipe(ctx, start, end, m.call.Duration("duration")); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) pull(ctx context.Context, m *move) error {
	size := m.frame.Size
	begin, share, took := 15, 50, 800*time.Millisecond
	if m.call.Text("direction") == "up" {
		begin, share, took = 85, 40, 600*time.Millisecond
	}
	from := m.start("locate", image.Pt(size.X/2, size.Y*begin/100))
	to, err := m.path(from, directions[m.call.Text("direction")], m.length(size.Y*share/100))
	if err != nil {
		return err
	}
	start, end := m.stroke(from, to)
	return r.dev.Swipe(ctx, start, end, cmp.Or(m.call.Duration("duration"), took))
}

// pinch moves two fingers on a level line through the target.
func (r *run) pinch(ctx context.Context, m *move) error {
	area := reach(m.frame)
	quarter := min(m.frame.Size.X, m.frame.Size.Y) / 4
	near, travel := quarter/2, m.length(quarter)
	lane := area.Inset(m.frame.Px(shortestStrokeDP))
	far := min(near+travel, lane.Dx()/2-1)
	// Near an edge the whole gesture shifts inwards, so that both fingers move alike.
	centre := clamp(m.start("locate", middle(area)), image.Rect(lane.Min.X+far, lane.Min.Y, lane.Max.X-far, lane.Max.Y))
	begin, end := near, far
	if m.call.Text("direction") == "in" {
		begin, end = far, near
	}
	finger := func(side int) [2]image.Point {
		from, to := m.stroke(centre.Add(image.Pt(side*begin, 0)), centre.Add(image.Pt(side*end, 0)))
		return [2]image.Point{from, to}
	}
	return r.dev.Pinch(ctx, finger(-1), finger(1), m.call.Duration("duration"))
}
