package report

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/ci"
	"droidscene/internal/report/page"
	"droidscene/internal/report/record"
	"droidscene/internal/report/rundir"
	"droidscene/internal/report/stats"
)

// Rebuild writes the HTML report of a run's record, and returns its path. from
// is a record's folder or a run directory, whose newest record is taken. If to
// is empty, the report goes where the run would have put it.
func Rebuild(from, to string) (string, error) {
	run, err := record.Find(from)
	if err != nil {
		return "", err
	}
	p := pages{run: run, dir: string(run)}
	jobs, err := p.reported()
	if err != nil {
		return "", err
	}
	if len(jobs) == 0 {
		return "", fmt.Errorf("the run in %s has no scenario to report", run)
	}
	if log := filepath.Dir(string(run)); filepath.Base(log) == "log" {
		p.dir = filepath.Join(filepath.Dir(log), "report")
	}
	if to != "" {
		return to, page.Write(to, run, jobs, false)
	}
	to = p.path(jobs)
	return to, p.write(to, jobs)
}

// RebuildJUnit writes the JUnit file of a run's record, and returns the run's tally.
func RebuildJUnit(from, to string) (sum event.Summary, err error) {
	run, err := record.Find(from)
	if err != nil {
		return sum, err
	}
	var started time.Time
	err = errors.Join(run.Read(func(e event.Event) error {
		switch body := e.Body.(type) {
		case *event.RunStarted:
			started = e.Time
		case *event.RunEnded:
			sum.Wall = body.Wall
		}
		return nil
	}, "run_started", "run_ended"), run.Results(func(r *event.Result) error { sum.Count(*r); return nil }))
	if err != nil {
		return sum, err
	}
	return sum, atomicfile.Write(to, func(w io.Writer) error { return ci.WriteJUnit(w, run.Results, started, sum.Wall.Duration()) })
}

// Merge joins runs, each given as for Rebuild, into a new record in runDir. It returns
// the record's folder, and the runs that could not be read, which the record has as errors.
func Merge(runDir string, from []string) (dir string, lost []record.Lost, err error) {
	var parts []record.Record
	for _, path := range from {
		part, err := record.Find(path)
		if err == nil {
			err = part.Read(func(event.Event) error { return nil })
		}
		switch {
		case err != nil && filepath.Base(path) == passedDir, err == nil && part.IsMerged():
			// A shell's log/* brings these along.
		case err != nil:
			lost = append(lost, record.Lost{Path: path, Err: err})
		case !slices.ContainsFunc(parts, func(r record.Record) bool { return sameRun(r, part) }):
			parts = append(parts, part)
		}
	}
	if len(parts)+len(lost) == 0 {
		return "", nil, errors.New("these records are all merged ones; name the records of the runs themselves")
	}
	merged, err := record.Merge(filepath.Join(runDir, "log"), parts, lost)
	if err != nil {
		return "", nil, err
	}
	return string(merged), lost, errors.Join(rundir.IgnoreInGit(runDir), stats.Merge(merged, parts))
}

// sameRun also knows a copy of a record, unless its folder was renamed.
func sameRun(a, b record.Record) bool {
	return a == b || a.ID() == b.ID() && record.IDPattern.MatchString(a.ID())
}
