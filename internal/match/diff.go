package match

import (
	"image"

	"droidscene/screen"
)

// cellDP is the side of the squares in which differences are gathered. Those in touching squares are one thing.
const cellDP = 3

// A comparison sets the pixels of two frames of one size against each other, overlooking noise.
type comparison struct {
	a, b     *screen.Frame
	distance func(a, b string) int
}

// rows returns a part of row y of each frame.
func (c comparison) rows(y, left, right int) (p, q string) {
	return c.a.Row(y).Pix()[4*left : 4*right], c.b.Row(y).Pix()[4*left : 4*right]
}

func (c comparison) differ(p, q string) bool {
	if p == q {
		return false
	}
	for i := 0; i < len(p); i += 4 {
		if p[i:i+4] != q[i:i+4] && c.distance(p[i:i+4], q[i:i+4]) > noise {
			return true
		}
	}
	return false
}

// equal reports whether nothing differs within area.
func (c comparison) equal(area image.Rectangle) bool {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		if c.differ(c.rows(y, area.Min.X, area.Max.X)) {
			return false
		}
	}
	return true
}

// boxes returns a tight box around each group of differing pixels within area, from the top.
func (c comparison) boxes(area image.Rectangle) Areas {
	const leap = 12 // cells
	side := max(1, c.a.Px(cellDP))
	columns := (area.Dx() + side - 1) / side
	var cells []bool
	for y := area.Min.Y; y < area.Max.Y; y++ {
		if c.a.Row(y) == c.b.Row(y) {
			continue
		}
		if (y-area.Min.Y)%side > 0 && c.a.Row(y) == c.a.Row(y-1) && c.b.Row(y) == c.b.Row(y-1) {
			continue
		}
		if cells == nil {
			cells = make([]bool, columns*((area.Dy()+side-1)/side))
		}
		p, q := c.rows(y, area.Min.X, area.Max.X)
		if p == q {
			continue
		}
		line := cells[(y-area.Min.Y)/side*columns:][:columns]
		for first := 0; first < columns; first += leap {
			if from, to := 4*side*first, min(len(p), 4*side*(first+leap)); p[from:to] == q[from:to] {
				continue
			}
			for i := first; i < min(columns, first+leap); i++ {
				if from, to := 4*side*i, min(len(p), 4*side*(i+1)); !line[i] {
					line[i] = c.differ(p[from:to], q[from:to])
				}
			}
		}
	}
	found := groups(cells, columns)
	for i, g := range found {
		found[i] = c.tighten(image.Rectangle{g.Min.Mul(side), g.Max.Mul(side)}.Add(area.Min).Intersect(area))
	}
	return found
}

// tighten shrinks a box that holds a difference until each side touches one.
func (c comparison) tighten(r image.Rectangle) image.Rectangle {
	for c.equal(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1)) {
		r.Min.Y++
	}
	for c.equal(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y)) {
		r.Max.Y--
	}
	for c.equal(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y)) {
		r.Min.X++
	}
	for c.equal(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y)) {
		r.Max.X--
	}
	return r
}

// groups returns the bounds of each group of marked cells that touch, also at a corner. It clears the marks.
func groups(cells []bool, columns int) Areas {
	var found Areas
	var stack []int
	for first, marked := range cells {
		if !marked {
			continue
		}
		var bounds image.Rectangle
		for stack = append(stack, first); len(stack) > 0; {
			at := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if !cells[at] {
				continue
			}
			y := at / columns
			line := cells[y*columns:][:columns]
			left, right := at%columns, at%columns
			for left > 0 && line[left-1] {
				left--
			}
			for right < columns && line[right] {
				right++
			}
			clear(line[left:right])
			bounds = bounds.Union(image.Rect(left, y, right, y+1))
			for _, row := range [...]int{(y - 1) * columns, (y + 1) * columns} {
				from := max(0, left-1)
				for x := from; row >= 0 && row < len(cells) && x < min(columns, right+1); x++ {
					if cells[row+x] && (x == from || !cells[row+x-1]) {
						stack = append(stack, row+x)
					}
				}
			}
		}
		found = append(found, bounds)
	}
	return found
}
