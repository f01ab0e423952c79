package sim

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBookingGoesRoundWithTheSamePictures(t *testing.T) {
	t.Parallel()
	for _, phone := range []PhoneOptions{{}, {Rotation: 1}, {Size: image.Pt(540, 1200), Density: 210, Quirks: Quirks{Shift: 40, Swap: true, Reorder: true}}} {
		c := start(t, phone)
		c.tap("Railhop icon", "Email field")
		c.exec(`input text ada@example.com; input keyevent TAB; input text 'a%%sb'; input keyevent 66`)
		home := c.Phone.Image()
		for range 2 {
			if phone.Rotation != 0 {
				c.exec("input swipe 400 290 400 120 2000")
			}
			c.tap("Find trains button", "Book button of Porto", "Confirm button")
			if phone.Rotation != 0 {
				c.exec("input swipe 400 290 400 120")
			}
			c.tap("Done button")
			assert.Same(t, home, c.Phone.Image())
		}
		facts := c.Phone.Facts()
		assert.Equal(t, []Login{{"ada@example.com", "a b"}}, facts.SignIns)
		assert.Equal(t, []string{"Porto", "Porto"}, facts.Bookings)
		assert.Empty(t, facts.Missed)
	}
}

func TestEditing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		api            int
		commands, want string
	}{
		{34, "input text X", "one\ntwo\nthreeX"},
		{34, "input keyevent 21 21 67 112", "one\ntwo\nthe"},
		{34, "input keyevent MOVE_HOME; input text X", "one\ntwo\nXthree"},
		{34, "input keycombination 113 29; input keyevent 67", ""},
		{31, "input keycombination 113 29; input keyevent 67", "one\ntwo\nthree"},
		{34, "input tap 46 266; input text X", "one\ntwXo\nthree"},
	} {
		c := start(t, PhoneOptions{API: test.api, Screen: Profile})
		c.Phone.SetField("Notes field", "one\ntwo\nthree")
		c.tap("Notes field")
		c.exec("%s", test.commands)
		assert.Equal(t, test.want, c.Phone.Facts().Fields["Notes field"], test.commands)
	}
}

func TestAwkwardFields(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Profile, Quirks: Quirks{LoseKeys: true}})
	c.tap("Card number field")
	c.exec("input text 12345678; for n in a b c d; do input text $n; done")
	assert.Equal(t, "123567abcd", c.Phone.Facts().Fields["Card number field"])

	c.Phone.SetQuirks(Quirks{LateFocus: time.Hour})
	c.tap("Name field")
	assert.Equal(t, "Card number field", c.Phone.Facts().Focus)

	c.Phone.SetQuirks(Quirks{})
	c.tap("Promo code button", "Code field")
	c.exec("input keyevent ESCAPE")
	assert.Empty(t, c.Phone.Facts().Dialog, "the keyboard passes Escape to the dialog")

	c = start(t, PhoneOptions{Screen: Profile, API: 35})
	c.tap("Name field")
	c.exec("input keyevent ESCAPE")
	assert.Empty(t, c.Phone.Facts().Focus)
}

func TestAPagerSpendsTheMoveOnWhichItTakesOver(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Home, Quirks: Quirks{Pager: true}})
	const drag = "input motionevent DOWN 220 200; for x in %s; do input motionevent MOVE $x 200; done; sleep 0.05; input motionevent UP 20 200"
	c.exec(drag, "210 20")
	assert.Zero(t, c.Phone.Facts().Carousel)
	c.exec(drag, "210 202 20")
	assert.EqualValues(t, cardPitch, c.Phone.Facts().Carousel)
}

func TestSwipesFlingAndRestedDragsDoNot(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Trains})
	c.exec("input motionevent DOWN 8 600; input motionevent MOVE 8 400; sleep 0.05; input motionevent UP 8 400")
	assert.Equal(t, 192, c.Phone.Facts().Scroll)
	c.exec("input swipe 180 600 180 400 200")
	assert.InDelta(t, 2*192+200, c.Phone.Facts().Scroll, 5)
	c.exec("input swipe 180 700 180 100 50")
	facts := c.Phone.Facts()
	assert.True(t, facts.AtEnd)
	assert.Equal(t, Stroke{image.Pt(180, 700), image.Pt(180, 100), facts.Strokes[2].Duration, true}, facts.Strokes[2])
	assert.Empty(t, facts.Taps)
}

func TestGestures(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Map})
	pin, zone := c.Phone.Center("pin"), c.Phone.Center("drop zone")
	c.exec("input swipe 180 400 180 400 1000; input swipe 180 200 180 500; input draganddrop %d %d %d %d 1000", pin.X, pin.Y, zone.X, zone.Y)
	assert.Equal(t, []string{"long press map", "pull down", "drag pin to drop zone"}, c.Phone.Facts().Gestures)
	assert.Equal(t, zone, c.Phone.Center("pin"))
	c.eventually(func(f Facts) bool { // a busy host may part the two taps
		c.exec("input tap 180 400; input tap 180 400")
		return f.Gestures[len(f.Gestures)-1] == "double tap map"
	})
}

func TestLockScreen(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Asleep: true, PIN: "2468", Screen: Home})
	c.exec("input keyevent 224; wm dismiss-keyguard; input text 1111; input keyevent 66")
	assert.Equal(t, Lock, c.Phone.Facts().Screen)
	c.exec("input text 2468; input keyevent 66")
	assert.Equal(t, Home, c.Phone.Facts().Screen)
}

func TestQuirksChangeOutcomes(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Trains, Quirks: Quirks{Dead: "Confirm button"}})
	c.tap("Book button of Lisbon", "Confirm button")
	assert.Empty(t, c.Phone.Facts().Bookings)

	confirm := c.Phone.Center("Confirm button")
	c.Phone.SetQuirks(Quirks{Swap: true, HangOn: "Cancel button"})
	c.exec("input tap %d %d", confirm.X, confirm.Y)
	assert.Contains(t, c.exec("dumpsys window displays; logcat -d"), "Application Not Responding: "+App)
	c.tap("Close app button")
	assert.Equal(t, Launcher, c.Phone.Facts().Screen)
}

func TestTheAppMovesWhenItHasCosts(t *testing.T) {
	t.Parallel()
	c := start(t, PhoneOptions{Screen: Home, Costs: Costs{Animation: time.Hour}})
	c.tap("Profile button")
	assert.Greater(t, c.Phone.Box("Name field").Min.X, 200, "the page is sliding in")
	c.exec("settings put global transition_animation_scale 0")
	assert.Equal(t, 16, c.Phone.Box("Name field").Min.X)
}
