package suite

import (
	"fmt"

	"droidscene/event"
)

// maxRestarts keeps a scenario that takes its device down from doing so to a whole farm.
const maxRestarts = 3

// A policy says when a job gets another attempt.
type policy struct {
	retries   int
	noRestart bool
}

// again decides on a job whose last attempt has just ended, and says why if
// people would wonder. acted is false only if that attempt surely ran no step.
func (p policy) again(attempts []event.Attempt, acted bool) (again bool, why string) {
	last := attempts[len(attempts)-1]
	// A retry bypasses the cache, so it could not replay either.
	if last.Status == event.Passed || last.Status == event.Interrupted || last.Failure != nil && last.Failure.Cause == event.CauseNotReplayed {
		return false, ""
	}
	restarts := 0
	for _, a := range attempts {
		if LostDevice(a) {
			restarts++
		}
	}
	retries := len(attempts) - restarts
	ended, device := last.Status, Device{Device: last.Device}
	switch lost := LostDevice(last); {
	case !lost && retries > p.retries:
		return false, ""
	case p.noRestart && acted:
		return false, fmt.Sprintf("%s on %s, and is not run again, because it forbids a restart", ended, device)
	case lost && restarts > maxRestarts:
		return false, fmt.Sprintf("is given up, having lost its device %d times", restarts)
	case lost:
		return true, fmt.Sprintf("lost its device, %s, and starts over when one is free", device)
	}
	return true, fmt.Sprintf("%s on %s, and is tried again (retry %d of %d)", ended, device, retries, p.retries)
}

// LostDevice reports whether an attempt ended in a device error.
func LostDevice(a event.Attempt) bool {
	return a.Status == event.Errored && a.Failure != nil && a.Failure.Cause == event.CauseDevice
}

// Unfinished is the outcome of an attempt that was cut short from outside.
func Unfinished(cause event.Cause, message string) event.Attempt {
	return event.Attempt{Status: cause.Status(), Failure: &event.Failure{Cause: cause, Message: message}}
}

// resultOf turns a job's attempts into its result. reason is why the job gets no
// further attempt that it was due, or the zero value.
//
// A verdict on the app stands over whatever went wrong afterwards: a failure
// whose retry loses its device is still a failure.
func resultOf(job event.Job, attempts []event.Attempt, reason event.Attempt) event.Result {
	result := event.Result{Job: job, Attempts: attempts}
	var verdict, last event.Attempt
	for _, a := range attempts {
		result.Cost.Add(a.Cost)
		result.Flaky = a.Status == event.Passed && verdict.Status == event.Failed
		if last = a; a.Status == event.Passed || a.Status == event.Failed {
			verdict = a
		}
	}
	switch {
	case verdict.Status != "":
		last = verdict
	case len(attempts) == 0 || reason.Status == event.Interrupted:
		last = reason
	}
	result.Status, result.Failure = last.Status, last.Failure
	return result
}
