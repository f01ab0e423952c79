package gesture_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/internal/gesture"
	"droidscene/screen"
)

func frame(size image.Point, density int) *screen.Frame {
	row := screen.NewRow(make([]byte, 4*size.X))
	rows := make([]screen.Row, size.Y)
	for y := range rows {
		rows[y] = row
	}
	return screen.New(rows, screen.Info{Density: density, App: image.Rect(0, size.Y/30, size.X, size.Y-size.Y/20)})
}

func TestScrollsAddUpAndStayOnTheScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	frames := []*screen.Frame{frame(image.Pt(1080, 2400), 420), frame(image.Pt(320, 640), 160), frame(image.Pt(2560, 1600), 320)}
	for range 2000 {
		f := frames[random.IntN(len(frames))]
		r := gesture.Request{Frame: f, Distance: float64(12 + random.IntN(3000)), Step: gesture.Directions[[]string{"up", "down", "left", "right"}[random.IntN(4)]]}
		if random.IntN(2) == 0 {
			corner := image.Pt(f.Size.X/5+random.IntN(f.Size.X/2), f.Size.Y/5+random.IntN(f.Size.Y/2))
			r.Target = image.Rectangle{Min: corner, Max: corner.Add(image.Pt(20+random.IntN(f.Size.X), 20+random.IntN(f.Size.Y)))}.Intersect(f.App.Inset(f.Px(60)))
		}
		drag, times, err := r.Scroll()
		require.NoError(t, err, r)
		moved := drag.To.Sub(drag.From).Mul(times)
		require.InEpsilon(t, f.Px(r.Distance), moved.X*r.Step.X+moved.Y*r.Step.Y, 0.01, r)
		require.True(t, drag.To.Add(r.Step.Mul(f.Px(8))).In(f.Bounds()), r)
		require.True(t, drag.From.In(f.App) && (r.Target.Empty() || drag.From.In(r.Target)), r)
	}
}

func TestOnlyMovingContentCountsAsMoved(t *testing.T) {
	f := frame(image.Pt(360, 800), 160)
	strip := gesture.Request{Frame: f, Step: gesture.Directions["left"], Target: image.Rect(0, 300, 360, 356)}
	list := gesture.Request{Frame: f, Step: gesture.Directions["up"]}
	for name, c := range map[string]struct {
		request gesture.Request
		changes []image.Rectangle
		want    gesture.Movement
	}{
		"chips":                 {strip, []image.Rectangle{image.Rect(10, 320, 60, 336), image.Rect(200, 320, 260, 336)}, gesture.Moved},
		"the strip's bar":       {strip, []image.Rectangle{image.Rect(200, 352, 360, 356)}, gesture.Unmoved},
		"a banner elsewhere":    {strip, []image.Rectangle{image.Rect(0, 60, 360, 200)}, gesture.Unmoved},
		"rows":                  {list, []image.Rectangle{image.Rect(16, 100, 90, 120), image.Rect(16, 600, 90, 620)}, gesture.Moved},
		"a countdown and a bar": {list, []image.Rectangle{image.Rect(300, 40, 340, 60), image.Rect(330, 400, 334, 700)}, gesture.Slight},
	} {
		assert.Equal(t, c.want, c.request.Movement(c.changes), name)
	}
}
