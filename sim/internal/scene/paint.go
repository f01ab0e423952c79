package scene

import (
	"image"
	"math"
)

// A painter draws shapes in pixels, within clip.
type painter struct {
	*image.RGBA
	scale float64
	clip  image.Rectangle
}

func (s *Scene) paint(size image.Point) *image.RGBA {
	p := painter{RGBA: image.NewRGBA(image.Rectangle{Max: size}), scale: float64(size.X) / s.Size.W}
	p.clip = p.Rect
	p.box(p.Rect, 0, 0)
	for _, sh := range s.shapes {
		p.clip = sh.clip.Pixels(p.scale).Intersect(p.Rect)
		// A shape keeps its size in pixels wherever it is, as a scrolled view does.
		at := Rect{W: sh.at.W, H: sh.at.H}.Pixels(p.scale).Add(sh.at.Pixels(p.scale).Min)
		switch sh.kind {
		case box:
			p.box(at, sh.size*p.scale, sh.color)
		case text:
			p.text(at.Min, sh)
		case line:
			p.line(at, sh.size*p.scale/2, sh.color)
		case photo:
			p.photo(at, sh.size*p.scale, uint32(sh.color))
		}
	}
	return p.RGBA
}

func (p painter) blend(x, y int, c Color, cover float64) {
	a := uint32(cover * float64(255-c>>24))
	pix := p.Pix[p.PixOffset(x, y):][:4]
	pix[0] = uint8((uint32(pix[0])*(255-a) + uint32(c>>16&255)*a) / 255)
	pix[1] = uint8((uint32(pix[1])*(255-a) + uint32(c>>8&255)*a) / 255)
	pix[2] = uint8((uint32(pix[2])*(255-a) + uint32(c&255)*a) / 255)
	pix[3] = 255
}

// span paints part of a row. Runs of one colour, which most of a screen is, are copied.
func (p painter) span(left, right, y int, c Color) {
	if left >= right {
		return
	}
	row := p.Pix[p.PixOffset(left, y):p.PixOffset(right, y)]
	if c>>24 == 0 {
		p.blend(left, y, c, 1)
		for done := 4; done < len(row); done *= 2 {
			copy(row[done:], row[:done])
		}
		return
	}
	var before, after [4]byte
	for i := 0; i < len(row); i += 4 {
		pix := (*[4]byte)(row[i:])
		if *pix != before {
			before = *pix
			p.blend(left+i/4, y, c, 1)
			after = *pix
		}
		*pix = after
	}
}

// coverage is how much of a pixel lies in a rounded rectangle.
func coverage(r image.Rectangle, radius float64, x, y int) float64 {
	dx := max(float64(r.Min.X-x)+radius-0.5, float64(x-r.Max.X)+radius+0.5)
	dy := max(float64(r.Min.Y-y)+radius-0.5, float64(y-r.Max.Y)+radius+0.5)
	if dx <= 0 || dy <= 0 {
		return 1
	}
	return min(max(radius-math.Sqrt(dx*dx+dy*dy)+0.5, 0), 1)
}

func (p painter) box(r image.Rectangle, radius float64, c Color) {
	radius = min(radius, float64(r.Dx())/2, float64(r.Dy())/2)
	corner, seen := int(math.Ceil(radius)), r.Intersect(p.clip)
	for y := seen.Min.Y; y < seen.Max.Y; y++ {
		left, right := seen.Min.X, seen.Max.X
		if y < r.Min.Y+corner || y >= r.Max.Y-corner {
			for ; left < min(r.Min.X+corner, right); left++ {
				p.blend(left, y, c, coverage(r, radius, left, y))
			}
			for ; right > max(r.Max.X-corner, left); right-- {
				p.blend(right-1, y, c, coverage(r, radius, right-1, y))
			}
		}
		p.span(left, right, y, c)
	}
}

func (p painter) text(pen image.Point, sh shape) {
	pixels, ems := sh.size*p.scale, 0.0
	for _, r := range sh.text {
		mask, at := glyphOf(glyphKey{r, pixels, sh.bold}).mask, pen.Add(image.Pt(round(ems*pixels), 0))
		seen := mask.Rect.Add(at).Intersect(p.clip)
		for y := seen.Min.Y; y < seen.Max.Y; y++ {
			for i, a := range mask.Pix[mask.PixOffset(seen.Min.X-at.X, y-at.Y):][:seen.Dx()] {
				if a > 0 {
					p.blend(seen.Min.X+i, y, sh.color, float64(a)/255)
				}
			}
		}
		ems += advance(r, sh.bold)
	}
}

func (p painter) line(ends image.Rectangle, radius float64, c Color) {
	seen := ends.Canon().Inset(-int(radius) - 2).Intersect(p.clip)
	dx, dy := float64(ends.Dx()), float64(ends.Dy())
	for y := seen.Min.Y; y < seen.Max.Y; y++ {
		for x := seen.Min.X; x < seen.Max.X; x++ {
			px, py := float64(x-ends.Min.X)+0.5, float64(y-ends.Min.Y)+0.5
			along := min(max((px*dx+py*dy)/max(dx*dx+dy*dy, 1), 0), 1)
			px, py = px-along*dx, py-along*dy
			if cover := radius - math.Sqrt(px*px+py*py) + 0.5; cover > 0 {
				p.blend(x, y, c, min(cover, 1))
			}
		}
	}
}

// Each palette is the sky's top and bottom, the sun, and the nearest hill.
var palettes = [][4]Color{
	{0x4F8FD9, 0xD6ECFA, 0xFFF6D0, 0x1F5C4A}, {0x5B4B9A, 0xF9B384, 0xFFE7B0, 0x35284F}, {0x2BA3B8, 0xE3F7EF, 0xFFFFFF, 0x11566B},
	{0xE9796B, 0xFDE3B0, 0xFFF8E0, 0x7A3B3B}, {0x24407A, 0x9CC3E6, 0xF4F7FF, 0x14243F}, {0x79B8E8, 0xFBF3D5, 0xFFD166, 0x4E7A34},
}

func mix(a, b Color, t float64) Color {
	var c Color
	for shift := 0; shift < 24; shift += 8 {
		c |= Color(float64(a>>shift&255)*(1-t)+float64(b>>shift&255)*t) << shift
	}
	return c
}

func scramble(v uint32) uint32 {
	v = (v ^ v>>15) * 0x2C1B3C6D
	v = (v ^ v>>12) * 0x297A2D39
	return v ^ v>>15
}

func (p painter) photo(r image.Rectangle, radius float64, seed uint32) {
	const hills = 3
	seen, w, h := r.Intersect(p.clip), float64(r.Dx()), float64(r.Dy())
	chance := func(n uint32) float64 { return float64(scramble(seed*16+n+1)%1000) / 1000 }
	colors := palettes[int(seed)%len(palettes)]
	sunX, sunY := w*(0.2+0.6*chance(0)), h*(0.2+0.15*chance(1))
	sky := make([]Color, r.Dy())
	for y := range sky {
		sky[y] = mix(colors[0], colors[1], min(float64(y)/h*1.6, 1))
	}
	var ridges [hills]float64
	var shades [hills]Color
	for x := seen.Min.X; x < seen.Max.X; x++ {
		px := float64(x - r.Min.X)
		for i := range ridges {
			phase := px/h*(2+2*chance(uint32(2+i))) + 7*chance(uint32(6+i))
			ridges[i] = h * (0.5 + 0.15*float64(i) + 0.07*math.Sin(phase) + 0.03*math.Sin(2.7*phase))
			shades[i] = mix(colors[1], colors[3], 0.4+0.3*float64(i))
		}
		for y := seen.Min.Y; y < seen.Max.Y; y++ {
			py, c := float64(y-r.Min.Y), sky[y-r.Min.Y]
			if lit := h*0.11 - math.Sqrt((px-sunX)*(px-sunX)+(py-sunY)*(py-sunY)); lit > 0 {
				c = mix(c, colors[2], min(lit, 1))
			}
			for i, ridge := range ridges {
				if depth := py - ridge; depth >= 1 {
					c = shades[i]
				} else if depth > 0 {
					c = mix(c, shades[i], depth)
				}
			}
			// Grain makes it compress as badly as a photograph.
			grain := Color(scramble(uint32(px)<<16^uint32(py)^seed<<28)) & 0x030303
			p.blend(x, y, c^grain, coverage(r, radius, x, y))
		}
	}
}
