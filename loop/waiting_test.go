package loop_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"droidscene/action"
	"droidscene/event"
	"droidscene/loop"
	"droidscene/sim"
)

// patient leaves a loaded machine plenty of time for effects that do come.
var patient = loop.Patience{Still: 20 * time.Millisecond, Hold: 60 * time.Millisecond, Reaction: 20 * time.Second, Settle: 20 * time.Second, Motion: 20 * time.Second, Grace: 20 * time.Second}

func TestAnAssertionWaitsForASlowTap(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Slow: 400 * time.Millisecond}}, options: loop.Options{Patience: patient}})
	// True of the screen from before the tap took effect, and so a false pass if judged there.
	_ = s.fails(event.CauseAssertion, call("aiTap", "the Find trains button"), call("aiAssert", `the screen does not show "Lisbon"`))
	assert.Equal(t, 2, s.Model.Calls(), "a false verdict on the settled screen is final")
}

func TestAFailedAssertionHasAResult(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	value, err := s.play(call("aiAssert", `the screen shows "Goodbye"`, "errorMessage", "no farewell"))
	assert.ErrorContains(t, err, "no farewell")
	assert.Equal(t, false, value.(map[string]any)["pass"])
	assert.Equal(t, err.Error(), value.(map[string]any)["message"])
}

func TestAFalseVerdictFromBeforeTheEffectIsNotFinal(t *testing.T) {
	t.Parallel()
	hasty := patient
	hasty.Reaction = 50 * time.Millisecond
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Dead: "Find trains button"}}, options: loop.Options{Patience: hasty}})
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.Kind == sim.Extract {
			s.Phone.Show(sim.Trains)
		}
		return sim.Reply{}
	})
	s.must(call("aiTap", "the Find trains button"), call("aiAssert", `the screen shows "Lisbon"`))
	assert.Equal(t, 3, s.Model.Calls())
}

func TestAScreenThatNeverStopsCanBeUsed(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: sim.Quirks{Ticker: true}}})
	s.must(booking("Lisbon")[6:]...)
	assert.Equal(t, []string{"Lisbon"}, s.Phone.Facts().Bookings)
}

func TestALateTargetIsLookedForAgain(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Map}, options: loop.Options{Patience: patient}})
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.N == 1 {
			time.AfterFunc(100*time.Millisecond, func() { s.Phone.Show(sim.Home) })
		}
		return sim.Reply{}
	})
	s.must(call("aiTap", "the Profile button"))
	assert.Equal(t, []string{"Profile button"}, s.Phone.Facts().Taps)
}

func TestAMissingTargetCostsOneCall(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Map)
	_ = s.fails(event.CauseNotFound, call("aiTap", "the Profile button"))
	assert.Equal(t, 1, s.Model.Calls())
	assert.Empty(t, s.Phone.Facts().Strokes)
}

func TestATargetThatMovesWhileTheModelThinksIsFoundAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []action.Call{call("aiTap", "the Book button of Porto"), call("ai", "book a ticket to Porto")} {
		s := on(t, sim.Trains)
		s.Model.Intercept(func(r sim.Request) sim.Reply {
			if r.N > 1 {
				return sim.Reply{}
			}
			s.Phone.SetQuirks(sim.Quirks{Reorder: true})
			return s.thinkOn()
		})
		s.must(c)
		assert.Equal(t, "Book button of Porto", s.Phone.Facts().Taps[0])
	}
}

func TestACarouselThatTurnsIsNotTappedWhereItWas(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.N == 1 {
			s.Phone.TurnCarousel()
		}
		return s.thinkOn()
	})
	s.must(call("aiTap", "the Coast card"))
	assert.Equal(t, []string{"Coast card"}, s.Phone.Facts().Taps)
}

func TestWaitForAsksOnlyWhenTheScreenChanges(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	_ = s.fails(event.CauseTimeout, call("aiWaitFor", `the screen shows "Lisbon"`, "timeout", 300, "checkIntervalMs", 10))
	assert.Equal(t, 1, s.Model.Calls())

	s.Model.Intercept(func(sim.Request) sim.Reply { s.Phone.Show(sim.Trains); return sim.Reply{} })
	s.must(call("aiWaitFor", `the screen shows "Lisbon"`))
	assert.Equal(t, 3, s.Model.Calls())
}

func TestAToastIsAssertedAfterItHasGone(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile, Quirks: sim.Quirks{ToastFor: 2 * time.Second}}})
	s.must(call("aiTap", "the Save button"), call("aiWaitFor", `the screen does not show "Profile saved"`),
		call("aiAssertToast", `the screen shows "Profile saved"`))
	_ = s.fails(event.CauseAssertion, call("aiAssertToast", `the screen shows "Could not save"`))
}

func TestPopupRules(t *testing.T) {
	t.Parallel()
	rule := loop.Popup{Name: "sale", When: call("aiBoolean", "is the Not now button visible?"), Then: []action.Call{call("aiTap", "the Not now button")}}
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, options: loop.Options{Popups: []loop.Popup{rule}}})
	s.must(call("aiAssert", "the greeting is visible"))
	assert.Equal(t, 1, s.Model.Calls(), "a rule costs nothing while steps pass")

	s.Phone.ShowOffer()
	s.idle()
	_ = s.fails(event.CauseNotFound, call("aiTap", "the Map button", "popups", false))
	s.must(call("aiTap", "the Map button"))
	assert.Equal(t, []string{"Not now button", "Map button"}, s.Phone.Facts().Taps)
	assert.Contains(t, s.lastStep().Notes, `the pop-up rule "sale" was applied`)

	for _, condition := range []action.Call{call("aiBoolean", "is the pin visible?"), call("isVisible", "id", "pin")} {
		s.Phone.ShowOffer()
		s.idle()
		assert.Equal(t, true, s.must(condition), "a pop-up does not make a condition false")
	}
}

func TestAViewThatComesDuringTheDumpIsSeen(t *testing.T) {
	t.Parallel()
	for name, passes := range map[string]bool{"assertNotVisible": false, "assertVisible": true} {
		s := on(t, sim.Profile)
		s.Phone.FailNth("uiautomator", 1, sim.Fault{After: func() { s.Phone.SetField("Name field", "Error") }})
		_, err := s.play(call(name, "Error", "timeout", 1))
		assert.Equal(t, passes, err == nil, "%s: %v", name, err)
	}
}

func TestWaitForSeesWhatReplacesEndlessMotion(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	var captures atomic.Int64
	s.Phone.Intercept(func(command string) sim.Fault {
		if text := "Ready"; strings.HasPrefix(command, "screencap") {
			if s.Model.Calls() == 0 {
				text = strings.Repeat(fmt.Sprint(captures.Add(1)%10), 14)
			}
			s.Phone.SetField("Name field", text)
		}
		return sim.Fault{}
	})
	s.must(call("aiWaitFor", `the screen shows "Ready"`, "checkIntervalMs", "1m", "timeout", "1m"))
}

func TestASmallChangeIsNotYetATapsEffect(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile, Quirks: sim.Quirks{Slow: 500 * time.Millisecond}}, options: loop.Options{Patience: patient}})
	s.Phone.FailNth("input tap", 1, sim.Fault{After: func() { s.Phone.SetField("Name field", "0:29") }})
	s.must(call("aiTap", "the Newsletter switch"), call("aiAssert", "the Newsletter switch is on"))
}

func TestAFailureNamesTheActionThatHadNoEffect(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Dead: "Map button"}}})
	err := s.fails(event.CauseNotFound, call("aiTap", "the Map button"), call("aiTap", "the pin"))
	assert.ErrorContains(t, err, "has not changed since aiTap the Map button")
}
