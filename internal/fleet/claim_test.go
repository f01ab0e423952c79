package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
)

func TestMessagesThatComeTwiceOrLateCountForNothing(t *testing.T) {
	t.Parallel()
	var record Record
	plan := suite.Plan{Scenarios: Marks(t, "x"), Events: record.Sink}
	r := &run{scheduler: suite.NewScheduler(plan, newFarm(plan)), claims: map[string]*claim{}, lastRequest: map[string]uint64{}}
	numbers := map[string]uint64{"first": 1, "early": 2, "lost": 3, "second": 4, "third": 5}
	ask := func(claim, serial string) decision {
		return r.decide(claim, request{Job: 1, Number: numbers[claim], Device: suite.Device{Device: event.Device{Serial: serial}, Phone: serial}}).Decision
	}
	tell := func(claim string, number int, body any) {
		r.onReport(t.Context(), delivery{report: report{Claim: claim, Number: number, Event: &event.Event{Body: body}}})
	}

	require.Equal(t, granted, ask("first", "a"))
	require.Equal(t, granted, ask("first", "a"), "the answer may have been lost")
	require.Equal(t, later, ask("early", "b"), "the ticket was redelivered while its job runs")
	tell("first", 1, &event.Notice{Text: "once"})
	require.Equal(t, later, ask("lost", "b"))
	r.end("first", suite.Unfinished(event.CauseDevice, "silent"))

	require.Equal(t, busy, ask("first", "a"))
	require.Equal(t, busy, ask("early", "b"))
	require.Equal(t, granted, ask("second", "b"))
	tell("first", 2, &event.AttemptEnded{Attempt: suite.Unfinished(event.CauseAssertion, "from a worker given up for dead")})
	tell("second", 1, &event.AttemptEnded{Attempt: event.Attempt{Status: event.Passed}})
	tell("second", 1, &event.AttemptEnded{Attempt: event.Attempt{Status: event.Passed}})
	require.Equal(t, done, ask("third", "a"))

	require.True(t, r.scheduler.Done())
	r.scheduler.Close()
	assert.Equal(t, []string{"x passed @a @b"}, Brief(record.Results(t)))
	assert.True(t, record.Said("once"))
}
