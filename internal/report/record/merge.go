package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"droidscene/event"
)

// mostShards bounds what a damaged record can make a merge report as missing.
const mostShards = 1000

// Merge writes a record in logDir that holds the jobs of all the parts, as if they
// had been one run. A shard that is missing among them becomes a job that errored.
func Merge(logDir string, parts []Record) (Record, error) {
	var ids []string
	for _, part := range parts {
		ids = append(ids, part.ID())
	}
	w, err := create(logDir, time.Now(), ids)
	if err != nil {
		return "", err
	}
	m := merger{out: w, shards: map[[2]int]bool{}}
	if err := errors.Join(m.merge(parts), w.Close()); err != nil {
		return "", errors.Join(err, os.RemoveAll(string(w.Record)))
	}
	return w.Record, nil
}

type merger struct {
	out     *Writer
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
	if err := m.addMissingShards(); err != nil || m.ended < len(parts) {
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
				var index, count int
				if _, err := fmt.Sscanf(started.Shard, "%d/%d", &index, &count); err == nil && count <= mostShards {
					m.shards[[2]int{index, count}] = true
				}
			}
			return nil
		}, "run_started"); err != nil {
			return err
		}
	}
	return m.out.Append(event.Event{Time: first, Body: &all})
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

func (m *merger) addMissingShards() error {
	count := 0
	for shard := range m.shards {
		if count != 0 && count != shard[1] {
			return fmt.Errorf("the records are shards of different runs: one of %d parts and one of %d", min(count, shard[1]), max(count, shard[1]))
		}
		count = shard[1]
	}
	for index := 1; index <= count; index++ {
		if m.shards[[2]int{index, count}] {
			continue
		}
		m.jobs++
		job := event.Job{ID: m.jobs, File: "droidscene", Name: fmt.Sprintf("shard %d/%d", index, count)}
		result := event.Result{Job: job, Status: event.Errored,
			Failure: &event.Failure{Message: "its record is not among those that were merged, so its results are not known"}}
		m.summary.Count(result)
		for _, body := range []any{&event.JobQueued{Job: job}, &event.JobEnded{Result: result}} {
			if err := m.out.Append(event.Event{Time: m.latest, Job: job.ID, Body: body}); err != nil {
				return err
			}
		}
	}
	return nil
}
