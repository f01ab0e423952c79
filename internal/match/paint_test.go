package match

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"droidscene/screen"
)

type theme struct{ paper, surface, field, ink, accent color.RGBA }

func rgb(r, g, b uint8) color.RGBA { return color.RGBA{r, g, b, 255} }

var themes = []theme{
	{rgb(255, 255, 255), rgb(243, 237, 247), rgb(231, 224, 236), rgb(29, 27, 32), rgb(103, 80, 164)},
	{rgb(242, 242, 242), rgb(255, 255, 255), rgb(225, 228, 230), rgb(0, 0, 0), rgb(25, 118, 210)},
	{rgb(18, 18, 18), rgb(48, 48, 52), rgb(66, 66, 70), rgb(235, 235, 235), rgb(0, 150, 136)},
}

// The test phone's screen, in dp.
const (
	screenWidth  = 280
	screenHeight = 600
	systemBar    = 24
)

// A canvas paints in dp, on whole pixels, as Android lays out views.
type canvas struct {
	theme
	img     *image.RGBA
	density int
	clip    image.Rectangle

	caretStyle caretStyle
}

var spareImages sync.Pool

func newCanvas(density int, t theme) *canvas {
	return sizedCanvas(screenWidth, screenHeight, density, t)
}

func sizedCanvas(width, height, density int, t theme) *canvas {
	c := &canvas{theme: t, density: density}
	c.clip = c.rect(0, 0, width, height)
	pix, _ := spareImages.Get().(*[]byte)
	if size := 4 * c.clip.Dx() * c.clip.Dy(); pix == nil || cap(*pix) < size {
		pix = new(make([]byte, size))
	}
	c.img = &image.RGBA{Pix: (*pix)[:cap(*pix)], Stride: 4 * c.clip.Dx(), Rect: c.clip}
	c.fill(c.clip, t.paper)
	return c
}

func (c *canvas) px(dp int) int { return int(math.Round(float64(dp*c.density) / 160)) }

func (c *canvas) rect(x, y, w, h int) image.Rectangle { return c.rectAt(x, c.px(y), w, h) }

// rectAt takes its top in pixels.
func (c *canvas) rectAt(x, top, w, h int) image.Rectangle {
	return image.Rect(c.px(x), top, c.px(x)+c.px(w), top+c.px(h))
}

// fill takes a premultiplied colour, which may be translucent.
func (c *canvas) fill(r image.Rectangle, colour color.RGBA) {
	draw.Draw(c.img, r.Intersect(c.clip), image.NewUniform(colour), image.Point{}, map[bool]draw.Op{true: draw.Src}[colour.A == 255])
}

func (c *canvas) rounded(r image.Rectangle, radius int, colour color.RGBA) {
	radius = min(c.px(radius), r.Dy()/2)
	for i := range radius {
		d := radius - i
		inset := radius - int(math.Sqrt(float64(radius*radius-d*d)))
		c.fill(image.Rect(r.Min.X+inset, r.Min.Y+i, r.Max.X-inset, r.Min.Y+i+1), colour)
		c.fill(image.Rect(r.Min.X+inset, r.Max.Y-i-1, r.Max.X-inset, r.Max.Y-i), colour)
	}
	c.fill(image.Rect(r.Min.X, r.Min.Y+radius, r.Max.X, r.Max.Y-radius), colour)
}

// panel is a raised surface with a shadow.
func (c *canvas) panel(r image.Rectangle, radius int) {
	c.rounded(r.Inset(-c.px(1)), radius, color.RGBA{A: 40})
	c.rounded(r, radius, c.surface)
}

type glyph struct {
	mask    *image.Alpha
	advance int
}

var (
	regular, _ = opentype.Parse(goregular.TTF)
	glyphs     sync.Map
)

func glyphOf(r rune, size int) glyph {
	key := [2]int{int(r), size}
	if g, ok := glyphs.Load(key); ok {
		return g.(glyph)
	}
	face, _ := opentype.NewFace(regular, &opentype.FaceOptions{Size: float64(size), DPI: 72, Hinting: font.HintingNone})
	bounds, mask, from, advance, _ := face.Glyph(fixed.Point26_6{}, r)
	g := glyph{image.NewAlpha(bounds), advance.Round()}
	draw.Draw(g.mask, bounds, mask, from, draw.Src)
	glyphs.Store(key, g)
	return g
}

// text writes a line, centred on r's height, and returns the x of its end.
func (c *canvas) text(r image.Rectangle, size int, colour color.RGBA, text string) int {
	dot := image.Pt(r.Min.X, (r.Min.Y+r.Max.Y+c.px(size)*7/10)>>1)
	for _, char := range text {
		g := glyphOf(char, c.px(size))
		to := g.mask.Rect.Add(dot).Intersect(c.clip)
		draw.DrawMask(c.img, to, image.NewUniform(colour), image.Point{}, g.mask, to.Min.Sub(dot), draw.Over)
		dot.X += g.advance
	}
	return dot.X
}

func (c *canvas) button(r image.Rectangle, colour color.RGBA, label string) {
	c.rounded(r, 8, colour)
	c.text(r.Add(image.Pt(c.px(10), 0)), 14, rgb(255, 255, 255), label)
}

// A caretStyle is one toolkit's caret. The zero value is 2 dp wide and follows the text.
type caretStyle struct {
	width   float64 // dp
	centred bool    // on the text's end, so that it overlaps the last letter, as in Android's views
	over    bool    // it hides the text, as in Compose and WebView
	soft    bool    // its sides are anti-aliased
}

var caretStyles = []caretStyle{{}, {centred: true}, {width: 1}, {width: 0.4}, {width: 2.8, centred: true}, {width: 1, soft: true}, {over: true, centred: true}}

// input paints a text field, with its hint if it is empty.
func (c *canvas) input(r image.Rectangle, hint, text string, caret bool) {
	c.rounded(r, 4, c.field)
	line, ink := r.Add(image.Pt(c.px(12), 0)), c.ink
	x, width := line.Min.X, max(1, int(cmp.Or(c.caretStyle.width, 2)*float64(c.density)/160))
	for _, char := range text {
		x += glyphOf(char, c.px(16)).advance
	}
	if c.caretStyle.centred {
		x -= width / 2
	}
	if text == "" {
		text, ink = hint, rgb(128, 128, 128)
	}
	top := (r.Min.Y+r.Max.Y)>>1 - c.px(10)
	paintCaret := func(now bool) {
		if caret && now {
			c.fill(image.Rect(x, top, x+width, top+c.px(21)), c.accent)
			if a := c.accent; c.caretStyle.soft {
				c.fill(image.Rect(x+width, top, x+width+1, top+c.px(21)), color.RGBA{a.R / 2, a.G / 2, a.B / 2, 128})
			}
		}
	}
	paintCaret(!c.caretStyle.over)
	c.text(line, 16, ink, text)
	paintCaret(c.caretStyle.over)
}

// scrollBar is translucent grey, like Android's.
func (c *canvas) scrollBar(r image.Rectangle, alpha uint8) {
	c.fill(r, color.RGBA{alpha / 2, alpha / 2, alpha / 2, alpha})
}

// addNoise moves the edges within r by one level, and a few of them by up to 6, as another pass of a renderer does.
func (c *canvas) addNoise(r image.Rectangle, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	r = r.Intersect(c.img.Rect.Inset(1))
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Max.X - 1; x >= r.Min.X; x-- {
			if i := c.img.PixOffset(x, y); c.img.Pix[i+1] != c.img.Pix[i-3] {
				by := rng.IntN(3) - 1
				if rng.IntN(100) == 0 {
					by *= 6
				}
				for _, i := range []int{i, i + 1, i + 2} {
					c.img.Pix[i] = uint8(min(255, max(0, int(c.img.Pix[i])+by)))
				}
			}
		}
	}
}

var grain = sync.OnceValue(func() []byte {
	pix := make([]byte, 1<<17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pix)
	for i := range pix {
		pix[i] = 60 + pix[i]%16 + byte(i%4*i/300%120)
	}
	return pix
})

// photo is grainy, like a real one. Number 0 is a placeholder.
func (c *canvas) photo(r image.Rectangle, number int) {
	if number == 0 {
		c.fill(r, rgb(190, 190, 190))
		return
	}
	shown := r.Intersect(c.clip)
	for y := shown.Min.Y; y < shown.Max.Y; y++ {
		from := (number*977 + (y-r.Min.Y)*131) % 16000
		copy(c.img.Pix[c.img.PixOffset(shown.Min.X, y):][:4*shown.Dx()], grain()[4*from:])
	}
}

// frame adds the system bars and ends the painting.
func (c *canvas) frame(clock string, info screen.Info) *screen.Frame {
	c.clip = c.img.Rect
	size, bar := c.clip.Max, c.px(systemBar)
	c.fill(image.Rect(0, 0, size.X, bar), c.accent)
	c.fill(image.Rect(0, size.Y-bar, size.X, size.Y), c.accent)
	c.text(c.rect(12, 0, 60, systemBar), 12, rgb(255, 255, 255), clock)
	info.Density, info.App = c.density, image.Rect(0, bar, size.X, size.Y-bar)
	if info.Activity == "" {
		info.Activity = "com.example/.Main"
	}
	defer spareImages.Put(&c.img.Pix)
	if info.Lossy {
		var encoded bytes.Buffer
		_ = jpeg.Encode(&encoded, c.img, &jpeg.Options{Quality: 100})
		decoded, _ := jpeg.Decode(&encoded)
		return screen.FromImage(decoded, info)
	}
	rows := make([]screen.Row, size.Y)
	row := func(y int) []byte { return c.img.Pix[y*c.img.Stride:][:c.img.Stride] }
	for y := range rows {
		if y > 0 && bytes.Equal(row(y), row(y-1)) {
			rows[y] = rows[y-1]
		} else {
			rows[y] = screen.NewRow(row(y))
		}
	}
	return screen.New(rows, info)
}
