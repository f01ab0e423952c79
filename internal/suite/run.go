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
		return NewBoard(plan, nil).Close(), nil
	}
	// Nothing comes before RunStarted. The remarks tell of any trouble until then.
	var started atomic.Bool
	site, err := openLocal(ctx, plan, host, func(e event.Event) {
		if started.Load() {
			plan.Events.Emit(e.Body)
		}
	})
	if err != nil {
		return event.Summary{}, err
	}
	r := &runner{
		board: NewBoard(plan, site), pool: site.pool, ended: make(chan outcome),
		unlock: map[string]func(){}, told: map[string]bool{},
	}
	started.Store(true)
	for _, remark := range site.remarks(plan) {
		r.board.plan.Events.Warn("%s", remark)
	}
	r.run(ctx)
	site.pool.Close()
	return r.board.Close(), ctx.Err()
}

// A runner hands a board's jobs to a pool's devices.
type runner struct {
	board  *Board
	pool   *Pool
	ended  chan outcome
	unlock map[string]func() // by key, the devices that this run holds
	told   map[string]bool   // by key, the devices that it has said it waits for
}

type outcome struct {
	turn    *Turn
	attempt event.Attempt
}

func (r *runner) run(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	interrupt := ctx.Done()
	for {
		devices := r.pool.Devices()
		r.board.SetDevices(devices)
		if ctx.Err() != nil {
			interrupt = nil
			r.board.Interrupt()
		}
		for _, d := range devices {
			r.employ(ctx, d)
		}
		if r.board.Settle() {
			return
		}
		select {
		case o := <-r.ended:
			r.board.End(o.turn, o.attempt)
		case <-r.pool.Changed():
		case <-ticker.C:
		case <-interrupt:
		}
	}
}

// employ starts d's next job, if it is free and has one. A run keeps a device
// for as long as it has work for it, so that no other run comes between two of
// its files, and not a moment longer, so that two runs cannot block each other.
func (r *runner) employ(ctx context.Context, d Device) {
	key := d.Key()
	if r.board.running[key] != nil {
		return
	}
	job := r.board.Next(d)
	if job == nil || r.board.Busy(d) {
		if unlock := r.unlock[key]; unlock != nil {
			unlock()
			delete(r.unlock, key)
		}
		return
	}
	if r.unlock[key] == nil && !r.acquire(d) {
		return
	}
	turn := r.board.Begin(job, d)
	go func() {
		r.ended <- outcome{turn, r.pool.Play(ctx, d, turn.Job.Scenario, func(s *play.Stage) {
			s.Retry, s.Events = turn.Retry, turn.Events
		})}
	}()
}

func (r *runner) acquire(d Device) bool {
	unlock, err := r.pool.TryLock(d)
	switch {
	case unlock != nil:
		r.unlock[d.Key()] = unlock
	case err == nil && !r.told[d.Key()]:
		r.told[d.Key()] = true
		r.board.plan.Events.Notify("%s", inUse(d.String()))
	}
	return unlock != nil
}
