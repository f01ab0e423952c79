package match

import (
	"cmp"
	"image"
	"slices"
)

// Lengths are in cells of 2 dp.
const (
	maxTiles    = 128
	wordGap     = 4  // a gap this wide parts two things on one line
	smallThing  = 30 // what is no taller, such as a button or a field, keeps its outline
	lowestLine  = 3  // of text
	tallestLine = 16
	outlineRoom = 12 // how far from an outline its padding is looked for
)

// A counter counts the marked cells in any box, in constant time.
type counter struct {
	stride int
	totals []int32
}

func counterOf(marks []bool, columns, rows int) counter {
	c := counter{columns + 1, make([]int32, (columns+1)*(rows+1))}
	for y := range rows {
		var inRow int32
		for x, marked := range marks[y*columns:][:columns] {
			if marked {
				inRow++
			}
			c.totals[(y+1)*c.stride+x+1] = c.totals[y*c.stride+x+1] + inRow
		}
	}
	return c
}

func (c counter) count(left, top, right, bottom int) int {
	return int(c.totals[bottom*c.stride+right] - c.totals[bottom*c.stride+left] - c.totals[top*c.stride+right] + c.totals[top*c.stride+left])
}

// profile counts the marks in each row and each column of r.
func (c counter) profile(r image.Rectangle) (rows, columns []int) {
	rows, columns = make([]int, r.Dy()), make([]int, r.Dx())
	for i := range rows {
		rows[i] = c.count(r.Min.X, r.Min.Y+i, r.Max.X, r.Min.Y+i+1)
	}
	for i := range columns {
		columns[i] = c.count(r.Min.X+i, r.Min.Y, r.Min.X+i+1, r.Max.Y)
	}
	return rows, columns
}

// shrink returns the bounds of the marks within r.
func (c counter) shrink(r image.Rectangle) image.Rectangle {
	if c.count(r.Min.X, r.Min.Y, r.Max.X, r.Max.Y) == 0 {
		return image.Rectangle{}
	}
	for c.count(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1) == 0 {
		r.Min.Y++
	}
	for c.count(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y) == 0 {
		r.Max.Y--
	}
	for c.count(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y) == 0 {
		r.Min.X++
	}
	for c.count(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y) == 0 {
		r.Max.X--
	}
	return r
}

// cut covers the marked cells with boxes that do not overlap: one for each line of text,
// icon, picture or side of a card, as far as maxTiles allows. They are sorted from the top.
func cut(marks []bool, columns, rows int) Areas {
	c := counterOf(marks, columns, rows)
	var done, open Areas
	if all := c.shrink(image.Rect(0, 0, columns, rows)); !all.Empty() {
		open = Areas{all}
	}
	for len(open) > 0 && len(done)+len(open) < maxTiles {
		largest := slices.MaxFunc(open, func(a, b image.Rectangle) int { return size(a) - size(b) })
		open = without(open, Areas{largest})
		if first, second, ok := c.split(largest); ok {
			open = append(open, c.shrink(first), c.shrink(second))
		} else {
			done = append(done, largest)
		}
	}
	done = append(done, open...)
	slices.SortFunc(done, func(a, b image.Rectangle) int { return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) })
	return done
}

// split parts r at a blank gap or, failing that, where a line of text touches a box, or beside an outline.
func (c counter) split(r image.Rectangle) (first, second image.Rectangle, ok bool) {
	rows, columns := c.profile(r)
	y, x := widestGap(rows, 1), widestGap(columns, wordGap)
	if y == 0 && x == 0 {
		y = c.besideTouchingLine(r, rows)
	}
	if y == 0 && x == 0 && r.Dy() > smallThing {
		if x = besideOutline(columns, r.Dy()); x == 0 {
			y = besideOutline(rows, r.Dx())
		}
	}
	first, second = r, r
	if y > 0 {
		first.Max.Y, second.Min.Y = r.Min.Y+y, r.Min.Y+y
	} else {
		first.Max.X, second.Min.X = r.Min.X+x, r.Min.X+x
	}
	return first, second, x > 0 || y > 0
}

// besideTouchingLine returns the index of the row at which a box, such as a button
// or a picture, ends and something narrower begins with no gap between them, or 0.
func (c counter) besideTouchingLine(r image.Rectangle, rows []int) int {
	full := func(i int) bool { return 10*rows[i] >= 8*r.Dx() }
	for i := 1; i < len(rows) && r.Dy() > tallestLine && r.Dx() > smallThing; i++ {
		above, below := r, r
		above.Max.Y, below.Min.Y = r.Min.Y+i, r.Min.Y+i
		var line image.Rectangle
		switch {
		case full(i-1) && !full(i):
			line = c.shrink(below)
		case full(i) && !full(i-1):
			line = c.shrink(above)
		}
		if line.Dy() >= lowestLine && line.Dx() < r.Dx()-wordGap {
			return i
		}
	}
	return 0
}

// widestGap returns an index within the longest run of at least this many zeros, or 0.
func widestGap(counts []int, least int) (at int) {
	run := 0
	for i, n := range counts {
		if run++; n > 0 {
			run = 0
		} else if run >= least {
			at, least = i, run+1
		}
	}
	return at
}

// besideOutline returns the emptiest index near a nearly full one that has more on both sides of it, or 0.
func besideOutline(counts []int, full int) (at int) {
	const more = 3
	for i := 1; i < len(counts)-1; i++ {
		n := counts[i]
		if 4*n > full || at > 0 && n >= counts[at] {
			continue
		}
		near := counts[max(0, i-outlineRoom):min(len(counts), i+outlineRoom+1)]
		if 5*slices.Max(near) >= 3*full && slices.Max(counts[:i]) > n+more && slices.Max(counts[i:]) > n+more {
			at = i
		}
	}
	return at
}
