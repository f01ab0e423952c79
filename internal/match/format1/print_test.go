package format1

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

var densities = []int{120, 160, 213, 240, 280, 320, 420, 480, 560, 640}

// strip paints a small screen.
func strip(density int, t theme, info screen.Info, paint func(c *canvas)) *screen.Frame {
	c := sizedCanvas(100, 110, density, t)
	paint(c)
	return c.frame("9:41", info)
}

func assertSame(t *testing.T, want bool, a, b *screen.Frame, place ...any) {
	t.Helper()
	got := [...]bool{Same(a, b), Same(b, a), stored(t, PrintOf(a)).Matches(b), PrintOf(b).Matches(a)}
	assert.Equal(t, [...]bool{want, want, want, want}, got, fmt.Sprintln(place...))
}

func field(density int, th theme, lossy bool, text string, caret bool) *screen.Frame {
	return strip(density, th, screen.Info{Lossy: lossy}, func(c *canvas) { c.input(c.rect(4, 32, 92, 44), "Search", text, caret) })
}

func TestCaretBlinkIsTheSameFrame(t *testing.T) {
	t.Parallel()
	for i, density := range densities {
		th := themes[i%len(themes)]
		at := func(text string, caret bool) *screen.Frame { return field(density, th, false, text, caret) }
		assertSame(t, true, at("pay", true), at("pay", false), density)
		assertSame(t, false, at("pay", true), at("pay ", true), density, "the caret moved")
		for _, thin := range []string{"l", "I", "1", "|", "."} {
			assertSame(t, false, at("pay", true), at("pay"+thin, false), density, thin)
		}
	}
}

func TestLiveFramesSeeThroughACaretOnAHintOrInJPEG(t *testing.T) {
	t.Parallel()
	for i, density := range []int{160, 280, 420} {
		th := themes[i]
		assert.True(t, Same(field(density, th, false, "", true), field(density, th, false, "", false)), "hint at %d", density)
		lit := field(density, th, true, "pay", true)
		assert.True(t, Same(lit, field(density, th, true, "pay", false)), "JPEG at %d", density)
		for _, text := range []string{"payl", "pay|", "pay.", "pav"} {
			assertSame(t, false, lit, field(density, th, true, text, false), density, text)
			assertSame(t, false, lit, field(density, th, true, text, true), density, text)
		}
	}
}

// At some size a thin letter is exactly as wide and tall as a caret.
func TestThinLettersAreNeverCarets(t *testing.T) {
	t.Parallel()
	for _, density := range []int{160, 213, 320} {
		for size := 12; size <= 40; size++ {
			lossy := density == 160 && size%2 == 0
			line := func(text string) *screen.Frame {
				return strip(density, themes[1], screen.Info{Lossy: lossy}, func(c *canvas) { c.text(c.rect(20, 30, 70, 50), size, c.ink, text) })
			}
			for _, before := range []string{"", "a"} {
				was := line(before)
				for _, thin := range []string{"l", "|"} {
					assertSame(t, false, was, line(before+thin), density, size, before+thin)
				}
			}
		}
	}
}

func TestOtherBarsAreNotCarets(t *testing.T) {
	t.Parallel()
	type bars [][4]int
	for name, pair := range map[string][2]bars{
		"a divider appears":         {nil, {{50, 40, 1, 24}}},
		"an indicator appears":      {nil, {{50, 40, 4, 24}}},
		"a row is marked":           {nil, {{2, 40, 2, 24}}},
		"a progress bar starts":     {nil, {{20, 40, 2, 4}}},
		"a progress bar grows":      {{{20, 40, 30, 20}}, {{20, 40, 32, 20}}},
		"a slider's handle moves":   {{{30, 40, 2, 24}}, {{60, 40, 2, 24}}},
		"a level rises":             {{{30, 44, 2, 20}}, {{30, 40, 2, 24}}},
		"a mark appears on a track": {{{10, 50, 80, 2}}, {{10, 50, 80, 2}, {50, 40, 2, 24}}},
		"a waveform grows":          {{{30, 40, 2, 24}}, {{30, 40, 2, 24}, {60, 40, 2, 24}}},
		"two bars appear":           {nil, {{30, 40, 2, 24}, {60, 40, 2, 24}}},
	} {
		for _, density := range []int{160, 240, 420} {
			paint := func(list bars) *screen.Frame {
				return strip(density, themes[0], screen.Info{}, func(c *canvas) {
					for _, b := range list {
						c.fill(c.rect(b[0], b[1], b[2], b[3]), c.accent)
					}
				})
			}
			assertSame(t, false, paint(pair[0]), paint(pair[1]), name, density)
		}
	}
}

func TestAnyOnePixelIsAnotherFrame(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	f := field(160, themes[0], false, "pay", true)
	for range 300 {
		img := f.Image(f.Bounds())
		at := image.Pt(rng.IntN(f.Size.X), rng.IntN(f.Size.Y))
		img.Pix[img.PixOffset(at.X, at.Y)+rng.IntN(3)] ^= 1
		assertSame(t, !at.In(f.App), f, screen.FromImage(img, f.Info), at)
	}
}

// with returns a frame with f's pixels and other facts.
func with(f *screen.Frame, change func(*screen.Info)) *screen.Frame {
	info := f.Info
	change(&info)
	return screen.FromImage(f.Image(f.Bounds()), info)
}

func TestWhatTheDeviceSays(t *testing.T) {
	t.Parallel()
	f := field(160, themes[0], false, "pay", false)
	assertSame(t, true, f, with(f, func(i *screen.Info) { i.Activity = "" }))
	assertSame(t, false, f, with(f, func(i *screen.Info) { i.Activity = "com.example/.Other" }))
	assertSame(t, false, f, field(240, themes[0], false, "pay", false))
	assertSame(t, true, f, with(f, func(i *screen.Info) { i.App = image.Rectangle{} }))

	img := f.Image(f.Bounds())
	img.Pix[0]++ // in the status bar
	unknownBars := screen.FromImage(img, screen.Info{})
	assert.True(t, Same(f, unknownBars))
	assert.True(t, PrintOf(f).Matches(unknownBars))

	assert.Equal(t, missBars, PrintOf(f).Check(with(f, func(i *screen.Info) { i.App.Min.Y = 10 })))
	assert.Equal(t, missFormat, PrintOf(f).Check(field(160, themes[0], true, "pay", false)))
	assert.Equal(t, missEmpty, Print{}.Check(f))
}

func TestPrintText(t *testing.T) {
	t.Parallel()
	p := PrintOf(field(280, themes[0], true, "pay", true))
	require.Equal(t, p, stored(t, p))
	for _, text := range []string{"", "1x1@160", "1x1@160 png 0,0,1,1 0 0 0", p.String() + " 0"} {
		assert.Error(t, new(Print).UnmarshalText([]byte(text)), text)
	}
}
