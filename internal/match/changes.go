// Package match sets pixels against pixels: whether two frames are the same,
// where they differ, and where a target has gone. A frame is either at hand or
// known by its [Fingerprint]. Whatever is in doubt is a miss: a miss costs a
// model call, while a wrong hit costs a wrong tap or a false pass.
package match

import (
	"image"
	"iter"
	"slices"

	"droidscene/action"
	"droidscene/screen"
)

// Same reports whether a and b are the same frame. It overlooks the system bars,
// faint noise, a caret, scroll bars and the keyboard's own pixels.
func Same(a, b *screen.Frame) bool { return len(Changes(a, b)) == 0 }

// Changes returns a tight box around each thing that makes b another frame than a, from the top.
func Changes(a, b *screen.Frame) Areas {
	if a.Size != b.Size || !agree(a.Activity, b.Activity) {
		return Areas{b.App}
	}
	area := a.App.Union(b.App)
	if a.App == a.Bounds() || b.App == b.Bounds() { // its bars are unknown
		area = a.App.Intersect(b.App)
	}
	return changesIn(a, b, area)
}

func changesIn(a, b *screen.Frame, area image.Rectangle) Areas {
	var changes, carets Areas
	for _, part := range (Areas{a.Keyboard.Intersect(b.Keyboard)}).outside(area.Intersect(a.Bounds())) {
		changes = append(changes, comparison{a, b, distance}.boxes(part)...)
	}
	changes = slices.DeleteFunc(changes, func(r image.Rectangle) bool { return faded(a, b, r) })
	for _, r := range changes {
		if blinked(a, b, r) {
			carets = append(carets, r)
		}
	}
	if len(carets) == 1 { // with two, the caret or the focus has moved
		return without(changes, carets)
	}
	return changes
}

// agree reports whether two values are equal or one is missing.
func agree[T comparable](a, b T) bool {
	var missing T
	return a == b || a == missing || b == missing
}

// Holds returns nil if an answer about a, with these anchors, is also one about b:
// b is the same frame, or every change lies in live and outside the anchors.
func Holds(a, b *screen.Frame, anchors action.Anchors, live Areas) error {
	if a.Size != b.Size || !agree(a.Activity, b.Activity) {
		return errChanged
	}
	// The box of a change may surround an anchor without touching it, as a video does a button.
	return holds(slices.Values(Changes(a, b)), anchors, live, func(anchor image.Rectangle) bool {
		return len(changesIn(a, b, anchor)) > 0
	})
}

// holds is the rule for verdicts. differs is asked about each anchor that a change overlaps.
func holds(changes iter.Seq[image.Rectangle], anchors action.Anchors, live Areas, differs func(anchor image.Rectangle) bool) error {
	for change := range changes {
		switch {
		case anchors.All || len(anchors.Boxes) == 0:
			return errChanged
		case slices.ContainsFunc(anchors.Boxes, func(anchor image.Rectangle) bool { return anchor.Overlaps(change) && differs(anchor) }):
			return errAnchor
		case !live.Covers(change):
			return errChanged
		}
	}
	return nil
}
