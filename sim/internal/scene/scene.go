// Package scene draws the simulated phone's screens, and recognises them again
// in the pictures that reach the stand-in model. Lengths are in dp.
package scene

import (
	"image"
	"math"
	"strings"
)

// A Rect is a box by its corner and size.
type Rect struct{ X, Y, W, H float64 }

// Bottom is the lower edge.
func (r Rect) Bottom() float64 { return r.Y + r.H }

// Right is the right edge.
func (r Rect) Right() float64 { return r.X + r.W }

// Center is the middle.
func (r Rect) Center() (x, y float64) { return r.X + r.W/2, r.Y + r.H/2 }

// Empty reports whether r has no area.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Has reports whether a point is in r.
func (r Rect) Has(x, y float64) bool { return x >= r.X && x < r.Right() && y >= r.Y && y < r.Bottom() }

// Inset shrinks r on all sides.
func (r Rect) Inset(by float64) Rect { return Rect{r.X + by, r.Y + by, r.W - 2*by, r.H - 2*by} }

// Move shifts r.
func (r Rect) Move(dx, dy float64) Rect { return Rect{r.X + dx, r.Y + dy, r.W, r.H} }

// Within is the part of r that is in clip.
func (r Rect) Within(clip Rect) Rect {
	x, y := max(r.X, clip.X), max(r.Y, clip.Y)
	return Rect{x, y, min(r.Right(), clip.Right()) - x, min(r.Bottom(), clip.Bottom()) - y}
}

// Pixels converts r at so many pixels a dp.
func (r Rect) Pixels(scale float64) image.Rectangle {
	return image.Rectangle{image.Pt(round(r.X*scale), round(r.Y*scale)), image.Pt(round(r.Right()*scale), round(r.Bottom()*scale))}
}

// round leans a little, so that an exact half rounds alike whatever sums led to it.
func round(v float64) int { return int(math.Floor(v + 0.500001)) }

// A Color is 0xTTRRGGBB, where TT is transparency, so that plain 0xRRGGBB is opaque.
type Color uint32

// Fade returns c with an opacity from 0 to 1.
func (c Color) Fade(opacity float64) Color { return c&0xFFFFFF | Color(255-round(opacity*255))<<24 }

// A Font is a size, weight and colour of text.
type Font struct {
	Size  float64
	Bold  bool
	Color Color
}

// An Element is a part of a scene that has a meaning.
type Element struct {
	Name    string
	Box     Rect // its visible part
	Text    string
	Hint    string // shown in an empty field
	Class   string // Android's, without the package
	On      bool   // a switch is on
	Focused bool
	Secret  bool // a password field
	System  bool // outside the app's window, and so not in its view hierarchy
}

type kind uint8

const (
	box kind = iota
	text
	line
	photo
)

type shape struct {
	kind     kind
	at, clip Rect // a line goes from at's corner by its size; text starts at the corner, on the baseline
	size     float64
	color    Color // a photo's seed
	bold     bool
	text     string
}

// A Scene is a picture as a list of shapes, with what they mean.
type Scene struct {
	Size     Rect
	Clip     Rect   // shapes and elements are cut to it as they are added
	Screen   string // which page it is
	Busy     bool   // it is on its way to another state
	Elements []Element
	Texts    []string // every legible text

	shapes []shape
}

// New starts an empty, black scene.
func New(width, height float64) *Scene {
	all := Rect{W: width, H: height}
	return &Scene{Size: all, Clip: all}
}

func (s *Scene) add(sh shape, extent Rect) bool {
	if extent.Within(s.Clip).Empty() {
		return false
	}
	sh.clip = s.Clip
	s.shapes = append(s.shapes, sh)
	return true
}

// Box fills a rectangle with rounded corners.
func (s *Scene) Box(r Rect, radius float64, c Color) {
	s.add(shape{kind: box, at: r, size: radius, color: c}, r)
}

// Dot fills a circle.
func (s *Scene) Dot(x, y, radius float64, c Color) {
	s.Box(Rect{x - radius, y - radius, 2 * radius, 2 * radius}, radius, c)
}

// Line draws a line with round ends.
func (s *Scene) Line(x1, y1, x2, y2, width float64, c Color) {
	s.add(shape{kind: line, at: Rect{x1, y1, x2 - x1, y2 - y1}, size: width, color: c},
		Rect{min(x1, x2), min(y1, y2), math.Abs(x2 - x1), math.Abs(y2 - y1)}.Inset(-width))
}

// Photo draws a grainy landscape, which differs with the seed.
func (s *Scene) Photo(r Rect, radius float64, seed int) {
	s.add(shape{kind: photo, at: r, size: radius, color: Color(seed)}, r)
}

// Text draws one line that starts at x and is centred on y, and returns its box.
func (s *Scene) Text(x, y float64, words string, f Font) Rect {
	extent := Rect{x, y - f.Size*0.6, Width(words, f), f.Size * 1.2}
	if s.add(shape{kind: text, at: Rect{X: x, Y: y + f.Size*0.36}, size: f.Size, color: f.Color, bold: f.Bold, text: words}, extent) &&
		extent.Within(s.Clip).H > f.Size*0.8 {
		s.Texts = append(s.Texts, words)
	}
	return extent
}

// Centered draws one line in the middle of r.
func (s *Scene) Centered(r Rect, words string, f Font) Rect {
	x, y := r.Center()
	return s.Text(x-Width(words, f)/2, y, words, f)
}

// Mark adds an element, if enough of it shows to be made out.
func (s *Scene) Mark(e Element) {
	whole := e.Box
	if e.Box = whole.Within(s.Clip); e.Box.W >= min(whole.W/2, 40) && e.Box.H >= min(whole.H/2, 40) {
		s.Elements = append(s.Elements, e)
	}
}

// Cover hides the meaning of what lies below y, as a keyboard or, from 0, a dialog does.
func (s *Scene) Cover(y float64) {
	under, clip := s.Elements, s.Clip
	s.Elements, s.Clip = nil, Rect{W: s.Size.W, H: y}
	for _, e := range under {
		s.Mark(e)
	}
	s.Clip = clip
}

// Slide moves everything so far sideways, and fills the gap with the edge of another scene.
func (s *Scene) Slide(dx float64, from *Scene) {
	for i := range s.Elements {
		s.Elements[i].Box = s.Elements[i].Box.Move(dx, 0)
	}
	s.Cover(s.Size.H)
	moved := make([]shape, 0, len(s.shapes)+len(from.shapes))
	for _, part := range []struct {
		shapes []shape
		dx     float64
	}{{from.shapes, dx - math.Copysign(s.Size.W, dx)}, {s.shapes, dx}} {
		for _, sh := range part.shapes {
			sh.at, sh.clip = sh.at.Move(part.dx, 0), sh.clip.Move(part.dx, 0)
			moved = append(moved, sh)
		}
	}
	s.shapes, s.Busy = moved, true
}

// Find returns the element with a name, or nil.
func (s *Scene) Find(name string) *Element {
	for i := range s.Elements {
		if strings.EqualFold(s.Elements[i].Name, name) {
			return &s.Elements[i]
		}
	}
	return nil
}
