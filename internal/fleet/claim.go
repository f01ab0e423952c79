package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/suite"
)

// A claim is an attempt that a run has granted to a worker.
type claim struct {
	started *suite.Attempt
	number  int    // of its last event
	missed  int    // heartbeats since its worker last spoke of it
	due     uint64 // once it is silent for a lease, the last report that could end it
}

// A delivery is a report with its object fetched.
type delivery struct {
	report
	sequence uint64
}

// receive passes on the run's reports in order.
func (r *run) receive(ctx context.Context, to chan<- delivery) error {
	for next := uint64(1); ; {
		// A broken connection ends transfer's context, and reading goes on with a new consumer.
		err := r.transfer(ctx, func(ctx context.Context) error { return r.receiveFrom(ctx, &next, to) })
		if ctx.Err() != nil {
			return nil
		} else if errors.Is(err, errUnreadable) || gone(err) {
			return fmt.Errorf("cannot read the workers' reports from NATS: %w", err)
		}
		_ = clock.Sleep(ctx, r.interval())
	}
}

var errUnreadable = errors.New("a report is damaged")

func (r *run) receiveFrom(ctx context.Context, next *uint64, to chan<- delivery) error {
	consumer, err := r.reports.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: *next, MaxResetAttempts: 1,
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		about, err := message.Metadata()
		if err != nil {
			return err
		}
		d := delivery{sequence: about.Sequence.Stream}
		if err := json.Unmarshal(message.Data(), &d.report); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		if err := r.fetch(ctx, &d.report); err != nil {
			return err
		}
		select {
		case to <- d:
			*next = d.sequence + 1
		case <-ctx.Done():
			return ctx.Err()
		}
		if d.Object != "" {
			_ = r.objects.Delete(ctx, d.Object) // else it goes with the run
		}
	}
}

// fetch completes a report from its object. One whose object is gone is a copy of an earlier report.
func (r *run) fetch(ctx context.Context, rep *report) error {
	if rep.Object == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.lease)
	defer cancel()
	data, err := readObject(ctx, r.objects, rep.Object)
	switch {
	case errors.Is(err, jetstream.ErrObjectNotFound):
		rep.Event = nil
	case err != nil:
		return err
	case rep.Event == nil:
		if err := json.Unmarshal(data, &rep.Event); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
	default:
		if frame, ok := rep.Event.Body.(*event.Frame); ok {
			frame.JPEG = data
		}
	}
	return nil
}

// onReport deals with one report. Those of an attempt that has ended, or was given
// up for lost, count for nothing.
func (r *run) onReport(d delivery) {
	r.read = d.sequence
	if d.Request != nil {
		r.send(d.Request.Inbox, r.decide(d.Claim, *d.Request))
		return
	}
	c := r.claims[d.Claim]
	if c == nil || d.Event == nil || d.Number <= c.number {
		return
	}
	c.number, c.missed = d.Number, 0
	switch body := d.Event.Body.(type) {
	case *event.AttemptEnded:
		r.end(d.Claim, body.Attempt)
	case *event.RunStarted, *event.RunEnded, *event.JobQueued, *event.JobEnded, *event.AttemptStarted:
		// These are the scheduler's to emit.
	default:
		// One clock for the whole run: the hosts' may differ.
		c.started.Events(event.Event{Time: time.Now(), Body: body})
		if step, ok := body.(*event.StepEnded); ok {
			r.addCost(step.Cost)
		}
	}
}

func (r *run) decide(id string, b request) answer {
	if r.claims[id] == nil {
		job := r.scheduler.Job(b.Job)
		if job == nil || job.Ended() {
			return answer{Decision: done}
		}
		// A copy of a request must not win where the first lost: its worker has moved on.
		copied := r.lastRequest[b.Device.Key()] == id
		if r.lastRequest[b.Device.Key()] = id; copied || r.scheduler.Busy(b.Device) {
			return answer{Decision: busy}
		}
		started := r.scheduler.Begin(job, b.Device)
		if started == nil {
			return answer{Decision: later}
		}
		r.claims[id] = &claim{started: started}
	}
	started := r.claims[id].started
	return answer{granted, &grant{
		Bundle: r.bundles[started.Job.Scenario], Retry: started.Retry,
		NoCache: r.NoCache, NoAnimations: r.NoAnimations, Frames: r.Frames, StepTimeout: r.StepTimeout, Timeout: r.Timeout,
	}}
}

func (r *run) end(id string, attempt event.Attempt) {
	started := r.claims[id].started
	delete(r.claims, id)
	if attempt.Status == event.Interrupted {
		reason := r.reason
		if reason.Status == "" {
			reason = suite.Unfinished(event.CauseDevice, fmt.Sprintf("worker %s was stopped", started.Device.Worker))
		}
		attempt.Status, attempt.Failure = reason.Status, reason.Failure
	}
	r.scheduler.End(started, attempt)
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
