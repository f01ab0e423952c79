package ground

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	rules = []ImageRule{{}, {Pad: 28, MaxPixels: 1_000_000}, {Snap: 28, MinPixels: 78_400, MaxPixels: 2_000_000}, {MaxShort: 768, MaxLong: 2048}, {MaxPixels: 900_000}}

	conventions = []Convention{{}, {Scale: 1000}, {Scale: 1000, YFirst: true}, {Scale: 1}}
)

// randomLayout covers both orientations, crops and every rule.
func randomLayout(r *rand.Rand) (ImageRule, Layout) {
	source := image.Rect(0, 0, 320+r.IntN(3000), 320+r.IntN(3000)).Add(image.Pt(r.IntN(2)*r.IntN(500), r.IntN(2)*r.IntN(500)))
	rule := rules[r.IntN(len(rules))]
	return rule, rule.Fit(source, 0.4+1.6*r.Float64())
}

// write is what a perfect model says of a box of the frame.
func write(c Convention, l Layout, box image.Rectangle) []float64 {
	box = box.Sub(l.Source.Min)
	axis := func(v, source, content, prepared int) float64 {
		pixel := min(float64(v*content)/float64(source), float64(content-1))
		if c.Scale == 0 {
			return pixel
		}
		return pixel / float64(prepared-1) * c.Scale
	}
	x := func(v int) float64 { return axis(v, l.Source.Dx(), l.Content.X, l.Prepared.X) }
	y := func(v int) float64 { return axis(v, l.Source.Dy(), l.Content.Y, l.Prepared.Y) }
	if c.YFirst {
		return []float64{y(box.Min.Y), x(box.Min.X), y(box.Max.Y - 1), x(box.Max.X - 1)}
	}
	return []float64{x(box.Min.X), y(box.Min.Y), x(box.Max.X - 1), y(box.Max.Y - 1)}
}

func TestBoxRoundTrips(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		_, l := randomLayout(r)
		c := conventions[r.IntN(len(conventions))]
		corner := l.Source.Min.Add(image.Pt(r.IntN(l.Source.Dx()), r.IntN(l.Source.Dy())))
		want := image.Rectangle{corner, corner.Add(image.Pt(1+r.IntN(400), 1+r.IntN(400)))}.Intersect(l.Source)
		box, err := c.Box(write(c, l, want), l)
		require.NoError(t, err)
		got := l.ToFrame(box)
		onePixel := math.Ceil(max(l.Length(1), float64(l.Source.Dx())/float64(l.Content.X)))
		require.InDeltaSlice(t, []int{want.Min.X, want.Min.Y, want.Max.X, want.Max.Y}, []int{got.Min.X, got.Min.Y, got.Max.X, got.Max.Y}, onePixel, "%v in %+v", c, l)
	}
}

func TestPaddingIsNeverATarget(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		_, l := randomLayout(r)
		x, y := float64(l.Prepared.X-1-r.IntN(30)), float64(l.Prepared.Y-1-r.IntN(30))
		box, err := Convention{Point: true}.Box([]float64{x, y}, l)
		require.NoError(t, err)
		require.True(t, !box.Empty() && box.In(image.Rectangle{Max: l.Content}) && l.ToFrame(box).In(l.Source), "%v in %+v", box, l)
	}
}

func TestProvidersLeaveAFittedPictureAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		rule, l := randomLayout(r)
		require.Equal(t, l.Prepared, rule.Fit(image.Rectangle{Max: l.Prepared}, 1).Prepared, "%+v under %+v", l, rule)
	}
}

func TestDefaultSize(t *testing.T) {
	for _, c := range []struct {
		frame   image.Point
		density int
		shrink  float64
		want    image.Point
	}{
		{image.Pt(1080, 2400), 420, 0, image.Pt(720, 1600)},
		{image.Pt(2400, 1080), 420, 0, image.Pt(1600, 720)},
		{image.Pt(1440, 3120), 560, 0, image.Pt(720, 1560)},
		{image.Pt(720, 1280), 320, 0, image.Pt(720, 1280)},
		{image.Pt(320, 480), 160, 0, image.Pt(320, 480)},
		{image.Pt(1080, 2400), 420, 1, image.Pt(1080, 2400)},
		{image.Pt(1080, 2400), 420, 4, image.Pt(270, 600)},
	} {
		assert.Equal(t, c.want, ImageRule{}.Fit(image.Rectangle{Max: c.frame}, Zoom(c.density, c.shrink)).Prepared, "%+v", c)
	}
}

func TestShapePadsWithWhiteAtTheRightAndBottom(t *testing.T) {
	red, white := color.NRGBA{200, 0, 0, 255}, color.NRGBA{255, 255, 255, 255}
	img := new(Resizer).Draw(ImageRule{Pad: 28}.Fit(image.Rect(0, 0, 60, 100), 0.5), func(int) string { return string(imaging.New(60, 1, red).Pix) })
	assert.Equal(t, image.Pt(56, 56), img.Rect.Size())
	assert.Equal(t, []color.NRGBA{red, red, white, white}, []color.NRGBA{img.NRGBAAt(0, 0), img.NRGBAAt(29, 49), img.NRGBAAt(30, 49), img.NRGBAAt(29, 50)})
}

func TestToDevice(t *testing.T) {
	frame, override := image.Pt(1080, 2400), image.Pt(720, 1600)
	assert.Equal(t, image.Pt(333, 777), ToDevice(image.Pt(333, 777), frame, frame))
	assert.Equal(t, image.Pt(360, 800), ToDevice(image.Pt(540, 1200), frame, override))
	assert.Equal(t, image.Pt(719, 1599), ToDevice(image.Pt(1079, 2399), frame, override))
	assert.Equal(t, image.Pt(0, 1599), ToDevice(image.Pt(-40, 9000), frame, override))
}

func TestAroundKeepsItsMiddleAtAnEdge(t *testing.T) {
	assert.Equal(t, image.Rect(0, 40, 7, 61), Around(image.Pt(3, 50), 10, image.Rect(0, 0, 100, 100)))
	assert.Equal(t, image.Rect(99, 0, 100, 1), Around(image.Pt(99, 0), 10, image.Rect(0, 0, 100, 100)))
}

func TestParseConvention(t *testing.T) {
	for _, c := range append(conventions, Convention{Point: true, YFirst: true, Scale: 100}) {
		parsed, err := ParseConvention(c.String())
		require.NoError(t, err)
		assert.Equal(t, c, parsed)
	}
	parsed, err := ParseConvention(" BBox, YX, 1000 ")
	require.NoError(t, err)
	assert.Equal(t, Convention{YFirst: true, Scale: 1000}, parsed)
	for _, bad := range []string{"", "box,xy", "box,xy,0", "box,zz,1000", "ring,xy,1", "box,xy,-1", "box,xy,1000,1"} {
		_, err := ParseConvention(bad)
		assert.ErrorContains(t, err, `as in "box,xy,1000"`, bad)
	}
}

func FuzzBoxStaysOnTheFrame(f *testing.F) {
	f.Add(uint64(1), 10.0, 20.0, 300.0, 400.0)
	f.Add(uint64(2), math.NaN(), 0.0, math.Inf(1), 1.0)
	f.Fuzz(func(t *testing.T, seed uint64, a, b, c, d float64) {
		_, l := randomLayout(rand.New(rand.NewPCG(seed, 0)))
		for _, convention := range conventions {
			if box, err := convention.Box([]float64{a, b, c, d}, l); err == nil {
				require.True(t, !box.Empty() && l.ToFrame(box).In(l.Source), "%v", box)
			}
		}
	})
}
