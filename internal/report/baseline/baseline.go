// Package baseline keeps the frames of each scenario's last pass, and works out
// what differs from them when a step fails.
package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

const (
	budget       = 256 << 20 // bytes of all archives
	mostCompared = 10        // failed steps of one attempt
)

// A Store follows a run's events, from one goroutine, after the record has taken them.
type Store struct {
	dir  string
	run  *record.Writer
	jobs map[int]*attempt
}

type attempt struct {
	file, example string
	number        int
	steps         []step
	seen          map[string]int         // how often each step ran, as in a repeat
	frames        map[string]event.Frame // without their pictures
	screen        image.Point            // upright
	failed        []attempt              // the job's earlier attempts that failed
}

type step struct {
	views
	key    string
	index  int
	status event.Status
	acted  bool
}

type views struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func (v views) last() string { return cmp.Or(v.After, v.Before) }

// New returns a Store that has its archives in dir and adds its comparisons to run.
func New(dir string, run *record.Writer) *Store { return &Store{dir, run, map[int]*attempt{}} }

// Handle takes in one event.
func (k *Store) Handle(e event.Event) error {
	switch body := e.Body.(type) {
	case *event.JobQueued:
		if !body.Report.Omit {
			k.jobs[body.ID] = &attempt{file: body.File, example: body.Example}
		}
	case *event.JobEnded:
		delete(k.jobs, body.Job.ID)
	case *event.AttemptStarted:
		if a := k.jobs[e.Job]; a != nil {
			*a = attempt{file: a.file, example: a.example, number: e.Attempt, seen: map[string]int{}, frames: map[string]event.Frame{}, failed: a.failed}
		}
	}
	a := k.jobs[e.Job]
	if a == nil || a.seen == nil || a.number != e.Attempt {
		return nil
	}
	switch body := e.Body.(type) {
	case *event.Frame:
		a.frames[body.ID] = event.Frame{ID: body.ID, Width: body.Width, Height: body.Height, App: body.App}
		a.screen = cmp.Or(a.screen, image.Pt(min(body.Width, body.Height), max(body.Width, body.Height)))
	case *event.StepEnded:
		// A step is known by its words and not its line, so that it is found again after edits above it.
		words := fmt.Sprintf("%016x", xxhash.Sum64String(body.Task+"\n"+cmp.Or(body.Place.Source, body.Label)))
		a.seen[words]++
		a.steps = append(a.steps, step{views{body.Before, body.After}, fmt.Sprint(words, "-", a.seen[words]), body.Index, body.Status, len(body.Moves) > 0})
	case *event.AttemptEnded:
		if len(a.frames) == 0 {
			return nil
		}
		if body.Status != event.Passed {
			a.failed = append(a.failed, *a)
			return k.compare(e, a, 0)
		}
		err := writeArchive(k.path(a), e.Time, a.steps, k.run.Record)
		// The same build passed a moment later, which shows a flaky failure best.
		for _, failed := range a.failed {
			if err == nil && failed.screen == a.screen {
				err = k.compare(e, &failed, a.number)
			}
		}
		return err
	}
	return nil
}

// Close keeps the archives within their budget.
func (k *Store) Close() { prune(k.dir, budget) }

func (k *Store) path(a *attempt) string {
	// Seen from here, a scenario keeps its name when the whole checkout moves, as between CI jobs.
	return filepath.Join(k.dir, fmt.Sprintf("%s-%dx%d-%016x.zip", text.FileName(text.Stem(a.file)),
		a.screen.X, a.screen.Y, xxhash.Sum64String(text.Join("\n", text.Link(k.dir, a.file), a.example))))
}

// compare sets a's failed steps beside the archive's, which is from passedAttempt of this run, or with 0 from an earlier run.
func (k *Store) compare(ended event.Event, a *attempt, passedAttempt int) (err error) {
	passed, missing := openArchive(k.path(a)) // a damaged one is as good as none, and the next pass replaces it
	if missing == nil {
		defer passed.files.Close()
	}
	add := func(body any) {
		ended.Attempt, ended.Body = a.number, body
		err = errors.Join(err, k.run.Append(ended))
	}
	compared := 0
	for _, s := range a.steps {
		if s.status != event.Failed || compared == mostCompared {
			continue
		}
		failed, unreadable := os.ReadFile(k.run.FramePath(s.last()))
		if unreadable != nil {
			continue
		}
		c, frame := &record.Comparison{Step: s.index, Failed: s.last()}, a.frames[s.last()]
		if id, picture := passedFrame(passed, s); picture != nil {
			if c.Changes, unreadable = changes(failed, picture, frame); unreadable != nil {
				continue
			}
			c.Passed, c.PassedAt, c.PassedAttempt = id, passed.Time, passedAttempt
			frame.ID, frame.JPEG = id, picture
			add(&frame)
		} else if passedAttempt > 0 {
			continue
		}
		add(c)
		compared++
	}
	return err
}

// passedFrame is the frame that s had when it passed, or nil.
func passedFrame(passed *archive, s step) (id string, picture []byte) {
	if passed == nil {
		return "", nil
	}
	then := passed.Steps[s.key]
	if id = then.last(); !s.acted {
		id = cmp.Or(then.Before, id) // it never got past the screen that it began on
	}
	picture, _ = passed.picture(id)
	return id, picture
}
