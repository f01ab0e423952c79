package match

import (
	"image"
	"slices"

	"droidscene/screen"
)

// The room that a changed thing is given, in dp.
const (
	roomBeside = 64 // or its own width, if that is more
	roomAbove  = 4  // and below, for a taller letter
	roomWithin = 16 // between two parts of one advert
)

// widen gives changes room to differ in other ways, without overlapping what is unchanged.
func widen(f *screen.Frame, changes, unchanged Areas) (wide Areas) {
	slices.SortStableFunc(changes, func(a, b image.Rectangle) int { return size(b) - size(a) })
	for _, r := range changes {
		if wide.Covers(r.Inset(-f.Px(roomAbove))) {
			continue
		}
		// Sideways first: the line may grow longer, even where there is no room above it.
		across := axis{horizontal: true}
		r = across.turn(stretch(across.turn(r), max(f.Px(roomBeside), r.Dx()), turned(unchanged)))
		r = stretch(r, f.Px(roomAbove), unchanged).Intersect(f.Bounds())
		for i := 0; i < len(wide); i++ {
			if joined := r.Union(wide[i]); r.Inset(-f.Px(roomWithin)).Overlaps(wide[i]) && !unchanged.Overlaps(joined) {
				r, wide, i = joined, slices.Delete(wide, i, i+1), -1
			}
		}
		wide = append(wide, r)
	}
	return wide.Union(nil)
}

func turned(areas Areas) Areas {
	areas = slices.Clone(areas)
	for i, r := range areas {
		areas[i] = axis{horizontal: true}.turn(r)
	}
	return areas
}

// stretch extends r up and down by px, or as far as the nearest obstacle.
func stretch(r image.Rectangle, px int, obstacles Areas) image.Rectangle {
	tall := image.Rect(r.Min.X, r.Min.Y-px, r.Max.X, r.Max.Y+px)
	for _, o := range obstacles {
		switch {
		case !o.Overlaps(tall):
		case o.Max.Y <= r.Min.Y:
			tall.Min.Y = o.Max.Y
		case o.Min.Y >= r.Max.Y:
			tall.Max.Y = o.Min.Y
		}
	}
	return tall
}
