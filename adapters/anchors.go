package adapters

import (
	"image"

	"droidscene/action"
	"droidscene/adapters/reply"
	"droidscene/ground"
)

// anchors maps a reply's anchors to the frame. One that is not a box on the
// picture voids them all: replay would trust a list that lacks a part.
func (f Family) anchors(said reply.Anchors, l ground.Layout) action.Anchors {
	anchors := action.Anchors{Given: said.Given, All: said.All}
	for _, numbers := range said.Places {
		box, err := boxes(f.Coords).Box(numbers, l)
		if err != nil || box.Dx() <= 1 || box.Dy() <= 1 {
			return action.Anchors{}
		}
		anchors.Boxes = append(anchors.Boxes, l.ToFrame(box))
	}
	return anchors
}

// mentioned lists the things that a target's description names, to widen the area of a closer look. Points will do here.
func (f Family) mentioned(said reply.Location, l ground.Layout) []image.Rectangle {
	var found []image.Rectangle
	for _, numbers := range said.Anchors.Places {
		c := f.Coords
		c.Point = len(numbers) == 2
		if box, err := c.Box(numbers, l); err == nil {
			found = append(found, l.ToFrame(box))
		}
	}
	return found
}

// boxes is c for anchors, which have an extent even where targets are points.
func boxes(c ground.Convention) ground.Convention {
	c.Point = false
	return c
}

// drawsBoxes reports whether the model can be asked for anchors. One that is trained on a grammar of taps cannot.
func (m *model) drawsBoxes() bool {
	return m.grounds && m.family.Planner == nil && !m.family.OnlyLocates
}
