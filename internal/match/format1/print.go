package format1

import (
	"fmt"
	"image"

	"github.com/cespare/xxhash/v2"

	"droidscene/screen"
)

// A Print is the fingerprint of a frame. The zero Print matches nothing.
type Print struct {
	size     image.Point
	density  int
	lossy    bool
	area     image.Rectangle // the part outside the system bars
	activity uint32          // 0 when unknown
	pixels   uint64          // within area, without the caret
	caret    uint32          // 0 when none is lit
}

// PrintOf returns a frame's fingerprint. The work is done once for each frame.
func PrintOf(f *screen.Frame) Print {
	area := f.App.Intersect(f.Bounds())
	s := scanOf(f, area)
	return Print{f.Size, f.Density, f.Lossy, area, nameHash(f.Activity), s.pixels, s.caret}
}

// IsZero reports whether p is the zero Print.
func (p Print) IsZero() bool { return p == Print{} }

// Matches reports whether f is the same frame: equal outside the system bars,
// apart from a blinking caret.
func (p Print) Matches(f *screen.Frame) bool { return p.Check(f) == nil }

// Check is Matches with the reason for a miss.
func (p Print) Check(f *screen.Frame) error {
	if err := p.checkSetting(f); err != nil {
		return err
	}
	if s := scanOf(f, p.area); s.pixels != p.pixels || !agree(s.caret, p.caret) {
		return missChanged
	}
	return nil
}

// checkSetting tests all but the pixels.
func (p Print) checkSetting(f *screen.Frame) error {
	switch {
	case p.area.Empty():
		return missEmpty
	case p.size != f.Size || p.density != f.Density || !p.area.In(f.Bounds()):
		return missGeometry
	case !agree(p.activity, nameHash(f.Activity)):
		return missActivity
	case p.lossy != f.Lossy:
		return missFormat
	case !covers(p.area, f):
		return missBars
	}
	return nil
}

// covers reports whether area leaves out nothing but f's system bars, as far as those are known.
func covers(area image.Rectangle, f *screen.Frame) bool {
	return f.App == f.Bounds() || f.App.Intersect(f.Bounds()).In(area)
}

// agree reports whether two values are equal or one is missing.
func agree[T comparable](a, b T) bool {
	var missing T
	return a == b || a == missing || b == missing
}

// nameHash is 0 only for the empty name.
func nameHash(name string) uint32 {
	if name == "" {
		return 0
	}
	return uint32(xxhash.Sum64String(name)) | 1
}

// Same reports whether two live frames are the same frame. Having both at hand,
// it also sees through a caret that touches a hint or went through JPEG.
func Same(a, b *screen.Frame) bool {
	if a.Size != b.Size || !agree(a.Activity, b.Activity) {
		return false
	}
	area := a.App.Union(b.App)
	if a.App == a.Bounds() || b.App == b.Bounds() {
		area = a.App.Intersect(b.App)
	}
	var changed image.Rectangle
	for _, box := range screen.Changes(a, b, area) {
		changed = changed.Union(box)
	}
	return changed.Empty() || blinked(a, b, changed, area.Intersect(a.Bounds()))
}

// Geometry is the size, density and format.
func (p Print) Geometry() string {
	format := "exact"
	if p.lossy {
		format = "jpeg"
	}
	return fmt.Sprintf("%dx%d@%d %s", p.size.X, p.size.Y, p.density, format)
}

// String is the print as it is stored.
func (p Print) String() string {
	return fmt.Sprintf("%s %d,%d,%d,%d %x %x %x", p.Geometry(),
		p.area.Min.X, p.area.Min.Y, p.area.Max.X, p.area.Max.Y, p.activity, p.pixels, p.caret)
}

// MarshalText implements [encoding.TextMarshaler].
func (p Print) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Print) UnmarshalText(text []byte) error {
	var format string
	_, err := fmt.Sscanf(string(text), "%dx%d@%d %s %d,%d,%d,%d %x %x %x", &p.size.X, &p.size.Y, &p.density, &format,
		&p.area.Min.X, &p.area.Min.Y, &p.area.Max.X, &p.area.Max.Y, &p.activity, &p.pixels, &p.caret)
	p.lossy = format == "jpeg"
	if err != nil || p.String() != string(text) {
		return fmt.Errorf("%.80q is not a frame's fingerprint", text)
	}
	return nil
}
