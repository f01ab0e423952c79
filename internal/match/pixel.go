package match

import (
	"image"

	"droidscene/screen"
)

// noise is the greatest difference in a channel, of 255, that is overlooked.
const noise = 8

// pixel returns the four bytes of one pixel.
func pixel(f *screen.Frame, x, y int) string { return f.Row(y).Pix()[4*x : 4*x+4] }

// distance is the greatest difference between the channels of two pixels.
func distance(a, b string) int {
	return max(abs(int(a[0])-int(b[0])), abs(int(a[1])-int(b[1])), abs(int(a[2])-int(b[2])))
}

func abs(n int) int { return max(n, -n) }

func brightness(p string) int { return (77*int(p[0]) + 150*int(p[1]) + 29*int(p[2])) >> 8 }

// gap is the distance between two pixels of f. JPEG smears colour, but keeps brightness.
func gap(f *screen.Frame, a, b string) int {
	if f.Lossy {
		return abs(brightness(a) - brightness(b))
	}
	return distance(a, b)
}

func alike(f *screen.Frame, a, b string) bool { return a == b || gap(f, a, b) <= noise }

// filled reports whether all of r has one colour, apart from noise.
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

// A line is one row of pixels and the one above it.
type line struct{ row, above string }

func lineOf(f *screen.Frame, y int) line { return line{f.Row(y).Pix(), f.Row(y - 1).Pix()} }

func (l line) flat(from, to int) bool {
	part := l.row[4*from : 4*to]
	return part == l.row[4*from-4:4*to-4] && part == l.above[4*from:4*to]
}

// uneven returns the next few columns [from, to) in which a pixel may differ from the one to
// its left or above; from is right if there are none. Most of a screen is flat, and is skipped.
func (l line) uneven(from, right int) (int, int) {
	const long, short = 96, 12
	for ; from < right; from += short {
		if to := min(right, from+short); !l.flat(from, to) {
			return from, to
		}
		for from+short+long <= right && l.flat(from+short, from+short+long) {
			from += long
		}
	}
	return right, right
}

// A repaint gives the pixels of a box other colours.
type repaint struct {
	box    image.Rectangle
	colour func(x, y int) string
}

// repainted returns a copy of f with these changes, or f if there are none.
func repainted(f *screen.Frame, repaints []repaint) *screen.Frame {
	if len(repaints) == 0 {
		return f
	}
	rows := make([]screen.Row, f.Size.Y)
	for y := range rows {
		rows[y] = f.Row(y)
	}
	var pix []byte
	for _, r := range repaints {
		for y := r.box.Min.Y; y < r.box.Max.Y; y++ {
			pix = append(pix[:0], rows[y].Pix()...)
			for x := r.box.Min.X; x < r.box.Max.X; x++ {
				copy(pix[4*x:], r.colour(x, y))
			}
			rows[y] = screen.NewRow(pix)
		}
	}
	return screen.New(rows, f.Info)
}
