package suite

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"droidscene/event"
	"droidscene/internal/script"
)

// A Site is where a run's devices are: this computer, or a farm.
type Site interface {
	// Want says which devices may run a scenario.
	Want(*script.Scenario) Want
	// Missing says, with the cure, that the site has no such device.
	Missing(Want) string
}

// A Board holds a run's jobs. It says which may start, decides what follows an
// attempt, and emits every event outside attempts. One goroutine uses it.
type Board struct {
	plan    Plan
	site    Site
	history *history
	began   time.Time

	jobs     []*Job // by ID, from 1
	queues   map[string]*Queue
	running  map[string]*Turn // by device key
	summary  event.Summary
	cut      event.Attempt // why nothing more may start, once that is so
	launched bool          // the order of the jobs is final

	devices  []Device
	seen     map[string]bool // keys of the devices that have been ready
	placed   map[int]bool    // with EachDevice, the scenarios that have a job
	prepared map[string]bool // keys of the devices that passed the setup
	setups   Queue           // setup jobs that wait for a device
	patient  time.Time       // until when a missing device may yet turn up
}

// A Job is a scenario that is to get one result.
type Job struct {
	event.Job
	Scenario *script.Scenario
	Queue    *Queue

	expected time.Duration // with several devices, how long it took before
	attempts []event.Attempt
	lostOn   []string // keys of the devices that it lost
	running  bool
	ended    bool
}

// Ended reports whether the job has its result.
func (j *Job) Ended() bool { return j.ended }

// A Turn is one attempt of a job on a device.
type Turn struct {
	Job    *Job
	Device Device
	Retry  bool       // an earlier attempt failed, so the cache is not to be trusted
	Events event.Sink // for what happens during the attempt

	acted atomic.Bool
}

// AssumeActed says that steps may have run of which Events never heard.
func (t *Turn) AssumeActed() { t.acted.Store(true) }

// NewBoard starts a run.
func NewBoard(plan Plan, site Site) *Board {
	plan.Grace = cmp.Or(plan.Grace, defaultGrace)
	b := &Board{
		plan: plan, site: site, began: time.Now(),
		queues: map[string]*Queue{}, running: map[string]*Turn{},
		seen: map[string]bool{}, placed: map[int]bool{}, prepared: map[string]bool{},
	}
	plan.Events.Emit(&plan.Started)
	var err error
	if b.history, err = readHistory(plan.RunDir); err != nil {
		b.plan.Events.Warn("%v; the scenarios run in the order given", err)
	}
	if len(plan.Scenarios) == 0 {
		b.closeEntries()
		return b
	}
	if plan.Setup != nil {
		b.add(plan.Setup, &b.setups, "")
	}
	if !plan.EachDevice {
		for _, sc := range plan.Scenarios {
			b.add(sc, b.queueFor(site.Want(sc)), sc.DeviceID)
		}
	}
	return b
}

func (b *Board) add(sc *script.Scenario, q *Queue, serial string) *Job {
	j := &Job{Job: sc.Job, Scenario: sc, Queue: q}
	j.ID, j.Serial = len(b.jobs)+1, serial
	b.jobs = append(b.jobs, j)
	q.waiting = append(q.waiting, j)
	b.plan.Events.Emit(&event.JobQueued{Job: j.Job})
	return j
}

// Job returns the job with this ID, or nil.
func (b *Board) Job(id int) *Job {
	if id < 1 || id > len(b.jobs) {
		return nil
	}
	return b.jobs[id-1]
}

// Busy reports whether d has a job, or as many are running as the plan allows.
func (b *Board) Busy(d Device) bool {
	return b.running[d.Key()] != nil || b.plan.Concurrent > 0 && len(b.running) >= b.plan.Concurrent
}

// Begin starts j on d, or returns nil if that may not happen now. If d has yet
// to pass the setup, the turn is the setup's, and j goes on waiting.
func (b *Board) Begin(j *Job, d Device) *Turn {
	if j.ended || j.running || b.Busy(d) || !j.Queue.Want.Takes(d) || b.avoids(j, d) {
		return nil
	}
	if b.plan.Setup != nil && !b.prepared[d.Key()] {
		j = b.setupFor(d)
	}
	j.Queue.remove(j)
	j.running, b.launched = true, true
	t := &Turn{Job: j, Device: d}
	t.Retry = slices.ContainsFunc(j.attempts, func(a event.Attempt) bool { return a.Status == event.Failed })
	sink := b.plan.Events.For(j.ID, len(j.attempts)+1)
	t.Events = func(e event.Event) {
		if _, step := e.Body.(*event.StepStarted); step {
			t.acted.Store(true)
		}
		if sink != nil {
			sink(e)
		}
	}
	b.running[d.Key()] = t
	t.Events.Emit(&event.AttemptStarted{Device: d.Device})
	return t
}

// setupFor finds a setup job for d, or makes one. A retry stays on the device where it failed.
func (b *Board) setupFor(d Device) *Job {
	for _, j := range b.setups.waiting {
		if n := len(j.attempts); n == 0 || LostDevice(j.attempts[n-1]) ||
			j.attempts[n-1].Device.Serial == d.Serial && j.attempts[n-1].Device.Host == d.Host {
			return j
		}
	}
	return b.add(b.plan.Setup, &b.setups, d.Serial)
}

// End records the outcome of a turn. The job then waits again, or has its result.
func (b *Board) End(t *Turn, a event.Attempt) {
	j, d := t.Job, t.Device
	delete(b.running, d.Key())
	a.Number = len(j.attempts) + 1
	if a.Device.API == 0 {
		a.Device = d.Device
	}
	a.Device.Serial, a.Device.Host = d.Serial, d.Host
	j.attempts, j.running = append(j.attempts, a), false
	t.Events.Emit(&event.AttemptEnded{Attempt: a})
	if LostDevice(a) {
		j.lostOn = append(j.lostOn, d.Key())
		delete(b.prepared, d.Key()) // it may come back rebooted or wiped
		b.Expect()
	}

	again, why := policy{b.plan.Retry, j.Scenario.NoRestart}.again(j.attempts, t.acted.Load())
	if again && b.cut.Status != "" {
		b.finish(j, b.cut)
		return
	}
	if why != "" {
		b.plan.Events.Warn("%s %s", j.File, why)
	}
	if again {
		j.Queue.waiting = slices.Insert(j.Queue.waiting, 0, j)
		return
	}
	switch passed, setup := b.finish(j, event.Attempt{}) == event.Passed, j.Queue == &b.setups; {
	case passed && setup:
		b.prepared[d.Key()] = true
	case !passed && setup:
		b.Stop(skipped("the setup file %s did not pass", j.File))
	case !passed && b.plan.FailFast:
		b.Stop(skipped("the run stopped when %s did not pass", j.File))
	}
}

func skipped(format string, args ...any) event.Attempt {
	return event.Attempt{Status: event.Skipped, Failure: &event.Failure{Cause: event.CauseStep, Message: fmt.Sprintf(format, args...)}}
}

func (b *Board) finish(j *Job, cut event.Attempt) event.Status {
	result := conclude(j.Job, j.attempts, cut)
	if j.Queue == &b.setups && cut.Status == event.Skipped && result.Status == event.Errored {
		// Its device left and ran no scenario, so no result depends on it.
		result.Status = event.Skipped
	}
	j.attempts, j.ended = nil, true
	b.summary.Count(result)
	// That some of a file's tasks pass does not clear the file.
	if j.Queue != &b.setups && (!j.Scenario.Pruned || result.Status != event.Passed) {
		b.history.note(result)
	}
	b.plan.Events.For(j.ID, 0).Emit(&event.JobEnded{Result: result})
	return result.Status
}

// Stop lets nothing more start, and ends the waiting jobs with cut's status and
// failure. Running jobs still need their End.
func (b *Board) Stop(cut event.Attempt) {
	if b.cut.Status != "" {
		return
	}
	b.closeEntries()
	b.cut = cut
	b.endWaiting(func(*Job) event.Attempt { return cut })
}

// Interrupt is Stop for Ctrl-C.
func (b *Board) Interrupt() { b.Stop(Interrupted()) }

// Interrupted is the outcome of what Ctrl-C cut short.
func Interrupted() event.Attempt {
	return Unfinished(event.CauseInterrupted, "the run was interrupted")
}

func (b *Board) endWaiting(cut func(*Job) event.Attempt) {
	for _, j := range b.jobs {
		if !j.ended && !j.running {
			j.Queue.waiting = nil
			b.finish(j, cut(j))
		}
	}
}

// Close ends the run, once Settle has said that it is over.
func (b *Board) Close() event.Summary {
	if err := b.history.save(); err != nil {
		b.plan.Events.Warn("%v", err)
	}
	b.summary.Wall = event.Millis(time.Since(b.began))
	b.plan.Events.Emit(&event.RunEnded{Summary: b.summary})
	return b.summary
}
