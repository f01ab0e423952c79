// Package event defines what a run tells its observers. Every output (the
// terminal, the HTML report, JUnit, JSON and a farm's progress) is made from
// these events alone, so they hold no secret and survive a trip through JSON.
//
// A run emits RunStarted; for each job, one or more attempts and exactly one
// JobEnded; and last RunEnded. An attempt is AttemptStarted, then steps, tasks
// and frames, then AttemptEnded.
package event

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"
)

// An Event is one thing that happened.
type Event struct {
	Time    time.Time
	Job     int // Job.ID; 0 for the run as a whole
	Attempt int // from 1; 0 outside an attempt
	Body    any // a pointer to one of the types below, which no one may change afterwards
}

// A Sink receives events. It may be called from several goroutines at once.
type Sink func(Event)

// Emit sends body, stamped with the time. A nil Sink drops it.
func (s Sink) Emit(body any) {
	if s != nil {
		s(Event{Time: time.Now(), Body: body})
	}
}

// Notify emits a Notice.
func (s Sink) Notify(format string, args ...any) { s.Emit(&Notice{Text: fmt.Sprintf(format, args...)}) }

// Warn emits a Notice that is a warning.
func (s Sink) Warn(format string, args ...any) {
	s.Emit(&Notice{Warning: true, Text: fmt.Sprintf(format, args...)})
}

// For returns a Sink that marks each event as belonging to one attempt of a job.
func (s Sink) For(job, attempt int) Sink {
	if s == nil {
		return nil
	}
	return func(e Event) {
		e.Job, e.Attempt = job, attempt
		s(e)
	}
}

// RunStarted opens a run.
type RunStarted struct {
	Version   string `json:"version"`
	Simulated bool   `json:"simulated,omitempty"` // the phone and the model are stand-ins

	Shard         string `json:"shard,omitempty"` // "2/4", if this run is a part of a suite
	ShortenSleeps bool   `json:"shorten_sleeps,omitempty"`
	FailOnFlaky   bool   `json:"fail_on_flaky,omitempty"` // a flaky pass fails the run
}

// JobQueued announces a job, before any other event of it. Jobs may be added
// while a run goes on, as when a device joins.
type JobQueued struct{ Job }

// AttemptStarted says that a job got a device.
type AttemptStarted struct {
	Device Device `json:"device"`
}

// StepStarted has only the step's description.
type StepStarted struct{ StepInfo }

// StepEnded has all that is known of a step.
type StepEnded struct{ Step }

// A NamedResult is one entry of Attempt.Values, sent as soon as a step has produced it.
type NamedResult struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// TaskEnded follows the last step of a task or hook. Tasks that were not reached are Skipped.
type TaskEnded struct{ Task }

// AttemptEnded closes an attempt. A worker that died sends none.
type AttemptEnded struct{ Attempt }

// JobEnded holds a job's one result.
type JobEnded struct{ Result }

// RunEnded closes a run.
type RunEnded struct{ Summary }

// A Frame is a picture that steps refer to by its ID. It comes at least once,
// before or after those steps but before their attempt ends.
type Frame struct {
	ID     string `json:"id"`
	Width  int    `json:"width"` // as captured, which boxes and touches refer to; the JPEG may be smaller
	Height int    `json:"height"`
	App    [4]int `json:"app,omitzero"` // the part outside the system bars: left, top, right, bottom, inclusive
	JPEG   []byte `json:"-"`            // stored and sent apart from the event
}

// A Notice is a remark that belongs to no step's result.
type Notice struct {
	Warning bool   `json:"warning,omitempty"`
	Text    string `json:"text"`
}

var bodyTypes = map[string]reflect.Type{
	"run_started": reflect.TypeFor[RunStarted](), "run_ended": reflect.TypeFor[RunEnded](),
	"job_queued": reflect.TypeFor[JobQueued](), "job_ended": reflect.TypeFor[JobEnded](),
	"attempt_started": reflect.TypeFor[AttemptStarted](), "attempt_ended": reflect.TypeFor[AttemptEnded](),
	"step_started": reflect.TypeFor[StepStarted](), "step_ended": reflect.TypeFor[StepEnded](),
	"task_ended": reflect.TypeFor[TaskEnded](), "frame": reflect.TypeFor[Frame](), "notice": reflect.TypeFor[Notice](),
	"named_result": reflect.TypeFor[NamedResult](),
}

type wire[Data any] struct {
	Type    string    `json:"type"`
	Time    time.Time `json:"time"`
	Job     int       `json:"job,omitempty"`
	Attempt int       `json:"attempt,omitempty"`
	Data    Data      `json:"data"`
}

// MarshalJSON writes {"type", "time", "job", "attempt", "data"}.
func (e Event) MarshalJSON() ([]byte, error) {
	for name, t := range bodyTypes {
		if reflect.TypeOf(e.Body) == reflect.PointerTo(t) {
			return json.Marshal(wire[any]{name, e.Time, e.Job, e.Attempt, e.Body})
		}
	}
	return nil, fmt.Errorf("%T is not the body of an event", e.Body)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Event) UnmarshalJSON(data []byte) error {
	var w wire[json.RawMessage]
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	t, known := bodyTypes[w.Type]
	if !known {
		return fmt.Errorf("unknown event type %q", w.Type)
	}
	*e = Event{w.Time, w.Job, w.Attempt, reflect.New(t).Interface()}
	return json.Unmarshal(w.Data, e.Body)
}
