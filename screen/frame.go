// Package screen holds the Frame: one captured picture of a display, with what
// the device said about it.
//
// A frame keeps each distinct pixel row once, shared with every other live
// frame. Successive captures so cost little memory, and comparing two frames is
// a comparison of pointers.
package screen

import (
	"fmt"
	"image"
	"image/color"
	"sync"
	"time"
	"unique"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"github.com/disintegration/imaging"
)

// Info is what a device knows about a frame beyond its pixels. Rectangles are
// in frame pixels.
type Info struct {
	Input    image.Point     // the size of the space that touches are given in
	Density  int             // frame pixels an inch: 160 makes one pixel a dp
	App      image.Rectangle // the part outside the status and navigation bars
	Keyboard image.Rectangle // empty when hidden or unknown
	Activity string          // the foreground "package/class"; empty when unknown
	Window   string          // the title of the window with the focus; empty when unknown
	Lossy    bool            // the pixels went through JPEG
	P3       bool            // the display was in the Display P3 colour space; the pixels have been converted to sRGB
	Secure   bool            // the window with the focus forbids captures, and has been blacked out
	Taken    time.Time       // when the capture was asked for; the pixels are no older
	Arrived  time.Time       // when its first byte came; the pixels are no newer
}

// A Frame is an opaque picture with its origin at (0,0). It must not be changed
// once shared, and is then safe for concurrent use.
type Frame struct {
	Info
	Size image.Point

	rows    []Row
	derived sync.Map
}

// A Row is one line of pixels. Two rows are == exactly when their pixels are equal.
type Row struct{ pixels unique.Handle[string] }

// Pix returns four bytes a pixel: red, green, blue and 255.
func (r Row) Pix() string { return r.pixels.Value() }

// NewRow copies pix, which holds four bytes a pixel. It sets the fourth to 255 in place.
func NewRow(pix []byte) Row {
	for i := 3; i < len(pix); i += 4 {
		pix[i] = 255
	}
	// unique.Make clones a string that it keeps, so only new rows are copied.
	return Row{unique.Make(unsafe.String(unsafe.SliceData(pix), len(pix)))}
}

// New makes a frame of rows, which must be equally long and at least one. Fields
// of info that are left zero describe a plain screen with no bars at 160 dpi.
func New(rows []Row, info Info) *Frame {
	f := &Frame{Info: info, Size: image.Pt(len(rows[0].Pix())/4, len(rows)), rows: rows}
	if f.Input == (image.Point{}) {
		f.Input = f.Size
	}
	if f.Density == 0 {
		f.Density = 160
	}
	if f.App.Empty() {
		f.App = f.Bounds()
	}
	return f
}

// RowsOf reads the rows of a picture.
func RowsOf(img image.Image) []Row {
	const batch = 64 // converting in strips spares a second full-size copy
	bounds := img.Bounds()
	rows := make([]Row, 0, bounds.Dy())
	for top := bounds.Min.Y; top < bounds.Max.Y; top += batch {
		strip := imaging.Crop(img, image.Rect(bounds.Min.X, top, bounds.Max.X, top+batch))
		for y := range strip.Rect.Dy() {
			rows = append(rows, NewRow(strip.Pix[y*strip.Stride:][:4*bounds.Dx()]))
		}
	}
	return rows
}

// FromImage makes a frame of a picture that is not empty.
func FromImage(img image.Image, info Info) *Frame { return New(RowsOf(img), info) }

// Row returns line y.
func (f *Frame) Row(y int) Row { return f.rows[y] }

// Bounds is the whole frame.
func (f *Frame) Bounds() image.Rectangle { return image.Rectangle{Max: f.Size} }

// Px converts a length in dp to frame pixels.
func (f *Frame) Px(dp float64) int { return int(dp*float64(f.Density)/160 + 0.5) }

// At returns one pixel.
func (f *Frame) At(x, y int) color.NRGBA {
	p := f.rows[y].Pix()[4*x:]
	return color.NRGBA{R: p[0], G: p[1], B: p[2], A: 255}
}

// Image copies the part of the frame within r to a picture whose origin is (0,0).
func (f *Frame) Image(r image.Rectangle) *image.NRGBA {
	r = r.Intersect(f.Bounds())
	img := image.NewNRGBA(image.Rectangle{Max: r.Size()})
	for y := range r.Dy() {
		copy(img.Pix[y*img.Stride:], f.rows[r.Min.Y+y].Pix()[4*r.Min.X:4*r.Max.X])
	}
	return img
}

// ID names the frame's pixels: equal pictures have equal ids on every machine.
func (f *Frame) ID() string {
	type key struct{}
	return Derive(f, key{}, func() string {
		h := xxhash.New()
		for _, row := range f.rows {
			_, _ = h.WriteString(row.Pix())
		}
		return fmt.Sprintf("%dx%d-%016x", f.Size.X, f.Size.Y, h.Sum64())
	})
}

// Derive returns compute's result, which is worked out once for each frame and
// key and lives as long as the frame. Use a key of your own type, as with contexts.
func Derive[T any](f *Frame, key any, compute func() T) T {
	once, known := f.derived.Load(key)
	if !known {
		once, _ = f.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
