package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

const (
	// longestOutage is how long a run waits for NATS to come back.
	longestOutage = time.Minute
	// cleanUpTime bounds each stage of stopping: the last reports, then the removal of the streams.
	cleanUpTime = 5 * time.Second
)

// A run is the submitting side. Only its loop touches the board.
type run struct {
	Submission
	*bus
	id      runID
	events  event.Sink
	bundles map[*script.Scenario]bundle

	tickets, reports jetstream.Stream
	objects          jetstream.ObjectStore

	callMu      sync.Mutex
	call        call
	stopCalling func()

	board    *suite.Board
	farm     *farm
	claims   map[string]*claim // the attempts under way
	lastBid  map[string]string // by device, the claim last answered
	posted   int               // how many of the board's queues have their tickets
	read     uint64            // the last report dealt with
	purged   uint64
	idle     int // beats for which nothing has run
	outage   time.Duration
	spent    event.Cost
	cut      event.Attempt    // why the attempts were told to stop
	deadline <-chan time.Time // for their last reports
}

// conduct runs the board until it is settled. With an error, or after the
// deadline for stopping, what is still open is left to abandon.
func (r *run) conduct(interruptible context.Context) error {
	// An interrupted run still listens, to record how its attempts ended.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interruptible))
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer cancel()
	faults, reports, offers := make(chan error), make(chan delivery), make(chan offer)
	background := func(f func() error) {
		tasks.Go(func() {
			if err := f(); err != nil {
				pass(ctx, faults, err)
			}
		})
	}
	background(func() error { return r.receive(ctx, reports) })
	subscription, err := listen(r.bus, offersSubject, func(o offer) { pass(ctx, offers, o) })
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	r.rollCall(interruptible, offers)

	ticker := time.NewTicker(r.beat())
	defer ticker.Stop()
	interrupt := interruptible.Done()
	for err == nil && !r.board.Settle() {
		for _, q := range r.board.Queues()[r.posted:] {
			r.posted++
			jobs := ticketsOf(q)
			background(func() error { return r.post(ctx, queue{q.ID, q.Want}, jobs) })
		}
		select {
		case o := <-offers:
			r.hear(o)
		case d := <-reports:
			r.take(d)
		case <-ticker.C:
			err = r.tick(interruptible)
		case <-interrupt:
			interrupt = nil
			r.stop(suite.Interrupted())
		case <-r.deadline:
			r.abandon(r.cut)
		case err = <-faults:
		}
	}
	return err
}

func pass[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

func ticketsOf(q *suite.Queue) (jobs []int) {
	for _, j := range q.Waiting() {
		jobs = append(jobs, j.ID)
	}
	return jobs
}

// rollCall hears the workers out before the order of the jobs is fixed.
func (r *run) rollCall(ctx context.Context, offers <-chan offer) {
	r.board.Expect()
	r.send(rollCallSubject, struct{}{})
	ctx, cancel := context.WithTimeout(ctx, r.beat()/4)
	defer cancel()
	for {
		select {
		case o := <-offers:
			r.hear(o)
		case <-ctx.Done():
			return
		}
	}
}

func (r *run) hear(o offer) {
	if o.Protocol != protocol {
		if r.farm.workers[o.Process] == nil {
			r.events.Warn("worker %s runs a release of droidscene that cannot work with this one, and is left out", o.Worker)
		}
		o.Devices = nil
	}
	r.farm.workers[o.Process] = &peer{offer: o}
	for _, id := range o.Claims {
		if c := r.claims[id]; c != nil {
			c.silent, c.due = 0, 0
		}
	}
	r.board.SetDevices(r.farm.devices())
}

// tick counts a beat of silence against every worker and attempt, if NATS is there.
func (r *run) tick(ctx context.Context) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, r.lease/3)
	defer cancel()
	info, err := r.reports.Info(ctx)
	if gone(err) {
		return fmt.Errorf("NATS no longer has the run's streams; its store_dir must outlast a restart: %w", err)
	} else if err != nil {
		r.board.Expect()
		if r.outage += max(r.beat(), min(time.Since(began), r.lease/3)); r.outage < longestOutage {
			return nil
		}
		return fmt.Errorf("NATS has been out of reach for %s: %w", longestOutage, err)
	}
	r.outage = 0
	for _, p := range r.farm.workers {
		p.silent++
	}
	r.board.SetDevices(r.farm.devices())
	for id, c := range r.claims {
		if c.silent++; c.silent == beatsPerLease {
			c.due = info.State.LastSeq // its end may be among the reports not read yet
		}
		if c.silent >= beatsPerLease && r.read >= c.due {
			r.announce(func(c *call) { c.Revoked = append(c.Revoked, id) })
			c.turn.AssumeActed()
			r.end(id, suite.Unfinished(event.CauseDevice, fmt.Sprintf("worker %s stopped answering", c.turn.Device.Worker)))
		}
	}
	if r.idle++; len(r.claims) > 0 {
		r.idle = 0
	} else if r.idle == beatsPerLease {
		r.events.Notify("waiting for a free device; other runs may be using the farm")
	}
	if r.read > r.purged && r.reports.Purge(ctx, jetstream.WithPurgeSequence(r.read+1)) == nil {
		r.purged = r.read
	}
	return nil
}

// stop ends the waiting jobs, and has the workers cut the running ones short.
func (r *run) stop(cut event.Attempt) {
	if r.cut.Status == "" {
		r.cut, r.deadline = cut, time.After(cleanUpTime)
		r.board.Stop(cut)
		r.announce(func(c *call) { c.Stopping = true })
	}
}

// abandon ends all that is open without waiting for the workers.
func (r *run) abandon(cut event.Attempt) {
	r.board.Stop(cut)
	for id, c := range r.claims {
		c.turn.AssumeActed()
		r.end(id, cut)
	}
}
