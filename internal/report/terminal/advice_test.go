package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"droidscene/action"
	"droidscene/event"
)

func TestAdvice(t *testing.T) {
	const s = event.Millis(time.Second)
	advise := func(started event.RunStarted, cost event.Cost, steps ...event.Replay) string {
		var a advisor
		a.note(event.Event{Body: &started})
		for _, replay := range steps {
			a.note(event.Event{Body: &event.StepEnded{Step: event.Step{Replay: replay}}})
		}
		return strings.Join(a.lines(event.Summary{Cost: cost}), "\n")
	}
	var plain event.RunStarted
	assert.Empty(t, advise(plain, event.Cost{Total: 9 * s}))
	assert.Contains(t, advise(plain, event.Cost{Total: 9 * s, Sleep: 4 * s, Hits: 1}), "4.0 s went to sleep steps. With --shorten-sleeps")
	for name, got := range map[string]string{
		"already on":   advise(event.RunStarted{ShortenSleeps: true}, event.Cost{Total: 9 * s, Sleep: 4 * s, Hits: 1}),
		"no cache":     advise(plain, event.Cost{Total: 9 * s, Sleep: 4 * s}),
		"a small part": advise(plain, event.Cost{Total: 90 * s, Sleep: 4 * s, Hits: 1}),
	} {
		assert.Equal(t, "4.0 s went to sleep steps.", got, name)
	}
	bare, full := event.Replay{Answers: 2, NoEvidence: 2}, event.Replay{Answers: 2}
	assert.Regexp(t, `In 4 of 6 answers .*droidscene doctor`, advise(plain, event.Cost{}, bare, bare, full))
	assert.Empty(t, advise(plain, event.Cost{}, bare, full))
}

func TestOneHintForWhatWasNotFound(t *testing.T) {
	hint := func(name, source string, status event.Status, cause event.Cause) string {
		var a advisor
		step := event.Step{StepInfo: event.StepInfo{Name: name, Place: event.Place{Source: source}}, Status: status, Failure: &event.Failure{Cause: cause}}
		for range 3 {
			a.note(event.Event{Body: &event.StepEnded{Step: step}})
		}
		return strings.Join(a.lines(event.Summary{}), "\n")
	}
	const both, popups = `^Hint: .*"popups".*"scroll: down".*$`, `^Hint: .*"popups"\.$`
	assert.Regexp(t, both, hint(action.Tap, "- aiTap: Save", event.Failed, event.CauseNotFound))
	assert.Regexp(t, both, hint(action.AssertVisible, "", event.Failed, event.CauseAssertion))
	assert.Regexp(t, popups, hint(action.Tap, "- aiTap: Save\n  scroll: down", event.Failed, event.CauseNotFound))
	assert.Regexp(t, popups, hint(action.WaitFor, "", event.Failed, event.CauseTimeout))
	assert.Empty(t, hint(action.Tap, "", event.Skipped, event.CauseNotFound), "an optional step")
	assert.Empty(t, hint(action.Tap, "", event.Failed, event.CauseCrash))
	assert.Empty(t, hint(action.Assert, "", event.Failed, event.CauseAssertion))
}
