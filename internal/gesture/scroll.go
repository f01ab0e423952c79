package gesture

import (
	"fmt"
	"image"
)

const (
	// edgeDP keeps fingers out of the system's own gestures at the screen's edges.
	edgeDP = 40
	// slopDP is a little over Android's touch slop.
	slopDP = 9
	// defaultScroll is the share of the screen that one scroll moves, so that some of it stays in view.
	defaultScroll = 0.7
	// MaxStrokes bounds those of one scroll.
	MaxStrokes = 100
	// scrollBarDP is the thickest that a scroll bar is.
	scrollBarDP = 8
	// stripDP is how far above and below its target a sideways scroll must show.
	stripDP = 48
)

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

// scrollArea is what is taken to scroll: the target, unless that is only an item in it.
func (r Request) scrollArea() image.Rectangle {
	area := Reach(r.Frame)
	if extent(r.Target, r.Step) > extent(area, r.Step)/4 {
		return r.Target.Intersect(area)
	}
	return area
}

// Scroll covers the distance in as many even drags as that takes. Each leaves room for the finger to go on by the touch slop.
func (r Request) Scroll() (drag Stroke, times int, err error) {
	length, slop := r.length(int(defaultScroll*float64(extent(r.scrollArea(), r.Step)))), r.Frame.Px(slopDP)
	if drag, err = r.stroke(r.scrollStart(length+slop), length+slop); err != nil {
		return drag, 0, err
	}
	room := along(drag.To.Sub(drag.From), r.Step) - slop
	if r.Distance == 0 {
		length = room
	}
	if times = (length + room - 1) / room; times > MaxStrokes {
		return drag, 0, fmt.Errorf("that distance takes %d drags, and the limit is %d: use scrollType to reach the end of a list", times, MaxStrokes)
	}
	drag.To = drag.From.Add(r.Step.Mul((length + times/2) / times))
	return drag, times, nil
}

// Fling is one stroke towards the end of a list.
func (r Request) Fling() (Stroke, error) {
	length := int(defaultScroll * float64(extent(Reach(r.Frame), r.Step)))
	return r.stroke(r.scrollStart(length), length)
}

// A Movement is what a scroll has done to the content.
type Movement int

const (
	Unmoved Movement = iota
	Slight           // a small part has changed: a short list, or a clock
	Moved            // things have changed all along the scroll's way
)

// Movement judges the changes that followed a scroll. A scroll bar, which lights up also at the end, does not count.
func (r Request) Movement(changes []image.Rectangle) Movement {
	lane, across := Reach(r.Frame), image.Pt(r.Step.Y, r.Step.X)
	if r.Step.Y == 0 && !r.Target.Empty() {
		lane = r.Target.Inset(-r.Frame.Px(stripDP))
		lane.Min.X, lane.Max.X = 0, r.Frame.Size.X
	}
	var changed image.Rectangle
	for _, box := range changes {
		if bar := extent(box, across) <= r.Frame.Px(scrollBarDP) && extent(box, r.Step) > 2*extent(box, across); !bar && box.Overlaps(lane) {
			changed = changed.Union(box)
		}
	}
	switch {
	case changed.Empty():
		return Unmoved
	case extent(changed, r.Step) <= extent(r.scrollArea(), r.Step)/2:
		return Slight
	}
	return Moved
}
