// Package gesture works out the paths of fingers, in a frame's pixels. It is pure geometry.
package gesture

import (
	"errors"
	"image"

	"droidscene/screen"
)

const (
	// shortestStrokeDP is past Android's touch slop: a shorter stroke would be a tap.
	shortestStrokeDP = 12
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
