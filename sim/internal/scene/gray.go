package scene

import (
	"image"
	"image/draw"
	"math"
)

// A gray is a picture's brightness.
type gray struct {
	pix  []uint8
	w, h int
}

func grayOf(img image.Image) gray {
	b := img.Bounds()
	g := gray{make([]uint8, b.Dx()*b.Dy()), b.Dx(), b.Dy()}
	if jpeg, ok := img.(*image.YCbCr); ok {
		for y := range g.h {
			copy(g.pix[y*g.w:][:g.w], jpeg.Y[jpeg.YOffset(b.Min.X, b.Min.Y+y):])
		}
		return g
	}
	rgba, ok := img.(*image.RGBA)
	if !ok {
		rgba = image.NewRGBA(b)
		draw.Draw(rgba, b, img, b.Min, draw.Src)
	}
	for y := range g.h {
		from, to := rgba.Pix[y*rgba.Stride:][:4*g.w], g.pix[y*g.w:][:g.w]
		for x := range to {
			pix := (*[4]uint8)(from[4*x:])
			to[x] = uint8((77*uint32(pix[0]) + 150*uint32(pix[1]) + 29*uint32(pix[2])) >> 8)
		}
	}
	return g
}

// shrink averages the top-left part of g, of the given size, into w by h cells.
func (g gray) shrink(part image.Point, w, h int) gray {
	out := gray{make([]uint8, w*h), w, h}
	// sums[x] is the total of a band of rows left of x, so a cell may end within a pixel.
	band, sums := make([]float32, part.X), make([]float32, part.X+2)
	stepX, stepY := float32(part.X)/float32(w), float32(part.Y)/float32(h)
	upTo := func(x float32) float32 {
		i := int(x)
		return sums[i] + (sums[i+1]-sums[i])*(x-float32(i))
	}
	for y := range h {
		clear(band)
		top, bottom := float32(y)*stepY, float32(y+1)*stepY
		for row := int(top); float32(row) < bottom && row < part.Y; row++ {
			share := min(bottom, float32(row+1)) - max(top, float32(row))
			for x, v := range g.pix[row*g.w:][:part.X] {
				band[x] += share * float32(v)
			}
		}
		for x, v := range band {
			sums[x+1] = sums[x] + v
		}
		sums[part.X+1] = sums[part.X]
		for x := range w {
			out.pix[y*w+x] = uint8(min((upTo(float32(x+1)*stepX)-upTo(float32(x)*stepX))/(stepX*stepY)+0.5, 255))
		}
	}
	return out
}

func (g gray) size() image.Point { return image.Pt(g.w, g.h) }

// unpadded is the size of g without white margins on the right and at the bottom.
// It relies on the dark navigation bar that ends every screen.
func (g gray) unpadded() image.Point {
	const white = 160
	size := g.size()
	for size.Y > 2 && g.pix[(size.Y-1)*g.w+g.w/8] > white {
		size.Y--
	}
	for size.X > 2 && g.pix[max(size.Y-2, 0)*g.w+size.X-1] > white {
		size.X--
	}
	return size
}

// unlike is the mean squared difference between part and the area of g at an
// offset. It gives up, returning infinity, once that must exceed limit.
func (g gray) unlike(part gray, at image.Point, limit float64) float64 {
	var sum int
	cells := float64(len(part.pix))
	for y := range part.h {
		row := g.pix[(at.Y+y)*g.w+at.X:][:part.w]
		for x, v := range part.pix[y*part.w:][:part.w] {
			d := int(v) - int(row[x])
			sum += d * d
		}
		if float64(sum) > limit*cells {
			return math.Inf(1)
		}
	}
	return float64(sum) / cells
}

// changed is the share of the cells within r that differ plainly between two pictures of one size.
func (g gray) changed(other gray, r image.Rectangle) float64 {
	const plainly = 24
	r = r.Intersect(image.Rectangle{Max: g.size()})
	var count int
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for i := y*g.w + r.Min.X; i < y*g.w+r.Max.X; i++ {
			if d := int(g.pix[i]) - int(other.pix[i]); d > plainly || d < -plainly {
				count++
			}
		}
	}
	return float64(count) / float64(max(r.Dx()*r.Dy(), 1))
}
