package format1

import (
	"image"
	"slices"
)

// twins returns how far down from the target, outside own, its very pixels are
// found again: the same button of other items in a list.
func (l layout) twins(box image.Rectangle, own span) []int {
	const leastDetail = 3 // rows; fewer is a border or a blank, which repeats by chance
	pad := image.Pt(max(0, l.f.Px(smallTarget)-box.Dx())/2, max(0, l.f.Px(smallTarget)-box.Dy())/2)
	box = image.Rectangle{box.Min.Sub(pad), box.Max.Add(pad)}.Intersect(image.Rect(l.area.Min.X, own.top, l.area.Max.X, own.bottom))
	at := func(y int) string { return l.f.Row(y).Pix()[4*box.Min.X : 4*box.Max.X] }
	var detail []int // rows that show something new
	for y := box.Min.Y; y < box.Max.Y; y++ {
		if !plain(at(y)) && (y == box.Min.Y || at(y) != at(y-1)) {
			detail = append(detail, y)
		}
	}
	if len(detail) < leastDetail {
		return nil
	}
	var shifts []int
	for shift := l.area.Min.Y - box.Min.Y; shift <= l.area.Max.Y-box.Max.Y; shift++ {
		outside := box.Max.Y+shift <= own.top || box.Min.Y+shift >= own.bottom
		if outside && !slices.ContainsFunc(detail, func(y int) bool { return at(y) != at(y+shift) }) {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

// nearest returns the distance to the closest of the sorted shifts on each side.
// A side that has none is taken to be like the other.
func nearest(shifts []int) (up, down int) {
	switch i, _ := slices.BinarySearch(shifts, 0); {
	case len(shifts) == 0:
		return 0, 0
	case i == 0:
		return shifts[0], shifts[0]
	case i == len(shifts):
		return -shifts[i-1], -shifts[i-1]
	default:
		return -shifts[i-1], shifts[i]
	}
}
