// Package ground is the arithmetic between a screen and a model: it sizes the
// picture that is sent, and maps the numbers that come back to pixels.
//
// An answer passes through three spaces. A Convention turns its numbers into
// pixels of the picture; a Layout turns those into pixels of the frame; and
// ToDevice turns those into the space that touches are given in. Rectangles are
// half-open, as usual in Go.
package ground

import (
	"image"
	"math"
)

// A Layout says how part of a frame becomes the picture that a model sees.
type Layout struct {
	Source   image.Rectangle // the part of the frame
	Content  image.Point     // its size in the picture, at the top left
	Prepared image.Point     // the picture's size with padding: what coordinates refer to
}

// An ImageRule describes the pictures that a provider leaves as they are. Zero fields do not apply.
type ImageRule struct {
	Pad       int // each side is padded up to a multiple of this
	Snap      int // each side is stretched to the nearest multiple of this
	MinPixels int // with Snap
	MaxPixels int
	MaxShort  int // the shorter side
	MaxLong   int
}

// Zoom is the scale at which to send a frame of the given density, in pixels an
// inch. The user's shrink factor, if there is one, decides.
func Zoom(density int, shrink float64) float64 {
	// Pixels a dp. Small text is still sharp at wanted, and up to ample a resize saves too little.
	const wanted, ample = 1.75, 2.0
	switch perDP := float64(density) / 160; {
	case shrink >= 1:
		return 1 / shrink
	case perDP > ample:
		return wanted / perDP
	}
	return 1
}

// Fit lays source out at the given scale, or at the largest below it that the rule allows.
func (r ImageRule) Fit(source image.Rectangle, zoom float64) Layout {
	w, h := float64(source.Dx()), float64(source.Dy())
	if r.MaxShort > 0 {
		zoom = min(zoom, float64(r.MaxShort)/min(w, h))
	}
	if r.MaxLong > 0 {
		zoom = min(zoom, float64(r.MaxLong)/max(w, h))
	}
	size := image.Pt(max(1, round(w*zoom)), max(1, round(h*zoom)))
	switch {
	case r.Snap > 0:
		size = r.snap(size)
	case r.MaxPixels > 0 && area(r.pad(size)) > r.MaxPixels:
		size = toArea(size, r.MaxPixels, max(1, r.Pad), math.Floor)
	}
	return Layout{Source: source, Content: size, Prepared: r.pad(size)}
}

func (r ImageRule) pad(size image.Point) image.Point {
	return toMultiple(size, 1, max(1, r.Pad), math.Ceil)
}

// snap is the "smart resize" of the servers of Qwen2.5-VL and the models built on it.
func (r ImageRule) snap(size image.Point) image.Point {
	switch nearest := toMultiple(size, 1, r.Snap, math.RoundToEven); {
	case r.MaxPixels > 0 && area(nearest) > r.MaxPixels:
		return toArea(size, r.MaxPixels, r.Snap, math.Floor)
	case area(nearest) < r.MinPixels:
		return toArea(size, r.MinPixels, r.Snap, math.Ceil)
	default:
		return nearest
	}
}

func toArea(size image.Point, pixels, step int, whole func(float64) float64) image.Point {
	return toMultiple(size, math.Sqrt(float64(pixels)/float64(area(size))), step, whole)
}

func toMultiple(size image.Point, scale float64, step int, whole func(float64) float64) image.Point {
	side := func(n int) int { return max(1, int(whole(float64(n)*scale/float64(step)))) * step }
	return image.Pt(side(size.X), side(size.Y))
}

// ToFrame maps a box of the content to the frame.
func (l Layout) ToFrame(box image.Rectangle) image.Rectangle {
	size := l.Source.Size()
	pixel := func(p image.Point) image.Point {
		p = image.Pt(round(float64(p.X*size.X)/float64(l.Content.X)), round(float64(p.Y*size.Y)/float64(l.Content.Y)))
		return clamp(p, size).Add(l.Source.Min)
	}
	return between(pixel(box.Min), pixel(box.Max.Sub(one)))
}

// Length maps a distance in the picture to frame pixels.
func (l Layout) Length(pixels float64) float64 {
	return pixels * float64(l.Source.Dy()) / float64(l.Content.Y)
}

// ToDevice maps a pixel of a frame to the space that touches are given in.
func ToDevice(p, frameSize, inputSize image.Point) image.Point {
	middle := func(v, from, to int) int { return (2*v + 1) * to / (2 * from) }
	return clamp(image.Pt(middle(p.X, frameSize.X, inputSize.X), middle(p.Y, frameSize.Y, inputSize.Y)), inputSize)
}

var one = image.Pt(1, 1)

// between is the box whose first and last pixels are given.
func between(first, last image.Point) image.Rectangle {
	return image.Rectangle{Min: first, Max: last.Add(one)}
}

func clamp(p, size image.Point) image.Point {
	return image.Pt(max(0, min(p.X, size.X-1)), max(0, min(p.Y, size.Y-1)))
}

func area(size image.Point) int { return size.X * size.Y }

// round takes halves up.
func round(v float64) int { return int(math.Floor(v + 0.5)) }
