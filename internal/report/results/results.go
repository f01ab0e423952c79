// Package results writes the JSON files that Midscene's users rely on: each
// scenario's named results, its dumps, and the run's summary.
package results

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

// A Writer follows a run's events, from one goroutine.
type Writer struct {
	outputDir, dumpDir string
	paths              paths
	jobs               map[int]*job // until they end
	unsaved            map[*job]bool
	outputs            map[[2]int]string // by job and attempt
}

type job struct {
	event.Job
	attempt int
	values  map[string]any
	output  string        // claimed with the first result
	events  []event.Event // only if a dump is wanted
}

// New returns a Writer for the run with this id.
func New(runDir, runID string) *Writer {
	return &Writer{
		outputDir: filepath.Join(runDir, "output"), dumpDir: filepath.Join(runDir, "report", runID+"-dumps"),
		paths: paths{map[string]int{}, map[string]bool{}},
		jobs:  map[int]*job{}, unsaved: map[*job]bool{}, outputs: map[[2]int]string{},
	}
}

// Handle takes in one event. Named results reach the disk at the next Flush, or when their attempt ends.
func (w *Writer) Handle(e event.Event) error {
	switch body := e.Body.(type) {
	case *event.JobQueued:
		j := &job{Job: body.Job}
		w.jobs[j.ID], e.Job = j, j.ID
		w.paths.want(j.Report.Output)
		for _, path := range w.dumpPaths(j) {
			w.paths.want(path)
		}
		if err := w.RemoveEarlier(j.Job); err != nil {
			return err
		}
	case *event.JobEnded:
		e.Job = body.Job.ID
	}
	j := w.jobs[e.Job]
	if j == nil {
		return nil
	}
	if _, isFrame := e.Body.(*event.Frame); !isFrame && (j.Report.Dump || j.Report.LogFile != "") {
		j.events = append(j.events, e)
	}
	switch body := e.Body.(type) {
	case *event.AttemptStarted:
		return w.begin(j, e.Attempt)
	case *event.NamedResult:
		w.add(j, e.Attempt, map[string]any{body.Name: body.Value})
	case *event.AttemptEnded:
		w.add(j, e.Attempt, body.Values)
		return w.save(j)
	case *event.JobEnded:
		delete(w.jobs, j.ID)
		if j.values == nil {
			w.add(j, j.attempt, text.Last(&body.Result).Values)
		}
		return errors.Join(w.save(j), w.dump(j))
	}
	return nil
}

// RemoveEarlier removes what an earlier run left under the names that a job
// chose. Otherwise a job that fails before its first result would seem to have them.
func (w *Writer) RemoveEarlier(j event.Job) (err error) {
	for _, path := range append(w.dumpPaths(&job{Job: j}), j.Report.Output) {
		for _, name := range []string{path, withVariant(path, j)} {
			if path != "" && !w.paths.taken[identity(name)] {
				err = errors.Join(err, removeJSON(name))
			}
		}
	}
	return err
}

// begin moves an earlier attempt's results aside: they are neither lost nor taken for this one's.
func (w *Writer) begin(j *job, attempt int) error {
	err := w.save(j)
	earlier := [2]int{j.ID, j.attempt}
	if path := w.outputs[earlier]; path != "" {
		w.outputs[earlier] = suffixed(path, fmt.Sprintf("attempt-%d", j.attempt))
		err = errors.Join(err, os.Remove(path), writeJSON(w.outputs[earlier], j.values))
	}
	j.attempt, j.values = attempt, nil
	return err
}

func (w *Writer) add(j *job, attempt int, values map[string]any) {
	// A worker that was given up on may still be heard from.
	if len(values) == 0 || attempt < j.attempt {
		return
	}
	if j.values == nil {
		j.values = map[string]any{}
	}
	maps.Copy(j.values, values)
	w.unsaved[j] = true
}

// Flush writes the named results that have come since the last call.
func (w *Writer) Flush() (err error) {
	for j := range w.unsaved {
		err = errors.Join(err, w.save(j))
	}
	return err
}

func (w *Writer) save(j *job) (err error) {
	if !w.unsaved[j] {
		return nil
	}
	delete(w.unsaved, j)
	if j.output == "" && j.Report.Output != "" {
		j.output = w.paths.claim(j.Report.Output, j.Job)
	} else if j.output == "" {
		if j.output, err = reserve(w.outputDir, text.Stem(j.File), time.Now().UnixMilli()); err != nil {
			return err
		}
	}
	if err = writeJSON(j.output, j.values); err == nil {
		w.outputs[[2]int{j.ID, j.attempt}] = j.output
	}
	return err
}

func (w *Writer) dumpPaths(j *job) (paths []string) {
	switch j.Report.LogFile {
	case "":
	case "true":
		paths = append(paths, filepath.Join(w.outputDir, "unstableLogContent.json"))
	default:
		paths = append(paths, j.Report.LogFile)
	}
	if j.Report.Dump && !j.Report.Omit {
		paths = append(paths, filepath.Join(w.dumpDir, text.FileName(text.Stem(j.File))+".json"))
	}
	return paths
}

func (w *Writer) dump(j *job) (err error) {
	for _, path := range w.dumpPaths(j) {
		err = errors.Join(err, writeJSON(w.paths.claim(path, j.Job), map[string]any{"format": record.Format, "events": j.events}))
	}
	return err
}
