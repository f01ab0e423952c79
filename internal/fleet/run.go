package fleet

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

const (
	// maxOutage is how long a run waits for NATS to come back.
	maxOutage = time.Minute
	// cleanUpTime bounds each stage of stopping: the last reports, then the removal of the streams.
	cleanUpTime = 5 * time.Second
)

// A run is the submitting side. Only its loop touches the scheduler.
type run struct {
	Submission
	*conn
	id      runID
	events  event.Sink
	bundles map[*script.Scenario]bundle

	tickets, reports jetstream.Stream
	objects          jetstream.ObjectStore

	heartbeatMu   sync.Mutex
	heartbeat     runHeartbeat
	stopHeartbeat func()

	scheduler   *suite.Scheduler
	farm        *farm
	claims      map[string]*claim // the attempts under way
	lastRequest map[string]uint64 // by worker process and device, the number last answered
	stored      atomic.Uint64     // the last report that the stream is known to have
	posted      int               // how many of the scheduler's queues have their tickets
	read        uint64            // the last report dealt with
	purged      uint64
	idle        int // heartbeats for which nothing has run
	outage      time.Duration
	spent       event.Cost
	reason      event.Attempt    // why the attempts were told to stop
	deadline    <-chan time.Time // for their last reports
}

// loop runs the scheduler until it is done. With an error, or after the
// deadline for stopping, what is still open is left to abandon.
func (r *run) loop(interruptible context.Context) error {
	// An interrupted run still listens, to record how its attempts ended.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interruptible))
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer cancel()
	failures, reports, heartbeats := make(chan error), make(chan delivery), make(chan workerHeartbeat)
	background := func(f func() error) {
		tasks.Go(func() {
			if err := f(); err != nil {
				sendTo(ctx, failures, err)
			}
		})
	}
	background(func() error { return r.receive(ctx, reports) })
	subscription, err := listen(r.conn, workersSubject, func(heartbeat workerHeartbeat) { sendTo(ctx, heartbeats, heartbeat) })
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	r.discoverWorkers(interruptible, heartbeats)

	ticker := time.NewTicker(r.interval())
	defer ticker.Stop()
	interrupt := interruptible.Done()
	for err == nil && !r.scheduler.Done() {
		for _, q := range r.scheduler.Queues()[r.posted:] {
			r.posted++
			jobs := ticketsOf(q)
			background(func() error { return r.post(ctx, queue{q.ID, q.Filter, q.CachedFor}, jobs) })
		}
		select {
		case heartbeat := <-heartbeats:
			r.onHeartbeat(heartbeat)
			r.scheduler.SetDevices(r.farm.devices())
		case d := <-reports:
			r.onReport(interruptible, d)
		case <-ticker.C:
			err = r.tick(interruptible)
		case <-interrupt:
			interrupt = nil
			r.stop(suite.Interrupted())
		case <-r.deadline:
			r.abandon(r.reason)
		case err = <-failures:
		}
	}
	return err
}

func sendTo[T any](ctx context.Context, to chan<- T, value T) {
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

// discoverWorkers lets the workers answer before the order of the jobs is fixed.
func (r *run) discoverWorkers(ctx context.Context, heartbeats <-chan workerHeartbeat) {
	r.scheduler.ExtendWait()
	r.send(discoverySubject, struct{}{})
	ctx, cancel := context.WithTimeout(ctx, r.interval()/4)
	defer cancel()
	for {
		select {
		case heartbeat := <-heartbeats:
			r.onHeartbeat(heartbeat)
		case <-ctx.Done():
			r.scheduler.SetDevices(r.farm.devices())
			return
		}
	}
}

func (r *run) onHeartbeat(heartbeat workerHeartbeat) {
	if heartbeat.Protocol != protocol {
		if r.farm.workers[heartbeat.Process] == nil {
			r.events.Warn("worker %s runs a release of droidscene that cannot work with this one, and is left out", heartbeat.Worker)
		}
		heartbeat.Devices = nil
	}
	r.farm.workers[heartbeat.Process] = &workerState{workerHeartbeat: heartbeat}
	for _, id := range heartbeat.Claims {
		if c := r.claims[id]; c != nil {
			c.missed, c.due = 0, 0
		}
	}
}

// tick counts a missed heartbeat against every worker and attempt, if NATS is there.
func (r *run) tick(ctx context.Context) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, r.lease/3)
	defer cancel()
	info, err := r.reports.Info(ctx)
	if gone(err) {
		return fmt.Errorf("NATS no longer has the run's streams; its store_dir must outlast a restart: %w", err)
	} else if err != nil {
		r.scheduler.ExtendWait()
		if r.outage += max(r.interval(), min(time.Since(began), r.lease/3)); r.outage < maxOutage {
			return nil
		}
		return fmt.Errorf("%w for %s: %w", errOutage, maxOutage, err)
	}
	r.outage = 0
	r.stored.Store(info.State.LastSeq)
	for _, p := range r.farm.workers {
		p.missed++
	}
	r.scheduler.SetDevices(r.farm.devices())
	for id, c := range r.claims {
		if c.missed++; c.missed == heartbeatsPerLease {
			c.due = info.State.LastSeq // its end may be among the reports not read yet
		}
		if c.missed >= heartbeatsPerLease && r.read >= c.due {
			r.updateHeartbeat(func(c *runHeartbeat) { c.Revoked = append(c.Revoked, id) })
			c.attempt.AssumeActed()
			r.end(id, suite.Unfinished(event.CauseDevice, fmt.Sprintf("worker %s stopped answering", c.attempt.Device.Worker)))
		}
	}
	if r.idle++; len(r.claims) > 0 {
		r.idle = 0
	} else if r.idle == heartbeatsPerLease {
		r.events.Notify("waiting for a free device; other runs may be using the farm")
	}
	if r.read > r.purged && r.reports.Purge(ctx, jetstream.WithPurgeSequence(r.read+1)) == nil {
		r.purged = r.read
	}
	return nil
}

// stop ends the waiting jobs, and has the workers cut the running ones short.
func (r *run) stop(reason event.Attempt) {
	if r.reason.Status == "" {
		r.reason, r.deadline = reason, time.After(cleanUpTime)
		r.scheduler.Stop(reason)
		r.updateHeartbeat(func(c *runHeartbeat) { c.Stopping = true })
	}
}

// abandon ends all that is open without waiting for the workers.
func (r *run) abandon(reason event.Attempt) {
	r.scheduler.Stop(reason)
	for id, c := range r.claims {
		c.attempt.AssumeActed()
		r.end(id, reason)
	}
}
