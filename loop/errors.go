package loop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
)

// A StepError is why a step failed. Its message holds no secret; the error that it wraps may.
type StepError struct {
	Place event.Place
	Err   error

	redact func(string) string
}

func (e *StepError) Error() string { return e.redact(e.Err.Error()) }
func (e *StepError) Unwrap() error { return e.Err }

// An AssertionError reports a statement that did not hold.
type AssertionError struct {
	Statement string
	Reason    string // what was seen instead
	Message   string // the scenario's errorMessage
}

func (e *AssertionError) Error() string {
	text := "not true: " + e.Statement
	if e.Message != "" {
		text = e.Message + " (" + text + ")"
	}
	return withReason(text, e.Reason)
}

// A TimeoutError reports a wait that ran out.
type TimeoutError struct {
	What   string
	After  time.Duration
	Reason string // the last thing seen
}

func (e *TimeoutError) Error() string {
	return withReason(fmt.Sprintf("waited %v for %s", e.After.Round(time.Millisecond), e.What), e.Reason)
}

// A CrashError reports that the app under test crashed or stopped responding.
type CrashError struct{ adb.Crash }

func (e *CrashError) Error() string {
	if e.ANR {
		return e.Package + " is not responding"
	}
	return e.Package + " crashed"
}

// ErrStuck reports a planner that was getting nowhere, and went on after it was told so.
var ErrStuck = errors.New("stuck")

// errBlack is also an adb.ErrSecure: later releases black a secure window out instead of refusing it.
var errBlack = blackError{}

type blackError struct{}

func (blackError) Error() string {
	return "the screen is black: its window is secure (FLAG_SECURE) or the display is off, so nothing on it can be judged"
}
func (blackError) Unwrap() error { return adb.ErrSecure }

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// Describe classifies an error of an Agent, a device or a model. It returns nil for nil.
func Describe(err error) *event.Failure {
	if err == nil {
		return nil
	}
	failure := &event.Failure{Cause: causeOf(err), Message: err.Error()}
	if crash, ok := errors.AsType[*CrashError](err); ok {
		failure.Crash = crash.Log
	}
	if step, ok := errors.AsType[*StepError](err); ok {
		failure.Place, failure.Crash = step.Place, step.redact(failure.Crash)
	}
	return failure
}

func causeOf(err error) event.Cause {
	switch {
	case is[*CrashError](err):
		return event.CauseCrash
	case errors.Is(err, adb.ErrUnreachable), errors.Is(err, adb.ErrMaybeDelivered):
		return event.CauseDevice
	case errors.Is(err, adapters.ErrUnavailable):
		return event.CauseModel
	case is[*TimeoutError](err), errors.Is(err, context.DeadlineExceeded):
		return event.CauseTimeout
	case errors.Is(err, context.Canceled):
		return event.CauseInterrupted
	case is[*AssertionError](err):
		return event.CauseAssertion
	case is[*adapters.NotFoundError](err):
		return event.CauseNotFound
	}
	return event.CauseStep
}
