package loop_test

import (
	"context"
	"encoding/json"
	"image"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/loop"
	"droidscene/sim"
)

func TestStepsBookATicketWithOneCallEach(t *testing.T) {
	t.Parallel()
	s := start(t, setup{options: loop.Options{Frames: true}})
	assert.Equal(t, 42.0, s.must(booking("Lisbon")...))
	s.Agent.Close()

	facts := s.Phone.Facts()
	assert.Equal(t, []sim.Login{{Email: "ada@example.com", Password: "open sesame"}}, facts.SignIns)
	assert.Equal(t, []string{"Lisbon"}, facts.Bookings)
	assert.Empty(t, facts.Unknown)
	assert.LessOrEqual(t, s.Model.Calls(), 11, "nine questions, and at most a quarter more")
	assert.Equal(t, sim.App, s.App())

	frames := map[string]int{}
	for _, f := range bodies[event.Frame](s) {
		frames[f.ID]++
	}
	var sum event.Cost
	for _, step := range bodies[event.StepEnded](s)[1:] {
		assert.Equal(t, 1, frames[step.Before], "%s: its frame is emitted once", step.Label)
		assert.Equal(t, step.Cost.Total, step.Cost.Model+step.Cost.Device+step.Cost.Waiting)
		assert.GreaterOrEqual(t, step.Cost.Waiting, event.Millis(0))
		sum.Add(step.Cost)
	}
	assert.GreaterOrEqual(t, sum.Calls, s.Model.Calls())
	assert.Positive(t, sum.InputTokens)
	_, err := json.Marshal(s.events)
	assert.NoError(t, err)
}

func TestTheQuestionsOfAFormAreAskedTogether(t *testing.T) {
	t.Parallel()
	s := on(t, sim.SignIn)
	all := make(chan struct{})
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.N == 3 {
			close(all)
		}
		select {
		case <-all:
		case <-time.After(20 * time.Second):
			t.Error("a question was asked only after the one before it was answered")
		}
		return sim.Reply{}
	})
	s.must(booking("Lisbon")[1:4]...)
	assert.Equal(t, []string{"Email field", "Password field", "Sign in button"}, s.Phone.Facts().Taps)
	assert.Equal(t, 3, s.Model.Calls())
}

func TestGeometryComesFromEachFrame(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, API: 26, Size: image.Pt(540, 1200), Override: image.Pt(360, 800)}})
	s.must(call("aiTap", "the Book button of Lisbon"), call("aiTap", "the Cancel button"))
	s.Phone.Rotate(1)
	s.idle()
	s.must(call("aiTap", "the Book button of Porto"))
	assert.Equal(t, []string{"Book button of Lisbon", "Cancel button", "Book button of Porto"}, s.Phone.Facts().Taps)
}

func TestLocateAnswersInShrunkPixels(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.SignIn, Size: image.Pt(720, 1600)}, options: loop.Options{Shrink: 2}})
	found := s.must(call("aiLocate", "the Sign in button")).(map[string]any)
	want := s.Phone.Center("Sign in button")
	assert.InDelta(t, want.X/2, found["center"].([]any)[0], 2)
	assert.InDelta(t, want.Y/2, found["center"].([]any)[1], 2)
	assert.Empty(t, s.Phone.Facts().Taps)
}

func TestGesturesReachTheApp(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Map)
	s.must(call("aiDoubleClick", "the map"), call("aiLongPress", "the map", "duration", 800), call("aiDragAndDrop", "from", "the pin", "to", "the drop zone"))
	assert.Equal(t, []string{"double tap map", "long press map", "drag pin to drop zone"}, s.Phone.Facts().Gestures)
}

func TestSwipeGoesTheWayOfTheFinger(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Map)
	s.must(call("Swipe", "direction", "left", "distance", 100, "repeat", 2))
	strokes := s.Phone.Facts().Strokes
	require.Len(t, strokes, 2)
	assert.Equal(t, image.Pt(-100, 0), strokes[1].To.Sub(strokes[1].From))
}

func TestScrollMovesTheDistanceAsked(t *testing.T) {
	t.Parallel()
	for _, distance := range []int{40, 200, 900} {
		s := on(t, sim.Trains)
		s.must(call("aiScroll", "distance", distance))
		assert.InDelta(t, distance, s.Phone.Facts().Scroll, max(2, float64(distance)*0.04))
	}
}

func TestATinyScrollIsNeverATap(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.must(call("aiScroll", "the Book button of Porto", "distance", 1))
	assert.Empty(t, s.Phone.Facts().Taps)
}

func TestScrollToAnEndStopsThere(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.must(call("aiScroll", "scrollType", "scrollToBottom"))
	facts := s.Phone.Facts()
	assert.True(t, facts.AtEnd)
	assert.Less(t, len(facts.Strokes), 10)
	s.must(call("aiScroll", "scrollType", "untilTop"))
	assert.Zero(t, s.Phone.Facts().Scroll)
}

func TestInputModes(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	name := func() string { return s.Phone.Facts().Fields["Name field"] }
	s.Phone.SetField("Name field", "old")
	s.must(call("aiInput", "the Name field", "value", "Ada"))
	assert.Equal(t, "Ada", name())
	s.must(call("aiInput", "value", " L"))
	assert.Equal(t, "Ada L", name(), "with no target, text is added")
	s.must(call("CursorMove", "left", "times", 2), call("aiKeyboardPress", "keyName", "Backspace"))
	assert.Equal(t, "Ad L", name())
	s.must(call("aiInput", "the Name field", "value", ""))
	assert.Empty(t, name())
}

func TestAKeysTargetIsTappedFirst(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	s.must(call("aiKeyboardPress", "the Name field", "keyName", "a"))
	assert.Equal(t, "a", s.Phone.Facts().Fields["Name field"])
}

func TestShellResultsAndFailures(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	assert.Equal(t, "hi\n", s.must(call("runAdbShell", "echo hi")))
	assert.ErrorContains(t, s.fails(event.CauseStep, call("runAdbShell", "exit 3")), "status 3")
	assert.ErrorContains(t, s.fails(event.CauseStep, call("runAdbShell", "echo oops >&2")), "oops")
	_ = s.fails(event.CauseTimeout, call("runAdbShell", "sleep 60", "timeout", 50))
}

func TestViewStepsNeedNoModel(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, env: map[string]string{"MIDSCENE_MODEL_NAME": "", "MIDSCENE_MODEL_BASE_URL": "", "MIDSCENE_MODEL_API_KEY": "", "MIDSCENE_MODEL_FAMILY": ""}})
	s.must(call("assertNotVisible", "Lisbon"), call("tapOn", "id", "find_trains_button"), call("assertVisible", "lisbon"))
	assert.ErrorContains(t, s.fails(event.CauseStep, call("tapOn", "Book")), "choose one with index")
	_ = s.fails(event.CauseNotFound, call("tapOn", "Atlantis", "timeout", 50))
	_ = s.fails(event.CauseAssertion, call("assertNotVisible", "Lisbon", "timeout", 50))
	assert.Equal(t, false, s.must(call("isVisible", "Atlantis")))
	s.must(call("tapOn", "Book", "index", 1))
	assert.Equal(t, []string{"Find trains button", "Book button of Porto"}, s.Phone.Facts().Taps)
	assert.ErrorContains(t, s.fails(event.CauseStep, call("aiTap", "anything")), "needs a model")
}

func TestAnOutageIsNoFailedAssertion(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Status: http.StatusBadGateway} })
	_ = s.fails(event.CauseModel, call("aiAssert", `the screen shows "Hello"`))
	assert.Equal(t, event.Errored, s.lastStep().Status)
}

func TestRepliesThatNeverParseFailAndAreKept(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Content: "All done, and true!"} })
	for _, c := range []action.Call{call("aiAssert", "anything"), call("ai", "anything"), call("aiTap", "anything")} {
		_ = s.fails(event.CauseStep, c)
		assert.Equal(t, "All done, and true!", s.lastStep().Calls[0].Reply)
	}
}

func TestACrashFailsTheStepWithItsStack(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{CrashOn: "Map button"}}})
	err := s.fails(event.CauseCrash, call("aiTap", "the Map button"), call("sleep", "30s"))
	assert.Contains(t, loop.Describe(err).Crash, "FATAL EXCEPTION")
	s.must(call("sleep", 1)) // clean-up hooks still run
}

func TestAHangFailsTheStep(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{HangOn: "Map button"}}})
	assert.ErrorContains(t, s.fails(event.CauseCrash, call("aiTap", "the Map button")), "not responding")
}

func TestTheSystemsOwnHangIsCleared(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Phone.HangSystemUI()
	s.must(call("aiTap", "the Map button"))
	assert.Equal(t, sim.Map, s.Phone.Facts().Screen)
}

func TestNoAssertionPassesOnASecureScreen(t *testing.T) {
	t.Parallel()
	for _, api := range []int{33, 35} {
		s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, API: api}})
		s.must(call("aiTap", "the Wallet button"))
		calls := s.Model.Calls()
		err := s.fails(event.CauseStep, call("aiAssert", `the screen does not show "error"`))
		assert.ErrorIs(t, err, adb.ErrSecure)
		assert.ErrorContains(t, err, "secure")
		assert.Equal(t, calls, s.Model.Calls(), "a black picture is not sent")
		s.must(call("AndroidBackButton"), call("aiAssert", `the screen shows "Hello"`))
	}
}

func TestATapIsNotSentTwiceOverADroppedLink(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.must(call("aiTap", "the Book button of Porto"))
	s.Phone.FailNth("input tap", 1, sim.Fault{DropAfter: true, Away: 30 * time.Millisecond})
	s.must(call("aiTap", "the Confirm button"))
	assert.Equal(t, []string{"Book button of Porto", "Confirm button"}, s.Phone.Facts().Taps)
}

func TestStepsEndOnTimeoutAndInterruption(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Hang: true} })
	_, err := s.Do(t.Context(), loop.Step{Call: call("aiTap", "the Map button"), Timeout: 2 * time.Second})
	assert.Equal(t, event.CauseModel, loop.Describe(err).Cause, "a model that hangs says nothing about the app")
	_, err = s.Do(t.Context(), loop.Step{Call: call("sleep", "1m"), Timeout: 100 * time.Millisecond})
	assert.Equal(t, event.CauseTimeout, loop.Describe(err).Cause)

	ctx, cancel := context.WithCancel(t.Context())
	s.Model.Intercept(func(sim.Request) sim.Reply { cancel(); return sim.Reply{Hang: true} })
	assert.Equal(t, event.CauseInterrupted, loop.Describe(s.Tap(ctx, "the Profile button")).Cause)
	assert.Empty(t, s.Phone.Facts().Taps)
}

func TestAStepsContextBeatsItsKindsWhichBeatsTheDefault(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, options: loop.Options{Contexts: map[string]string{"default": "general-hint", "aiAssert": "assert-hint"}}})
	for want, c := range map[string]action.Call{
		"general-hint": call("aiString", "the greeting"),
		"assert-hint":  call("aiAssert", "the greeting is visible"),
		"own-hint":     call("aiAssert", "the greeting is visible", "context", "own-hint"),
	} {
		s.Model.Reset()
		s.must(c)
		assert.Contains(t, s.Model.Requests()[0].Text, want)
	}
}

func TestQueryRefusesAnAnswerOfAnotherShape(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.Model.Script(sim.Reply{Content: `<data-json>{"town": "Lisbon"}</data-json>`}, sim.Reply{Content: `<data-json>{"Number": 1.5}</data-json>`})
	_, err := loop.Query[struct{ City string }](t.Context(), s.Agent, "the first train")
	assert.ErrorContains(t, err, "is not a struct")
	_, err = loop.Query[int](t.Context(), s.Agent, "how many")
	assert.ErrorContains(t, err, "1.5 is not a int")
}

func TestTextNeverGoesToAnotherField(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.SignIn, Quirks: sim.Quirks{Dead: "Password field"}}})
	s.must(call("aiInput", "the Email field", "value", "ada", "autoDismissKeyboard", false))
	assert.ErrorContains(t, s.fails(event.CauseStep, call("aiInput", "the Password field", "value", "open sesame")), "another field")
	assert.Equal(t, map[string]string{"Email field": "ada"}, s.Phone.Facts().Fields)
}
