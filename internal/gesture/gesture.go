// Package gesture works out the paths of fingers, in a frame's pixels. It is pure geometry.
package gesture

import (
	"errors"
	"fmt"
	"image"

	"droidscene/screen"
)

const (
	// shortestStrokeDP is past Android's touch slop: a shorter stroke would be a tap.
	shortestStrokeDP = 12
	// edgeDP keeps fingers out of the system's own gestures at the screen's edges.
	edgeDP = 40
	// defaultScroll is the share of the screen that one scroll moves, so that some of it stays in view.
	defaultScroll = 0.7
	// MaxStrokes bounds those of one scroll.
	MaxStrokes = 100
)

// Directions holds a unit step for each side.
var Directions = map[string]image.Point{"down": {0, 1}, "up": {0, -1}, "left": {-1, 0}, "right": {1, 0}}

var errNoRoom = errors.New("there is no room for the finger to move that way from the target")

// A Stroke is one finger's path.
type Stroke struct{ From, To image.Point }

// A Request is what a step says of a gesture.
type Request struct {
	Frame    *screen.Frame
	Target   image.Rectangle // empty for none
	Step     image.Point     // the way that the finger moves
	Distance float64         // in dp; 0 for the usual
}

// Reach is the part of the screen in which a finger touches the app.
func Reach(f *screen.Frame) image.Rectangle {
	area := f.App
	if !f.Keyboard.Empty() && f.Keyboard.Min.Y > area.Min.Y {
		area.Max.Y = min(area.Max.Y, f.Keyboard.Min.Y)
	}
	return area
}

// Middle is the pixel to touch in a box.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Sub(image.Pt(1, 1)).Div(2) }

func clamp(p image.Point, r image.Rectangle) image.Point {
	return image.Pt(max(r.Min.X, min(p.X, r.Max.X-1)), max(r.Min.Y, min(p.Y, r.Max.Y-1)))
}

// along is the length of p in the direction of a unit step.
func along(p, step image.Point) int { return p.X*step.X + p.Y*step.Y }

// extent is the size of r along the axis of a unit step.
func extent(r image.Rectangle, step image.Point) int {
	return max(along(r.Size(), step), -along(r.Size(), step))
}

// Start is where a gesture begins: on its target, or else in the middle of the screen.
func (r Request) Start() image.Point {
	if r.Target.Empty() {
		return Middle(Reach(r.Frame))
	}
	return Middle(r.Target)
}

// length is the distance in pixels, or else usual.
func (r Request) length(usual int) int {
	if r.Distance > 0 {
		return max(r.Frame.Px(r.Distance), r.Frame.Px(shortestStrokeDP))
	}
	return usual
}

// stroke runs from a point for up to length pixels, and stops at the screen's edge.
func (r Request) stroke(from image.Point, length int) (Stroke, error) {
	to := clamp(from.Add(r.Step.Mul(length)), r.Frame.Bounds())
	if along(to.Sub(from), r.Step) < r.Frame.Px(shortestStrokeDP) {
		return Stroke{}, errNoRoom
	}
	return Stroke{from, to}, nil
}

// scrollStart places the finger so that a stroke of the given length fits if it
// can: centred on the screen, or drawn back within the target.
func (r Request) scrollStart(length int) image.Point {
	area := Reach(r.Frame)
	// Toolbars and tab bars do not scroll, and they are at the edges.
	zone := image.Rectangle{Min: area.Min.Add(area.Size().Div(5)), Max: area.Max.Sub(area.Size().Div(5))}
	if box := r.Target; !box.Empty() {
		lane := area.Inset(min(r.Frame.Px(edgeDP), min(area.Dx(), area.Dy())/4))
		if zone = (image.Rectangle{Min: box.Min.Add(box.Size().Div(8)), Max: box.Max.Sub(box.Size().Div(8))}).Intersect(lane); zone.Empty() {
			return r.Start()
		}
	}
	back := along(clamp(r.Start().Sub(r.Step.Mul(length/2)), zone).Sub(r.Start()), r.Step)
	return r.Start().Add(r.Step.Mul(back))
}

// Scroll covers the distance in as many even drags as that takes.
func (r Request) Scroll() (drag Stroke, times int, err error) {
	area := Reach(r.Frame)
	if extent(r.Target, r.Step) > extent(area, r.Step)/4 {
		area = r.Target.Intersect(area)
	}
	length := r.length(int(defaultScroll * float64(extent(area, r.Step))))
	if drag, err = r.stroke(r.scrollStart(length), length); err != nil || r.Distance == 0 {
		return drag, 1, err
	}
	room := along(drag.To.Sub(drag.From), r.Step)
	if times = (length + room - 1) / room; times > MaxStrokes {
		return drag, 0, fmt.Errorf("that distance takes %d drags, and the limit is %d: use scrollType to reach the end of a list", times, MaxStrokes)
	}
	drag.To = drag.From.Add(r.Step.Mul(max(length/times, r.Frame.Px(shortestStrokeDP))))
	return drag, times, nil
}

// Fling is one stroke towards the end of a list.
func (r Request) Fling() (Stroke, error) {
	length := int(defaultScroll * float64(extent(Reach(r.Frame), r.Step)))
	return r.stroke(r.scrollStart(length), length)
}

// Swipe is a flick from the start.
func (r Request) Swipe() (Stroke, error) {
	return r.stroke(r.Start(), r.length(extent(Reach(r.Frame), r.Step)*2/5))
}

// Pull is a long stroke from near the top or the bottom.
func (r Request) Pull() (Stroke, error) {
	size, begin, share := r.Frame.Size, 15, 50
	if r.Step.Y < 0 {
		begin, share = 85, 40
	}
	from := image.Pt(size.X/2, size.Y*begin/100)
	if !r.Target.Empty() {
		from = r.Start()
	}
	return r.stroke(from, r.length(size.Y*share/100))
}

// Pinch moves two fingers on a level line through the target.
func (r Request) Pinch(inwards bool) (left, right Stroke) {
	quarter := min(r.Frame.Size.X, r.Frame.Size.Y) / 4
	lane := Reach(r.Frame).Inset(r.Frame.Px(shortestStrokeDP))
	begin := quarter / 2
	end := min(begin+r.length(quarter), lane.Dx()/2-1)
	// Near an edge the whole gesture shifts inwards, so that both fingers move alike.
	centre := clamp(r.Start(), image.Rect(lane.Min.X+end, lane.Min.Y, lane.Max.X-end, lane.Max.Y))
	if inwards {
		begin, end = end, begin
	}
	finger := func(side int) Stroke {
		return Stroke{centre.Add(image.Pt(side*begin, 0)), centre.Add(image.Pt(side*end, 0))}
	}
	return finger(-1), finger(1)
}
