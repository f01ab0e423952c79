// Package match sets pixels against pixels: whether two frames are the same,
// where they differ, and where a target has gone. A frame is either at hand or
// known by its [Fingerprint]. Whatever is in doubt is a miss: a miss costs a
// model call, while a wrong hit costs a wrong tap or a false pass.
package match

import (
	"image"
	"slices"

	"droidscene/action"
	"droidscene/screen"
)

// noise is the greatest difference in a channel, of 255, that is overlooked.
const noise = 8

// Same reports whether a and b are the same frame. It overlooks the system bars,
// faint noise, a caret, scroll bars and the keyboard's own pixels.
func Same(a, b *screen.Frame) bool { return len(Changes(a, b)) == 0 }

// Changes returns a tight box around each thing that makes b another frame than a.
func Changes(a, b *screen.Frame) Areas {
	changes, _ := compare(a, b)
	return changes
}

// Caret returns where a caret blinked or appeared between two frames.
func Caret(a, b *screen.Frame) (image.Rectangle, bool) {
	_, caret := compare(a, b)
	return caret, !caret.Empty()
}

func compare(a, b *screen.Frame) (changes Areas, caret image.Rectangle) {
	if a.Size != b.Size || !agree(a.Activity, b.Activity) {
		return Areas{b.App}, caret
	}
	area := a.App.Union(b.App)
	if a.App == a.Bounds() || b.App == b.Bounds() {
		area = a.App.Intersect(b.App)
	}
	changes = comparison{a: a, b: b, tolerance: noise}.boxes(area.Intersect(a.Bounds()))
	return slices.DeleteFunc(changes, func(r image.Rectangle) bool {
		switch {
		case r.In(a.Keyboard) && r.In(b.Keyboard), r.Min.X >= a.Size.X-a.Px(8) && r.Dy() > a.Px(16):
			return true
		case caret.Empty() && r.Dx() <= a.Px(3) && r.Dy() >= a.Px(16) && r.Dy() <= a.Px(48):
			caret = r
			return true
		}
		return false
	}), caret
}

// agree reports whether two values are equal or one is missing.
func agree[T comparable](a, b T) bool {
	var missing T
	return a == b || a == missing || b == missing
}

// Holds returns nil if an answer about a, with these anchors, is also one about b.
func Holds(a, b *screen.Frame, anchors action.Anchors, live Areas) error {
	return holds(Changes(a, b), anchors, live)
}

func holds(changes Areas, anchors action.Anchors, live Areas) error {
	switch {
	case len(changes) == 0:
		return nil
	case anchors.All || len(anchors.Boxes) == 0:
		return errChanged
	case slices.ContainsFunc(anchors.Boxes, changes.Overlaps):
		return errAnchor
	}
	return within(changes, live)
}

func within(changes, live Areas) error {
	if slices.ContainsFunc(changes, func(r image.Rectangle) bool { return !live.Covers(r) }) {
		return errChanged
	}
	return nil
}
