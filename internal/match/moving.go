package match

import (
	"image"
	"slices"

	"droidscene/action"
	"droidscene/screen"
)

// KeepsMoving is the test for a target whose own pixels never stop, such as a
// video or a button with a countdown on it, and that was seen in one place on
// two frames. It reports whether all that stood still between those still
// stands on a third, and all that moves in it is live.
func KeepsMoving(first, second, now *screen.Frame, spot action.Spot, live Areas) bool {
	if first.Size != now.Size || second.Size != now.Size || second.Window != now.Window || !live.Overlaps(spot.Box) {
		return false
	}
	side := max(1, now.Px(4))
	differs := func(a, b *screen.Frame, cell image.Rectangle) bool { return len(screen.Changes(a, b, cell)) > 0 }
	return !slices.ContainsFunc(append(slices.Clone(spot.Anchors.Boxes), spot.Box), func(box image.Rectangle) bool {
		for y := box.Min.Y; y < box.Max.Y; y += side {
			for x := box.Min.X; x < box.Max.X; x += side {
				cell := image.Rect(x, y, x+side, y+side).Intersect(box)
				if differs(second, now, cell) && (!live.Overlaps(cell) || !differs(first, second, cell.Inset(-2*side))) {
					return true
				}
			}
		}
		return false
	})
}
