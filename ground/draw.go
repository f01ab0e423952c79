package ground

import (
	"image"
	"slices"

	"github.com/disintegration/imaging"
)

// A Resizer makes the pictures for a model, and keeps its memory from one to the next.
type Resizer struct{ picture, distinct, narrowed []byte }

// Draw makes a layout's picture from the frame's lines, which have four bytes a
// pixel. Padding is white. The picture lasts until the next is drawn.
func (e *Resizer) Draw(l Layout, line func(y int) string) *image.NRGBA {
	// Strips spare two full-size copies, and move no row by more than half a pixel.
	const stripRows = 48
	e.picture = slices.Grow(e.picture[:0], 4*area(l.Prepared))[:4*area(l.Prepared)]
	picture := view(e.picture, l.Prepared.X)
	if l.Prepared != l.Content {
		for i := range e.picture {
			e.picture[i] = 255
		}
	}
	sourceRow := func(y int) int { return l.Source.Min.Y + round(float64(y*l.Source.Dy())/float64(l.Content.Y)) }
	var lines []string
	for top := 0; top < l.Content.Y; top += stripRows {
		bottom := min(top+stripRows, l.Content.Y)
		lines = lines[:0]
		for y := min(sourceRow(top), l.Source.Max.Y-1); y < sourceRow(bottom) || len(lines) == 0; y++ {
			lines = append(lines, line(y)[4*l.Source.Min.X:4*l.Source.Max.X])
		}
		strip := e.resize(lines, image.Pt(l.Content.X, bottom-top))
		for y := top; y < bottom; y++ {
			copy(row(picture, y), row(strip, min(y-top, strip.Rect.Dy()-1)))
		}
	}
	return picture
}

// resize scales a strip. Most of a screen's lines repeat the one above, and those
// are scaled only once; if all of them do, the result has just that row.
func (e *Resizer) resize(lines []string, size image.Point) *image.NRGBA {
	width, places := len(lines[0])/4, make([]int, len(lines))
	e.distinct, e.narrowed = e.distinct[:0], e.narrowed[:0]
	for y, line := range lines {
		if y == 0 || line != lines[y-1] {
			e.distinct = append(e.distinct, line...)
		}
		places[y] = len(e.distinct)/len(line) - 1
	}
	narrow := view(e.distinct, width)
	if width != size.X {
		narrow = imaging.Resize(narrow, size.X, narrow.Rect.Dy(), filter(width, size.X))
	}
	if narrow.Rect.Dy() == 1 {
		return narrow
	}
	for _, place := range places {
		e.narrowed = append(e.narrowed, row(narrow, place)...)
	}
	return imaging.Resize(view(e.narrowed, size.X), size.X, size.Y, filter(len(lines), size.Y))
}

// filter is the cheaper Box where each pixel covers two or more, and Linear where Box would leave text ragged.
func filter(from, to int) imaging.ResampleFilter {
	if from >= 2*to {
		return imaging.Box
	}
	return imaging.Linear
}

func view(pix []byte, width int) *image.NRGBA {
	return &image.NRGBA{Pix: pix, Stride: 4 * width, Rect: image.Rect(0, 0, width, len(pix)/(4*width))}
}

func row(img *image.NRGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }
