package play

import (
	"droidscene/event"
)

// excusable reports whether an optional step may fail in this way. A crash, an outage and the scenario's timeout still count.
func (p *player) excusable(f *event.Failure) bool {
	return f != nil && f.Cause.Status() == event.Failed && f.Cause != event.CauseCrash && !p.overdue()
}

func skipNote(f *event.Failure) string { return "this optional step was skipped: " + f.Message }

// skipOptional returns a sink that reports an optional step as skipped, not failed.
func (p *player) skipOptional(next event.Sink) event.Sink {
	return func(e event.Event) {
		if ended, ok := e.Body.(*event.StepEnded); ok && p.optional {
			if p.excused = p.excusable(ended.Failure); p.excused {
				ended.Notes = append(ended.Notes, skipNote(ended.Failure))
				ended.Status, ended.Failure = event.Skipped, nil
			}
		}
		if next != nil {
			next(e)
		}
	}
}
