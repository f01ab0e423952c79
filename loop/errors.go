package loop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/crash"
	"droidscene/internal/reuse"
)

// A stepError is why a step failed. Its message holds no secret; the error that it wraps may.
type stepError struct {
	place  event.Place
	err    error
	redact func(string) string
}

func (e *stepError) Error() string { return e.redact(e.err.Error()) }
func (e *stepError) Unwrap() error { return e.err }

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

// A timeoutError reports a wait that ran out.
type timeoutError struct {
	what   string
	after  time.Duration
	reason string // the last thing seen
}

func (e *timeoutError) Error() string {
	return withReason(fmt.Sprintf("waited %v for %s", e.after.Round(time.Millisecond), e.what), e.reason)
}

// A CrashError reports that the app under test crashed or stopped responding.
// It has the app's Package, whether it was an ANR, and the stack or the reason in Log.
type CrashError = crash.Error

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
	if crashed, ok := errors.AsType[*CrashError](err); ok {
		failure.Crash = crashed.Log
	}
	if step, ok := errors.AsType[*stepError](err); ok {
		failure.Place, failure.Crash = step.place, step.redact(failure.Crash)
	}
	return failure
}

func causeOf(err error) event.Cause {
	switch {
	case is[*CrashError](err):
		return event.CauseCrash
	case errors.Is(err, adb.ErrUnreachable), errors.Is(err, adb.ErrMaybeDelivered), errors.Is(err, adb.ErrNoCrashLog):
		return event.CauseDevice
	case errors.Is(err, adapters.ErrUnavailable), errors.Is(err, adapters.ErrCannotPlan):
		return event.CauseModel
	case is[*reuse.NotReplayedError](err):
		return event.CauseNotReplayed
	case is[*timeoutError](err), errors.Is(err, context.DeadlineExceeded):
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

// recoverable reports whether a planner may be told of an error, and try something else.
func recoverable(err error) bool {
	cause := causeOf(err)
	return cause.Status() == event.Failed && cause != event.CauseCrash && !errors.Is(err, adapters.ErrBudget) && !errors.Is(err, adb.ErrBlack)
}
