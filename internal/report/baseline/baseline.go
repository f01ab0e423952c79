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
	"slices"

	"github.com/cespare/xxhash/v2"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

const (
	budget       = 256 << 20 // bytes of all archives
	mostCompared = 10        // failed steps of one attempt
)

// A Keeper follows a run's events, from one goroutine, after the record has taken them.
type Keeper struct {
	dir  string
	run  *record.Writer
	jobs map[int]*attempt
}

type attempt struct {
	file   string
	number int
	steps  []step
	seen   map[string]int // how often each step ran, as in a repeat
	sizes  map[string]image.Point
	screen image.Point // upright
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

// New returns a Keeper that has its archives in dir and adds its comparisons to run.
func New(dir string, run *record.Writer) *Keeper { return &Keeper{dir, run, map[int]*attempt{}} }

// Handle takes in one event.
func (k *Keeper) Handle(e event.Event) error {
	switch body := e.Body.(type) {
	case *event.JobQueued:
		if !body.Report.Omit {
			k.jobs[body.ID] = &attempt{file: body.File}
		}
	case *event.JobEnded:
		delete(k.jobs, body.Job.ID)
	case *event.AttemptStarted:
		if a := k.jobs[e.Job]; a != nil {
			*a = attempt{file: a.file, number: e.Attempt, seen: map[string]int{}, sizes: map[string]image.Point{}}
		}
	}
	a := k.jobs[e.Job]
	if a == nil || a.seen == nil || a.number != e.Attempt {
		return nil
	}
	switch body := e.Body.(type) {
	case *event.Frame:
		a.sizes[body.ID] = image.Pt(body.Width, body.Height)
		a.screen = cmp.Or(a.screen, image.Pt(min(body.Width, body.Height), max(body.Width, body.Height)))
	case *event.StepEnded:
		// A step is known by its words and not its line, so that it is found again after edits above it.
		words := fmt.Sprintf("%016x", xxhash.Sum64String(body.Task+"\n"+cmp.Or(body.Place.Source, body.Label)))
		a.seen[words]++
		a.steps = append(a.steps, step{views{body.Before, body.After}, fmt.Sprint(words, "-", a.seen[words]), body.Index, body.Status, len(body.Moves) > 0})
	case *event.AttemptEnded:
		if len(a.sizes) == 0 {
			return nil
		}
		if body.Status == event.Passed {
			return writeArchive(k.path(a), e.Time, a.steps, k.run.Record)
		}
		return k.compare(e, a)
	}
	return nil
}

// Close keeps the archives within their budget.
func (k *Keeper) Close() { prune(k.dir, budget) }

func (k *Keeper) path(a *attempt) string {
	// Seen from here, a scenario keeps its name when the whole checkout moves, as between CI jobs.
	return filepath.Join(k.dir, fmt.Sprintf("%s-%dx%d-%016x.zip", text.FileName(text.Stem(a.file)),
		a.screen.X, a.screen.Y, xxhash.Sum64String(text.Link(k.dir, a.file))))
}

func (k *Keeper) compare(ended event.Event, a *attempt) (err error) {
	passed, missing := openArchive(k.path(a)) // a damaged one is as good as none, and the next pass replaces it
	if missing == nil {
		defer passed.files.Close()
	}
	add := func(body any) {
		ended.Body = body
		err = errors.Join(err, k.run.Append(ended))
	}
	compared := 0
	for at, s := range a.steps {
		failed, unreadable := os.ReadFile(k.run.FramePath(s.last()))
		if s.status != event.Failed || unreadable != nil || compared == mostCompared {
			continue
		}
		c, size := &record.Comparison{Step: s.index, Failed: s.last()}, a.sizes[s.last()]
		reference := fromEarlierRun(c, passed, s)
		if reference != nil {
			add(&event.Frame{ID: c.Passed, Width: size.X, Height: size.Y, JPEG: reference})
		} else {
			reference = k.fromEarlierStep(c, a.steps[:at])
		}
		if c.Changes, unreadable = changes(failed, reference, size); unreadable == nil {
			add(c)
			compared++
		}
	}
	return err
}

func fromEarlierRun(c *record.Comparison, passed *archive, s step) []byte {
	if passed == nil {
		return nil
	}
	then := passed.Steps[s.key]
	id := then.last()
	if !s.acted {
		id = cmp.Or(then.Before, id) // it never got past the screen that it began on
	}
	picture, err := passed.picture(id)
	if err != nil {
		return nil
	}
	c.Passed, c.PassedAt = id, passed.Time
	return picture
}

// fromEarlierStep takes the frame that the last passing step judged or acted
// on. The frame after it would mostly be the failing one itself.
func (k *Keeper) fromEarlierStep(c *record.Comparison, earlier []step) []byte {
	for _, s := range slices.Backward(earlier) {
		id := cmp.Or(s.Before, s.After)
		if picture, err := os.ReadFile(k.run.FramePath(id)); err == nil && s.status == event.Passed {
			c.Passed, c.PassedStep = id, s.index
			return picture
		}
	}
	return nil
}
