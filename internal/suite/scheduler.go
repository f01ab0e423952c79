package suite

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"droidscene/event"
	"droidscene/internal/play"
	"droidscene/internal/script"
	"droidscene/loop"
)

// A DeviceSource is where a run's devices are: this computer, or a farm.
type DeviceSource interface {
	// Filter says which devices may run a scenario.
	Filter(*script.Scenario) DeviceFilter
	// Missing says, with the cure, that the source has no such device.
	Missing(DeviceFilter) string
}

// A Scheduler holds a run's jobs. It says which may start, decides what follows an
// attempt, and emits every event outside attempts. One goroutine uses it.
type Scheduler struct {
	plan      Plan
	source    DeviceSource
	scenarios []repetition
	runID     string
	history   *history
	began     time.Time

	jobs       []*Job // by ID, from 1
	queues     map[string]*Queue
	running    map[string]*Attempt // by phone
	summary    event.Summary
	reason     event.Attempt // why nothing more may start, once that is so
	orderFixed bool          // the order of the jobs is final

	devices   []Device
	seen      map[string]bool         // keys of the devices that have been ready
	assigned  map[int]map[string]bool // with EachDevice, by scenario, the phones that have a job for it
	indexes   map[string]int          // by phone
	prepared  map[string]bool         // the phones that passed the setup
	setups    Queue                   // setup jobs that wait for a device
	waitUntil time.Time               // until when a missing device may yet turn up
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

// An Attempt is one run of a job on a device.
type Attempt struct {
	Job    *Job
	Device Device
	// DeviceIndex numbers the run's phones from 0, in the order of their first attempts.
	DeviceIndex int
	RunID       string
	SaveFile    loop.FileSaver // keeps a file in the attempt's own output folder
	Retry       bool           // an earlier attempt failed, so the cache is not to be trusted
	Events      event.Sink     // for what happens during the attempt

	acted atomic.Bool
}

// AssumeActed says that steps may have run of which Events never heard.
func (a *Attempt) AssumeActed() { a.acted.Store(true) }

// NewScheduler starts a run.
func NewScheduler(plan Plan, source DeviceSource) *Scheduler {
	plan.Grace = cmp.Or(plan.Grace, defaultGrace)
	s := &Scheduler{
		plan: plan, source: source, began: time.Now(), runID: play.NewRunID(),
		scenarios: repeated(plan.Scenarios, plan.Repeat),
		queues:    map[string]*Queue{}, running: map[string]*Attempt{},
		seen: map[string]bool{}, assigned: map[int]map[string]bool{}, indexes: map[string]int{}, prepared: map[string]bool{},
	}
	plan.Events.Emit(&plan.Started)
	var err error
	if s.history, err = readHistory(plan.RunDir); err != nil {
		s.plan.Events.Warn("%v; the scenarios run in the order given", err)
	}
	if len(plan.Scenarios) == 0 {
		s.addUnassignedJobs()
		return s
	}
	if plan.Setup != nil {
		s.add(repetition{Scenario: plan.Setup}, &s.setups, "")
	}
	if !plan.EachDevice {
		for _, sc := range s.scenarios {
			s.add(sc, s.queueFor(source.Filter(sc.Scenario)), sc.DeviceID)
		}
	}
	return s
}

// repeated repeats the whole list, since a file may build on the one before it.
func repeated(scenarios []*script.Scenario, times int) (all []repetition) {
	for round := range max(times, 1) {
		for _, sc := range scenarios {
			if all = append(all, repetition{Scenario: sc}); times > 1 {
				all[len(all)-1].number = round + 1
			}
		}
	}
	return all
}

// A repetition is one of a scenario's runs under Plan.Repeat.
type repetition struct {
	*script.Scenario
	number int // from 1; 0 if there is only one
}

func (s *Scheduler) add(sc repetition, q *Queue, serial string) *Job {
	j := &Job{Job: sc.Job, Scenario: sc.Scenario, Queue: q}
	j.ID, j.Serial, j.Repeat = len(s.jobs)+1, serial, sc.number
	s.jobs = append(s.jobs, j)
	q.waiting = append(q.waiting, j)
	s.plan.Events.Emit(&event.JobQueued{Job: j.Job})
	return j
}

// Job returns the job with this ID, or nil.
func (s *Scheduler) Job(id int) *Job {
	if id < 1 || id > len(s.jobs) {
		return nil
	}
	return s.jobs[id-1]
}

// Busy reports whether d has a job, or as many are running as the plan allows.
func (s *Scheduler) Busy(d Device) bool {
	return s.running[d.Phone] != nil || s.plan.Concurrent > 0 && len(s.running) >= s.plan.Concurrent
}

// Begin starts j on d, or returns nil if that may not happen now. If d has yet
// to pass the setup, the attempt is the setup's, and j goes on waiting.
func (s *Scheduler) Begin(j *Job, d Device) *Attempt {
	if j.ended || j.running || s.Busy(d) || !j.Queue.Filter.Matches(d) || s.avoids(j, d) {
		return nil
	}
	if s.plan.Setup != nil && !s.prepared[d.Phone] {
		j = s.setupFor(d)
	}
	j.Queue.remove(j)
	j.running, s.orderFixed = true, true
	if _, known := s.indexes[d.Phone]; !known {
		s.indexes[d.Phone] = len(s.indexes)
	}
	a := &Attempt{Job: j, Device: d, DeviceIndex: s.indexes[d.Phone], RunID: s.runID}
	a.Retry = slices.ContainsFunc(j.attempts, func(outcome event.Attempt) bool { return outcome.Status == event.Failed })
	sink := s.plan.Events.For(j.ID, len(j.attempts)+1)
	a.Events = func(e event.Event) {
		if _, step := e.Body.(*event.StepStarted); step {
			a.acted.Store(true)
		}
		if sink != nil {
			sink(e)
		}
	}
	a.SaveFile = s.fileSaver(a)
	s.running[d.Phone] = a
	a.Events.Emit(&event.AttemptStarted{Device: d.Device})
	return a
}

// setupFor finds a setup job for d, or makes one. A retry stays on the device where it failed.
func (s *Scheduler) setupFor(d Device) *Job {
	for _, j := range s.setups.waiting {
		if n := len(j.attempts); n == 0 || LostDevice(j.attempts[n-1]) ||
			j.attempts[n-1].Device.Serial == d.Serial && j.attempts[n-1].Device.Host == d.Host {
			return j
		}
	}
	return s.add(repetition{Scenario: s.plan.Setup}, &s.setups, d.Serial)
}

// End records the outcome of an attempt. The job then waits again, or has its result.
func (s *Scheduler) End(a *Attempt, outcome event.Attempt) {
	j, d := a.Job, a.Device
	delete(s.running, d.Phone)
	outcome.Number = len(j.attempts) + 1
	if outcome.Device.API == 0 {
		outcome.Device = d.Device
	}
	outcome.Device.Serial, outcome.Device.Host = d.Serial, d.Host
	j.attempts, j.running = append(j.attempts, outcome), false
	a.Events.Emit(&event.AttemptEnded{Attempt: outcome})
	if LostDevice(outcome) {
		j.lostOn = append(j.lostOn, d.Key())
		delete(s.prepared, d.Phone) // it may come back rebooted or wiped
		s.ExtendWait()
	}

	again, why := policy{s.plan.Retry, j.Scenario.NoRestart}.again(j.attempts, a.acted.Load())
	if again && s.reason.Status != "" {
		s.finish(j, s.reason)
		return
	}
	if why != "" {
		s.plan.Events.Warn("%s %s", j.File, why)
	}
	if again {
		j.Queue.waiting = slices.Insert(j.Queue.waiting, 0, j)
		return
	}
	switch passed, setup := s.finish(j, event.Attempt{}) == event.Passed, j.Queue == &s.setups; {
	case passed && setup:
		s.prepared[d.Phone] = true
	case !passed && setup:
		s.Stop(skipped("the setup file %s did not pass", j.File))
	case !passed && s.plan.FailFast:
		s.Stop(skipped("the run stopped when %s did not pass", j.File))
	}
}

func skipped(format string, args ...any) event.Attempt {
	return event.Attempt{Status: event.Skipped, Failure: &event.Failure{Cause: event.CauseStep, Message: fmt.Sprintf(format, args...)}}
}

func (s *Scheduler) finish(j *Job, reason event.Attempt) event.Status {
	result := resultOf(j.Job, j.attempts, reason)
	if j.Queue == &s.setups && reason.Status == event.Skipped && result.Status == event.Errored {
		// Its device left and ran no scenario, so no result depends on it.
		result.Status = event.Skipped
	}
	j.attempts, j.ended = nil, true
	s.summary.Count(result)
	// That some of a file's tasks pass does not clear the file.
	if j.Queue != &s.setups && (!j.Scenario.Pruned || result.Status != event.Passed) {
		s.history.note(result, j.Scenario.NeedsModel())
	}
	s.plan.Events.For(j.ID, 0).Emit(&event.JobEnded{Result: result})
	return result.Status
}

// Stop lets nothing more start, and ends the waiting jobs with reason's status and
// failure. Running jobs still need their End.
func (s *Scheduler) Stop(reason event.Attempt) {
	if s.reason.Status != "" {
		return
	}
	s.addUnassignedJobs()
	s.reason = reason
	s.endWaiting(func(*Job) event.Attempt { return reason })
}

// Interrupt is Stop for Ctrl-C.
func (s *Scheduler) Interrupt() { s.Stop(Interrupted()) }

// Interrupted is the outcome of what Ctrl-C cut short.
func Interrupted() event.Attempt {
	return Unfinished(event.CauseInterrupted, "the run was interrupted")
}

func (s *Scheduler) endWaiting(reason func(*Job) event.Attempt) {
	for _, j := range s.jobs {
		if !j.ended && !j.running {
			j.Queue.waiting = nil
			s.finish(j, reason(j))
		}
	}
}

// Close ends the run, once Done has said that it is over.
func (s *Scheduler) Close() event.Summary {
	if err := s.history.save(); err != nil {
		s.plan.Events.Warn("%v", err)
	}
	s.summary.Wall = event.Millis(time.Since(s.began))
	s.plan.Events.Emit(&event.RunEnded{Summary: s.summary})
	return s.summary
}
