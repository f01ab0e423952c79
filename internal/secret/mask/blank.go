package mask

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"droidscene/screen"
)

// A blank is what is painted over a secret. Nothing in it depends on the value,
// so the cache's fingerprints and the report's pictures hold nothing of that.
type blank struct {
	box     image.Rectangle
	area    image.Rectangle // the part of box that is painted
	dots    int             // as in a filled password field
	text    string          // in place of dots: the view's other words, so that "Code •••• is wrong" can still be read
	guessed bool            // it hides more than the secret
}

const (
	dotGroup      = 4
	framedDP      = 36 // a box this tall holds more than a line of text
	outlineDP     = 3
	suggestionsDP = 56 // a keyboard's top row, which repeats what is being typed
)

// dotsFor lets a model see that a field is about as full as it should be, and no one learn the exact length.
func dotsFor(length int) int { return (length + dotGroup - 1) / dotGroup * dotGroup }

// fieldBlank leaves the outline, so that a model still sees a field.
func fieldBlank(f *screen.Frame, box image.Rectangle, length int) blank {
	if box.Dy() >= f.Px(framedDP) {
		box = box.Inset(f.Px(outlineDP))
	}
	return blank{box: box, dots: dotsFor(length)}
}

// textBlank writes text in box. If it cannot, the blank is a guess.
func textBlank(f *screen.Frame, box image.Rectangle, text string) blank {
	if face, _ := layOut(f, box, text); face == nil {
		return blank{box: box, dots: dotGroup, guessed: true}
	}
	return blank{box: box, text: text}
}

// paint returns f with the blanks painted on it.
func paint(f *screen.Frame, blanks []blank) *screen.Frame {
	if len(blanks) == 0 {
		return f
	}
	rows := make([]screen.Row, f.Size.Y)
	for y := range rows {
		rows[y] = f.Row(y)
	}
	pix := make([]byte, 4*f.Size.X)
	for _, b := range blanks {
		area := b.area.Intersect(f.Bounds())
		patch := b.draw(f, area)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			copy(pix, rows[y].Pix())
			copy(pix[4*area.Min.X:4*area.Max.X], patch.Pix[patch.PixOffset(area.Min.X, y):])
			rows[y] = screen.NewRow(pix)
		}
	}
	return screen.New(rows, f.Info)
}

func (b blank) draw(f *screen.Frame, area image.Rectangle) *image.RGBA {
	patch, paper, ink := image.NewRGBA(area), background(f, area), color.Gray{Y: 32}
	if brightnessOf(paper) < 96 {
		ink.Y = 224
	}
	draw.Draw(patch, area, image.NewUniform(paper), image.Point{}, draw.Src)
	for y := area.Min.Y; y < area.Max.Y && b.dots > 0; y++ {
		if row := image.Rect(area.Min.X, y, area.Max.X, y+1); isLine(f, row) {
			draw.Draw(patch, row, image.NewUniform(background(f, row)), image.Point{}, draw.Src)
		}
	}
	if b.text != "" {
		face, lines := layOut(f, b.box, b.text)
		pen, metrics := font.Drawer{Dst: patch, Src: image.NewUniform(ink), Face: face}, face.Metrics()
		top := fixed.I(middle(b.box).Y) - metrics.Height*fixed.Int26_6(len(lines))/2
		for i, line := range lines {
			pen.Dot = fixed.P(b.box.Min.X, (top + metrics.Height*fixed.Int26_6(i) + metrics.Ascent).Round())
			pen.DrawString(line)
		}
	}
	for y := area.Min.Y; y < area.Max.Y && b.dots > 0; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if inDot(f, b.dots, image.Pt(x-b.box.Min.X, y-middle(b.box).Y)) {
				patch.Set(x, y, ink)
			}
		}
	}
	return patch
}

// isLine reports whether a row is of one colour, as an underline is, by which a model knows a field.
func isLine(f *screen.Frame, row image.Rectangle) bool {
	const shortestDP = 80 // no letter has so long a stroke
	common, run := background(f, row), 0
	for x := row.Min.X; x < row.Max.X; x++ {
		if f.At(x, row.Min.Y) == common {
			run++
		}
	}
	return run >= f.Px(shortestDP) && run*10 >= row.Dx()*9
}

// dotPaddingDP is the room at the left of a blank's dots.
const dotPaddingDP = 12 - outlineDP

// inDot takes a point relative to the middle of a blank's left edge. The dots
// have the size and spacing of a Material field's at 16 sp.
func inDot(f *screen.Frame, dots int, p image.Point) bool {
	const pitch, radius = 5.6, 2
	x, y := (float64(p.X)+0.5)*160/float64(f.Density)-dotPaddingDP, (float64(p.Y)+0.5)*160/float64(f.Density)
	return x >= 0 && x < float64(dots)*pitch && math.Abs(y) <= radius && math.Hypot(math.Mod(x, pitch)-pitch/2, y) <= radius
}

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF) // it is built in
	return parsed
})

// layOut breaks text into lines at the largest size that fits box. The face is
// nil if none does, or if the text has a character that the font lacks.
func layOut(f *screen.Frame, box image.Rectangle, text string) (face font.Face, lines []string) {
	const largestDP, smallestDP = 16, 8
	words := strings.Fields(text)
	for _, c := range strings.Join(words, "") {
		if glyph, _ := typeface().GlyphIndex(nil, c); glyph == 0 {
			return nil, nil
		}
	}
	for size := largestDP; size >= smallestDP; size-- {
		face, _ = opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(size), DPI: float64(f.Density) * 72 / 160}) // it never fails
		tooWide := func(line string) bool { return font.MeasureString(face, line).Ceil() > box.Dx() }
		fits := true
		lines = lines[:0]
		for _, word := range words {
			if last := len(lines) - 1; last >= 0 && !tooWide(lines[last]+" "+word) {
				lines[last] += " " + word
			} else {
				lines, fits = append(lines, word), fits && !tooWide(word)
			}
		}
		if fits && face.Metrics().Height.Floor()*len(lines) <= box.Dy() {
			return face, lines
		}
	}
	return nil, nil
}
