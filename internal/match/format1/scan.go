package format1

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"droidscene/screen"
)

// scrollStrip is the width, in dp, of the strip at each side where scroll bars come and go.
const scrollStrip = 6

// A scan is one area of a frame, boiled down to a hash for each row.
type scan struct {
	pixels uint64 // of the whole area, without the caret
	caret  uint32 // its place and colour; 0 when none is lit

	inner   image.Rectangle // the area without the scroll strips; what follows is about this
	rows    sequence        // every row
	inked   []int           // the y of each row that has more than one colour
	content sequence        // those rows
}

// A sequence gives the hash of any run of its values in constant time.
type sequence []uint64

const sequenceBase = 0x9E3779B97F4A7C15

func (s sequence) add(value uint64) sequence { return append(s, s[len(s)-1]*sequenceBase+value) }

// hashes returns a function that hashes the n values from a given index on.
func (s sequence) hashes(n int) func(from int) uint64 {
	shift := uint64(1)
	for range n {
		shift *= sequenceBase
	}
	return func(from int) uint64 { return s[from+n] - s[from]*shift }
}

// scanOf reads an area, which lies within the frame, once for each frame.
func scanOf(f *screen.Frame, area image.Rectangle) *scan {
	type key image.Rectangle
	return screen.Derive(f, key(area), func() *scan { return newScan(f, area) })
}

func newScan(f *screen.Frame, area image.Rectangle) *scan {
	s := &scan{inner: area, rows: make(sequence, 1, area.Dy()+1), content: make(sequence, 1, area.Dy()+1)}
	strip := min(f.Px(scrollStrip), area.Dx()/4)
	s.inner.Min.X += strip
	s.inner.Max.X -= strip

	var caret image.Rectangle
	if bars := caretsIn(f, area); len(bars) == 1 {
		caret = bars[0]
		s.caret = uint32(xxhash.Sum64String(fmt.Sprint(caret, pixel(f, caret.Min.X, caret.Min.Y)))) | 1
	}

	type digest struct {
		inner, sides uint64
		inked        bool
	}
	digestOf := func(pix string) digest {
		inner := pix[4*s.inner.Min.X : 4*s.inner.Max.X]
		left, right := pix[4*area.Min.X:4*s.inner.Min.X], pix[4*s.inner.Max.X:4*area.Max.X]
		return digest{xxhash.Sum64String(inner), xxhash.Sum64String(left)*sequenceBase + xxhash.Sum64String(right), !plain(inner)}
	}
	known := make(map[screen.Row]digest, area.Dy()/2)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := f.Row(y)
		d, ok := known[row]
		if y >= caret.Min.Y && y < caret.Max.Y {
			pix := row.Pix()
			d = digestOf(pix[:4*caret.Min.X] + strings.Repeat(paperOf(f, caret), caret.Dx()) + pix[4*caret.Max.X:])
		} else if !ok {
			d = digestOf(row.Pix())
			known[row] = d
		}
		s.pixels = mix(mix(s.pixels, d.inner), d.sides)
		s.rows = s.rows.add(d.inner)
		if d.inked {
			s.inked = append(s.inked, y)
			s.content = s.content.add(d.inner)
		}
	}
	return s
}

func mix(sum, value uint64) uint64 {
	sum = (sum ^ value) * sequenceBase
	return sum ^ sum>>32
}

// plain reports whether pixels are all of one colour.
func plain(pix string) bool { return len(pix) <= 4 || pix[4:] == pix[:len(pix)-4] }

// inkedAbove counts the inked rows above y, which is also the index of the first one from y on.
func (s *scan) inkedAbove(y int) int {
	i, _ := slices.BinarySearch(s.inked, y)
	return i
}
