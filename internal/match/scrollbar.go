package match

import (
	"image"

	"droidscene/screen"
)

// A scroll bar is anything within the strip at the right of the app, or elsewhere
// a straight grey bar of Android's thickness that is part of nothing longer. Lengths are in dp.
const (
	scrollStrip        = 8
	scrollBarThickness = 4
	scrollBarMinLength = 24
	scrollBarContrast  = 150 // of 255: it is translucent
	shadowContrast     = 20  // between its place and what is beside it, where a shadow falls
	scrollBarTint      = 12  // how much more colourful than its background it may be
)

// An axis reads a frame so that bars along it are upright.
type axis struct {
	f          *screen.Frame
	horizontal bool
}

// turn converts a box between the frame's coordinates and the axis's.
func (a axis) turn(r image.Rectangle) image.Rectangle {
	if a.horizontal {
		return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	return r
}

// at returns the nearest pixel within the frame.
func (a axis) at(x, y int) string {
	if a.horizontal {
		x, y = y, x
	}
	return pixel(a.f, min(max(x, 0), a.f.Size.X-1), min(max(y, 0), a.f.Size.Y-1))
}

// beside is the column next to a bar that belongs to the content that it scrolls.
func beside(bar image.Rectangle) int {
	if bar.Min.X == 0 {
		return bar.Max.X
	}
	return bar.Min.X - 1
}

func saturation(p string) int { return int(max(p[0], p[1], p[2]) - min(p[0], p[1], p[2])) }

func (a axis) sized(bar image.Rectangle) bool {
	return abs(bar.Dx()-a.f.Px(scrollBarThickness)) <= a.f.Px(0.3) && bar.Dy() >= a.f.Px(scrollBarMinLength)
}

// shows reports whether there is a scroll bar at bar, which is in the axis's coordinates.
func (a axis) shows(bar image.Rectangle) bool {
	if !a.sized(bar) {
		return false
	}
	middle, side := (bar.Min.X+bar.Max.X)/2, beside(bar)
	// The filled part of a progress bar goes on as its track.
	for _, y := range [...]int{bar.Min.Y - 1, bar.Max.Y} {
		if image.Pt(middle, y).In(a.turn(a.f.Bounds())) && gap(a.f, a.at(middle, y), a.at(side, y)) > shadowContrast {
			return false
		}
	}
	grey := 0
	for y := bar.Min.Y; y < bar.Max.Y; y++ {
		p, paper := a.at(middle, y), a.at(side, y)
		if end := bar.Dx() / 2; y > bar.Min.Y+end && y < bar.Max.Y-end && !alike(a.f, p, a.at(middle, y-1)) && alike(a.f, paper, a.at(side, y-1)) {
			return false // it has two parts
		}
		if d := distance(p, paper); d > noise && d <= scrollBarContrast && saturation(p) <= saturation(paper)+scrollBarTint {
			grey++
		}
	}
	return 4*grey >= 3*bar.Dy()
}

// faded reports whether a scroll bar explains the change at r.
func faded(a, b *screen.Frame, r image.Rectangle) bool {
	if r.Min.X >= max(a.App.Max.X, b.App.Max.X)-a.Px(scrollStrip) {
		return true
	}
	p, q := axis{a, r.Dx() > r.Dy()}, axis{b, r.Dx() > r.Dy()}
	return p.shows(p.turn(r)) || q.shows(q.turn(r))
}

// removeScrollBars paints over the scroll bars outside the strip with what is beside them.
func removeScrollBars(f *screen.Frame) []repaint {
	type key struct{}
	return screen.Derive(f, key{}, func() (repaints []repaint) {
		for _, a := range [...]axis{{f, false}, {f, true}} {
			for _, bar := range a.scrollBars() {
				if box := a.turn(bar); box.Min.X < f.App.Max.X-f.Px(scrollStrip) {
					repaints = append(repaints, repaint{box, func(x, y int) string {
						return a.at(beside(bar), a.turn(image.Rect(x, y, x, y)).Min.Y)
					}})
				}
			}
		}
		if len(repaints) > maxBars {
			return nil
		}
		return repaints
	})
}

func (a axis) scrollBars() (bars Areas) {
	area := a.turn(a.f.App.Intersect(a.f.Bounds()))
	for y := area.Min.Y; y < area.Max.Y; y += max(1, a.f.Px(scrollBarMinLength)) {
		left, colour := area.Min.X, a.at(area.Min.X, y)
		for x := left + 1; x <= area.Max.X; x++ {
			p := a.at(x, y)
			if x < area.Max.X && alike(a.f, p, colour) {
				continue
			}
			if bar := image.Rect(left, y, x, y+1); a.sized(image.Rect(left, 0, x, area.Dy())) && !bars.Overlaps(bar) {
				if bar = a.lengthen(bar, area); a.shows(bar) {
					bars = append(bars, bar)
				}
			}
			left, colour = x, p
		}
	}
	return bars
}

// lengthen extends a slice of a bar for as long as it stands out from what is beside it.
func (a axis) lengthen(bar, area image.Rectangle) image.Rectangle {
	middle, side := (bar.Min.X+bar.Max.X)/2, beside(bar)
	on := func(y int) bool {
		p := a.at(middle, y)
		return !alike(a.f, p, a.at(side, y)) && alike(a.f, p, a.at(bar.Min.X, y)) && alike(a.f, p, a.at(bar.Max.X-1, y))
	}
	for bar.Min.Y > area.Min.Y && on(bar.Min.Y-1) {
		bar.Min.Y--
	}
	for bar.Max.Y < area.Max.Y && on(bar.Max.Y) {
		bar.Max.Y++
	}
	return bar
}
