package format1

import (
	"image"
	"slices"

	"droidscene/screen"
)

// A caret is a solid bar with crisp edges, 2 dp wide and a line high. The width
// tells it from dividers (1 dp) and from indicators and slider handles (3 dp or
// more). The edges tell it from "l", "I" and "|", which are anti-aliased.
const (
	caretWidth     = 2.0 // dp
	caretMinHeight = 13.5
	caretMaxHeight = 48
	caretMargin    = 8 // nearer to the side, a bar is a scroll bar or marks a selection

	jpegNoise = 6 // of 255, in brightness, at the quality of Android's captures
)

// caretWidths returns the caret's width in pixels, rounded down and up.
func caretWidths(f *screen.Frame) (least, most int) {
	return max(1, caretWidth*f.Density/160), (caretWidth*f.Density + 159) / 160
}

// pixel returns the four bytes of one pixel.
func pixel(f *screen.Frame, x, y int) string { return f.Row(y).Pix()[4*x : 4*x+4] }

func brightness(p string) int { return (299*int(p[0]) + 587*int(p[1]) + 114*int(p[2])) / 1000 }

func contrast(a, b string) int {
	difference := brightness(a) - brightness(b)
	return max(difference, -difference)
}

// alike compares two pixels of a frame. JPEG smears colour, but keeps brightness.
func alike(f *screen.Frame, a, b string) bool {
	return a == b || f.Lossy && contrast(a, b) <= jpegNoise
}

func filled(f *screen.Frame, r image.Rectangle, colour string) bool {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if !alike(f, pixel(f, x, y), colour) {
				return false
			}
		}
	}
	return true
}

// paperOf returns the colour that a caret stands on.
func paperOf(f *screen.Frame, bar image.Rectangle) string { return pixel(f, bar.Min.X, bar.Min.Y-1) }

// caretShaped reports whether bar has a caret's size and place, and whether its
// two ends are solid and stand clear. A caret reaches above and below its text,
// whereas a letter shares a baseline with its neighbours.
func caretShaped(f *screen.Frame, bar, area image.Rectangle) bool {
	least, most := caretWidths(f)
	margin := max(1, f.Px(caretMargin))
	if bar.Dx() < least || bar.Dx() > most || bar.Dy() < f.Px(caretMinHeight) || bar.Dy() > f.Px(caretMaxHeight) ||
		!image.Rect(bar.Min.X-margin, bar.Min.Y-1, bar.Max.X+margin, bar.Max.Y+1).In(area) {
		return false
	}
	ink, paper := pixel(f, bar.Min.X, bar.Min.Y), paperOf(f, bar)
	clearance := min(margin, f.Px(6))
	left, right := bar.Min.X-clearance, bar.Max.X+clearance
	for _, end := range [...]struct{ y, beyond int }{{bar.Min.Y, bar.Min.Y - 1}, {bar.Max.Y - 1, bar.Max.Y}} {
		if !filled(f, image.Rect(bar.Min.X, end.y, bar.Max.X, end.y+1), ink) ||
			!filled(f, image.Rect(left, end.y, bar.Min.X, end.y+1), paper) ||
			!filled(f, image.Rect(bar.Max.X, end.y, right, end.y+1), paper) ||
			!filled(f, image.Rect(bar.Min.X-1, end.beyond, bar.Max.X+1, end.beyond+1), paper) {
			return false
		}
	}
	return !alike(f, ink, paper)
}

// caretsIn returns the first two bars that could be a caret. A screen has one
// caret, so where there are two, they are a chart or a waveform.
func caretsIn(f *screen.Frame, area image.Rectangle) []image.Rectangle {
	least, most := caretWidths(f)
	var bars []image.Rectangle
	for y := area.Min.Y; y < area.Max.Y && len(bars) < 2; y += max(1, f.Px(caretMinHeight)) {
		for left, right := range f.Row(y).Runs(area.Min.X, area.Max.X) {
			if right-left < least || right-left > most {
				continue
			}
			bar := column(f, image.Rect(left, y, right, y+1), area)
			if !slices.Contains(bars, bar) && caretShaped(f, bar, area) {
				bars = append(bars, bar)
			}
		}
	}
	return bars
}

// column grows a run of pixels up and down for as long as it repeats, or until it is too tall for a caret.
func column(f *screen.Frame, r, area image.Rectangle) image.Rectangle {
	at := func(y int) string { return f.Row(y).Pix()[4*r.Min.X : 4*r.Max.X] }
	run, tallest := at(r.Min.Y), f.Px(caretMaxHeight)
	for r.Min.Y > area.Min.Y && r.Dy() <= tallest && at(r.Min.Y-1) == run {
		r.Min.Y--
	}
	for r.Max.Y < area.Max.Y && r.Dy() <= tallest && at(r.Max.Y) == run {
		r.Max.Y++
	}
	return r
}
