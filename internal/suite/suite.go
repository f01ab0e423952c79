// Package suite runs many scenarios on many devices, and gives each exactly one
// result whatever the devices do.
//
// Select narrows the scenarios down, and Run runs them on this computer's
// devices. The two halves of Run also serve a farm: a Scheduler decides what runs
// next and what each result is, and a Pool looks after one host's devices.
package suite

import (
	"slices"
	"strings"
	"time"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/play"
	"droidscene/internal/script"
	"droidscene/internal/secret"
)

// A Plan says what to run and by which rules, here or on a farm.
type Plan struct {
	Scenarios []*script.Scenario
	// Setup, if any, runs on each device before that device's first scenario.
	// If it does not pass, the scenarios that have not started are skipped.
	Setup *script.Scenario

	// Devices holds the values of --device: serials, lists with commas, or "all".
	Devices    []string
	EachDevice bool
	Retry      int // further attempts of a scenario that failed
	Repeat     int // how often the whole list is run; 0 means once
	FailFast   bool
	Concurrent int // scenarios at once; 0 means one on each device

	// RunDir is where past results and pulled files are kept; "" keeps no results.
	RunDir string
	// Started is the run's first event.
	Started event.RunStarted
	Events  event.Sink
	// Grace is how long to wait for a device when nothing else can run (10 s).
	Grace time.Duration
}

// Redact has every secret of the plan, and any that the Redactor returned is told of later, taken out of its events.
func (p *Plan) Redact(stage play.Stage) *secret.Redactor {
	r := stage.Redacting(slices.Concat(p.Scenarios, []*script.Scenario{p.Setup})...)
	p.Events = r.Sink(p.Events)
	return r
}

const defaultGrace = 10 * time.Second

// A Host is a computer with devices.
type Host struct {
	// Servers are its adb servers, at least one. The first one's Serial
	// (ANDROID_SERIAL) is the choice of device when there is no other.
	Servers []*adb.Server
	// Stage is the pattern for every attempt, which fills in what is its own, such as Serial and Events.
	Stage play.Stage
	// LockDir holds the devices' lock files; "" is the one that all processes share.
	LockDir string
	// RetryDelay is the first pause before a device that was set aside is tried again (1 s).
	RetryDelay time.Duration
}

// ParseDevices reads the values of --device. With all, serials still lists
// those named beside it, since a host:port has to be connected.
func ParseDevices(values []string) (serials []string, all bool) {
	for _, serial := range splitLists(values) {
		if strings.EqualFold(serial, "all") {
			all = true
		} else {
			serials = append(serials, serial)
		}
	}
	return serials, all
}

// splitLists flattens repeated flags whose values may be lists with commas.
func splitLists(values []string) []string {
	var words []string
	for word := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if word = strings.TrimSpace(word); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}
