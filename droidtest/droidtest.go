// Package droidtest runs scenario files from Go tests, as "droidscene run"
// does: with device locks, replay and a report.
//
//	func TestCheckout(t *testing.T) {
//		backend := httptest.NewServer(shop())
//		defer backend.Close()
//		droidtest.Run(t, "testdata/checkout.yaml", droidtest.Options{Env: map[string]string{"BACKEND": backend.URL}})
//	}
package droidtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/env"
	"droidscene/internal/play"
	"droidscene/internal/report"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	"droidscene/replay"
)

// Options stand for the flags of "droidscene run". The zero value is ready to use.
type Options struct {
	// Env holds variables that beat the environment's: the scenario's own, and those that choose the adb server and the model.
	Env map[string]string
	// RunDir gets the report, the results and the cache. Without it, that is MIDSCENE_RUN_DIR or droidscene_run.
	RunDir    string
	Devices   []string // serials, or "all"; without any, the only device
	Retry     int
	NoCache   bool
	AllowHost bool      // allow runHost steps
	Seed      uint64    // of ${random.…}; 0 draws one
	Output    io.Writer // gets the lines that the command prints
}

// A Report is the outcome of a run.
type Report struct {
	Results []event.Result // one for each scenario, or row of examples, in order
	HTML    string         // the path of the HTML report
}

// Err returns nil if every scenario passed, and otherwise names each one that did not.
func (r Report) Err() error {
	var failures []error
	for _, result := range r.Results {
		if result.Status == event.Passed {
			continue
		}
		f := cmp.Or(result.Failure, &event.Failure{Message: "it did not run"})
		failures = append(failures, fmt.Errorf("%s: %s %s: %s", cmp.Or(f.Place.String(), result.Job.File), result.Job.Name, result.Status, f.Message))
	}
	return errors.Join(failures...)
}

// Run runs a scenario file, folder or glob, and ends the test as failed unless every scenario passes.
func Run(t testing.TB, path string, o Options) Report {
	t.Helper()
	if o.Output == nil {
		o.Output = t.Output()
	}
	r, err := Play(t.Context(), path, o)
	if err = cmp.Or(err, r.Err()); err != nil {
		t.Fatal(err)
	}
	return r
}

// Play is Run for a caller that judges the results itself. A scenario that fails is no error of Play's.
func Play(ctx context.Context, path string, o Options) (Report, error) {
	lookup := func(name string) (string, bool) {
		if value, given := o.Env[name]; given {
			return value, true
		}
		return env.LookupEnv(name)
	}
	given := env.Prefer(func(name string) string { return o.Env[name] })
	getenv := func(name string) string {
		value, _ := lookup(name)
		return cmp.Or(given(name), value)
	}
	runDir := cmp.Or(o.RunDir, getenv("MIDSCENE_RUN_DIR"), "droidscene_run")
	stage := play.Stage{Getenv: getenv, Gate: adapters.NewGate(adapters.Limits{}), Frames: true, AllowHost: o.AllowHost, Seed: o.Seed}
	if !o.NoCache {
		stage.Store = replay.Dir(filepath.Join(runDir, "cache"))
	}
	scenarios, warnings, err := load(path, lookup, stage)
	if err != nil {
		return Report{}, err
	}
	if len(warnings) > 0 && o.Output != nil {
		fmt.Fprintln(o.Output, warnings.Error())
	}
	server, err := adb.ServerFromEnv(getenv)
	if err != nil {
		return Report{}, err
	}
	reporter, err := report.Open(report.Options{Terminal: o.Output, RunDir: runDir, Getenv: getenv})
	if err != nil {
		return Report{}, err
	}
	results, write := make(chan event.Result, len(scenarios)), reporter.Sink()
	_, err = suite.Run(ctx, suite.Plan{Scenarios: scenarios, Devices: o.Devices, Retry: o.Retry, RunDir: runDir, Events: func(e event.Event) {
		if ended, ok := e.Body.(*event.JobEnded); ok {
			results <- ended.Result
		}
		write(e)
	}}, suite.Host{Servers: []*adb.Server{server}, Stage: stage})
	files, lost := reporter.Close()

	r := Report{HTML: files.Report}
	for len(results) > 0 {
		r.Results = append(r.Results, <-results)
	}
	slices.SortFunc(r.Results, func(a, b event.Result) int { return cmp.Compare(a.Job.ID, b.Job.ID) })
	return r, errors.Join(err, lost)
}

// load reads and checks every file before a device is touched.
func load(path string, lookup func(string) (string, bool), stage play.Stage) (all []*script.Scenario, warnings script.Problems, err error) {
	files, err := script.Expand([]string{path})
	mistakes := []error{err}
	for _, file := range files {
		rows, err := script.LoadAll(file, script.Options{LookupEnv: lookup})
		if err == nil {
			_, err = play.Models(rows[0], stage.Getenv, stage.Gate)
			err, warnings = cmp.Or(play.Permit(rows[0], stage), err), append(warnings, rows[0].Warnings...)
		}
		all, mistakes = append(all, rows...), append(mistakes, err)
	}
	return all, warnings, script.Join(mistakes...)
}
