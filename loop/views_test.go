package loop_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
	"droidscene/loop"
	"droidscene/sim"
)

func TestViewsByStateAndPlace(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	assert.Equal(t, "€59.00", s.must(call("readText", "matches", "^€", "below", action.Args{"text": "Lisbon"}, "above", "Madrid")))
	s.must(call("tapOn", "Book", "rightOf", "Porto"), call("tapOn", "Confirm"), call("assertVisible", "contains", "confirmed"))
	assert.Equal(t, []string{"Porto"}, s.Phone.Facts().Bookings)

	s = on(t, sim.Profile)
	s.must(call("assertVisible", "id", "newsletter_switch", "checked", false), call("tapOn", "id", "newsletter_switch"), call("assertVisible", "checked", true))
	err := s.fails(event.CauseAssertion, call("assertVisible", "id", "newsletter_switch", "checked", false, "timeout", 0))
	assert.ErrorContains(t, err, "1 would match")
}

func TestTheModelStandsInForAHierarchyThatCannotBeRead(t *testing.T) {
	t.Parallel()
	rule := loop.Popup{Name: "sale", When: call("isVisible", "Summer sale"), Then: []action.Call{call("tapOn", "Not now")}}
	byID := loop.Popup{Name: "by id", When: call("isVisible", "id", "banner"), Then: []action.Call{call(action.Back)}}
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, options: loop.Options{Popups: []loop.Popup{byID, rule}}})
	s.Phone.Intercept(func(command string) sim.Fault {
		if strings.HasPrefix(command, "uiautomator") {
			return sim.Fault{Stderr: "ERROR: could not get idle state.\n"}
		}
		return sim.Fault{}
	})
	s.Phone.ShowOffer()
	s.must(call("tapOn", "Find trains"), call("assertNotVisible", "Summer sale"))
	assert.Equal(t, []string{"Not now button", "Find trains button"}, s.Phone.Facts().Taps)
	assert.Contains(t, s.lastStep().Notes[0], "so the model looked for")
	assert.ErrorContains(t, s.fails(event.CauseStep, call("assertNotVisible", "id", "offer")), "cannot read the view hierarchy")
}

func TestScrollingToATargetReplaysWithNoCall(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	book := func(quirks sim.Quirks, before ...action.Call) *session {
		s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: quirks}, cache: cache})
		s.must(append(before, call("aiTap", "the Book button of Berlin", "scroll", "down"), call("tapOn", "Confirm"), call("assertVisible", "Booking confirmed"))...)
		require.Equal(t, []string{"Berlin"}, s.Phone.Facts().Bookings)
		return s
	}
	first := book(sim.Quirks{})
	assert.Greater(t, first.Model.Calls(), 2)
	second := book(sim.Quirks{})
	assert.Zero(t, second.Model.Calls())
	assert.Len(t, second.Phone.Facts().Strokes, len(first.Phone.Facts().Strokes))
	// The list now begins further on, so the recorded rounds go past the target.
	book(sim.Quirks{}, call("aiScroll", "direction", "down", "distance", 900))
}

func TestScrollingStopsAtTheEndOfTheList(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Trains)
	s.must(call("assertVisible", "Zagreb", "scroll", "down"), call("assertVisible", "Lisbon", "scroll", "up"))
	before := len(s.Phone.Facts().Strokes)
	err := s.fails(event.CauseNotFound, call("aiTap", "the Book button of Atlantis", "scroll", "down"))
	assert.ErrorContains(t, err, "the list ended after")
	assert.Less(t, len(s.Phone.Facts().Strokes)-before, 10)
	_ = s.fails(event.CauseAssertion, call("assertVisible", "Atlantis", "scroll", "down", "timeout", 0))
}

func TestACounterIsNotTakenForAListThatGoesOn(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: sim.Quirks{Ticker: true}}})
	assert.ErrorContains(t, s.fails(event.CauseNotFound, call("aiTap", "the Book button of Atlantis", "scroll", "down")), "the list ended after")
	assert.Less(t, len(s.Phone.Facts().Strokes), 15)
}

func TestALongPressAndADoubleTapOnAView(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Map)
	s.must(call("tapOn", "id", "map", "times", 2), call("assertVisible", "double tap"), call("tapOn", "id", "map", "duration", 700), call("assertVisible", "long press"))
}

func TestRestartStopsTheAppFirst(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	s.must(call("launch", sim.App), call("assertVisible", "Find trains"), call("launch", sim.App, "restart", true), call("assertVisible", "id", "email_field"))
}

func TestDataStepsKeepSecrets(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refused" {
			http.Error(w, "no such key: "+r.URL.Query().Get("key"), http.StatusForbidden)
		} else {
			_, _ = io.WriteString(w, `{"code": "q7c0de"}`)
		}
	}))
	defer server.Close()
	s := start(t, setup{options: loop.Options{Secrets: map[string]string{"KEY": "Hunter&2", "PIN": "73914"}}})

	hidden := s.must(call("http", server.URL, "secret", true))
	assert.Equal(t, map[string]any{"code": "q7c0de"}, hidden.(loop.SecretResult).Reveal().(map[string]any)["body"])
	assert.EqualError(t, s.fails(event.CauseStep, call("http", server.URL+"/refused?key=${KEY}")), "the server answered 403 Forbidden, not 2xx: no such key: ${KEY}")
	s.must(call("assert", `${PIN} > 1 and key == ${KEY}`, "values", action.Args{"key": "Hunter&2"}))
	_ = s.fails(event.CauseAssertion, call("assert", `${PIN} + 1 == 0 or lower(${KEY}) == ""`))
	_ = s.fails(event.CauseStep, call("calculate", "${PIN} + 1"))
	assert.ErrorContains(t, s.fails(event.CauseStep, call("runHost", []string{"date"})), "AllowHost")

	written, err := json.Marshal(bodies[event.StepEnded](s))
	require.NoError(t, err)
	assert.NotRegexp(t, "(?i)q7c0de|hunter|7391[45]", fmt.Sprintf("%s %#v", written, hidden))
}

func TestAnExactCheckShowsBothSides(t *testing.T) {
	t.Parallel()
	s := on(t, sim.Home)
	values := action.Args{"total": 0.3, "price": "0.10"}
	assert.Equal(t, json.Number("0.4"), s.must(call("assert", "total == price * 3", "values", values), call("calculate", "total + price", "values", values)))
	assert.EqualError(t, s.fails(event.CauseAssertion, call("assert", "total == price * 2", "values", values)),
		"not true: total == price * 2: the left side is 0.3 and the right side is 0.2")
}

func TestViewsAreReadOnceASpinnerStops(t *testing.T) {
	t.Parallel()
	for _, step := range []action.Call{call("assertVisible", "id", "total", "timeout", 60_000), call("readText", "id", "total", "timeout", 60_000), call("tapOn", "id", "total", "timeout", 60_000)} {
		t.Run(step.Name(), func(t *testing.T) {
			t.Parallel()
			s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: sim.Quirks{Loading: 4 * time.Second}}})
			_, err := s.play(call("tapOn", "Book", "rightOf", "Porto"), call("tapOn", "Confirm"), step)
			require.NoError(t, err)
		})
	}
}

func TestAnEndlessSpinnerHoldsAViewStepOnlyForItsTimeout(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains, Quirks: sim.Quirks{Loading: time.Hour}}})
	s.must(call("tapOn", "Book", "rightOf", "Porto"), call("tapOn", "Confirm"))
	assert.ErrorContains(t, s.fails(event.CauseStep, call("assertVisible", "id", "total", "timeout", 2000)), "never stops moving")
}

func TestAStepThatAsksForAStateSaysWhyItIsNotReplayed(t *testing.T) {
	t.Parallel()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile}, cache: t.TempDir()})
	s.must(call("assertVisible", "id", "newsletter_switch", "checked", false))
	assert.Contains(t, fmt.Sprint(s.lastStep()), "it asks for a state")
}
