package secret

import (
	"image"
	"image/color"
	"math"

	"droidscene/screen"
)

// suggestionsDP is the height of a keyboard's top row, which repeats what is being typed.
const suggestionsDP = 56

// blank paints each field over, as a filled password field.
func blank(f *screen.Frame, fields []*secretField) *screen.Frame {
	if len(fields) == 0 {
		return f
	}
	rows := make([]screen.Row, f.Size.Y)
	for y := range rows {
		rows[y] = f.Row(y)
	}
	paint := func(box image.Rectangle, dots int) {
		box = box.Intersect(f.Bounds())
		paper := commonColor(f, box)
		ink := color.NRGBA{R: 32, G: 32, B: 32}
		if int(paper.R)+int(paper.G)+int(paper.B) < 3*128 {
			ink = color.NRGBA{R: 224, G: 224, B: 224}
		}
		pix := make([]byte, 4*f.Size.X)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			copy(pix, rows[y].Pix())
			for x := box.Min.X; x < box.Max.X; x++ {
				c := paper
				if inDot(f, dots, image.Pt(x-box.Min.X, y-middle(box).Y)) {
					c = ink
				}
				pix[4*x], pix[4*x+1], pix[4*x+2] = c.R, c.G, c.B
			}
			rows[y] = screen.NewRow(pix)
		}
	}
	for _, field := range fields {
		paint(field.place(), field.dots)
	}
	if keys := f.Keyboard; !keys.Empty() {
		paint(image.Rect(keys.Min.X, keys.Min.Y, keys.Max.X, keys.Min.Y+f.Px(suggestionsDP)), 0)
	}
	return screen.New(rows, f.Info)
}

// inDot takes a point relative to the middle of a blank's left edge. The dots
// have the size and spacing of a Material field's at 16 sp.
func inDot(f *screen.Frame, dots int, p image.Point) bool {
	const pitch, radius, padding = 5.6, 2, 12 - outlineDP
	x, y := (float64(p.X)+0.5)*160/float64(f.Density)-padding, (float64(p.Y)+0.5)*160/float64(f.Density)
	return x >= 0 && x < float64(dots)*pitch && math.Hypot(math.Mod(x, pitch)-pitch/2, y) <= radius
}

func commonColor(f *screen.Frame, box image.Rectangle) (common color.NRGBA) {
	counts := map[color.NRGBA]int{}
	for y := box.Min.Y; y < box.Max.Y; y += 3 {
		for x := box.Min.X; x < box.Max.X; x += 7 {
			c := f.At(x, y)
			if counts[c]++; counts[c] > counts[common] {
				common = c
			}
		}
	}
	return common
}
