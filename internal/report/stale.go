package report

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/ci"
	"droidscene/internal/report/results"
)

// NotStarted is for a run that cause stopped before its first scenario. Files
// with a fixed name would still hold an earlier run's results, so the JUnit file
// gets cause as its one error, and the others are removed.
func NotStarted(o Options, jobs []event.Job, cause error) error {
	files, reports := results.New(o.RunDir, ""), pages{dir: filepath.Join(o.RunDir, "report")}
	err := files.RemoveSummary(o.Summary)
	for _, j := range jobs {
		err = errors.Join(err, files.RemoveEarlier(j))
		if ownName(j) == "" {
			continue
		}
		if failed := os.Remove(reports.path([]event.Job{j})); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	if !isJUnit(o.JUnit) {
		return err
	}
	result := &event.Result{Job: event.Job{File: "droidscene", Name: "the run did not start"}, Status: event.Errored,
		Failure: &event.Failure{Message: cause.Error()}}
	return errors.Join(err, atomicfile.Write(o.JUnit, func(w io.Writer) error {
		return ci.WriteJUnit(w, func(each func(*event.Result) error) error { return each(result) }, time.Now(), 0)
	}))
}

// isJUnit guards against a mistaken command line: in "--junit login.yaml" the path is a scenario.
func isJUnit(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist) && strings.EqualFold(filepath.Ext(path), ".xml")
	}
	content, _ := os.ReadFile(path) // a file that cannot be read is not ours to replace
	return bytes.Contains(content, []byte(`<testsuites name="droidscene"`))
}
