package match

import (
	"image"
	"math"
	"sync"

	"droidscene/screen"
)

// A sketch is a hash of the edges within a box that, unlike an exact hash, tells
// faint noise from a change. It holds 16 randomly weighted sums of the edges, each
// rounded and cut to 4 bits. Noise moves each sum by about one step at most. A change
// as small as a digit moves it by five or more, and then all 16 land near their old
// values less than once in 10^7 times.
//
// All the arithmetic here is part of the cache's format.
type sketch uint64

// sketchStep is the step to which sums are rounded at 160 dpi. It grows with the
// root of the density, as the effect of a changed digit does. The least of those,
// in light grey at 10 sp, is five steps.
const sketchStep = 350

// edge says how sharply channel i of a row differs from its neighbours to the left
// and above. What is within the noise counts as 0, so flat areas and smooth shades do.
func edge(row, above string, i int) int {
	e := 2*int(row[i]) - int(row[i-4]) - int(above[i])
	return e - max(-noise, min(e, noise))
}

// A weight has 16 numbers from -3 to 3 in lanes of 16 bits, and one for each channel. Those
// always add up to 3, so a change of grey counts fully, while one of hue alone still counts.
type weight struct {
	lanes            [4]uint64
	red, green, blue int
}

const weightCount = 4096

func scramble(n uint64) uint64 { // SplitMix64
	n = (n + 1) * 0x9E3779B97F4A7C15
	n = (n ^ n>>30) * 0xBF58476D1CE4E5B9
	n = (n ^ n>>27) * 0x94D049BB133111EB
	return n ^ n>>31
}

var weights = sync.OnceValue(func() *[weightCount]weight {
	table := new([weightCount]weight)
	for i := range table {
		random := func(n int) uint64 { return scramble(uint64(i<<8 + n)) }
		for lane := range 16 {
			table[i].lanes[lane/4] += uint64([...]int{-3, -2, -1, 1, 2, 3}[random(lane)%6]) << (lane % 4 * 16)
		}
		mix, first := [...]int{3, 1, -1, 3, 1}, random(16)%3
		table[i].red, table[i].green, table[i].blue = mix[first], mix[first+1], mix[first+2]
	}
	return table
})

// sums returns the 16 sums for a box that does not touch the frame's top or left side.
// They wrap around, and one step is 4096.
func sums(f *screen.Frame, box image.Rectangle) (out [16]uint16) {
	table := weights()
	var s0, s1, s2, s3 uint64
	for y := box.Min.Y; y < box.Max.Y; y++ {
		l := lineOf(f, y)
		offset := int(scramble(uint64(y-box.Min.Y))%weightCount) - box.Min.X
		for from, to := l.uneven(box.Min.X, box.Max.X); from < to; from, to = l.uneven(to, box.Max.X) {
			for x := from; x < to; x++ {
				p, q := l.row[4*x-4:4*x+4], l.above[4*x-4:4*x+4]
				w := &table[(x+offset)&(weightCount-1)]
				e := uint64(w.red*edge(p, q, 4) + w.green*edge(p, q, 5) + w.blue*edge(p, q, 6))
				s0, s1, s2, s3 = s0+e*w.lanes[0], s1+e*w.lanes[1], s2+e*w.lanes[2], s3+e*w.lanes[3]
			}
		}
	}
	scale := uint16(math.Ceil(4096 / (sketchStep * math.Sqrt(float64(f.Density)/160))))
	for lane := range out {
		out[lane] = uint16([...]uint64{s0, s1, s2, s3}[lane/4]>>(lane%4*16)) * scale
	}
	return out
}

func sketchOf(f *screen.Frame, box image.Rectangle) (s sketch) {
	for lane, sum := range sums(f, box) {
		s |= sketch((sum+2048)>>12) << (4 * lane)
	}
	return s
}

// matches reports whether the sums of box on f are within 1.25 steps of the sketch's, on average.
func (s sketch) matches(f *screen.Frame, box image.Rectangle) bool {
	squares := 0
	for lane, sum := range sums(f, box) {
		off := int(int16(sum-uint16(s>>(4*lane))<<12)) / 16
		squares += off * off
	}
	return squares <= 16*320*320
}

// A tile is a box of a recorded frame, with its sketch.
type tile struct {
	box    image.Rectangle
	sketch sketch
}

func tileOf(f *screen.Frame, box image.Rectangle) tile { return tile{box, sketchOf(f, box)} }

// on reports whether f shows the tile dy further down, within area.
func (t tile) on(f *screen.Frame, dy int, area image.Rectangle) bool {
	box := t.box.Add(image.Pt(0, dy))
	// Many fingerprints share a tile, and one is often checked again.
	return box.Empty() || box.In(area) && screen.Derive(f, tile{box, t.sketch}, func() bool { return t.sketch.matches(f, box) })
}
