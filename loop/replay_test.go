package loop_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
	"droidscene/loop"
	"droidscene/sim"
)

// recorded runs calls twice, so that their verdicts are agreed, and returns a function that starts a session on a copy of the cache.
func recorded(t *testing.T, first setup, calls ...action.Call) func(*testing.T, sim.Quirks) *session {
	t.Helper()
	first.cache = t.TempDir()
	for range 2 {
		start(t, first).must(calls...)
	}
	return func(t *testing.T, quirks sim.Quirks) *session {
		again := first
		again.cache, again.phone.Quirks = t.TempDir(), quirks
		require.NoError(t, os.CopyFS(again.cache, os.DirFS(first.cache)))
		s := start(t, again)
		s.Phone.SetClock("18:05")
		return s
	}
}

func cacheFiles(t *testing.T, dir string) (text string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	require.NoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text += string(data)
	}
	return text
}

var goals = []action.Call{
	call("launch", sim.App),
	call("ai", `sign in as "ada@example.com" with password "open sesame"`),
	call("ai", "book a ticket to Lisbon"),
	call("aiAssert", `the screen shows "€42.00"`),
}

func TestReplayNeverChangesAnOutcome(t *testing.T) {
	t.Parallel()
	steps := append(booking("Lisbon")[:9:9], goals[3])
	for name, calls := range map[string][]action.Call{"steps": steps, "goals": goals} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			again := recorded(t, setup{}, calls...)
			s := again(t, sim.Quirks{})
			s.must(calls...)
			assert.Zero(t, s.Model.Calls())
			assert.Equal(t, event.Replay{Hits: 1}, s.lastStep().Replay)
			assert.Equal(t, []string{"Lisbon"}, s.Phone.Facts().Bookings)

			for _, quirks := range []sim.Quirks{{Shift: 37}, {Reorder: true}, {Swap: true}} {
				s := again(t, quirks)
				s.must(calls...)
				assert.Equal(t, []string{"Lisbon"}, s.Phone.Facts().Bookings, "%+v", quirks)
			}
			s = again(t, sim.Quirks{WrongDigit: true})
			_ = s.fails(event.CauseAssertion, calls...)
			assert.NotEmpty(t, s.lastStep().Replay.Why)

			s = again(t, sim.Quirks{Dead: "Confirm button"})
			_, err := s.play(calls...)
			assert.Error(t, err)
		})
	}
}

// A replay must not act on the screen from before an action just because the app is slower than it was.
func TestReplayWaitsForADelayedApp(t *testing.T) {
	t.Parallel()
	toggle, on, off := call("aiTap", "the Newsletter switch"), call("aiAssert", "the Newsletter switch is on"), call("aiAssert", "the Newsletter switch is off")
	calls := []action.Call{off, toggle, on, toggle, off, toggle, on}
	again := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile}, options: loop.Options{Patience: patient}}, calls...)
	random := rand.New(rand.NewPCG(5, 0))
	for range 6 {
		delay := time.Duration(random.IntN(300)) * time.Millisecond
		t.Run(fmt.Sprint(delay), func(t *testing.T) {
			t.Parallel()
			s := again(t, sim.Quirks{Slow: delay})
			s.must(calls...)
			assert.True(t, s.Phone.Facts().Switches["Newsletter switch"])
			assert.Zero(t, s.Model.Calls())
		})
	}
}

func TestNothingIsReplayedAfterAnActionThatLostItsEffect(t *testing.T) {
	t.Parallel()
	calls := []action.Call{call("aiTap", "the Newsletter switch"), call("aiTap", "the Back button")}
	s := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile}}, calls...)(t, sim.Quirks{Dead: "Newsletter switch"})
	s.must(calls...)
	assert.Contains(t, s.lastStep().Replay.Why, "did not change the screen")
}

func TestAStaleEntryIsHealedAndAFreshOneLeftAlone(t *testing.T) {
	t.Parallel()
	how, calls := setup{phone: sim.PhoneOptions{Screen: sim.Trains}, cache: t.TempDir()}, booking("Porto")[6:]
	for range 2 {
		start(t, how).must(calls...)
	}
	how.phone.Quirks.Swap = true
	s := start(t, how)
	s.must(calls...)
	assert.Equal(t, 1, s.Model.Calls())

	healed := cacheFiles(t, how.cache)
	s = start(t, how)
	s.must(calls...)
	assert.Zero(t, s.Model.Calls())
	assert.Equal(t, healed, cacheFiles(t, how.cache))
}

func TestAPlanThatClosedAnAbsentPopupGoesOnWithTheModel(t *testing.T) {
	t.Parallel()
	calls := []action.Call{goals[1], goals[2]}
	s := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.SignIn, Quirks: sim.Quirks{Offer: true}}}, calls...)(t, sim.Quirks{})
	s.must(calls...)
	assert.NotContains(t, s.Phone.Facts().Taps, "Not now button")
	assert.Equal(t, []string{"Lisbon"}, s.Phone.Facts().Bookings)
}

func TestATargetKnownByPositionNeedsTheSameFrame(t *testing.T) {
	t.Parallel()
	first := call("aiTap", "the first Book button")
	s := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.Trains}}, first)(t, sim.Quirks{Reorder: true})
	s.must(first)
	assert.Equal(t, []string{"Book button of Porto"}, s.Phone.Facts().Taps)
}

func TestWhatIsNeverStored(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		call  action.Call
		model sim.ModelOptions
	}{
		"the status bar": {call: call("aiString", "the clock")},
		"the date":       {call: call("aiString", "today's date")},
		"uncacheable":    {call: call("aiString", "the greeting", "cacheable", false)},
		"no evidence":    {call: call("aiAssert", "the greeting is visible"), model: sim.ModelOptions{NoEvidence: true}},
	} {
		s := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, model: c.model}, c.call)(t, sim.Quirks{})
		s.must(c.call)
		assert.Equal(t, 1, s.Model.Calls(), name)
		assert.NotEmpty(t, s.lastStep().Replay.Why, name)
	}
}

func TestAFailedVerdictIsNotStored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := start(t, setup{phone: sim.PhoneOptions{Screen: sim.Home}, cache: dir})
	_ = s.fails(event.CauseAssertion, call("aiAssert", `the screen shows "Goodbye"`))
	require.NoError(t, s.book.Save(t.Context()))
	assert.NotContains(t, cacheFiles(t, dir), "false")
}

func TestAnotherValueKeepsTheFieldsPlace(t *testing.T) {
	t.Parallel()
	s := recorded(t, setup{phone: sim.PhoneOptions{Screen: sim.Profile}}, call("aiInput", "the Name field", "value", "Ada"))(t, sim.Quirks{})
	s.must(call("aiInput", "the Name field", "value", "Grace"))
	assert.Equal(t, "Grace", s.Phone.Facts().Fields["Name field"])
	assert.Zero(t, s.Model.Calls())
}

func TestAnAnimatedAppIsReplayed(t *testing.T) {
	t.Parallel()
	calls := slices.Clone(booking("Lisbon"))
	// Long enough that no two frames of the spinner pass for a still screen.
	calm := patient
	calm.Still = 60 * time.Millisecond
	s := recorded(t, setup{phone: sim.PhoneOptions{Costs: sim.Animated}, options: loop.Options{Patience: calm}}, calls...)(t, sim.Quirks{})
	s.must(calls...)
	assert.Equal(t, []string{"Lisbon"}, s.Phone.Facts().Bookings)
	assert.Positive(t, s.Cost().Hits)
}

func TestTheScreenFromBeforeACommandIsNotReplayedOn(t *testing.T) {
	t.Parallel()
	first := call("aiTap", "the first Book button")
	calm := patient
	calm.Hold = time.Second
	how := setup{phone: sim.PhoneOptions{Screen: sim.Trains}, options: loop.Options{Patience: calm}, cache: t.TempDir()}
	for _, delay := range []time.Duration{0, 200 * time.Millisecond} {
		s := start(t, how)
		s.Phone.FailNth("getprop refresh", 1, sim.Fault{After: func() {
			reorder := func() { s.Phone.SetQuirks(sim.Quirks{Reorder: true}) }
			if delay == 0 {
				reorder()
			}
			time.AfterFunc(delay, reorder)
		}})
		s.must(first, call("aiTap", "the Cancel button"), call("runAdbShell", "getprop refresh"), first)
		assert.Equal(t, []string{"Book button of Lisbon", "Cancel button", "Book button of Porto"}, s.Phone.Facts().Taps)
	}
}

func TestAPauseThatTheGoalAsksForIsReplayed(t *testing.T) {
	t.Parallel()
	how := setup{phone: sim.PhoneOptions{Screen: sim.Profile}, cache: t.TempDir()}
	for run := range 2 {
		s := start(t, how)
		s.Model.Script(plan("Sleep", `{"timeMs": 70}`), plan("AndroidBackButton", "{}"), done)
		s.must(call("ai", "wait a moment, then go back"))
		moves := s.lastStep().Moves
		require.Len(t, moves, 2)
		assert.Equal(t, "sleep 70", moves[0].Label)
		assert.Equal(t, run == 1, moves[0].Replayed)
	}
}

func TestAReplayDoesNotOutwaitATimeout(t *testing.T) {
	t.Parallel()
	how := setup{phone: sim.PhoneOptions{Screen: sim.Profile}, cache: t.TempDir()}
	for _, timeout := range []string{"1m", "1ms"} {
		s := start(t, how)
		s.Model.Intercept(func(sim.Request) sim.Reply {
			time.AfterFunc(time.Second, func() { s.Phone.SetField("Name field", "Ready") })
			return sim.Reply{}
		})
		_, err := s.play(call("runAdbShell", "true"), call("aiWaitFor", `the screen shows "Ready"`, "timeout", timeout))
		assert.Equal(t, timeout == "1m", err == nil, err)
	}
}
