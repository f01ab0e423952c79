package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"droidscene/event"
)

// Find returns the record at path: its folder, its events file, or else the
// newest one in a run directory or in its log folder.
func Find(path string) (Record, error) {
	if filepath.Base(path) == eventsFile {
		path = filepath.Dir(path)
	}
	if _, err := os.Stat(filepath.Join(path, eventsFile)); err == nil {
		return Record(filepath.Clean(path)), nil
	}
	var newest Record
	var written time.Time
	for _, r := range append(List(path), List(filepath.Join(path, "log"))...) {
		if at, _ := r.Written(); !at.Before(written) && !r.IsMerged() {
			newest, written = r, at
		}
	}
	if newest == "" {
		return "", fmt.Errorf("%s holds no record of a run; name a run directory, or one of the folders in its log/", path)
	}
	return newest, nil
}

// Read calls each with the events so far, in order: all of them, or those of the given types.
func (r Record) Read(each func(event.Event) error, types ...string) error {
	return r.read(math.MaxInt64, each, types...)
}

func (r Record) read(size int64, each func(event.Event) error, types ...string) error {
	path := filepath.Join(string(r), eventsFile)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.LimitReader(file, size), 64<<10)
	if _, err := readHeader(path, lines); err != nil {
		return err
	}
	for number := 2; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // a last line with no end is still being written, or was cut short by a kill
		} else if err != nil {
			return err
		}
		kind := typeOf(line)
		if kind != "" && len(types) > 0 && !slices.Contains(types, kind) {
			continue
		}
		e, err := decode(kind, line)
		if err != nil {
			return fmt.Errorf("%s:%d: damaged event: %w", path, number, err)
		}
		if err := each(e); err != nil {
			return err
		}
	}
}

func readHeader(path string, lines *bufio.Reader) (head header, err error) {
	if first, _ := lines.ReadSlice('\n'); json.Unmarshal(first, &head) != nil || head.Type != "record" {
		return head, fmt.Errorf("%s is not the record of a run", path)
	}
	if head.Format > Format {
		return head, fmt.Errorf("%s has format %d, and this droidscene reads up to %d; use a newer release", path, head.Format, Format)
	}
	return head, nil
}

// IsMerged reports whether the record was made from others, and so is no run of its own.
func (r Record) IsMerged() bool {
	file, err := os.Open(filepath.Join(string(r), eventsFile))
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := readHeader(file.Name(), bufio.NewReaderSize(file, 64<<10))
	return len(head.Merged) > 0
}

// Written is when the last event was added. It fails for a folder that is no record.
func (r Record) Written() (time.Time, error) {
	info, err := os.Stat(filepath.Join(string(r), eventsFile))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// List returns the records in dir. A missing folder has none.
func List(dir string) (all []Record) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		r := Record(filepath.Join(dir, entry.Name()))
		if _, err := r.Written(); err == nil && entry.IsDir() {
			all = append(all, r)
		}
	}
	return all
}

// typeOf spares parsing the lines that a reader does not want. The type always comes first.
func typeOf(line []byte) string {
	rest, found := strings.CutPrefix(string(line[:min(len(line), 48)]), `{"type":"`)
	if !found {
		return ""
	}
	kind, _, _ := strings.Cut(rest, `"`)
	return kind
}

func decode(kind string, line []byte) (e event.Event, err error) {
	if kind == comparisonType {
		c := comparisonLine{Data: &Comparison{}}
		err = json.Unmarshal(line, &c)
		return event.Event{Time: c.Time, Job: c.Job, Attempt: c.Attempt, Body: c.Data}, err
	}
	err = e.UnmarshalJSON(line)
	return e, err
}

// Jobs lists the jobs queued so far.
func (r Record) Jobs() (jobs []event.Job, err error) {
	err = r.Read(func(e event.Event) error {
		if queued, ok := e.Body.(*event.JobQueued); ok {
			jobs = append(jobs, queued.Job)
		}
		return nil
	}, "job_queued")
	return jobs, err
}

// Results calls each once for every job, in the order in which they ended.
// Those with no result yet come last, as interrupted: unknown is never a pass.
func (r Record) Results(each func(*event.Result) error) error {
	return r.results(math.MaxInt64, each)
}

// Snapshot is Results as of now: it gives the same answer each time, though the record may grow.
func (r Record) Snapshot() (func(each func(*event.Result) error) error, error) {
	info, err := os.Stat(filepath.Join(string(r), eventsFile))
	return func(each func(*event.Result) error) error { return r.results(info.Size(), each) }, err
}

func (r Record) results(size int64, each func(*event.Result) error) error {
	open := map[int]event.Job{}
	err := r.read(size, func(e event.Event) error {
		switch body := e.Body.(type) {
		case *event.JobQueued:
			open[body.ID] = body.Job
		case *event.JobEnded:
			delete(open, body.Job.ID)
			return each(&body.Result)
		}
		return nil
	}, "job_queued", "job_ended")
	for _, id := range slices.Sorted(maps.Keys(open)) {
		if err != nil {
			break
		}
		err = each(&event.Result{Job: open[id], Status: event.Interrupted,
			Failure: &event.Failure{Cause: event.CauseInterrupted, Message: "the run stopped before this scenario had a result"}})
	}
	return err
}
