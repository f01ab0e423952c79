package adb_test

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func (k setup) openOn(t *testing.T, screen sim.Screen) (*testPhone, *adb.Device) {
	b, d := k.open(t, sim.Quirks{}, adb.Options{})
	b.Show(screen)
	return b, d
}

func TestDragMovesTheDistanceAsked(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.openOn(t, sim.Trains)
		// The first lands on a Book button, from which the list must take the gesture.
		starts := []image.Point{b.Center("Book button of Lyon"), {100, 700}, {100, 700}}
		for i, distance := range []int{200, 50, 600} {
			from := b.Facts().Scroll
			require.NoError(t, d.Drag(t.Context(), starts[i], starts[i].Sub(image.Pt(0, distance))))
			eventually(t, func() bool { return len(b.Facts().Strokes) == i+1 })
			assert.InDelta(t, distance, b.Facts().Scroll-from, max(float64(distance)*0.04, 3))
		}
		assert.Empty(t, b.Facts().Taps)
	})
}

func TestDragTurnsAPager(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.open(t, sim.Quirks{Pager: true}, adb.Options{})
		b.Show(sim.Home)
		from := b.Center("Coast card")
		require.NoError(t, d.Drag(t.Context(), from, from.Sub(image.Pt(200, 0))))
		eventually(t, func() bool { return len(b.Facts().Strokes) == 1 })
		assert.Equal(t, 232, b.Facts().Carousel)
	})
}

func TestSwipeFlings(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 34}.openOn(t, sim.Trains)
	require.NoError(t, d.Swipe(t.Context(), image.Pt(100, 700), image.Pt(100, 400), 100*time.Millisecond))
	assert.True(t, b.Facts().Strokes[0].Flung)
	assert.Error(t, d.Swipe(t.Context(), image.Pt(1, 1), image.Pt(2, 2), time.Hour))
}

func TestHeldGestures(t *testing.T) {
	each(t, map[string]setup{"8": {api: 26}, "6 scrcpy": {api: 23, scrcpy: true}, "11": {api: 30}, "14": {api: 34}}, func(t *testing.T, k setup) {
		b, d := k.openOn(t, sim.Map)
		did := func(gesture string) func() bool {
			return func() bool { all := b.Facts().Gestures; return len(all) > 0 && all[len(all)-1] == gesture }
		}
		require.NoError(t, d.LongPress(t.Context(), b.Center("map"), time.Second))
		eventually(t, did("long press map"))
		require.NoError(t, d.DragAndDrop(t.Context(), b.Center("pin"), b.Center("drop zone")))
		eventually(t, did("drag pin to drop zone"))
	})
}

func TestDoubleTapIsOneRequest(t *testing.T) {
	each(t, setups, func(t *testing.T, k setup) {
		b, d := k.openOn(t, sim.Map)
		require.NoError(t, d.DoubleTap(t.Context(), b.Center("map")))
		eventually(t, func() bool { return len(b.Facts().Strokes) == 2 })
		assert.LessOrEqual(t, b.sent("input tap"), 1)
	})
}

func TestPinch(t *testing.T) {
	each(t, map[string]bool{"with scrcpy-server": true, "without": false}, func(t *testing.T, scrcpy bool) {
		b, d := setup{api: 34, scrcpy: scrcpy}.openOn(t, sim.Map)
		c, step := b.Center("map"), image.Pt(30, 0)
		err := d.Pinch(t.Context(), [2]image.Point{c.Add(step), c.Add(step.Mul(3))}, [2]image.Point{c.Sub(step), c.Sub(step.Mul(3))}, 50*time.Millisecond)
		if !scrcpy {
			assert.ErrorContains(t, err, "doctor --fix")
			return
		}
		require.NoError(t, err)
		eventually(t, func() bool { return len(b.Facts().Gestures) > 0 })
		assert.Equal(t, []string{"pinch out"}, b.Facts().Gestures)
	})
}

func TestOldReleasesTapThroughScrcpy(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 30, scrcpy: true}.openOn(t, sim.Home)
	require.NoError(t, d.Tap(t.Context(), b.Center("Map button")))
	require.NoError(t, d.Press(t.Context(), []int{4}, 1))
	eventually(t, func() bool { return len(meaningful(b.Facts().Keys)) == 1 })
	assert.Equal(t, []string{"Map button"}, b.Facts().Taps)
	assert.Zero(t, b.sent("input tap"))
	b.leftAsFound(t, d)
}

func TestKeyCombinations(t *testing.T) {
	each(t, map[string]setup{"12 scrcpy": {api: 31, scrcpy: true}, "13": {api: 33}, "12": {api: 31}}, func(t *testing.T, k setup) {
		b, d := k.openOn(t, sim.Profile)
		b.replace(t, d, name, "Ada")
		err := d.Press(t.Context(), []int{113, 29}, 1)
		if k.api < 33 && !k.scrcpy {
			assert.ErrorContains(t, err, "doctor --fix")
			return
		}
		require.NoError(t, err)
		eventually(t, func() bool { return b.Facts().Caret == 0 || b.Facts().Keys[len(b.Facts().Keys)-1] == 29 })
		require.NoError(t, d.Press(t.Context(), []int{67}, 1))
		assert.Empty(t, b.Facts().Fields)
	})
}

func TestRefusedInputNamesTheOption(t *testing.T) {
	each(t, map[string]int{"10": 29, "14": 34}, func(t *testing.T, api int) {
		_, d := open(t, sim.PhoneOptions{API: api, DenyInput: true}, adb.Options{})
		assert.ErrorContains(t, d.Tap(t.Context(), image.Pt(1, 1)), "USB debugging (Security settings)")

		_, err := newTestPhone(t, sim.PhoneOptions{API: api, DenyInput: true, Asleep: true}).tryOpen(t, adb.Options{})
		assert.ErrorContains(t, err, "USB debugging (Security settings)")
		_, err = newTestPhone(t, sim.PhoneOptions{API: api, DenyInput: true}).tryOpen(t, adb.Options{NoAnimations: true})
		assert.ErrorContains(t, err, "USB debugging (Security settings)")
	})
}

func TestInputThatComplainsHasFailedWhateverItsStatus(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.FailNth("input tap", 0, sim.Fault{Stderr: "Error: Invalid arguments for command: tap\n"})
	assert.ErrorContains(t, d.Tap(t.Context(), image.Pt(1, 1)), "Invalid arguments")
}
