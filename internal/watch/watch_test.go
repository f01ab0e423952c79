package watch

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/internal/clock"
	"droidscene/screen"
)

const ms = time.Millisecond

var shipped = Limits{Still: 120 * ms, Settle: 4 * time.Second, Motion: 15 * time.Second, Watch: 2 * time.Second, Retry: 5 * time.Second}

var (
	page   = image.Rect(0, 100, 360, 700)
	corner = image.Rect(300, 30, 340, 50)
	button = image.Rect(20, 720, 140, 764)
)

// A picture is the grey of some boxes.
type picture map[image.Rectangle]int

func (p picture) frame() *screen.Frame {
	img := image.NewGray(image.Rect(0, 0, 360, 800))
	for box, shade := range p {
		draw.Draw(img, box, image.NewUniform(color.Gray{Y: uint8(40 + shade*37%211)}), image.Point{}, draw.Src)
	}
	return screen.FromImage(img, screen.Info{})
}

// watching runs a test on a screen that is a function of the time since the start.
func watching(t *testing.T, shows func(time.Duration) picture, test func(*testing.T, *Watcher)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		w := New(func(ctx context.Context) (*screen.Frame, error) {
			return shows(time.Since(began)).frame(), clock.Sleep(ctx, 300*ms)
		}, shipped, NewSlots())
		defer w.Stop()
		test(t, w)
	})
}

func await(t *testing.T, w *Watcher, purpose Purpose) time.Duration {
	t.Helper()
	_, err := w.Await(t.Context(), Need{Purpose: purpose})
	require.NoError(t, err)
	return w.Delay(time.Now())
}

// tapAt watches until the time given, and then says that the button was tapped.
func tapAt(t *testing.T, w *Watcher, at time.Duration) {
	t.Helper()
	require.NoError(t, w.Sleep(t.Context(), at, nil))
	w.Acted(Action{Within: shipped.Watch, Touched: button}, time.Now())
}

func TestAnActionsEffect(t *testing.T) {
	const tap = 4 * time.Second
	after := func(now, delay time.Duration) int { return min(1, max(0, int(now-tap-delay))) }
	for name, c := range map[string]struct {
		shows   func(time.Duration) picture
		want    Effect
		ignored bool
	}{
		"a new page":    {shows: func(now time.Duration) picture { return picture{page: after(now, 1500*ms)} }, want: Shown},
		"a grey button": {shows: func(now time.Duration) picture { return picture{button: after(now, 0)} }, want: Slight},
		"nothing":       {shows: func(time.Duration) picture { return picture{} }, want: Absent, ignored: true},
		"a ripple":      {shows: func(now time.Duration) picture { return picture{button: after(now, -1) - after(now, 60*ms)} }, want: Absent},
		"a countdown":   {shows: func(now time.Duration) picture { return picture{corner: int(now / time.Second)} }, want: Absent},
		"a video":       {shows: func(now time.Duration) picture { return picture{page.Union(button): int(now / (33 * ms))} }, want: Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			watching(t, c.shows, func(t *testing.T, w *Watcher) {
				tapAt(t, w, tap)
				await(t, w, ToLook)
				assert.Equal(t, c.want, w.Effect())
				assert.Equal(t, c.ignored, w.Unanswered())
			})
		})
	}
}

func TestOnlyMotionThatBeganAfterTheActionIsWaitedOut(t *testing.T) {
	for name, c := range map[string]struct{ begins, frameTime, act, judge time.Duration }{
		"a spinner from before":  {0, 83 * ms, 0, shipped.Watch},
		"a spinner from after":   {3100 * ms, 83 * ms, shipped.Settle, shipped.Motion},
		"slow dots from after":   {3100 * ms, 400 * ms, 0, shipped.Motion},
		"a countdown from after": {3100 * ms, time.Second, 0, shipped.Watch},
	} {
		t.Run(name, func(t *testing.T) {
			shows := func(now time.Duration) picture {
				return picture{page: min(1, int(now/(3100*ms))), corner: int(max(0, now-c.begins) / c.frameTime)}
			}
			watching(t, shows, func(t *testing.T, w *Watcher) {
				tapAt(t, w, 3*time.Second)
				assert.InDelta(t, c.act+600*ms, await(t, w, ToAct), float64(600*ms))
				assert.InDelta(t, c.judge+600*ms, await(t, w, ToJudge), float64(600*ms))
			})
		})
	}
}

func TestCapturesOverlapOnlyWhileThatIsFaster(t *testing.T) {
	t.Parallel()
	counts := map[bool]int64{}
	for _, shared := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var running, overlapped atomic.Int64
			w := New(func(ctx context.Context) (*screen.Frame, error) {
				defer running.Add(-1)
				others := running.Add(1) - 1
				if overlapped.Add(min(others, 1)); !shared {
					others = 0
				}
				return picture{}.frame(), clock.Sleep(ctx, time.Duration(1+others)*300*ms)
			}, shipped, NewSlots())
			defer w.Stop()
			for range 6 {
				await(t, w, ToLook)
				w.Acted(Action{Within: shipped.Watch}, time.Now())
			}
			counts[shared] = overlapped.Load()
		})
	}
	assert.Less(t, counts[true], counts[false]/3)
}
