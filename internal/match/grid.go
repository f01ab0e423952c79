package match

import (
	"image"

	"droidscene/screen"
)

const (
	gridCellDP = 2
	// clearEdge is an edge that noise cannot make out of none.
	clearEdge = 5
)

// A grid says which cells of an area have edges. All else on a screen is flat or a smooth shade.
type grid struct {
	cells
	sharpest []uint8 // the sharpest edge in each cell, up to clearEdge
}

// cells divides an area into squares.
type cells struct {
	area          image.Rectangle
	side          int
	columns, rows int
}

func cellsOf(area image.Rectangle, density int) cells {
	side := max(1, (gridCellDP*density+80)/160)
	return cells{area, side, (area.Dx() + side - 1) / side, (area.Dy() + side - 1) / side}
}

// pixels converts a box of cells.
func (c cells) pixels(r image.Rectangle) image.Rectangle {
	return image.Rectangle{r.Min.Mul(c.side), r.Max.Mul(c.side)}.Add(c.area.Min).Intersect(c.area)
}

// touching returns the cells that a box of pixels touches.
func (c cells) touching(r image.Rectangle) image.Rectangle {
	if r = r.Intersect(c.area).Sub(c.area.Min); r.Empty() {
		return image.Rectangle{}
	}
	return image.Rectangle{r.Min.Div(c.side), r.Max.Add(image.Pt(c.side-1, c.side-1)).Div(c.side)}
}

// gridOf reads an area that does not touch the frame's top or left side, once for each frame.
func gridOf(f *screen.Frame, area image.Rectangle) *grid {
	type key image.Rectangle
	return screen.Derive(f, key(area), func() *grid {
		g := &grid{cells: cellsOf(area, f.Density)}
		g.sharpest = make([]uint8, g.columns*g.rows)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if (y-area.Min.Y)%g.side == 0 || f.Row(y) != f.Row(y-1) {
				g.read(f, y)
			}
		}
		return g
	})
}

func (g *grid) read(f *screen.Frame, y int) {
	l := lineOf(f, y)
	sharpest := g.sharpest[(y-g.area.Min.Y)/g.side*g.columns:]
	for from, to := l.uneven(g.area.Min.X, g.area.Max.X); from < to; from, to = l.uneven(to, g.area.Max.X) {
		for cell := (from - g.area.Min.X) / g.side; from < to; cell++ {
			end := min(to, g.area.Min.X+(cell+1)*g.side)
			for x := from; x < end && sharpest[cell] < clearEdge; x++ {
				p, q := l.row[4*x-4:4*x+4], l.above[4*x-4:4*x+4]
				sharpest[cell] = max(sharpest[cell], uint8(min(clearEdge, max(abs(edge(p, q, 4)), abs(edge(p, q, 5)), abs(edge(p, q, 6))))))
			}
			from = end
		}
	}
}

// marks returns which cells have an edge at least this sharp, apart from those that the holes touch.
func (g *grid) marks(least uint8, holes ...image.Rectangle) []bool {
	marks := make([]bool, len(g.sharpest))
	for i, sharpest := range g.sharpest {
		marks[i] = sharpest >= least
	}
	for _, hole := range holes {
		hole = g.touching(hole)
		for y := hole.Min.Y; y < hole.Max.Y; y++ {
			clear(marks[y*g.columns+hole.Min.X : y*g.columns+hole.Max.X])
		}
	}
	return marks
}
