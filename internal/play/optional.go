package play

import (
	"context"

	"droidscene/event"
	"droidscene/internal/script"
)

// A tolerance lets a step fail without failing the scenario. It is the note that such a step gets, or empty for none.
type tolerance string

const (
	optionalStep tolerance = "this optional step was skipped"
	optionalFlow tolerance = "the rest of this optional flow was skipped"
	triedAgain   tolerance = "this failed, so its flow was tried again"
)

// tolerable reports whether a failure is of a kind that may be passed over. A crash, an outage and the scenario's timeout are not.
func (p *player) tolerable(f *event.Failure) bool {
	return f != nil && f.Cause.Status() == event.Failed && f.Cause != event.CauseCrash && !p.overdue() && p.steps <= mostSteps
}

// tolerate runs steps whose failure need not count. It returns only one that does, and whether there was one that does not.
func (p *player) tolerate(how tolerance, run func() *event.Failure) (failure *event.Failure, tolerated bool) {
	outer := p.tolerance
	p.tolerance, p.noted = how, false
	failure = run()
	p.tolerance = outer
	if !p.tolerable(failure) {
		return failure, false
	}
	if !p.noted { // it never reached the agent
		p.stage.Events.Notify("%s: %s: %s", failure.Place, how, failure.Message)
	}
	p.noted = false
	return nil, true
}

// noteTolerated returns a sink that reports a step whose failure does not count as skipped.
func (p *player) noteTolerated(next event.Sink) event.Sink {
	return func(e event.Event) {
		if ended, ok := e.Body.(*event.StepEnded); ok && p.tolerance != "" && p.tolerable(ended.Failure) {
			ended.Notes = append(ended.Notes, string(p.tolerance)+": "+ended.Failure.Message)
			ended.Status, ended.Failure, p.noted = event.Skipped, nil, true
		}
		if next != nil {
			next(e)
		}
	}
}

func (p *player) retry(ctx context.Context, step *script.Retry, rest *upcoming) *event.Failure {
	run := func() *event.Failure { return p.flow(ctx, step.Flow, rest) }
	for range step.Times {
		if failure, tolerated := p.tolerate(triedAgain, run); !tolerated {
			return failure
		}
	}
	if !step.Optional {
		return run()
	}
	failure, _ := p.tolerate(optionalFlow, run)
	return failure
}
