package play

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/loop"
)

// A player is one attempt in progress.
type player struct {
	*Session
	scenario *script.Scenario
	stage    Stage
	outcome  event.Attempt
	results  *script.Results
	version  appVersion

	tasks     []script.Task
	following []*upcoming // what follows each task
	taskIndex int
	task      string
	tolerance tolerance     // of the steps being run
	noted     bool          // a step has been reported as skipped for it
	limit     time.Duration // of the tasks together, and again of the after hook
	deadline  time.Time
	steps     int  // steps, conditions and rounds so far
	stopped   bool // no more tasks are to run
	lost      bool // the device is out of reach, so nothing more is asked of it
}

// Run plays a scenario once. Whatever happens, it returns the outcome and
// closes the device. The attempt's Number and its device's Host are the caller's to fill in.
//
// The status is that of the first failure. If the device was lost after it,
// one of the attempt's tasks has a failure with event.CauseDevice.
func Run(ctx context.Context, sc *script.Scenario, stage Stage) event.Attempt {
	stage.Redactor = stage.Redacting(sc)
	stage.Events = stage.Redactor.Sink(stage.Events)
	outcome, _ := stage.Redactor.Value(playAttempt(ctx, sc, stage)).(event.Attempt) // the type stays
	return outcome
}

func playAttempt(ctx context.Context, sc *script.Scenario, stage Stage) event.Attempt {
	began := time.Now()
	p := &player{scenario: sc, stage: stage, limit: cmp.Or(sc.Timeout, stage.Timeout)}
	p.outcome = event.Attempt{Status: event.Passed, Device: event.Device{Serial: stage.Serial}}

	if err := Permit(sc, stage); err != nil {
		p.fail(&event.Failure{Cause: event.CauseStep, Message: err.Error()}, false)
		return p.outcome
	}
	stage.Events = p.noteTolerated(stage.Events)
	var err error
	if p.Session, err = Open(ctx, sc, stage); err != nil {
		p.fail(openFailure(ctx, err), false)
		p.outcome.Cost.Total = event.Millis(time.Since(began))
		p.outcome.Cost.Device = p.outcome.Cost.Total
		return p.outcome
	}
	props := p.Device.Props()
	p.outcome.Device = event.Device{Serial: p.Device.Serial(), Model: props.Model, Release: props.Release, API: props.API}

	p.results = p.newResults()
	p.playTasks(ctx)
	p.finish(ctx)

	// Time outside the steps went on opening and closing the device.
	cost, whole := p.Agent.Cost(), event.Millis(time.Since(began))
	cost.Device, cost.Total = cost.Device+max(0, whole-cost.Total), whole
	p.outcome.Cost = cost
	return p.outcome
}

// openFailure never blames the app, which has not been touched.
func openFailure(ctx context.Context, err error) *event.Failure {
	if ctx.Err() != nil {
		return interruption()
	}
	if _, isSettings := errors.AsType[*settingsError](err); isSettings {
		return &event.Failure{Cause: event.CauseModel, Message: err.Error()}
	}
	return &event.Failure{Cause: event.CauseDevice, Message: err.Error()}
}

func interruption() *event.Failure { return loop.Describe(context.Canceled) }

func hook(name string, steps []script.Step) []script.Task {
	if len(steps) == 0 {
		return nil
	}
	return []script.Task{{Name: name, Flow: steps}}
}

// tasksOf lists what runs ahead of the after hook.
func tasksOf(sc *script.Scenario) []script.Task {
	return slices.Concat(hook("device", sc.SetDevice), hook("before", sc.Before), hook("launch", sc.Launch), sc.Tasks)
}

func (p *player) playTasks(ctx context.Context) {
	p.deadline = time.Now().Add(p.limit)
	p.planTasks()
	for ; p.taskIndex < len(p.tasks); p.taskIndex++ {
		p.playTask(ctx, p.tasks[p.taskIndex])
	}
	p.stopped, p.deadline = p.lost || ctx.Err() != nil && p.outcome.Failure != nil, time.Now().Add(p.limit)
	for _, task := range hook("after", p.scenario.After) {
		p.playTask(ctx, task)
	}
}

// planTasks lists the scenario's tasks, and what follows each.
func (p *player) planTasks() {
	p.tasks = tasksOf(p.scenario)
	p.following = make([]*upcoming, len(p.tasks)+1)
	then := &upcoming{steps: p.scenario.After}
	for i, task := range slices.Backward(p.tasks) {
		p.following[i], then = then, &upcoming{task.Flow, then}
	}
}

func (p *player) playTask(ctx context.Context, task script.Task) {
	ended := event.Task{Name: task.Name, Status: event.Skipped}
	if !p.stopped {
		began := time.Now()
		p.task, ended.Status = task.Name, event.Passed
		p.playSteps(ctx, task, &ended)
		if p.taskIndex >= len(p.tasks)-1 && !p.stopped { // the last task, or the after hook
			p.failTask(ctx, task, &ended, loop.Describe(p.Agent.Finish(ctx)))
		}
		ended.Took = event.Millis(time.Since(began))
	}
	p.outcome.Tasks = append(p.outcome.Tasks, ended)
	p.stage.Events.Emit(&event.TaskEnded{Task: ended})
}

// playSteps runs a task's steps until one fails, or after a pause, on from that one.
func (p *player) playSteps(ctx context.Context, task script.Task, ended *event.Task) {
	for i := 0; i < len(task.Flow); {
		failure := p.step(ctx, task.Flow[i], &upcoming{task.Flow[i+1:], p.following[p.taskIndex]})
		if failure == nil {
			i++
			continue
		}
		failure = p.failTask(ctx, task, ended, failure)
		var again bool
		if task, again = p.pause(ctx, task, failure); !again {
			return
		}
		p.stopped = false
	}
}

// failTask records a task's failure, which may be nil, and returns it as it stands once the device's log has been read.
func (p *player) failTask(ctx context.Context, task script.Task, ended *event.Task, failure *event.Failure) *event.Failure {
	if failure == nil {
		return nil
	}
	if p.outcome.Failure == nil {
		failure = p.keepLogcat(ctx, failure)
	}
	if ended.Failure == nil {
		ended.Failure, ended.Status = failure, failure.Cause.Status()
	}
	p.fail(failure, task.ContinueOnError && failure.Cause.Status() == event.Failed && !p.overdue())
	return failure
}

// fail records a failure. The first one decides the attempt, so that a later outage cannot hide it.
func (p *player) fail(f *event.Failure, goOn bool) {
	if p.outcome.Failure == nil {
		p.outcome.Status, p.outcome.Failure, p.outcome.Partial = f.Cause.Status(), f, true
	}
	p.outcome.Partial = p.outcome.Partial && goOn
	p.stopped, p.lost = !goOn, p.lost || f.Cause == event.CauseDevice
}

func (p *player) overdue() bool { return p.limit > 0 && !time.Now().Before(p.deadline) }

// keepLogcat reads the log while the failure is still its last news. That
// also shows whether a time-out was the device's fault, and it returns the failure as it then stands.
func (p *player) keepLogcat(ctx context.Context, f *event.Failure) *event.Failure {
	if f.Cause.Status() != event.Failed {
		return f
	}
	log, err := p.Device.Logcat(ctx)
	if errors.Is(err, adb.ErrUnreachable) {
		if p.lost = true; f.Cause == event.CauseTimeout {
			return &event.Failure{Cause: event.CauseDevice, Message: p.Agent.Redact(err.Error()), Place: f.Place}
		}
	}
	if err != nil && ctx.Err() == nil {
		p.stage.warn("the device's log could not be kept: " + p.Agent.Redact(err.Error()))
	}
	p.outcome.Logcat = p.Agent.Redact(log)
	return f
}

// finish saves the cache while the device is put back and closed.
func (p *player) finish(ctx context.Context) {
	saved := make(chan error, 1)
	p.Agent.Close() // nothing is recorded after this
	go func() { saved <- p.saveCache(ctx) }()

	p.outcome.App, p.outcome.AppVersion = p.Agent.App(), p.version.wait(p.lost)
	if len(p.results.Values) > 0 {
		p.outcome.Values = p.results.Values
	}
	if err := p.closeDevice(ctx); err != nil && !p.lost {
		p.stage.warn("the device may not be as it was found: " + p.Agent.Redact(err.Error()))
	}
	if err := <-saved; err != nil {
		p.stage.warn(err.Error())
	}
}

func (p *player) saveCache(ctx context.Context) error {
	if p.cache == nil || p.outcome.Status != event.Passed {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	if p.scenario.Pruned {
		return p.cache.SavePartial(ctx)
	}
	return p.cache.Save(ctx)
}
