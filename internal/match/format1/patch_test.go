package format1

import (
	"encoding/json"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/screen"
)

func someApp(s style) app { return randomApp(rand.New(rand.NewPCG(3, 3)), s, 160) }

func labelled(box image.Rectangle) action.Spot {
	return action.Spot{Box: box, Evidence: action.ByLabel}
}

func (v view) patch(name string) Patch { return PatchOf(v.Frame, labelled(v.controls[name][0])) }

func (a app) after(change func(*app)) view {
	a = a.clone()
	change(&a)
	return a.paint()
}

func missOf(p Patch, f *screen.Frame, edited ...image.Rectangle) error {
	_, err := p.Find(f, edited...)
	return err
}

func TestOnlyALabelIsFollowed(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	before, moved, name := a.paint(), a.after(func(a *app) { a.banner = 50 }), a.items[1].title
	box := before.controls[name][0]

	found, err := before.patch(name).Find(moved.Frame)
	require.NoError(t, err)
	assert.Equal(t, moved.controls[name][0], found)

	for _, evidence := range []action.Evidence{action.ByPosition, action.ByClock, ""} {
		p := stored(t, PatchOf(before.Frame, action.Spot{Box: box, Evidence: evidence}))
		assert.Equal(t, missUnlabelled, missOf(p, moved.Frame))
		found, err := p.Find(a.after(func(a *app) { a.caret, a.clock = true, "9:42" }).Frame)
		require.NoError(t, err)
		assert.Equal(t, box, found)
	}
}

func TestMissesSayWhy(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	before := a.paint()
	p := stored(t, before.patch(a.items[1].title))
	for want, change := range map[Miss]func(*app){
		missRow:      func(a *app) { a.items[1].price = "$4.51" },
		missAlike:    func(a *app) { a.items[3] = a.items[1] },
		missPanel:    func(a *app) { a.menu = image.Rect(100, 400, 212, 512) },
		missWindow:   func(a *app) { a.window = "PopupWindow:5f3a9c1" },
		missActivity: func(a *app) { a.activity = "com.example/.Other" },
		missGeometry: func(a *app) { a.density = 240 },
	} {
		assert.Equal(t, want, missOf(p, a.after(change).Frame))
	}
	moved := a.after(func(a *app) { a.scroll = 3 }).Frame
	assert.Equal(t, missNoActivity, missOf(p, with(moved, func(i *screen.Info) { i.Activity = "" })))
	assert.Equal(t, missWindow, missOf(p, with(moved, func(i *screen.Info) { i.Window = "" })))
	assert.Equal(t, missKeyboard, missOf(p, with(moved, func(i *screen.Info) { i.Keyboard = image.Rect(0, 200, 280, 600) })))
	assert.Equal(t, missInBars, missOf(PatchOf(before.Frame, labelled(image.Rect(10, 2, 50, 20))), before.Frame))
	assert.Equal(t, missEmpty, missOf(Patch{}, before.Frame))
}

func TestAPopupIsTheSameWindowNextTime(t *testing.T) {
	t.Parallel()
	a := someApp(compact)
	p := a.after(func(a *app) { a.window = "PopupWindow:5f3a9c1" }).patch(a.items[0].title)
	assert.NoError(t, missOf(p, a.after(func(a *app) { a.window = "PopupWindow:e07b2d" }).Frame))
}

func TestAnItemWithAPictureIgnoresItsNeighbours(t *testing.T) {
	t.Parallel()
	a := someApp(thumbnails)
	for lossy, want := range map[bool]error{false: nil, true: missLossy} {
		a.lossy = lossy
		p := a.paint().patch(a.items[2].title)
		assert.Equal(t, want, missOf(p, a.after(func(a *app) { a.items[1].tint = rgb(0, 99, 0) }).Frame))
	}
}

// With one result there is no neighbour to show how tall an item is.
func TestALoneItemIsKnownByItsTitle(t *testing.T) {
	t.Parallel()
	for _, s := range styles {
		a := someApp(s)
		a.items = a.items[:1]
		p := a.paint().patch(a.items[0].title)
		assert.Error(t, missOf(p, a.after(func(a *app) { a.items[0].title += "12" }).Frame), s)
		assert.NoError(t, missOf(p, a.after(func(a *app) { a.scrollBar = 90 }).Frame), s)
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
	p := PatchOf(page("Step 1", "Saved at 9:41"), labelled(box))
	assert.NoError(t, missOf(p, page("Step 1", "Saved at 9:42")))
	assert.Equal(t, missHeading, missOf(p, page("Step 2", "Saved at 9:41")))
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
	assert.Equal(t, missRow, missOf(PatchOf(ask("Delete 1 file?"), labelled(box)), ask("Delete 7 files?")))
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
	assert.Equal(t, missRow, missOf(noBars(a.paint()).patch("Mug 10"), noBars(other).Frame))
}

func TestEditedFields(t *testing.T) {
	t.Parallel()
	a := someApp(form)
	a.items = a.items[:2]
	before := a.paint()
	first, second := before.controls[a.items[0].title][0], before.controls[a.items[1].title][0]
	typed := a.after(func(a *app) { a.items[0].typed, a.items[1].typed, a.keyboard = "ada", "secret", true }).Frame
	submit := before.patch(submitButton)

	assert.NoError(t, missOf(submit, typed, first, second))
	assert.Error(t, missOf(submit, typed), "nothing explains the change")
	assert.Error(t, missOf(submit, typed, first), "the second field changed by itself")
	assert.Error(t, missOf(stored(t, submit), typed, first, second), "a stored patch has no pixels")
	assert.Error(t, missOf(before.patch(a.items[1].title), typed, first, second), "its own row changed")
	assert.Error(t, missOf(submit, a.after(func(a *app) { a.items[1].typed, a.scroll = "secret", 2 }).Frame, second), "it moved")

	a.lossy = true
	assert.NoError(t, missOf(a.paint().patch(submitButton), a.after(func(a *app) { a.items[1].typed = "secret" }).Frame, second), "in JPEG")
}

func TestAnyBoxOnAnyFrameIsFoundThere(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(5, 5))
	frames := []*screen.Frame{someApp(sheet).paint().Frame, someApp(grid).after(func(a *app) { a.keyboard = true }).Frame}
	for _, size := range []image.Point{{1, 1}, {3, 40}, {40, 3}, {30, 60}} {
		img := image.NewNRGBA(image.Rectangle{Max: size})
		copy(img.Pix, grain())
		frames = append(frames, screen.FromImage(img, screen.Info{Activity: "a/b", Density: pick(rng, []int{1, 160, 640})}))
	}
	for _, f := range frames {
		img := f.Image(f.Bounds())
		img.Pix[len(img.Pix)/8*4]++
		other := screen.FromImage(img, f.Info)
		for range 60 {
			corner := func() image.Point { return image.Pt(rng.IntN(f.Size.X+20)-10, rng.IntN(f.Size.Y+20)-10) }
			spot := labelled(image.Rectangle{corner(), corner()}.Canon())
			p := PatchOf(f, spot)
			found, err := p.Find(f)
			if assert.Equal(t, spot.Center().In(f.App), err == nil, spot); err == nil {
				assert.Equal(t, spot.Box, found)
			}
			if found, err := p.Find(other, image.Rectangle{corner(), corner()}.Canon()); err == nil {
				assert.Equal(t, spot.Box, found)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	a := someApp(titleAbove)
	seed, _ := json.Marshal(a.paint().patch(a.items[1].title))
	f.Add(seed)
	moved := a.after(func(a *app) { a.scroll = 3 }).Frame
	f.Fuzz(func(t *testing.T, data []byte) {
		var p Patch
		if json.Unmarshal(data, &p) != nil {
			return
		}
		if box, err := p.Find(moved); err == nil {
			assert.True(t, action.Spot{Box: box}.Center().In(moved.Bounds()))
		}
	})
}
