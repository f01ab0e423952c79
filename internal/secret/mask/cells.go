package mask

import (
	"image"

	"droidscene/internal/gesture"
	"droidscene/internal/match"
	"droidscene/screen"
)

// cellDP is the width of a cell: the piece of a text, a third of a letter high, that either still shows or does not.
const cellDP = 8

func cellsOf(f *screen.Frame, marks []mark) (cells []image.Rectangle) {
	for _, m := range marks {
		box := m.box.Inset(-1).Intersect(f.Bounds())
		columns, rows := 1+box.Dx()/f.Px(1.5*cellDP), min(3, max(1, box.Dy()/f.Px(cellDP/2)))
		for i := range columns * rows {
			column, row := i/rows, i%rows
			cell := image.Rect(box.Dx()*column/columns, box.Dy()*row/rows, box.Dx()*(column+1)/columns, box.Dy()*(row+1)/rows).Add(box.Min)
			if alike(f, cell, f, image.Point{}) {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

// alike reports whether cell has the same pattern on both frames, however much it is dimmed. A flat cell has none.
func alike(from *screen.Frame, cell image.Rectangle, to *screen.Frame, shift image.Point) bool {
	const leastCorrelation = 0.96
	if !cell.Add(shift).In(to.Bounds()) {
		return false
	}
	var n, a, b, aa, bb, ab float64
	for y := cell.Min.Y; y < cell.Max.Y; y++ {
		for x := cell.Min.X; x < cell.Max.X; x++ {
			was, is := float64(brightness(from, x, y)), float64(brightness(to, x+shift.X, y+shift.Y))
			n, a, b, aa, bb, ab = n+1, a+was, b+is, aa+was*was, bb+is*is, ab+was*is
		}
	}
	both, wasSpread, isSpread := n*ab-a*b, n*aa-a*a, n*bb-b*b
	// The square makes light on dark count too, as for a selected text.
	return min(wasSpread, isSpread) > n*n && both*both >= leastCorrelation*leastCorrelation*wasSpread*isSpread
}

// A remainder is what still shows of some cells. Its boxes are on the frame that they came from.
type remainder struct {
	moved       image.Point
	share       float64
	shown, lost image.Rectangle
}

func remainderOf(from *screen.Frame, cells []image.Rectangle, to *screen.Frame, shift image.Point) remainder {
	r := remainder{moved: shift}
	var kept []image.Rectangle
	for _, cell := range cells {
		if alike(from, cell, to, shift) {
			kept = append(kept, cell)
		} else {
			r.lost = r.lost.Union(cell)
		}
	}
	// A cell may be alike by chance, but seldom with its neighbour. The cells are in order from the left.
	for i, cell := range kept {
		near := grow(cell, from.Px(cellDP), 1)
		if len(kept) == len(cells) || i > 0 && kept[i-1].Overlaps(near) || i+1 < len(kept) && kept[i+1].Overlaps(near) {
			r.shown = r.shown.Union(cell)
		}
	}
	r.share = float64(len(kept)) / float64(max(1, len(cells)))
	return r
}

// aroundDP is how far above and below a field its page is compared.
const aroundDP = 120

// followField says how far a field has moved, going by what is around it, since its own text has changed.
// It fails on another page. Without search it looks only at the expected shift, which takes next to no time.
func followField(from *screen.Frame, field image.Rectangle, to *screen.Frame, expected image.Point, search bool) (shift image.Point, ok bool) {
	const enough = 0.7
	if from.Size != to.Size || from.Activity != to.Activity {
		return shift, false
	}
	area, reach := gesture.Reach(from), from.Px(aroundDP)
	for _, band := range []image.Rectangle{
		image.Rect(area.Min.X, field.Min.Y-reach, area.Max.X, field.Min.Y).Intersect(area),
		image.Rect(area.Min.X, field.Max.Y, area.Max.X, field.Max.Y+reach).Intersect(area),
	} {
		cells := cellsOf(from, letters(from, band))
		if remainderOf(from, cells, to, expected).share >= enough {
			return expected, true
		}
		if !search || len(cells) == 0 {
			continue
		}
		if shift, ok = match.Track(from, band, to); ok && remainderOf(from, cells, to, shift).share >= enough {
			return shift, true
		}
	}
	return image.Point{}, false
}
