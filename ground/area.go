package ground

import (
	"image"
	"math"
)

// SearchArea is the part of a screen to look at closely, given where the target
// and the things that identify it seem to be.
func SearchArea(screen image.Rectangle, boxes ...image.Rectangle) image.Rectangle {
	const margin, leastPixels = 100, 400 * 400
	var union image.Rectangle
	for _, box := range boxes {
		union = union.Union(box)
	}
	r := union.Inset(-margin).Intersect(screen)
	if area(r.Size()) >= leastPixels {
		return r
	}
	k := math.Sqrt(leastPixels / float64(area(r.Size())))
	widen := func(start, length, least int) (from, to int) {
		wider := round(float64(length) * k)
		from = max(least, round(float64(start)+float64(length-wider)/2))
		return from, from + wider
	}
	left, right := widen(r.Min.X, r.Dx(), screen.Min.X)
	top, bottom := widen(r.Min.Y, r.Dy(), screen.Min.Y)
	return image.Rect(left, top, right, bottom).Intersect(screen)
}

// Around is the largest box within screen that has p at its very middle and reaches at most radius from it.
func Around(p image.Point, radius int, screen image.Rectangle) image.Rectangle {
	reach := image.Pt(min(radius, p.X-screen.Min.X, screen.Max.X-1-p.X), min(radius, p.Y-screen.Min.Y, screen.Max.Y-1-p.Y))
	return between(p.Sub(reach), p.Add(reach))
}
