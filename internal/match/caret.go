package match

import (
	"image"
	"slices"

	"droidscene/screen"
)

// A caret is a thin upright bar whose two ends stand clear: it reaches above and
// below its text, whereas a letter shares a baseline with its neighbours. Lengths are in dp.
const (
	caretMaxWidth  = 3
	caretMinHeight = 13.5
	caretMaxHeight = 72
	caretClearance = 6 // the paper on each side of an end
	caretRise      = 2 // the least that it stands above its text

	// A lone "l" or "I" has soft edges, so a bar with soft edges must be taller and thinner than those.
	softCaretMinHeight = 18
	softCaretRatio     = 9
	crispCaretRatio    = 6

	inkContrast = 48 // of 255
	maxBars     = 8  // more carets or scroll bars than this are a chart or a bar code
)

// Caret returns where a caret blinked or appeared between two frames.
func Caret(a, b *screen.Frame) (image.Rectangle, bool) {
	if a.Size != b.Size {
		return image.Rectangle{}, false
	}
	for _, bars := range [...]Areas{without(caretsOn(b), caretsOn(a)), without(caretsOn(a), caretsOn(b))} {
		if len(bars) == 1 {
			return bars[0], true
		}
	}
	return image.Rectangle{}, false
}

func without(all, some Areas) Areas {
	return slices.DeleteFunc(slices.Clone(all), func(r image.Rectangle) bool { return slices.Contains(some, r) })
}

// paperOf returns the colour that a caret stands on.
func paperOf(f *screen.Frame, bar image.Rectangle) string { return pixel(f, bar.Min.X, bar.Min.Y-1) }

func caretSized(f *screen.Frame, bar image.Rectangle) bool {
	return bar.Dx() > 0 && bar.Dx() <= f.Px(caretMaxWidth) && bar.Dy() >= f.Px(caretMinHeight) && bar.Dy() <= f.Px(caretMaxHeight) &&
		bar.Dy() >= crispCaretRatio*bar.Dx() && image.Rect(bar.Min.X-f.Px(caretClearance), bar.Min.Y, bar.Max.X+f.Px(caretClearance), bar.Max.Y).Inset(-1).In(f.Bounds())
}

// endsClear reports whether there is only paper around the two ends of a bar of a caret's size.
func endsClear(f *screen.Frame, bar image.Rectangle) bool {
	left, right := bar.Min.X-f.Px(caretClearance), bar.Max.X+f.Px(caretClearance)
	for _, end := range [...]struct{ y, beyond int }{{bar.Min.Y, bar.Min.Y - 1}, {bar.Max.Y - 1, bar.Max.Y}} {
		paper := pixel(f, bar.Min.X, end.beyond)
		if gap(f, paper, paperOf(f, bar)) > 2*noise ||
			!filled(f, image.Rect(left, end.y, bar.Min.X, end.y+1), paper) ||
			!filled(f, image.Rect(bar.Max.X, end.y, right, end.y+1), paper) ||
			!filled(f, image.Rect(bar.Min.X-1, end.beyond, bar.Max.X+1, end.beyond+1), paper) {
			return false
		}
	}
	return true
}

// caretLit reports whether f shows a caret at bar.
func caretLit(f *screen.Frame, bar image.Rectangle) bool {
	if !caretSized(f, bar) || !endsClear(f, bar) {
		return false
	}
	top, bottom, paper := bar.Min.Y, bar.Max.Y-1, paperOf(f, bar)
	stem, ink := 0, paper // its darkest column
	for x := bar.Min.X; x < bar.Max.X; x++ {
		if p := pixel(f, x, top+bar.Dx()/2); gap(f, p, paper) > gap(f, ink, paper) {
			stem, ink = x, p
		}
	}
	if distance(ink, paper) < inkContrast {
		return false
	}
	// Text may be drawn over it, but not over most of it.
	plain := 0
	for y := top; y <= bottom; y++ {
		if alike(f, pixel(f, stem, y), ink) {
			plain++
		}
	}
	crisp := filled(f, image.Rect(bar.Min.X, top, bar.Max.X, top+1), ink) && filled(f, image.Rect(bar.Min.X, bottom, bar.Max.X, bottom+1), ink)
	return 3*plain >= bar.Dy() && (crisp || bar.Dy() >= f.Px(softCaretMinHeight) && bar.Dy() >= softCaretRatio*bar.Dx())
}

// caretOff reports whether f shows what a caret at bar may have stood on: paper,
// and parts of the letters beside it. Ink that lies wholly within it is a letter of its own.
func caretOff(f *screen.Frame, bar image.Rectangle) bool {
	if !caretSized(f, bar) || !endsClear(f, bar) {
		return false
	}
	paper, around := paperOf(f, bar), image.Rect(bar.Min.X-1, bar.Min.Y, bar.Max.X+1, bar.Max.Y)
	ink := make([]bool, 0, size(around))
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			ink = append(ink, gap(f, pixel(f, x, y), paper) >= inkContrast)
		}
	}
	return !slices.ContainsFunc(groups(ink, around.Dx()), func(g image.Rectangle) bool {
		return g.Min.X > 0 && g.Max.X < around.Dx() || g.Min.Y == 0
	})
}

// blinked reports whether a caret explains the change at r.
func blinked(a, b *screen.Frame, r image.Rectangle) bool {
	if a.Lossy && r.Dx() <= a.Px(caretMaxWidth)+4 {
		bars := comparison{a, b, func(p, q string) int { return gap(a, p, q) }}.boxes(r)
		r = bars.Bounds()
	}
	return caretLit(a, r) && caretOff(b, r) || caretLit(b, r) && caretOff(a, r)
}

// caretsOn returns the bars on a frame that could be a lit caret.
func caretsOn(f *screen.Frame) Areas {
	type key struct{}
	return screen.Derive(f, key{}, func() (bars Areas) {
		area, step := f.App.Intersect(f.Bounds().Inset(1)), max(1, f.Px(caretRise))
		for y := area.Min.Y; y < area.Max.Y; y += step {
			if y-step >= area.Min.Y && f.Row(y) == f.Row(y-step) {
				continue
			}
			l, lastEdge := lineOf(f, y), 0
			for from, to := l.uneven(area.Min.X, area.Max.X); from < to; from, to = l.uneven(to, area.Max.X) {
				for x := from; x < to; x++ {
					if alike(f, l.row[4*x:4*x+4], l.row[4*x-4:4*x]) {
						continue
					}
					if x-lastEdge >= f.Px(caretClearance) {
						if bar := barAt(f, x, y); caretLit(f, bar) && !bars.Overlaps(bar) && !bar.Overlaps(f.Keyboard) {
							bars = append(bars, bar)
						}
					}
					lastEdge = x
				}
			}
		}
		if len(bars) > maxBars {
			return nil
		}
		return bars
	})
}

// barAt returns the upright bar whose left side is at (x, y), up to just over a caret's size.
func barAt(f *screen.Frame, x, y int) image.Rectangle {
	paper, bar := pixel(f, x-1, y), image.Rect(x, y, x+1, y+1)
	inked := func(x, y int) bool { return image.Pt(x, y).In(f.Bounds()) && !alike(f, pixel(f, x, y), paper) }
	for widest := f.Px(caretMaxWidth); inked(bar.Max.X, y); bar.Max.X++ {
		if bar.Dx() >= widest {
			return image.Rectangle{}
		}
	}
	middle, tallest := (bar.Min.X+bar.Max.X)/2, f.Px(caretMaxHeight)
	for bar.Dy() <= tallest && inked(middle, bar.Min.Y-1) {
		bar.Min.Y--
	}
	for bar.Dy() <= tallest && inked(middle, bar.Max.Y) {
		bar.Max.Y++
	}
	return bar
}

// blankCaret paints the place of a caret, lit or not, as bare paper.
func blankCaret(f *screen.Frame, bar image.Rectangle) repaint {
	return repaint{bar, func(int, int) string { return paperOf(f, bar) }}
}

// removeCaret restores what a lit caret stands on. Android's views draw the text
// over the caret, so a pixel's colour tells how much of a letter covers it.
func removeCaret(f *screen.Frame, bar image.Rectangle) repaint {
	paper := paperOf(f, bar)
	text := paper
	for y := bar.Min.Y; y < bar.Max.Y; y++ {
		for x := bar.Min.X - f.Px(caretClearance); x < bar.Max.X+f.Px(caretClearance); x++ {
			if p := pixel(f, x, y); !image.Pt(x, y).In(bar) && distance(p, paper) > distance(text, paper) {
				text = p
			}
		}
	}
	round := bar.Dx() / 2 // rows at each end
	return repaint{bar, func(x, y int) string {
		p, ink := pixel(f, x, y), pixel(f, x, bar.Min.Y+round)
		var along, whole int
		for c := range 3 {
			step := int(text[c]) - int(ink[c])
			along, whole = along+step*(int(p[c])-int(ink[c])), whole+step*step
		}
		if along <= 0 || text == paper || y < bar.Min.Y+round || y >= bar.Max.Y-round {
			return paper
		}
		restored := []byte(paper)
		for c := range 3 {
			restored[c] = byte((int(paper[c])*whole + (int(text[c])-int(paper[c]))*min(along, whole) + whole/2) / whole)
		}
		return string(restored)
	}}
}
