package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"droidscene/event"
	"droidscene/internal/suite"
)

// A claim is an attempt that a run has granted to a worker.
type claim struct {
	attempt  *suite.Attempt
	missed   int    // heartbeats since its worker last listed it
	due      uint64 // once it is silent for a lease, the last report that could end it
	lostFile error
}

// onReport deals with one report. Those of an attempt that has ended, or was given
// up as lost, count for nothing.
func (r *run) onReport(ctx context.Context, d delivery) {
	r.read = d.sequence
	if d.Request != nil {
		r.send(d.Request.Inbox, r.decide(d.Claim, *d.Request))
		return
	}
	c := r.claims[d.Claim]
	if c != nil && d.File != "" {
		r.saveFile(ctx, c, d.report)
	}
	if c == nil || d.Event == nil {
		return
	}
	c.missed = 0
	switch body := d.Event.Body.(type) {
	case *event.AttemptEnded:
		r.end(d.Claim, body.Attempt)
	case *event.RunStarted, *event.RunEnded, *event.JobQueued, *event.JobEnded, *event.AttemptStarted:
		// These are the scheduler's to emit.
	default:
		// One clock for the whole run: the hosts' may differ.
		c.attempt.Events(event.Event{Time: time.Now(), Body: body})
		if step, ok := body.(*event.StepEnded); ok {
			r.addCost(step.Cost)
		}
	}
}

// saveFile fetches a file that the worker has pulled from its device.
func (r *run) saveFile(ctx context.Context, c *claim, rep report) {
	_, err := c.attempt.SaveFile(ctx, rep.File, func(w io.Writer) error { return r.takeFile(ctx, r.objects, rep.Object, rep.Parts, w) })
	if err != nil {
		c.lostFile = cmp.Or(c.lostFile, fmt.Errorf("the pulled file %s did not arrive: %w", rep.File, err))
		c.attempt.Events.Warn("%v", c.lostFile)
	}
}

func (r *run) decide(id string, req request) answer {
	if r.claims[id] == nil {
		job := r.scheduler.Job(req.Job)
		if job == nil || job.Ended() {
			return answer{Decision: done}
		}
		// A copy of a request must not win where the first lost: its worker has moved on.
		sender := req.Process + "|" + req.Device.Key()
		copied := req.Number <= r.lastRequest[sender]
		if r.lastRequest[sender] = max(req.Number, r.lastRequest[sender]); copied || r.scheduler.Busy(req.Device) {
			return answer{Decision: busy}
		}
		attempt := r.scheduler.Begin(job, req.Device)
		if attempt == nil {
			return answer{Decision: later}
		}
		r.claims[id] = &claim{attempt: attempt}
	}
	attempt := r.claims[id].attempt
	return answer{granted, &grant{
		Settings: r.Settings, Bundle: r.bundles[attempt.Job.Scenario], Retry: attempt.Retry, RunID: attempt.RunID, DeviceIndex: attempt.DeviceIndex,
	}}
}

func (r *run) end(id string, outcome event.Attempt) {
	attempt, lostFile := r.claims[id].attempt, r.claims[id].lostFile
	delete(r.claims, id)
	if lostFile != nil && outcome.Status == event.Passed {
		outcome.Status, outcome.Failure = event.Failed, &event.Failure{Cause: event.CauseStep, Message: lostFile.Error()}
		if errors.Is(lostFile, context.Canceled) {
			outcome.Status, outcome.Failure = event.Interrupted, suite.Interrupted().Failure
		}
	}
	if outcome.Status == event.Interrupted && !errors.Is(lostFile, context.Canceled) {
		reason := r.reason
		if reason.Status == "" {
			reason = suite.Unfinished(event.CauseDevice, fmt.Sprintf("worker %s was stopped", attempt.Device.Worker))
		}
		outcome.Status, outcome.Failure = reason.Status, reason.Failure
	}
	r.scheduler.End(attempt, outcome)
}

// addCost fails what is left of a run that has passed a cap, as the model gate does on one host.
func (r *run) addCost(cost event.Cost) {
	r.spent.Add(cost)
	if r.MaxCalls > 0 && r.spent.Calls > r.MaxCalls {
		r.stop(suite.Unfinished(event.CauseStep, fmt.Sprintf("the run passed its cap of %d model calls", r.MaxCalls)))
	} else if r.MaxTokens > 0 && r.spent.InputTokens+r.spent.OutputTokens > r.MaxTokens {
		r.stop(suite.Unfinished(event.CauseStep, fmt.Sprintf("the run passed its cap of %d tokens", r.MaxTokens)))
	}
}
