package scene

import (
	"image"
	"image/draw"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

type glyphKey struct {
	r      rune
	pixels float64
	bold   bool
}

type glyph struct {
	mask    *image.Alpha // placed relative to the pen on the baseline
	advance float64      // in ems
}

var (
	glyphs    sync.Map
	typefaces = sync.OnceValue(func() map[bool]*opentype.Font {
		return map[bool]*opentype.Font{false: must(opentype.Parse(goregular.TTF)), true: must(opentype.Parse(gobold.TTF))}
	})
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Width measures a text. It is the same at every density.
func Width(words string, f Font) float64 {
	var ems float64
	for _, r := range words {
		ems += advance(r, f.Bold)
	}
	return ems * f.Size
}

func advance(r rune, bold bool) float64 { return glyphOf(glyphKey{r, 16, bold}).advance }

func glyphOf(key glyphKey) glyph {
	if g, known := glyphs.Load(key); known {
		return g.(glyph)
	}
	g := drawGlyph(key)
	glyphs.Store(key, g)
	return g
}

func drawGlyph(key glyphKey) glyph {
	face := must(opentype.NewFace(typefaces()[key.bold], &opentype.FaceOptions{Size: key.pixels, DPI: 72, Hinting: font.HintingNone}))
	bounds, mask, at, width, ok := face.Glyph(fixed.Point26_6{}, key.r)
	if !ok {
		return missingGlyph(key)
	}
	own := image.NewAlpha(bounds)
	draw.Draw(own, bounds, mask, at, draw.Src)
	return glyph{own, float64(width) / 64 / key.pixels}
}

// missingGlyph draws the bits of a rune that the font lacks, so that different texts still look different.
func missingGlyph(key glyphKey) glyph {
	side := max(round(key.pixels*0.8), 4)
	mask := image.NewAlpha(image.Rect(0, -side, side, 0))
	for i := range mask.Pix {
		if bit := i/side*4/side*4 + i%side*4/side; key.r>>bit&1 == 1 {
			mask.Pix[i] = 255
		}
	}
	return glyph{mask, 0.95}
}
