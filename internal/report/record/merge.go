package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"droidscene/event"
)

// mostShards bounds what a damaged record can make a merge report as missing.
const mostShards = 1000

// A Lost is a run whose record was to be merged, and is missing or cannot be read.
type Lost struct {
	Path string
	Err  error
}

// Merge writes a record in logDir that holds the jobs of all the parts, as if they had
// been one run. A missing shard, or a lost run that is none of those, becomes a job that errored.
func Merge(logDir string, parts []Record, lost []Lost) (Record, error) {
	var ids []string
	for _, part := range parts {
		ids = append(ids, part.ID())
	}
	for _, l := range lost {
		ids = append(ids, filepath.Base(l.Path))
	}
	w, err := create(logDir, time.Now(), ids)
	if err != nil {
		return "", err
	}
	m := merger{out: w, lost: lost, shards: map[[2]int]bool{}}
	if err := errors.Join(m.merge(parts), w.Close()); err != nil {
		return "", errors.Join(err, os.RemoveAll(string(w.Record)))
	}
	return w.Record, nil
}

type merger struct {
	out     *Writer
	lost    []Lost
	jobs    int
	summary event.Summary
	ended   int // parts
	latest  time.Time
	shards  map[[2]int]bool // index and count
}

func (m *merger) merge(parts []Record) error {
	if err := m.start(parts); err != nil {
		return err
	}
	for _, part := range parts {
		if err := m.add(part); err != nil {
			return err
		}
	}
	if err := m.addMissing(); err != nil || m.ended < len(parts) {
		return err // with no last event, the report says that the run had not ended
	}
	return m.out.Append(event.Event{Time: m.latest, Body: &event.RunEnded{Summary: m.summary}})
}

func (m *merger) start(parts []Record) error {
	var all event.RunStarted
	var first time.Time
	for _, part := range parts {
		if err := part.Read(func(e event.Event) error {
			if started, ok := e.Body.(*event.RunStarted); ok {
				all.Version, all.Simulated = cmp.Or(all.Version, started.Version), all.Simulated || started.Simulated
				if first.IsZero() || e.Time.Before(first) {
					first = e.Time
				}
				if index, count := parseShard(started.Shard); count > 0 {
					m.shards[[2]int{index, count}] = true
				}
			}
			return nil
		}, "run_started"); err != nil {
			return err
		}
	}
	if first.IsZero() {
		first = time.Now()
	}
	m.latest = first
	return m.out.Append(event.Event{Time: first, Body: &all})
}

// parseShard returns zeros for a run that was no shard.
func parseShard(shard string) (index, count int) {
	if _, err := fmt.Sscanf(shard, "%d/%d", &index, &count); err != nil || count > mostShards {
		return 0, 0
	}
	return index, count
}

// IsShard reports whether the run was one of several shards.
func (r Record) IsShard() bool {
	count := 0
	// Whoever goes on to read the record hears of any damage.
	_ = r.Read(func(e event.Event) error {
		if started, ok := e.Body.(*event.RunStarted); ok {
			_, count = parseShard(started.Shard)
		}
		return nil
	}, "run_started")
	return count > 1
}

func (m *merger) add(part Record) error {
	offset := m.jobs
	return part.Read(func(e event.Event) error {
		if e.Time.After(m.latest) {
			m.latest = e.Time
		}
		if e.Job != 0 {
			e.Job += offset
		}
		switch body := e.Body.(type) {
		case *event.RunStarted:
			return nil
		case *event.RunEnded:
			m.ended, m.summary.Wall = m.ended+1, max(m.summary.Wall, body.Wall) // shards run side by side
			return nil
		case *event.JobQueued:
			body.ID += offset
			m.jobs = max(m.jobs, body.ID)
		case *event.JobEnded:
			body.Job.ID += offset
			m.summary.Count(body.Result)
		case *event.Frame:
			var err error
			if body.JPEG, err = os.ReadFile(part.FramePath(body.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return m.out.Append(e)
	})
}

func (m *merger) addMissing() error {
	count := 0
	for shard := range m.shards {
		if count != 0 && count != shard[1] {
			return fmt.Errorf("the records are shards of different runs: one of %d parts and one of %d", min(count, shard[1]), max(count, shard[1]))
		}
		count = shard[1]
	}
	var missing []string
	for index := 1; index <= count; index++ {
		if !m.shards[[2]int{index, count}] {
			missing = append(missing, fmt.Sprintf("shard %d/%d", index, count))
		}
	}
	// Nothing says which shard a lost run was, so it gets a job only if the missing shards cannot account for it.
	reasons := []string{"its record is not among those that were merged, so its results are not known"}
	var err error
	for _, l := range m.lost {
		if len(m.lost) > len(missing) {
			err = errors.Join(err, m.addError(l.Path, "its results are not known: "+l.Err.Error()))
		} else {
			reasons = append(reasons, l.Err.Error())
		}
	}
	for _, name := range missing {
		err = errors.Join(err, m.addError(name, strings.Join(reasons, "\n")))
	}
	return err
}

func (m *merger) addError(name, message string) error {
	m.jobs++
	job := event.Job{ID: m.jobs, File: "droidscene", Name: name}
	result := event.Result{Job: job, Status: event.Errored, Failure: &event.Failure{Message: message}}
	m.summary.Count(result)
	return errors.Join(m.out.Append(event.Event{Time: m.latest, Job: job.ID, Body: &event.JobQueued{Job: job}}),
		m.out.Append(event.Event{Time: m.latest, Job: job.ID, Body: &event.JobEnded{Result: result}}))
}
