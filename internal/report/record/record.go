// Package record keeps a run on disk as it happens: events.jsonl, whose first
// line gives the format, and frames/ with each distinct picture once. The
// reports are made from it, and it can be read while it grows or after a kill.
package record

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/text"
)

// Format is the version that this release writes. It reads this one and all before it.
const Format = 1

const (
	eventsFile = "events.jsonl"
	lockFile   = "running.lock"
)

// IDPattern finds a record's id in the name of a file.
var IDPattern = regexp.MustCompile(`\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d-[a-z0-9]{8}`)

type header struct {
	Type   string `json:"type"`
	Format int    `json:"format"`
	// Merged holds the ids of the records that this one was made from.
	Merged []string `json:"merged,omitempty"`
}

// A Record is the folder of one run.
type Record string

// ID names the run: its start in local time and eight random characters.
func (r Record) ID() string { return filepath.Base(string(r)) }

// FramePath is where the picture with this id is kept.
func (r Record) FramePath(id string) string {
	return filepath.Join(string(r), "frames", text.FileName(id)+".jpg")
}

// TrendsPath is where the results of the runs up to this one are kept, for its report.
func (r Record) TrendsPath() string { return filepath.Join(string(r), "trends.json") }

// Running reports whether a process is still writing the record.
func (r Record) Running() bool {
	lock := flock.New(filepath.Join(string(r), lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// A Writer appends to a Record, from one goroutine.
type Writer struct {
	Record
	events *os.File
	lock   *flock.Flock
}

// Create starts a new record in logDir.
func Create(logDir string, now time.Time) (*Writer, error) { return create(logDir, now, nil) }

func create(logDir string, now time.Time, merged []string) (*Writer, error) {
	dir := filepath.Join(logDir, now.Format("2006-01-02_15-04-05-")+strings.ToLower(rand.Text()[:8]))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	events, err := os.OpenFile(filepath.Join(dir, eventsFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Writer{Record(dir), events, flock.New(filepath.Join(dir, lockFile))}
	_, _ = w.lock.TryLock() // a file system without locks is no reason to stop a run
	if err := w.line(header{"record", Format, merged}); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Append adds an event, whose body may also be a *Comparison. A frame's
// picture is stored first, so that no event refers to half a file.
func (w *Writer) Append(e event.Event) error {
	switch body := e.Body.(type) {
	case *Comparison:
		return w.line(comparisonLine{comparisonType, e.Time, e.Job, e.Attempt, body})
	case *event.Frame:
		if _, err := os.Stat(w.FramePath(body.ID)); err != nil && len(body.JPEG) > 0 {
			if err := atomicfile.WriteBytes(w.FramePath(body.ID), body.JPEG); err != nil {
				return err
			}
		}
	}
	return w.line(e)
}

// line is not buffered: what was emitted must outlive a kill.
func (w *Writer) line(value any) error {
	if err := json.NewEncoder(w.events).Encode(value); err != nil {
		return fmt.Errorf("cannot add to the run's record: %w", err)
	}
	return nil
}

// Close ends the record.
func (w *Writer) Close() error {
	err := errors.Join(w.events.Close(), w.lock.Close())
	_ = os.Remove(w.lock.Path()) // unlocked, it means nothing
	return err
}

// A Comparison sets a failed step's frame beside the same step's in a pass. A later one for the same step replaces it.
type Comparison struct {
	Step   int    `json:"step"`   // the failed step's index
	Failed string `json:"failed"` // frame ids
	Passed string `json:"passed"` // empty if the step has no pass to be compared with
	// Passed is from the run of that time, or from that later attempt of this run.
	PassedAt      time.Time `json:"passed_at,omitzero"`
	PassedAttempt int       `json:"passed_attempt,omitempty"`
	// PassedStep is only in records of the first release, where Passed could be from that earlier step.
	PassedStep int      `json:"passed_step,omitempty"`
	Changes    [][4]int `json:"changes,omitempty"` // boxes on both frames: left, top, right, bottom, inclusive
}

const comparisonType = "comparison"

type comparisonLine struct {
	Type    string      `json:"type"`
	Time    time.Time   `json:"time"`
	Job     int         `json:"job"`
	Attempt int         `json:"attempt"`
	Data    *Comparison `json:"data"`
}
