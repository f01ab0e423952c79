package terminal

import (
	"fmt"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/report/text"
)

const (
	// Sleeps are worth shortening from this total, if they also take a tenth of the run.
	notableSleep = 2 * time.Second
	// Fewer answers than this say nothing about a model.
	fewestAnswers = 3
)

// An advisor collects what a run's last lines suggest.
type advisor struct {
	started             event.RunStarted
	answers, noEvidence int
	// What may have been wrong with something that a step looked for in vain.
	covered, offScreen bool
}

func (a *advisor) note(e event.Event) {
	switch body := e.Body.(type) {
	case *event.RunStarted:
		a.started = *body
	case *event.StepEnded:
		a.answers += body.Replay.Answers
		a.noEvidence += body.Replay.NoEvidence
		a.noteFailure(&body.Step)
	}
}

func (a *advisor) noteFailure(s *event.Step) {
	if s.Status != event.Failed || s.Failure == nil {
		return
	}
	cause := s.Failure.Cause
	missing := cause == event.CauseNotFound || cause == event.CauseAssertion && s.Name == action.AssertVisible
	a.covered = a.covered || missing || cause == event.CauseTimeout && s.Name == action.WaitFor
	if def := action.Builtin.Find(s.Name); missing && def != nil {
		_, canScroll := def.Param("scroll")
		a.offScreen = a.offScreen || canScroll && !strings.Contains(s.Place.Source, "scroll:")
	}
}

func (a *advisor) lines(s event.Summary) (lines []string) {
	if a.covered {
		hint := `Hint: if the report shows a dialog in the way, add a rule for it under "popups".`
		if a.offScreen {
			hint += ` If the target is off the screen, add "scroll: down" to its step.`
		}
		lines = append(lines, hint)
	}
	if sleep := s.Cost.Sleep; sleep > 0 {
		line := text.Duration(sleep) + " went to sleep steps."
		usesCache := s.Cost.Hits+s.Cost.Misses > 0 // only a remembered screen can end a sleep
		if !a.started.ShortenSleeps && usesCache && sleep.Duration() >= notableSleep && sleep >= s.Cost.Total/10 {
			line += " With --shorten-sleeps, a replayed run goes on as soon as the next screen shows."
		}
		lines = append(lines, line)
	}
	if a.answers >= fewestAnswers && a.noEvidence*2 > a.answers {
		lines = append(lines, yellow(fmt.Sprintf(`In %d of %s the model did not say what its answer rests on, so fewer steps can be replayed. "droidscene doctor" checks the model.`,
			a.noEvidence, text.Count(a.answers, "answer"))))
	}
	if a.started.FailOnFlaky && s.Flaky > 0 {
		lines = append(lines, red(text.Count(s.Flaky, "scenario")+" passed only on a retry, so --fail-on-flaky fails the run."))
	}
	return lines
}
