package match

import (
	"encoding/json"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/screen"
)

func someApp(s style) app { return randomApp(rand.New(rand.NewPCG(3, 3)), s, 160) }

func labelled(box image.Rectangle) action.Spot {
	return action.Spot{Box: box, Evidence: action.ByLabel, Anchors: action.Anchors{Given: true}}
}

func (v view) target(name string) Target { return TargetOf(v.Frame, labelled(v.controls[name][0])) }

func (a app) after(change func(*app)) view {
	a = a.clone()
	change(&a)
	return a.paint()
}

func missOf(p Target, f *screen.Frame, live ...image.Rectangle) error {
	_, err := p.Find(f, live)
	return err
}

func TestOnlyALabelIsFollowed(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	before, moved, name := a.paint(), a.after(func(a *app) { a.banner = 50 }), a.items[1].title
	box := before.controls[name][0]

	found, err := before.target(name).Find(moved.Frame, nil)
	require.NoError(t, err)
	assert.Equal(t, moved.controls[name][0], found)

	for _, evidence := range []action.Evidence{action.ByPosition, action.ByClock, ""} {
		p := stored(t, TargetOf(before.Frame, action.Spot{Box: box, Evidence: evidence}))
		assert.Equal(t, errUnlabelled, missOf(p, moved.Frame))
		found, err := p.Find(a.after(func(a *app) { a.caret, a.clock = true, "9:42" }).Frame, nil)
		require.NoError(t, err)
		assert.Equal(t, box, found)
	}
}

func TestMissesSayWhy(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	before := a.paint()
	p := stored(t, before.target(a.items[1].title))
	for want, change := range map[error]func(*app){
		errContext:  func(a *app) { a.items[1].price = "$4.51" },
		errAlike:    func(a *app) { a.items[3] = a.items[1] },
		errPanel:    func(a *app) { a.menu = image.Rect(100, 400, 212, 512) },
		errWindow:   func(a *app) { a.window = "PopupWindow:5f3a9c1" },
		errActivity: func(a *app) { a.activity = "com.example/.Other" },
		errGeometry: func(a *app) { a.density = 240 },
	} {
		assert.Equal(t, want, missOf(p, a.after(change).Frame))
	}
	moved := a.after(func(a *app) { a.scroll = 3 }).Frame
	assert.Equal(t, errNoActivity, missOf(p, with(moved, func(i *screen.Info) { i.Activity = "" })))
	assert.Equal(t, errWindow, missOf(p, with(moved, func(i *screen.Info) { i.Window = "" })))
	assert.Equal(t, errKeyboard, missOf(p, with(moved, func(i *screen.Info) { i.Keyboard = image.Rect(0, 200, 280, 600) })))
	assert.Equal(t, errInBars, missOf(stored(t, TargetOf(before.Frame, labelled(image.Rect(10, 2, 50, 20)))), before.Frame))
	assert.Equal(t, errEmpty, missOf(Target{}, before.Frame))
}

func TestAPopupIsTheSameWindowNextTime(t *testing.T) {
	t.Parallel()
	a := someApp(compact)
	p := a.after(func(a *app) { a.window = "PopupWindow:5f3a9c1" }).target(a.items[0].title)
	assert.NoError(t, missOf(p, a.after(func(a *app) { a.window = "PopupWindow:e07b2d" }).Frame))
}

func TestAnItemWithAPictureIgnoresItsNeighbours(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	p := a.paint().target(a.items[2].title)
	assert.NoError(t, missOf(p, a.after(func(a *app) { a.items[1].tint = rgb(0, 99, 0) }).Frame))
}

// With one result there is no neighbour to show how tall an item is.
func TestALoneItemIsKnownByItsTitle(t *testing.T) {
	t.Parallel()
	for _, s := range styles {
		a := someApp(s)
		a.items = a.items[:1]
		before, name := a.paint(), a.items[0].title
		renamed := a.after(func(a *app) { a.items[0].title += "12" }).Frame
		spot := labelled(before.controls[name][0])
		for _, spot.Anchors = range []action.Anchors{{}, {Given: true, Boxes: Areas{before.titles[name]}}} {
			assert.Error(t, missOf(stored(t, TargetOf(before.Frame, spot)), renamed), s)
		}
		assert.Error(t, missOf(TargetOf(before.Frame, spot), renamed, before.App), "an anchor is never live: %s", s)
		assert.Error(t, missOf(stored(t, TargetOf(before.Frame, spot)), renamed, before.App), "an anchor is never live: %s", s)
	}
}

// One activity may show many pages, each with the same button in the same place.
func TestALoneButtonIsKnownByItsPage(t *testing.T) {
	t.Parallel()
	box := image.Rect(16, 500, 264, 544)
	page := func(title, note string) *screen.Frame {
		c := newCanvas(160, themes[0])
		c.text(c.rect(16, 24, 200, 56), 20, c.ink, title)
		c.text(c.rect(16, 100, 200, 20), 14, c.ink, note)
		for line := range 8 {
			c.text(c.rect(16, 300+24*line, 200, 20), 14, c.ink, "The usual terms apply.")
		}
		c.button(box, c.accent, "Accept")
		return c.frame("9:41", screen.Info{})
	}
	p := TargetOf(page("Step 1", "Saved at 9:41"), labelled(box))
	assert.NoError(t, missOf(p, page("Step 1", "Saved at 9:42")))
	assert.Equal(t, errHeading, missOf(p, page("Step 2", "Saved at 9:41")))
}

func TestADialogWithNoVisibleSidesIsTakenWhole(t *testing.T) {
	t.Parallel()
	box := image.Rect(160, 420, 240, 456)
	ask := func(title string) *screen.Frame {
		c := newCanvas(160, theme{accent: rgb(0, 90, 160), paper: rgb(0, 0, 0)})
		c.text(c.rect(16, 24, 200, 56), 20, rgb(120, 120, 120), "Dimmed")
		c.text(c.rect(40, 160, 200, 28), 20, rgb(255, 255, 255), title)
		for line := range 8 {
			c.text(c.rect(40, 210+24*line, 200, 20), 14, rgb(200, 200, 200), "This cannot be undone.")
		}
		c.button(box, c.accent, "Delete")
		return c.frame("9:41", screen.Info{})
	}
	assert.Equal(t, errContext, missOf(TargetOf(ask("Delete 1 file?"), labelled(box)), ask("Delete 7 files?")))
}

func TestATallSheetIsTakenWholeWhenTheBarsAreUnknown(t *testing.T) {
	t.Parallel()
	a := someApp(sheet)
	a.items[0].title = "Mug 10"
	noBars := func(v view) view {
		v.Frame = with(v.Frame, func(i *screen.Info) { i.App = image.Rectangle{} })
		return v
	}
	other := a.after(func(a *app) { a.items[0].title = "Mug 11" })
	assert.Equal(t, errContext, missOf(noBars(a.paint()).target("Mug 10"), noBars(other).Frame))
}

// both returns the outcome for a target in memory and for its stored form.
func both(t *testing.T, target Target, f *screen.Frame, live ...image.Rectangle) [2]error {
	return [2]error{missOf(target, f, live...), missOf(stored(t, target), f, live...)}
}

func TestEditedFields(t *testing.T) {
	t.Parallel()
	a := someApp(form)
	a.items = a.items[:2]
	before := a.paint()
	first, second := before.controls[a.items[0].title][0].Inset(-4), before.controls[a.items[1].title][0].Inset(-4)
	typed := a.after(func(a *app) { a.items[0].typed, a.items[1].typed, a.keyboard = "ada", "secret", true }).Frame
	submit := TargetOf(before.Frame, action.Spot{Box: before.controls[submitButton][0], Evidence: action.ByLabel})

	assert.Equal(t, [2]error{}, both(t, submit, typed, first, second))
	assert.Equal(t, [2]error{errNoAnchors, errNoAnchors}, both(t, submit, typed, first), "the second field changed by itself")
	assert.Equal(t, [2]error{errGone, errGone}, both(t, before.target(a.items[1].title), typed, first, second), "its own text changed")
}

func TestAButtonBesideACountdown(t *testing.T) {
	t.Parallel()
	page := func(seconds, label string) *screen.Frame {
		c := newCanvas(320, themes[0])
		c.text(c.rect(16, 24, 200, 56), 20, c.ink, "Code")
		c.button(c.rect(16, 200, 100, 44), c.accent, label)
		c.text(c.rect(118, 200, 100, 44), 16, c.ink, seconds)
		return c.frame("9:41", screen.Info{})
	}
	first := page("59 s", "Verify")
	live, err := FingerprintOf(first).Changes(page("58 s", "Verify"))
	require.NoError(t, err)
	for _, evidence := range []action.Evidence{action.ByLabel, ""} {
		// The box is loose, and reaches into the countdown.
		target := TargetOf(first, action.Spot{Box: image.Rect(28, 396, 240, 492), Evidence: evidence})
		assert.NoError(t, missOf(target, page("40 s", "Verify"), live...))
		assert.Error(t, missOf(target, page("40 s", "Verify")))
		assert.Error(t, missOf(target, page("40 s", "Cancel"), first.App))
	}
	target := TargetOf(first, labelled(image.Rect(32, 400, 232, 488)))
	assert.Equal(t, [2]error{}, both(t, target, page("9 s", "Verify"), live...))
}

func TestControlsOverAVideo(t *testing.T) {
	t.Parallel()
	box := image.Rect(180, 500, 260, 540)
	for _, filled := range []bool{true, false} {
		at := func(moment int, label string) *screen.Frame {
			c := newCanvas(160, themes[0])
			c.photo(c.clip, moment)
			c.button(box, map[bool]color.RGBA{true: c.accent}[filled], "")
			c.text(box.Add(image.Pt(12, 0)), 22, rgb(255, 255, 255), label)
			return c.frame("9:41", screen.Info{})
		}
		first := at(1, "Skip")
		skip := TargetOf(first, labelled(box.Inset(-3)))
		assert.NoError(t, missOf(skip, at(40, "Skip"), first.App), filled)
		assert.Equal(t, filled, missOf(stored(t, skip), at(40, "Skip"), first.App) == nil)
		for _, other := range []string{"Install", "Ship", ""} {
			assert.Equal(t, [2]error{errGone, errGone}, both(t, skip, at(40, other), first.App), other)
		}
	}
}

func TestLookAlikesNeedSomethingThatIsNotLive(t *testing.T) {
	t.Parallel()
	a := someApp(compact)
	before, swapped := a.paint(), a.after(func(a *app) { a.items[1], a.items[2] = a.items[2], a.items[1] })
	assert.Equal(t, [2]error{errContext, errContext}, both(t, before.target(a.items[1].title), swapped.Frame, before.App))
}

func TestAPositionSurvivesOnlyWhatCannotAffectRank(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	a.banner = 60
	before := a.paint()
	first := TargetOf(before.Frame, action.Spot{Box: before.controls[a.items[0].title][0], Evidence: action.ByPosition})
	advert, price := a.after(func(a *app) { a.advert++ }).Frame, a.after(func(a *app) { a.items[2].price = "$0.10" }).Frame
	assert.Equal(t, [2]error{}, both(t, first, advert, before.App))
	assert.Equal(t, [2]error{errUnlabelled, errUnlabelled}, both(t, first, advert))
	assert.Equal(t, [2]error{errUnlabelled, errUnlabelled}, both(t, first, price, before.App))
}

func TestAnyBoxOnAnyFrameIsFoundThere(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(5, 5))
	frames := []*screen.Frame{someApp(sheet).paint().Frame, someApp(twoColumns).after(func(a *app) { a.keyboard = true }).Frame}
	for _, size := range []image.Point{{1, 1}, {3, 40}, {40, 3}, {30, 60}} {
		img := image.NewNRGBA(image.Rectangle{Max: size})
		copy(img.Pix, grain())
		frames = append(frames, screen.FromImage(img, screen.Info{Activity: "a/b", Density: pick(rng, []int{1, 160, 640})}))
	}
	for _, f := range frames {
		img := f.Image(f.Bounds())
		img.Pix[len(img.Pix)/8*4] += 100
		other := screen.FromImage(img, f.Info)
		for range 20 {
			corner := func() image.Point { return image.Pt(rng.IntN(f.Size.X+20)-10, rng.IntN(f.Size.Y+20)-10) }
			spot := labelled(image.Rectangle{corner(), corner()}.Canon())
			p := stored(t, TargetOf(f, spot))
			found, err := p.Find(f, nil)
			if assert.Equal(t, spot.Center().In(f.App), err == nil, spot); err == nil {
				assert.Equal(t, spot.Box, found)
			}
			if found, err := p.Find(other, Areas{image.Rectangle{corner(), corner()}.Canon()}); err == nil {
				assert.Equal(t, spot.Box, found)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	a := someApp(titleAbove)
	seed, _ := json.Marshal(a.paint().target(a.items[1].title))
	f.Add(seed)
	moved := a.after(func(a *app) { a.scroll = 3 }).Frame
	f.Fuzz(func(t *testing.T, data []byte) {
		var p Target
		if json.Unmarshal(data, &p) != nil {
			return
		}
		if box, err := p.Find(moved, nil); err == nil {
			assert.True(t, action.Spot{Box: box}.Center().In(moved.Bounds()))
		}
	})
}

func TestAButtonWithACountdownOnIt(t *testing.T) {
	t.Parallel()
	box := image.Rect(16, 200, 200, 244)
	at := func(label string) *screen.Frame {
		c := newCanvas(160, themes[0])
		c.button(box, c.accent, label)
		return c.frame("9:41", screen.Info{})
	}
	first, second, live := at("Continue in 9"), at("Continue in 8"), Areas{box}
	assert.True(t, KeepsMoving(first, second, at("Continue in 5"), labelled(box), live))
	assert.False(t, KeepsMoving(first, second, at("Continue in 5"), labelled(box), nil))
	assert.False(t, KeepsMoving(first, second, at("Install now 5"), labelled(box), live))
}
