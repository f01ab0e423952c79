package ground

import (
	"bytes"
	"image"
	"image/color"

	"github.com/disintegration/imaging"
)

// Draw makes the picture from pixels, which copies any part of the frame. Padding is white.
func (l Layout) Draw(pixels func(image.Rectangle) *image.NRGBA) *image.NRGBA {
	// Strips spare two full-size copies, and move no row by more than half a pixel.
	const stripRows = 32
	picture := imaging.New(l.Prepared.X, l.Prepared.Y, color.White)
	sourceRow := func(y int) int { return l.Source.Min.Y + round(float64(y*l.Source.Dy())/float64(l.Content.Y)) }
	for top := 0; top < l.Content.Y; top += stripRows {
		bottom := min(top+stripRows, l.Content.Y)
		from := min(sourceRow(top), l.Source.Max.Y-1)
		strip := pixels(image.Rect(l.Source.Min.X, from, l.Source.Max.X, max(from+1, sourceRow(bottom))))
		strip = resize(strip, image.Pt(l.Content.X, bottom-top))
		for y := top; y < bottom; y++ {
			copy(row(picture, y), row(strip, min(y-top, strip.Rect.Dy()-1)))
		}
	}
	return picture
}

// resize spoils strip. Most of a screen's rows repeat the one above, and those
// are scaled only once; if all of them do, the result has just that row.
func resize(strip *image.NRGBA, size image.Point) *image.NRGBA {
	if strip.Rect.Size() == size {
		return strip
	}
	places, last := make([]int, strip.Rect.Dy()), 0
	for y := range places {
		if !bytes.Equal(row(strip, y), row(strip, last)) {
			last++
			copy(row(strip, last), row(strip, y))
		}
		places[y] = last
	}
	strip.Rect.Max.Y = last + 1
	narrow := imaging.Resize(strip, size.X, last+1, filter(strip.Rect.Dx(), size.X))
	if last == 0 {
		return narrow
	}
	tall := image.NewNRGBA(image.Rect(0, 0, size.X, len(places)))
	for y, place := range places {
		copy(row(tall, y), row(narrow, place))
	}
	return imaging.Resize(tall, size.X, size.Y, filter(len(places), size.Y))
}

// filter is the cheaper Box where each pixel covers two or more, and Linear where Box would leave text ragged.
func filter(from, to int) imaging.ResampleFilter {
	if from >= 2*to {
		return imaging.Box
	}
	return imaging.Linear
}

func row(img *image.NRGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }
