package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
