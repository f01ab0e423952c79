package match

import (
	"fmt"
	"image"

	"github.com/cespare/xxhash/v2"

	"droidscene/screen"
)

// A setting is what a fingerprint keeps of a frame besides its pixels.
type setting struct {
	size     image.Point
	density  int
	lossy    bool
	area     image.Rectangle // the part outside the system bars
	activity uint32          // a hash; 0 when unknown
}

func settingOf(f *screen.Frame) setting {
	return setting{f.Size, f.Density, f.Lossy, f.App.Intersect(f.Bounds()), nameHash(f.Activity)}
}

// nameHash is 0 only for the empty name.
func nameHash(name string) uint32 {
	if name == "" {
		return 0
	}
	return uint32(xxhash.Sum64String(name)) | 1
}

// inner is the part of the area that is sketched. An edge needs a pixel to its left and one above.
func (s setting) inner() image.Rectangle {
	right := s.area.Max.X - (scrollStrip*s.density+80)/160
	return image.Rectangle{s.area.Min.Add(image.Pt(1, 1)), image.Pt(right, s.area.Max.Y)}.Intersect(s.area)
}

// check returns nil if f's pixels can be compared with those of the stored frame.
func (s setting) check(f *screen.Frame) error {
	switch {
	case s.area.Empty():
		return errEmpty
	case s.size != f.Size || s.density != f.Density || !s.area.In(f.Bounds()):
		return errGeometry
	case !agree(s.activity, nameHash(f.Activity)):
		return errActivity
	case s.lossy != f.Lossy:
		return errFormat
	case f.App != f.Bounds() && !f.App.Intersect(f.Bounds()).In(s.area):
		return errBars
	}
	return nil
}

// Geometry is the frame's size, density and format, as text.
func (s setting) Geometry() string {
	format := "exact"
	if s.lossy {
		format = "jpeg"
	}
	return fmt.Sprintf("%dx%d@%d %s", s.size.X, s.size.Y, s.density, format)
}
