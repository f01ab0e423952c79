package suite

import (
	"context"
	"errors"

	"droidscene/event"
)

// A UsageError is a request that cannot be carried out as it stands. Nothing was run.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// The exit statuses of a run.
const (
	ExitPassed      = 0
	ExitFailed      = 1
	ExitUsage       = 2
	ExitUnreachable = 3
	ExitInterrupted = 130
)

// ExitStatus is the exit status for what Run, or a farm's run, returned.
func ExitStatus(s event.Summary, err error) int {
	_, usage := errors.AsType[*UsageError](err)
	switch {
	case usage:
		return ExitUsage
	case s.Interrupted > 0 || errors.Is(err, context.Canceled):
		return ExitInterrupted
	case s.Failed > 0:
		return ExitFailed
	case s.Errored > 0 || err != nil:
		return ExitUnreachable
	}
	return ExitPassed
}
