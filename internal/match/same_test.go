package match

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

var densities = []int{160, 213, 240, 280, 320, 420, 480, 560, 640}

// strip paints a small screen.
func strip(density int, t theme, info screen.Info, paint func(c *canvas)) *screen.Frame {
	c := sizedCanvas(100, 110, density, t)
	paint(c)
	return c.frame("9:41", info)
}

func matches(t *testing.T, recorded, f *screen.Frame) bool {
	return stored(t, FingerprintOf(recorded)).Check(f) == nil
}

func assertSame(t *testing.T, want bool, a, b *screen.Frame, place ...any) {
	t.Helper()
	got := [...]bool{Same(a, b), Same(b, a), matches(t, a, b), matches(t, b, a)}
	assert.Equal(t, [...]bool{want, want, want, want}, got, fmt.Sprintln(place...))
}

func field(density int, th theme, lossy bool, text string, caret bool) *screen.Frame {
	return strip(density, th, screen.Info{Lossy: lossy}, func(c *canvas) { c.input(c.rect(4, 32, 92, 44), "Search", text, caret) })
}

func TestACaretOfAnyKindIsNoChange(t *testing.T) {
	t.Parallel()
	for i, density := range densities {
		for _, style := range caretStyles {
			at := func(text string, caret bool) *screen.Frame {
				return strip(density, themes[i%len(themes)], screen.Info{}, func(c *canvas) {
					c.caretStyle = style
					c.input(c.rect(4, 32, 92, 44), "Search", text, caret)
				})
			}
			for _, text := range []string{"", "elf", "uk", "pay", "a4"} {
				lit, unlit := at(text, true), at(text, false)
				place := fmt.Sprint(density, style, text)
				if style.over { // what it hides cannot be checked against a fingerprint
					assert.True(t, Same(lit, unlit) && matches(t, lit, unlit), place)
				} else {
					assertSame(t, true, lit, unlit, place)
				}
				bar, ok := Caret(unlit, lit)
				assert.True(t, ok && bar.Dy() == lit.Px(21), place)
			}
			lit := at("pay", true)
			assertSame(t, false, lit, at("pay ", true), density, style, "the caret moved")
			for _, thin := range []string{"l", "I", "1", "|", "."} {
				assertSame(t, false, lit, at("pay"+thin, false), density, style, thin)
			}
		}
	}
}

func TestACaretBesideOtherChanges(t *testing.T) {
	t.Parallel()
	at := func(text, count string, caret bool) *screen.Frame {
		return strip(420, themes[0], screen.Info{}, func(c *canvas) {
			c.input(c.rect(4, 32, 92, 44), "Search", text, caret)
			c.text(c.rect(70, 44, 20, 20), 12, c.ink, count)
		})
	}
	changes := Changes(at("a", "7", false), at("a", "8", true))
	require.Len(t, changes, 1)
	assert.Greater(t, changes[0].Min.X, 69*420/160)

	_, ok := Caret(at("", "", false), at("ab", "", true))
	assert.True(t, ok, "with new text")
	_, ok = Caret(at("", "", false), at("all", "", false))
	assert.False(t, ok)
}

func TestCapturedFramesSeeThroughACaretInJPEG(t *testing.T) {
	t.Parallel()
	for i, density := range []int{160, 280, 420} {
		th := themes[i]
		lit := field(density, th, true, "pay", true)
		assert.True(t, Same(lit, field(density, th, true, "pay", false)), density)
		for _, text := range []string{"payl", "pay|", "pay.", "pav"} {
			assertSame(t, false, lit, field(density, th, true, text, false), density, text)
			assertSame(t, false, lit, field(density, th, true, text, true), density, text)
		}
	}
}

func TestOneDigitIsAnotherFrame(t *testing.T) {
	t.Parallel()
	for _, density := range []int{160, 280, 420} {
		var frames []*screen.Frame
		for _, text := range strings.Fields("1.0 1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.8 1.9 1,9 19 -1.9") {
			f := strip(density, themes[0], screen.Info{}, func(c *canvas) { c.text(c.rect(10, 40, 80, 20), 10, rgb(150, 150, 150), text) })
			for _, other := range frames {
				assertSame(t, false, f, other, density, text)
			}
			frames = append(frames, f)
		}
	}
}

func TestScrollBars(t *testing.T) {
	t.Parallel()
	for i, density := range densities {
		paint := func(more func(c *canvas)) *screen.Frame {
			return strip(density, themes[i%len(themes)], screen.Info{}, func(c *canvas) {
				c.fill(c.rect(10, 28, 70, 52), c.surface)
				c.text(c.rect(16, 40, 40, 20), 14, c.ink, "List")
				more(c)
			})
		}
		bare := paint(func(*canvas) {})
		for name, place := range map[string]func(*canvas) image.Rectangle{
			"right": func(c *canvas) image.Rectangle { return c.rect(96, 30, 4, 40) },
			"left":  func(c *canvas) image.Rectangle { return c.rect(0, 30, 4, 40) },
			"in a sheet": func(c *canvas) image.Rectangle {
				return c.rect(0, 34, 4, 40).Add(image.Pt(c.px(10)+c.px(70)-c.px(4), 0))
			},
			"horizontal": func(c *canvas) image.Rectangle { return c.rect(20, 76, 40, 4) },
		} {
			at := func(alpha uint8) *screen.Frame { return paint(func(c *canvas) { c.scrollBar(place(c), alpha) }) }
			assertSame(t, true, bare, at(132), density, name)
			assertSame(t, true, at(60), at(132), density, name)
		}
		progress := func(done int) *screen.Frame {
			return paint(func(c *canvas) {
				c.scrollBar(c.rect(12, 68, 64, 4), 60)
				c.scrollBar(c.rect(12, 68, done, 4), 160)
			})
		}
		assertSame(t, false, progress(4), progress(34), density, "a grey progress bar")
	}
}

func TestTheKeyboardsOwnPixels(t *testing.T) {
	t.Parallel()
	typing := func(keys string) *screen.Frame {
		keyboard := image.Rect(0, 60, 100, 110)
		return strip(160, themes[0], screen.Info{Keyboard: keyboard}, func(c *canvas) { c.button(keyboard, c.accent, keys) })
	}
	assertSame(t, true, typing("qwe"), typing("QWE"))
	assertSame(t, false, typing("qwe"), strip(160, themes[0], screen.Info{}, func(*canvas) {}), "it has gone")
	assertSame(t, true, typing("qwe"), with(typing("qwe"), func(i *screen.Info) { i.Keyboard = image.Rectangle{} }), "its place is unknown")
}

func TestFlatColours(t *testing.T) {
	t.Parallel()
	flat := func(level uint8) *screen.Frame {
		return strip(160, theme{paper: rgb(level, level, level)}, screen.Info{}, func(*canvas) {})
	}
	assertSame(t, true, flat(255), flat(252))
	assertSame(t, false, flat(255), flat(240))
}

func TestChangesAreSeparateTightBoxes(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	blank := strip(320, themes[0], screen.Info{}, func(*canvas) {})
	for range 100 {
		var want Areas
		for _, left := range []int{10, 100} {
			corner := image.Pt(left+rng.IntN(20), 50+rng.IntN(60))
			want = append(want, image.Rectangle{corner, corner.Add(image.Pt(10+rng.IntN(40), 1+rng.IntN(40)))})
		}
		assert.ElementsMatch(t, want, Changes(blank, strip(320, themes[0], screen.Info{}, func(c *canvas) {
			c.fill(want[0], c.accent)
			c.fill(want[1], c.accent)
		})))
	}
}

// At some size a thin letter is exactly as wide and tall as a caret.
func TestThinLettersAreNeverCarets(t *testing.T) {
	t.Parallel()
	for _, density := range []int{160, 213, 320} {
		for size := 12; size <= 40; size += 2 {
			lossy := density == 160 && size%4 == 0
			line := func(text string) *screen.Frame {
				return strip(density, themes[1], screen.Info{Lossy: lossy}, func(c *canvas) { c.text(c.rect(20, 30, 70, 50), size, c.ink, text) })
			}
			for _, before := range []string{"", "a"} {
				was := line(before)
				for _, thin := range []string{"l", "I"} {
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
		"an indicator appears":    {nil, {{50, 40, 4, 24}}},
		"a row is marked":         {nil, {{2, 40, 2, 24}}},
		"a progress bar starts":   {nil, {{20, 40, 2, 4}}},
		"a progress bar grows":    {{{20, 40, 30, 20}}, {{20, 40, 32, 20}}},
		"a slider's handle moves": {{{30, 40, 2, 24}}, {{60, 40, 2, 24}}},
		"a level rises":           {{{30, 44, 2, 20}}, {{30, 40, 2, 24}}},
		"a waveform grows":        {{{30, 40, 2, 24}}, {{30, 40, 2, 24}, {35, 40, 2, 24}}},
		"a tab is selected":       {nil, {{10, 60, 60, 4}}},
		"two bars appear":         {nil, {{30, 40, 2, 24}, {60, 40, 2, 24}}},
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
	img.Pix[0] += 100 // in the status bar
	unknownBars := screen.FromImage(img, screen.Info{})
	assert.True(t, Same(f, unknownBars))
	assert.True(t, matches(t, f, unknownBars))

	assert.Equal(t, errBars, FingerprintOf(f).Check(with(f, func(i *screen.Info) { i.App.Min.Y = 10 })))
	assert.Equal(t, errFormat, FingerprintOf(f).Check(field(160, themes[0], true, "pay", false)))
	assert.Equal(t, errEmpty, Fingerprint{}.Check(f))
}

func TestFingerprintText(t *testing.T) {
	t.Parallel()
	p := FingerprintOf(field(280, themes[0], true, "pay", true))
	require.Equal(t, p, stored(t, p))
	good, _ := p.MarshalText()
	for _, text := range []string{"", "1x1@160", "1x1@160 png 0,0,1,1 0 0 0", string(good) + " 0", string(good[:len(good)-5])} {
		assert.Error(t, new(Fingerprint).UnmarshalText([]byte(text)), text)
	}
}

func FuzzFingerprint(f *testing.F) {
	frame := field(160, themes[0], false, "pay", true)
	seed, _ := FingerprintOf(frame).MarshalText()
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		var p Fingerprint
		if p.UnmarshalText(text) == nil {
			changes, err := p.Changes(frame)
			assert.Equal(t, err == nil && len(changes) == 0, p.Check(frame) == nil)
		}
	})
}
