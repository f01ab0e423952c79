package adb_test

import (
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func TestCaptureIsExactOnEveryRelease(t *testing.T) {
	type c struct {
		phone  sim.PhoneOptions
		format adb.Format
	}
	const noise = "capture from screenshot!\n"
	each(t, map[string]c{
		"6 png":         {sim.PhoneOptions{API: 23}, ""},
		"6 raw":         {sim.PhoneOptions{API: 23, CaptureNoise: noise}, adb.Raw},
		"8 short head":  {sim.PhoneOptions{API: 26, PixelFormat: sim.RGBX8888}, ""},
		"9 bgra":        {sim.PhoneOptions{API: 28, PixelFormat: sim.BGRA8888}, ""},
		"10 rgb":        {sim.PhoneOptions{API: 29, PixelFormat: sim.RGB888}, adb.Raw},
		"11 noise gzip": {sim.PhoneOptions{API: 30, CaptureNoise: noise}, ""},
		"13 noise png":  {sim.PhoneOptions{API: 33, CaptureNoise: noise}, adb.PNG},
		"14 no gzip":    {sim.PhoneOptions{Without: []string{"gzip"}}, ""},
		"16":            {sim.PhoneOptions{API: 36}, adb.Gzip},
	}, func(t *testing.T, c c) {
		c.phone.Screen = sim.Home
		b, d := open(t, c.phone, adb.Options{Format: c.format})
		before := time.Now()
		frame := capture(t, d)
		b.requireShows(t, frame)
		assert.Equal(t, image.Pt(360, 800), frame.Input)
		assert.Equal(t, 160, frame.Density)
		assert.True(t, strings.HasPrefix(frame.Activity, sim.App+"/"), frame.Activity)
		assert.NotContains(t, frame.Activity, "}")
		assert.Contains(t, frame.Window, sim.App)
		assert.False(t, b.Center("clock").In(frame.App))
		assert.True(t, b.Box("Sign out button").In(frame.App))
		assert.Less(t, frame.App.Max.Y, 800)
		assert.False(t, frame.Lossy)
		assert.False(t, frame.Taken.Before(before))
		assert.WithinRange(t, frame.Arrived, frame.Taken, time.Now())
	})
}

func TestGeometryFollowsEachFrame(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.SignIn}, adb.Options{})
	for turns, want := range []image.Point{{360, 800}, {800, 360}, {360, 800}} {
		b.Rotate(turns)
		frame := capture(t, d)
		assert.Equal(t, want, frame.Size)
		assert.Equal(t, want, frame.Input)
	}
	assert.Empty(t, capture(t, d).Keyboard)
	require.NoError(t, d.Tap(t.Context(), b.Center("Email field")))
	assert.True(t, b.Center("keyboard").In(capture(t, d).Keyboard))
}

func TestOverrideSize(t *testing.T) {
	each(t, map[string]int{"captured at the panel's size": 26, "captured at the override": 28}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api, Size: image.Pt(360, 800), Override: image.Pt(180, 400), Screen: sim.Home}, adb.Options{})
		frame := capture(t, d)
		b.requireShows(t, frame)
		assert.Equal(t, image.Pt(180, 400), frame.Input)
		assert.Equal(t, frame.Size.X, frame.Px(360))
		assert.Equal(t, frame.Size.X, frame.App.Dx())
	})
}

func TestFoldableIsCapturedOnItsLitPanel(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Foldable: true, Screen: sim.Home}, adb.Options{})
	b.requireShows(t, capture(t, d))
	b.Fold()
	b.requireShows(t, capture(t, d))
}

func TestSecondDisplayIsCapturedAndTouched(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Display: 2, Screen: sim.Home}, adb.Options{DisplayID: 2})
	frame := capture(t, d)
	b.requireShows(t, frame)
	assert.Contains(t, frame.Activity, sim.App)
	require.NoError(t, d.Tap(t.Context(), b.Center("Map button")))
	assert.Equal(t, []string{"Map button"}, b.Facts().Taps)

	_, err := b.tryOpen(t, adb.Options{DisplayID: 5})
	assert.ErrorContains(t, err, "no display 5")
}

func TestSecureWindow(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34, "15": 35}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api, Screen: sim.Wallet}, adb.Options{})
		frame, err := d.Capture(t.Context())
		if api < 35 {
			assert.ErrorIs(t, err, adb.ErrSecure)
			return
		}
		require.NoError(t, err)
		assert.ErrorIs(t, adb.Unseen(frame), adb.ErrSecure)
		b.Toast("Copied")
		assert.ErrorIs(t, adb.Unseen(capture(t, d)), adb.ErrSecure, "under an overlay")
		b.Show(sim.Home)
		assert.NoError(t, adb.Unseen(capture(t, d)))
	})
}

func TestBlackIsNotCalledSecure(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Video: true}}, adb.Options{})
	err := adb.Unseen(capture(t, d))
	assert.ErrorIs(t, err, adb.ErrBlack)
	assert.NotContains(t, err.Error(), "secure")
	b.Toast("Buffering")
	assert.NoError(t, adb.Unseen(capture(t, d)), "a few words on black can be read")

	b.FailNth("screencap", 0, sim.Fault{Exit: 1})
	_, err = d.Capture(t.Context())
	assert.ErrorIs(t, err, adb.ErrBlack)
	assert.NotErrorIs(t, err, adb.ErrSecure)
}

func TestAnUnknownPixelFormatIsCapturedAsPNG(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.Home, PixelFormat: 43}, adb.Options{})
	b.requireShows(t, capture(t, d))
}

func TestWindowsAreReadOnlyForNewPixelsAndOneAtATime(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.Home}, adb.Options{})
	var dumps, running atomic.Int32
	b.InterceptLine(func(line string) sim.Fault {
		if !strings.Contains(line, "InsetsSource") {
			return sim.Fault{}
		}
		dumps.Add(1)
		return sim.Fault{}
	})
	began := time.Now()
	for range 20 {
		capture(t, d)
	}
	assert.LessOrEqual(t, int(dumps.Load()), 3+int(time.Since(began).Seconds()))
	b.Show(sim.Trains)
	assert.Contains(t, capture(t, d).Activity, "Trains")

	var overlaps atomic.Int32
	b.Intercept(func(command string) sim.Fault {
		if command == "dumpsys window displays" {
			overlaps.Add(running.Add(1) - 1)
			time.Sleep(5 * time.Millisecond)
			running.Add(-1)
		}
		return sim.Fault{}
	})
	b.SetQuirks(sim.Quirks{Ticker: true})
	var captures sync.WaitGroup
	for range 8 {
		captures.Go(func() { capture(t, d) })
	}
	captures.Wait()
	assert.LessOrEqual(t, int(overlaps.Load()), 1, "only the look before a keep-awake key may overlap")
}

func TestFailedCaptureIsRetriedThenNamed(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.FailNth("screencap", 1, sim.Fault{Stdout: "\x68\x01\x00\x00\x20\x03\x00\x00\x01\x00\x00\x00 and then nothing"})
	b.requireShows(t, capture(t, d))

	b.FailNth("screencap", 0, sim.Fault{Stderr: "out of memory", Exit: 1})
	frame, err := d.Capture(t.Context())
	assert.Nil(t, frame)
	assert.ErrorContains(t, err, "out of memory")
	assert.NotErrorIs(t, err, adb.ErrSecure)
}

func TestWindowsThatCannotBeReadHideNothing(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Rotation: 1}, adb.Options{})
	b.FailNth("dumpsys window", 0, sim.Fault{Stdout: "something new\n"})
	frame := capture(t, d)
	assert.Equal(t, image.Pt(800, 360), frame.Input)
	assert.Equal(t, frame.Bounds(), frame.App)
	assert.Empty(t, frame.Activity)
}

func TestCaptureWakesAScreenThatFellAsleep(t *testing.T) {
	each(t, map[string]int{"9": 28, "14": 34}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api, Screen: sim.Home}, adb.Options{})
		b.Sleep()
		frame := capture(t, d)
		assert.Equal(t, sim.Home, b.Facts().Screen)
		b.requireShows(t, frame)
	})
}

func TestJPEGIsTakenOnlyWhenItWinsAndThenForEveryFrame(t *testing.T) {
	each(t, map[string]bool{"gzip is slow": true, "JPEG is slow": false}, func(t *testing.T, wins bool) {
		b := newTestPhone(t, sim.PhoneOptions{API: 36, Size: image.Pt(90, 200)})
		b.Intercept(func(command string) sim.Fault {
			switch jpeg := strings.HasSuffix(command, " -j"); {
			case jpeg && !wins:
				return sim.Fault{Hang: true}
			case !jpeg && wins && strings.HasPrefix(command, "screencap"):
				return sim.Fault{Delay: 1500 * time.Millisecond}
			}
			return sim.Fault{}
		})
		for range 2 {
			d, err := b.tryOpen(t, adb.Options{})
			require.NoError(t, err)
			var captures sync.WaitGroup
			for range 3 {
				captures.Go(func() {
					if frame, err := d.Capture(t.Context()); assert.NoError(t, err) {
						assert.Equal(t, wins, frame.Lossy)
					}
				})
			}
			captures.Wait()
		}
	})
}

func BenchmarkCapture(b *testing.B) {
	for _, format := range []adb.Format{adb.Raw, adb.Gzip, adb.PNG, adb.JPEG} {
		b.Run(string(format), func(b *testing.B) {
			_, d := open(b, sim.PhoneOptions{API: 36, Size: image.Pt(1080, 2400), Screen: sim.Trains, Costs: sim.USB}, adb.Options{Format: format})
			b.ReportAllocs()
			for b.Loop() {
				capture(b, d)
			}
		})
	}
}
