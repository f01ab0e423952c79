package match

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/screen"
)

// Two runs teach what is live. A third then differs in other ways there, and a fourth also elsewhere.
func TestLiveAreasAreLearntFromTwoRuns(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(4, 4))
	for _, s := range styles {
		a := randomApp(rng, s, pick(rng, []int{160, 213, 280}))
		if a.modal() {
			continue
		}
		a.banner = 40
		run := func(n int, footer string, change func(*app)) view {
			return a.after(func(a *app) {
				a.advert, a.footer, a.caret = n, footer, n%2 == 0
				change(a)
			})
		}
		nothing, name := func(*app) {}, a.items[0].title
		first, third := run(1, "12 sold", nothing), run(3, "1,480 going quickly", nothing)
		p := stored(t, FingerprintOf(first.Frame))
		learnt, err := p.Changes(run(2, "31 sold", nothing).Frame)
		require.NoError(t, err)
		live := stored(t, learnt)
		assert.Len(t, live, 2, s)

		spot := labelled(first.controls[name][0])
		spot.Anchors.Boxes = Areas{first.titles[name]}
		title := action.Anchors{Given: true, Boxes: Areas{image.Rect(first.Px(14), first.Px(36), first.Px(70), first.Px(68))}}
		assert.NoError(t, p.Within(third.Frame, live), s)
		assert.NoError(t, p.Holds(third.Frame, title, live), s)
		assert.NoError(t, Holds(first.Frame, third.Frame, title, live), s)
		assert.NoError(t, missOf(stored(t, TargetOf(first.Frame, spot)), third.Frame, live...), s)
		for _, anchors := range []action.Anchors{{}, {Given: true}, {Given: true, All: true, Boxes: title.Boxes}, {Given: true, Boxes: live}} {
			assert.Error(t, p.Holds(third.Frame, anchors, live), s)
			assert.Error(t, Holds(first.Frame, third.Frame, anchors, live), s)
			assert.NoError(t, p.Holds(first.Frame, anchors, live), s)
		}
		for i := range a.items {
			fourth := run(3, "1,480 going quickly", func(a *app) { a.items[i].title += "." })
			if !Same(third.Frame, fourth.Frame) {
				assert.Error(t, p.Holds(fourth.Frame, title, live), fmt.Sprint(s, i))
				assert.Error(t, Holds(first.Frame, fourth.Frame, title, live), fmt.Sprint(s, i))
			}
		}
	}
}

func TestALiveLineThatTouchesAButton(t *testing.T) {
	t.Parallel()
	for _, density := range []int{160, 420} {
		for _, top := range []int{186, 187, 188, 244, 245, 246} {
			at := func(count, label string) *screen.Frame {
				c := sizedCanvas(screenWidth, 300, density, themes[0])
				c.button(c.rect(16, 200, 248, 44), c.accent, label)
				c.text(c.rect(16, top, 200, 14), 14, c.ink, count+" people shopping")
				return c.frame("9:41", screen.Info{})
			}
			p := stored(t, FingerprintOf(at("120", "Pay")))
			live, err := p.Changes(at("157", "Pay"))
			require.NoError(t, err)
			assert.NoError(t, p.Within(at("231", "Pay"), live), fmt.Sprint(density, top))
			if top == 186 || top == 246 { // closer than a cell, the two cannot be told apart
				assert.Error(t, p.Within(at("231", "Paid"), live), fmt.Sprint(density, top))
			}
		}
	}
}

func TestAreas(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(7, 7))
	box := func(side int) image.Rectangle {
		corner := image.Pt(rng.IntN(60), rng.IntN(60))
		return image.Rectangle{corner, corner.Add(image.Pt(1+rng.IntN(side), 1+rng.IntN(side)))}
	}
	for range 200 {
		var areas Areas
		for range rng.IntN(80) {
			areas = append(areas, box(1+rng.IntN(20)))
		}
		probe, covered := box(6), true
		for y := probe.Min.Y; y < probe.Max.Y; y++ {
			for x := probe.Min.X; x < probe.Max.X; x++ {
				covered = covered && slices.ContainsFunc(areas, image.Pt(x, y).In)
			}
		}
		assert.Equal(t, covered, areas.Covers(probe))

		union := areas[:len(areas)/2].Union(areas[len(areas)/2:])
		assert.LessOrEqual(t, len(union), maxAreas)
		assert.Equal(t, areas.Bounds(), union.Bounds())
		assert.False(t, slices.ContainsFunc(areas, func(r image.Rectangle) bool { return !union.Covers(r) }))
		assert.True(t, slices.Equal(union, union.Union(areas)), "nothing is learnt twice")
	}
}

func TestTrack(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	before := a.paint()
	title := before.titles[a.items[2].title]
	for want, change := range map[int]func(*app){
		0:   func(a *app) { a.scrim = 150 },
		-37: func(a *app) { a.scroll = 37 },
		58:  func(a *app) { a.banner, a.scrim = 50, 82 },
	} {
		shift, ok := Track(before.Frame, title, a.after(change).Frame)
		assert.True(t, ok)
		assert.Equal(t, image.Pt(0, want), shift)
	}
	_, ok := Track(before.Frame, title, a.after(func(a *app) { a.items = nil }).Frame)
	assert.False(t, ok)
}
