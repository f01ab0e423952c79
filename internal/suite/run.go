package suite

import (
	"context"
	"sync/atomic"
	"time"

	"droidscene/event"
	"droidscene/internal/play"
)

// Run runs the plan on the host's devices. A *UsageError comes before any
// event. Otherwise every scenario gets a result, even when there is no device or
// ctx ends, and the only error is that of ctx.
func Run(ctx context.Context, plan Plan, host Host) (event.Summary, error) {
	if len(plan.Scenarios) == 0 {
		return NewScheduler(plan, nil).Close(), nil
	}
	host.Stage.Redactor = plan.Redact(host.Stage)
	// Nothing comes before RunStarted. The warnings cover any problem until then.
	var started atomic.Bool
	source, err := openLocal(ctx, plan, host, func(e event.Event) {
		if started.Load() {
			plan.Events.Emit(e.Body)
		}
	})
	if err != nil {
		return event.Summary{}, err
	}
	r := &runner{
		scheduler: NewScheduler(plan, source), pool: source.pool, ended: make(chan outcome),
		unlock: map[string]func(){}, notified: map[string]bool{},
	}
	started.Store(true)
	for _, warning := range source.warnings(plan) {
		r.scheduler.plan.Events.Warn("%s", warning)
	}
	r.run(ctx)
	source.pool.Close()
	return r.scheduler.Close(), ctx.Err()
}

// A runner hands a scheduler's jobs to a pool's devices.
type runner struct {
	scheduler *Scheduler
	pool      *Pool
	ended     chan outcome
	unlock    map[string]func() // the phones that this run holds
	notified  map[string]bool   // the phones that it has said it waits for
}

type outcome struct {
	attempt *Attempt
	result  event.Attempt
}

func (r *runner) run(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	interrupt := ctx.Done()
	for {
		devices := r.pool.Devices()
		r.scheduler.SetDevices(devices)
		if ctx.Err() != nil {
			interrupt = nil
			r.scheduler.Interrupt()
		}
		// A job goes to a device that cannot replay it only if no free one can.
		for _, worst := range []int{NoPreference, CachedElsewhere} {
			for _, d := range devices {
				r.dispatch(ctx, d, worst)
			}
		}
		r.unlockIdle()
		if r.scheduler.Done() {
			return
		}
		select {
		case o := <-r.ended:
			r.scheduler.End(o.attempt, o.result)
		case <-r.pool.Changed():
		case <-ticker.C:
		case <-interrupt:
		}
	}
}

// unlockIdle releases the phones that have no job. A run keeps a phone for as long as it has work for it, so that
// no other run comes between two of its files, and not a moment longer, so that two runs cannot block each other.
func (r *runner) unlockIdle() {
	for phone, unlock := range r.unlock {
		if r.scheduler.running[phone] == nil {
			unlock()
			delete(r.unlock, phone)
		}
	}
}

// dispatch starts d's next job, if it is free and has one.
func (r *runner) dispatch(ctx context.Context, d Device, worst int) {
	if r.scheduler.Busy(d) {
		return
	}
	job := r.scheduler.Next(d, worst)
	if job == nil || r.unlock[d.Phone] == nil && !r.acquire(d) {
		return
	}
	attempt := r.scheduler.Begin(job, d)
	go func() {
		r.ended <- outcome{attempt, r.pool.Play(ctx, d, attempt.Job.Scenario, func(s *play.Stage) {
			s.Retry, s.Events, s.SaveFile = attempt.Retry, attempt.Events, attempt.SaveFile
			s.RunID, s.DeviceIndex = attempt.RunID, attempt.DeviceIndex
		})}
	}()
}

func (r *runner) acquire(d Device) bool {
	unlock, err := r.pool.TryLock(d)
	switch {
	case unlock != nil:
		r.unlock[d.Phone] = unlock
	case err == nil && !r.notified[d.Phone]:
		r.notified[d.Phone] = true
		r.scheduler.plan.Events.Notify("%s", inUse(d.String()))
	}
	return unlock != nil
}
