package loop

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
)

const second = time.Second

func title(text string) widget { return widget{text: text, y: 40} }

// saving is an app whose Save button leads to a page with a name and the widgets given.
func saving(more ...widget) app {
	return app{
		"start": {title("Edit"), {kind: button, text: "Save", y: 220, to: "saved"}},
		"saved": append([]widget{title("Profile"), {text: "Ada", y: 100}}, more...),
	}
}

var tapSave = step("aiTap", "Save")

// atAnySpeed wants one cause, or none, from an instant model, a slow one and a replay of the good app.
func atAnySpeed(t *testing.T, want event.Cause, good, other app, calls ...action.Call) {
	t.Helper()
	for name, how := range map[string]trial{"instant": thinking(0), "slow": thinking(4 * second), "replayed": recordedOn(t, calls, good)} {
		got := how.run(t, other, calls...)
		assert.Equal(t, want, got.cause(), "%s: %v", name, got.err)
	}
}

func TestALateErrorFailsAnAssertionOfAbsence(t *testing.T) {
	t.Parallel()
	calls := []action.Call{tapSave, step("aiAssert", "shows Ada"), step("aiAssert", "lacks Error")}
	for _, late := range [][]widget{
		{{text: "Error", y: 600, from: 1900 * ms}},
		{{kind: spinner, y: 400, until: 14 * second}, {text: "Error", y: 410, from: 14 * second}},
		{{text: "Wait.", y: 400, until: 400 * ms}, {text: "Error", y: 600, from: 1500 * ms, until: 9 * second}},
	} {
		atAnySpeed(t, event.CauseAssertion, saving(), saving(late...), calls...)
	}
}

func TestWhatWasThereBeforeTheTapMustStillBeThere(t *testing.T) {
	t.Parallel()
	off := []widget{title("Settings"), {kind: button, text: "Switch", y: 220, to: "next", after: 1500 * ms}, {text: "Alarm off", y: 100}, {kind: countdown, y: 700}}
	atAnySpeed(t, event.CauseAssertion, app{"start": off, "next": off}, app{"start": off, "next": {title("Settings"), {text: "Alarm on", y: 100}}},
		step("aiTap", "Switch"), step("aiAssert", "shows Alarm off"))
}

func TestSomethingNewPassesAtOnce(t *testing.T) {
	t.Parallel()
	got := thinking(0).run(t, saving(), tapSave, step("aiAssert", "shows Ada"), step("aiAssert", "lacks Error"))
	require.NoError(t, got.err)
	assert.Zero(t, got.steps[1].Cost.Total)
	assert.Greater(t, got.steps[2].Cost.Total.Duration(), second)
}

func TestPassingStatesAreJudgedInTheirOrder(t *testing.T) {
	t.Parallel()
	pages := saving(widget{text: "Sending", y: 300, until: 1200 * ms}, widget{text: "Done", y: 500, from: 1200 * ms})
	sending, done := step("aiAssert", "shows Sending"), step("aiAssert", "shows Done")
	atAnySpeed(t, "", pages, pages, tapSave, step("aiAssert", "shows Ada"), sending, done)
	for _, think := range []time.Duration{0, 4 * second} {
		assert.Equal(t, event.CauseAssertion, thinking(think).run(t, pages, tapSave, done, sending).cause())
		assert.Equal(t, event.CauseAssertion, thinking(think).run(t, pages, tapSave, step("sleep", 1300), sending).cause(), "a sleep moves on")
		assert.NoError(t, thinking(think).run(t, pages, tapSave, done, step("aiAssertToast", "shows Sending")).err)
	}
}

func TestAFalseAssertionHasFiveSecondsOrItsOwnTimeout(t *testing.T) {
	t.Parallel()
	result := func(at time.Duration) app { return saving(widget{text: "Result", y: 300, from: at}) }
	check := func(more ...any) action.Call { return step("aiAssert", "shows Result", more...) }
	atAnySpeed(t, "", result(0), result(4700*ms), tapSave, check())
	atAnySpeed(t, event.CauseAssertion, result(0), result(6*second), tapSave, check())
	atAnySpeed(t, "", result(0), result(9*second), tapSave, check("timeout", "10s"))
	atAnySpeed(t, event.CauseAssertion, result(0), result(1800*ms), tapSave, check("timeout", "1s"))
}

func TestTheWatchTimeIsAnOption(t *testing.T) {
	t.Parallel()
	pages := saving(widget{text: "Error", y: 600, from: 7 * second})
	for watch, want := range map[time.Duration]event.Cause{0: "", 8 * second: event.CauseAssertion} {
		how := trial{options: Options{WatchAfterAction: &watch}}
		assert.Equal(t, want, how.run(t, pages, tapSave, step("aiAssert", "lacks Error")).cause())
	}
}

func TestACrashAfterTheLastStepFailsTheScenario(t *testing.T) {
	t.Parallel()
	crashing := saving()
	crashing["start"] = []widget{title("Edit"), {kind: button, text: "Save", y: 220, to: "saved", crash: 1990 * ms}}
	atAnySpeed(t, event.CauseCrash, saving(), crashing, tapSave)
}

func TestAGoalWithNothingToDoIsAVerdictOfAbsence(t *testing.T) {
	t.Parallel()
	calls := []action.Call{tapSave, step("ai", "if Close, press it")}
	pages := saving(widget{kind: button, text: "Close", y: 400, from: 1500 * ms, to: "start"})
	for _, how := range []trial{thinking(0), thinking(4 * second), recordedOn(t, calls, saving())} {
		assert.Equal(t, []string{"Save", "Close"}, how.run(t, pages, calls...).taps)
	}
}

func TestMotionThatGoesOnRegardlessIsNoReasonToWaitOrRefuse(t *testing.T) {
	t.Parallel()
	for name, moving := range map[string]widget{
		"a countdown": {kind: countdown, text: "in ", x: 150, y: 232},
		"a spinner":   {kind: spinner, x: 250, y: 40},
		"a video":     {kind: video, y: 70},
		"a ball":      {kind: ball, y: 600},
	} {
		pages := saving()
		for page, widgets := range pages {
			pages[page] = append([]widget{moving}, widgets...)
		}
		for _, tap := range []action.Call{tapSave, step("ai", "press Save")} {
			got := thinking(2*second).run(t, pages, tap, step("aiAssert", "lacks Error"))
			require.NoError(t, got.err, name)
			assert.Equal(t, []string{"Save"}, got.taps, name)
			assert.LessOrEqual(t, got.calls, 5, name)
			assert.Less(t, got.took, 16*second, name)
			assert.False(t, slices.ContainsFunc(got.notes(), func(note string) bool { return strings.Contains(note, "did not change") }), name)
		}
	}
}

func TestATargetIsNeverTappedWhereItWas(t *testing.T) {
	t.Parallel()
	cards := func(from, until time.Duration, names ...string) (all []widget) {
		for i, name := range names {
			y := 100 + 200*i
			all = append(all, widget{text: name, y: y, from: from, until: until}, widget{text: "Direct", y: y + 50, from: from, until: until},
				widget{kind: button, text: "Book", name: "Book " + name, of: name, x: 200, y: y + 110, from: from, until: until})
		}
		return all
	}
	trips := app{"start": slices.Concat(cards(0, 2*second, "Porto", "Faro", "Lisbon"), cards(2*second, 0, "Lisbon", "Faro", "Porto"))}
	advert := app{"start": {{kind: video, y: 70}, {kind: button, text: "Skip", y: 600, until: 6 * second}, {kind: button, text: "Install", y: 600, from: 6 * second}}}
	for _, noAnchors := range []bool{false, true} {
		how := trial{model: virtualModel{think: 3 * second, noAnchors: noAnchors}}
		assert.Equal(t, []string{"Book Lisbon"}, how.run(t, trips, step("aiTap", "Book Lisbon")).taps)
		assert.Equal(t, []string{"Book Lisbon"}, how.run(t, trips, step("ai", "press Book Lisbon")).taps)
		how.model.think = 6 * second
		assert.Empty(t, how.run(t, advert, step("aiTap", "Skip")).taps)
	}
}

func TestATargetThatNeverStopsMovingCanBeTapped(t *testing.T) {
	t.Parallel()
	got := thinking(2*second).run(t, app{"start": {{kind: video, name: "the video", y: 70}}}, step("aiTap", "the video"))
	require.NoError(t, got.err)
	assert.Len(t, got.taps, 1)
}

func TestABusyButtonDoesNotGetTheNextPagesTap(t *testing.T) {
	t.Parallel()
	next := func(name, to string, after time.Duration) widget {
		return widget{kind: button, text: "Next", name: name, y: 600, to: to, after: after}
	}
	pages := app{
		"start": {title("One"), next("Next", "busy", 0)},
		"busy":  {title("One"), {text: "Saving", x: 150, y: 610, until: 1500 * ms}, {kind: button, text: "Next", y: 600, until: 1500 * ms}, {text: "Page two", y: 200, from: 1500 * ms}, {kind: button, text: "Next", y: 600, from: 1500 * ms, to: "end"}},
		"end":   {title("End")},
	}
	assert.NoError(t, thinking(0).run(t, pages, step("aiTap", "Next"), step("aiTap", "Next"), step("aiAssert", "shows End")).err)
}

func TestAMissingTargetIsWaitedForWhileASpinnerTurns(t *testing.T) {
	t.Parallel()
	late := saving(widget{kind: spinner, y: 400, until: 11 * second}, widget{kind: button, text: "Next", y: 600, from: 11 * second})
	atAnySpeed(t, "", saving(widget{kind: button, text: "Next", y: 600}), late, tapSave, step("aiTap", "Next"))
	got := thinking(0).run(t, saving(widget{kind: countdown, y: 300}), tapSave, step("aiTap", "Next"))
	assert.Equal(t, event.CauseNotFound, got.cause())
	assert.LessOrEqual(t, got.calls, 6)
}

var speeds = []time.Duration{0, second, 3 * second, 8 * second}

func TestAnErrorThatGoesAwayStillFails(t *testing.T) {
	t.Parallel()
	atAnySpeed(t, event.CauseAssertion, saving(), saving(widget{text: "Error", y: 700, from: 300 * ms, until: 3050 * ms}),
		tapSave, step("aiAssert", "shows Ada"), step("aiAssert", "lacks Error"))
}

func TestEachValueOfAStatusLineIsJudged(t *testing.T) {
	t.Parallel()
	pages := saving(widget{text: "Queuing", y: 300, until: 800 * ms}, widget{text: "Sending", y: 300, from: 800 * ms, until: 1800 * ms}, widget{text: "Arrived", y: 300, from: 1800 * ms})
	for _, think := range speeds {
		assert.NoError(t, thinking(think).run(t, pages, tapSave, step("aiAssert", "shows Sending")).err, "think %v", think)
	}
}

func TestAPopupWithACountdownIsCleared(t *testing.T) {
	t.Parallel()
	pages := saving()
	pages["start"] = []widget{title("Edit"), {kind: button, text: "Save", y: 220, to: "offer"}}
	pages["offer"] = []widget{title("Offer"), {kind: countdown, text: "ends in ", y: 300}, {kind: button, text: "Close", y: 500, to: "saved"}}
	for _, think := range speeds {
		how := thinking(think)
		how.options.Popups = []Popup{{Name: "offer", When: step("aiBoolean", "shows Offer"), Then: []action.Call{step("aiTap", "Close")}}}
		assert.NoError(t, how.run(t, pages, tapSave, step("aiAssert", "shows Ada")).err, "think %v", think)
	}
}

func TestPollingSeesThePresent(t *testing.T) {
	t.Parallel()
	calls := append([]action.Call{tapSave}, slices.Repeat([]action.Call{step("aiBoolean", "shows Ready")}, 30)...)
	got := thinking(2*second).run(t, saving(widget{text: "Ready", y: 300, from: 4 * second}), calls...)
	assert.Contains(t, got.values, true, "took %v, %d calls", got.took, got.calls)
}

func TestACarouselIsNoReasonToRefuseATap(t *testing.T) {
	t.Parallel()
	var more []widget
	for i := range 40 {
		for row := range 8 {
			more = append(more, widget{text: fmt.Sprint("slide ", (i*7+row)%31, " of many"), y: 140 + 22*row, from: time.Duration(i) * 2500 * ms, until: time.Duration(i+1) * 2500 * ms})
		}
	}
	pages := saving(append(more, widget{kind: button, text: "Next", y: 600})...)
	for _, noAnchors := range []bool{false, true} {
		for _, last := range []action.Call{step("aiTap", "Next"), step("ai", "press Next")} {
			for _, think := range []time.Duration{0, 3 * second} {
				got := trial{model: virtualModel{think: think, noAnchors: noAnchors}}.run(t, pages, tapSave, last)
				assert.NoError(t, got.err)
			}
		}
	}
}

func TestATickingLineMayNameTheTarget(t *testing.T) {
	t.Parallel()
	for _, noAnchors := range []bool{false, true} {
		pages := app{"start": {title("Deals")}}
		for i, name := range []string{"Lamp", "Sofa", "Kettle", "Toaster"} {
			from, until := time.Duration(i)*2*second, time.Duration(i+1)*2*second
			if i == 3 {
				until = 0
			}
			pages["start"] = append(pages["start"], widget{text: name, y: 300, from: from, until: until},
				widget{kind: button, text: "Buy", name: "Buy " + name, of: name, y: 330, from: from, until: until})
		}
		got := trial{model: virtualModel{think: 2 * second, noAnchors: noAnchors}}.run(t, pages, step("sleep", 4600), step("aiTap", "Buy Kettle"))
		assert.NotContains(t, got.taps, "Buy Toaster", "noAnchors %v: %v", noAnchors, got.err)
	}
}

func TestASpinnerThatStartsLateIsWaitedOut(t *testing.T) {
	t.Parallel()
	for _, from := range []time.Duration{1500 * ms, 1700 * ms, 1900 * ms} {
		atAnySpeed(t, event.CauseAssertion, saving(), saving(widget{kind: spinner, y: 400, from: from, until: 6 * second}, widget{text: "Error", y: 600, from: 6 * second}), tapSave, step("aiAssert", "lacks Error"))
	}
}

func TestALongWatchTimeKeepsItsLastState(t *testing.T) {
	t.Parallel()
	pages := saving(widget{kind: countdown, text: "in ", y: 300}, widget{text: "Banner", y: 600, from: 7 * second, until: 10 * second})
	for _, think := range []time.Duration{0, 20 * second} {
		how := thinking(think)
		how.options.WatchAfterAction = new(8 * second)
		assert.Equal(t, []any{true, true}, how.run(t, pages, tapSave, step("aiBoolean", "shows Ada"), step("aiBoolean", "shows Banner")).values, "think %v", think)
	}
}

func TestWhatIsNoErrorMayTakeFiveSecondsToGo(t *testing.T) {
	t.Parallel()
	atAnySpeed(t, "", saving(), saving(widget{text: "Loading", y: 300, until: 4 * second}), tapSave, step("aiAssert", "lacks Loading"))
}

func TestAPlannerIsNotAskedAgainAndAgainAboutASpinner(t *testing.T) {
	t.Parallel()
	late := saving(widget{kind: spinner, y: 400, until: 12 * second}, widget{kind: button, text: "Next", y: 600, from: 12 * second})
	got := thinking(0).run(t, late, tapSave, step("ai", "press Next"))
	require.NoError(t, got.err)
	assert.LessOrEqual(t, got.calls, 5)
}
