package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/baseline"
	"droidscene/internal/report/ci"
	"droidscene/internal/report/record"
	"droidscene/internal/report/results"
	"droidscene/internal/report/rundir"
	"droidscene/internal/report/stats"
)

// While a run goes on, its reports are rewritten for the case that it is killed:
// at most this often, and in at most one part in refreshShare of the time.
const (
	refreshEvery = 2 * time.Second
	refreshShare = 30
)

// passedDir, beside the records, has the frames of each scenario's last pass.
const passedDir = "passed"

// disk writes a run's files.
type disk struct {
	options  Options
	started  time.Time
	run      *record.Writer
	results  *results.Writer
	baseline *baseline.Store
	pages    pages
	warn     func(string)
	jobs     int
	isShard  bool
	large    bool // the run directory is, once close has waited for the answer
	stats    stats.Collector
	omitted  map[int]bool
	err      error // the first

	changed, stop chan struct{}
	refreshing    sync.WaitGroup
}

func openDisk(o Options, warn func(string)) (*disk, error) {
	started, logDir := time.Now(), filepath.Join(o.RunDir, "log")
	run, err := record.Create(logDir, started)
	if err == nil {
		_ = rundir.IgnoreInGit(o.RunDir) // the results do not depend on it
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the run directory: %w; set DROIDSCENE_RUN_DIR to a folder that can be written", err)
	}
	d := &disk{
		options: o, started: started, run: run, warn: warn, omitted: map[int]bool{},
		results: results.New(o.RunDir, run.ID()), baseline: baseline.New(filepath.Join(logDir, passedDir), run),
		pages:   pages{run: run.Record, dir: filepath.Join(o.RunDir, "report"), tag: o.Getenv("MIDSCENE_REPORT_TAG_NAME")},
		changed: make(chan struct{}, 1), stop: make(chan struct{}),
	}
	// This also replaces an earlier run's files, which could be taken for this one's.
	if err := errors.Join(d.refreshJUnit(), d.results.RemoveSummary(o.Summary)); err != nil {
		return nil, errors.Join(err, run.Close(), os.RemoveAll(string(run.Record)))
	}
	d.refreshing.Go(d.refresh)
	d.refreshing.Go(func() { d.large = rundir.IsLarge(o.RunDir) })
	return d, nil
}

func (d *disk) handle(e event.Event) {
	switch body := e.Body.(type) {
	case *event.RunStarted:
		d.isShard = body.Shard != ""
	case *event.JobQueued:
		if d.jobs++; body.Report.Omit {
			d.omitted[body.ID] = true
		}
	case *event.Frame:
		if d.omitted[e.Job] {
			return
		}
	}
	d.note(d.run.Append(e))
	d.note(d.results.Handle(e))
	d.stats.Handle(e)
	if err := d.baseline.Handle(e); err != nil {
		d.warn("the frames of the last pass were not kept or compared: " + err.Error())
	}
}

func (d *disk) flush() {
	d.note(d.results.Flush())
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// note warns of the first error at once, since a long run is worth stopping when its results are being lost.
func (d *disk) note(err error) {
	if err != nil && d.err == nil {
		d.err = err
		d.warn(err.Error())
	}
}

func (d *disk) refresh() {
	for rest := refreshEvery; ; {
		select {
		case <-d.stop:
			return
		case <-time.After(rest):
		}
		select {
		case <-d.stop:
			return
		case <-d.changed:
		}
		began := time.Now()
		// Whatever fails here is tried again by close, and reported then.
		_ = d.refreshJUnit()
		_ = d.pages.writeMain()
		rest = max(refreshEvery, refreshShare*time.Since(began))
	}
}

// refreshJUnit leaves a pipe or a device alone, which can take only the final document.
func (d *disk) refreshJUnit() error {
	if info, err := os.Stat(d.options.JUnit); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	return d.writeJUnit()
}

func (d *disk) writeJUnit() error {
	if d.options.JUnit == "" {
		return nil
	}
	results, err := d.run.Snapshot()
	if err != nil {
		return err
	}
	return atomicfile.Write(d.options.JUnit, func(w io.Writer) error {
		return ci.WriteJUnit(w, results, d.started, time.Since(d.started))
	})
}

func (d *disk) writeJobSummary() error {
	path := d.options.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write GitHub's job summary: %w", err)
	}
	return errors.Join(ci.WriteJobSummary(file, d.run.Results, time.Since(d.started)), file.Close())
}

// close also returns the reports whose paths are to be printed.
func (d *disk) close() (files Files, announce []string, err error) {
	close(d.stop)
	d.refreshing.Wait()
	err = errors.Join(d.err, d.run.Close(), d.writeJUnit())
	files.JUnit = d.options.JUnit
	if d.jobs == 0 && d.isShard {
		return files, nil, err // a merge must be able to tell an empty shard from a lost one
	} else if d.jobs == 0 {
		return files, nil, errors.Join(err, os.RemoveAll(string(d.run.Record)))
	}
	files.Record = string(d.run.Record)
	if err := d.stats.Save(d.options.RunDir, d.run.Record); err != nil {
		d.warn("this run is missing from the statistics: " + err.Error())
	}
	announce, pageErr := d.pages.writeAll()
	if pageErr == nil {
		files.Report = d.pages.main
	}
	summary, summaryErr := d.results.WriteSummary(d.options.Summary, d.run.Record, d.pages.of)
	files.Summary = summary
	d.baseline.Close()
	return files, announce, errors.Join(err, pageErr, summaryErr, d.writeJobSummary())
}
