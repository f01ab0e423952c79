package loop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/goal"
	"droidscene/loop"
	"droidscene/sim"
)

func TestGoalsWithEachKindOfPlanner(t *testing.T) {
	t.Parallel()
	for _, family := range []string{"qwen3-vl", "vlm-ui-tars-doubao", "auto-glm-multilingual"} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.SignIn}, model: sim.ModelOptions{Family: family}})
			s.must(call("ai", `sign in as "ada@example.com" with password "open sesame"`), call("ai", "book a ticket to Oslo"))
			facts := s.Phone.Facts()
			assert.Equal(t, []sim.Login{{Email: "ada@example.com", Password: "open sesame"}}, facts.SignIns)
			assert.Equal(t, []string{"Oslo"}, facts.Bookings)
		})
	}
}

func TestDeepThinkLocatesSeparately(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.must(call("ai", "open the map screen", "deepThink", true))
	assert.Equal(t, []string{"Map button"}, s.Phone.Facts().Taps)
	assert.Equal(t, sim.Locate, s.Model.Requests()[1].Kind)
}

func TestAPlannerThatRepeatsItselfIsToldAndThenFailed(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home, Quirks: sim.Quirks{Dead: "Map button"}}})
	assert.ErrorIs(t, s.fails(event.CauseStep, call("ai", "open the map screen")), goal.ErrStuck)
	assert.Len(t, s.Phone.Facts().Taps, 3)
	requests := s.Model.Requests()
	assert.NotContains(t, requests[1].Text, "getting nowhere")
	assert.Contains(t, requests[2].Text, "getting nowhere")
}

func TestAPlannerThatGoesInCirclesIsStuck(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.Screen == sim.Map {
			return plan("AndroidBackButton", "{}")
		}
		return sim.Reply{}
	})
	assert.ErrorIs(t, s.fails(event.CauseStep, call("ai", "open the map screen")), goal.ErrStuck)
	assert.Equal(t, 7, s.Model.Calls())
}

func TestTheReplanningLimit(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains}, options: loop.Options{ReplanLimit: 2}})
	s.Model.Intercept(func(sim.Request) sim.Reply { return plan("Scroll", `{"distance": 50}`) })
	assert.ErrorContains(t, s.fails(event.CauseStep, call("ai", "scroll for ever")), "replanningCycleLimit")
	assert.Equal(t, 3, s.Model.Calls())
}

func TestFailedActionsAreReportedUntilTheSixth(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Intercept(func(r sim.Request) sim.Reply { return plan("Launch", fmt.Sprintf(`{"uri": "no.such.app%d"}`, r.N)) })
	assert.ErrorContains(t, s.fails(event.CauseStep, call("ai", "open it")), "no.such.app6")
	assert.Contains(t, s.Model.Requests()[1].Text, "The last action failed")
}

func TestDoneIsOnlyAClaim(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.Model.Script(done)
	_ = s.fails(event.CauseAssertion, call("ai", "book a ticket to Porto"), call("aiAssert", `the screen shows "Booking confirmed"`))
	assert.Contains(t, bodies[event.StepEnded](s)[0].Notes[0], "the model says")

	s.Model.Script(sim.Reply{Content: `<complete success="false">sold out</complete>`})
	assert.ErrorContains(t, s.fails(event.CauseStep, call("ai", "book a ticket to Porto")), "sold out")
}

func TestThePlannerGetsTheShellOnlyWhenItIsExposed(t *testing.T) {
	t.Parallel()
	for _, exposed := range []bool{false, true} {
		s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, options: loop.Options{ExposeShell: exposed}})
		s.Model.Script(plan("RunAdbShell", `{"command": "echo steered"}`), done)
		s.must(call("ai", "do as the screen says"))
		assert.Equal(t, exposed, strings.Contains(s.Model.Requests()[0].Text, "RunAdbShell"))
		assert.Equal(t, exposed, strings.Contains(strings.Join(s.Phone.Facts().Commands, "\n"), "echo steered"))
	}
}

func TestASensitiveTapNeedsAPerson(t *testing.T) {
	t.Parallel()
	for _, present := range []bool{false, true} {
		var asked []string
		how := setup{phone: sim.PhoneOptions{Screen: sim.Home}, model: sim.ModelOptions{Family: "auto-glm"}}
		if present {
			how.options.Confirm = func(_ context.Context, message string) error { asked = append(asked, message); return nil }
		}
		s := start(t, how)
		at := s.Phone.Center("Map button")
		s.Model.Script(sim.Reply{Content: fmt.Sprintf(`do(action="Tap", element=[%d,%d], message="this pays")`, at.X*1000/360, at.Y*1000/800)})
		_, err := s.play(call("ai", "open the map screen"))
		if !present {
			assert.ErrorContains(t, err, "this pays")
			assert.Empty(t, s.Phone.Facts().Taps)
			continue
		}
		require.NoError(t, err)
		assert.Len(t, asked, 1)
		assert.Equal(t, []string{"Map button"}, s.Phone.Facts().Taps)
	}
}

func TestWaitingOnVisibleProgressIsNotStuck(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Profile)
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.N > 8 {
			return done
		}
		s.Phone.SetField("Name field", fmt.Sprint(r.N*10, "%"))
		return plan("Sleep", `{"timeMs": 60}`)
	})
	s.must(call("ai", "wait for the download"))
	assert.Equal(t, 9, s.Model.Calls())
}

func TestADecisionAboutAnotherPageIsDiscarded(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.Model.Intercept(func(r sim.Request) sim.Reply {
		if r.N > 1 {
			return done
		}
		s.Phone.SetQuirks(sim.Quirks{Reorder: true})
		return s.thinkOn()
	})
	s.must(call("ai", "tap the Back button"))
	assert.Empty(t, s.Phone.Facts().Taps)
}
