package page

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/stats"
)

// How soon a frame is needed. The file has them in this order, and only the last are ever left out of it.
const (
	ofFailure = iota
	ofFailedAttempt
	ofAnyStep
)

// A selection streams the events that the viewer needs, and notes their frames.
type selection struct {
	out     *json.Encoder // escapes "<", so no text can end the script element
	jobs    map[int]bool
	frames  map[string]*use
	sized   map[string]bool
	current map[[2]int]*openAttempt // by job and attempt
	ended   map[[2]int]bool
}

type use struct{ rank, order int }

type openAttempt struct {
	step   *event.Event // started and not ended
	frames []*use
}

// writeEvents writes one JSON value a line, and returns the ids of the frames that they refer to.
func writeEvents(w io.Writer, run record.Record, jobs []event.Job) ([]string, error) {
	s := selection{json.NewEncoder(w), map[int]bool{0: true}, map[string]*use{}, map[string]bool{}, map[[2]int]*openAttempt{}, map[[2]int]bool{}}
	for _, j := range jobs {
		s.jobs[j.ID] = true
	}
	err := run.Read(s.take)
	for _, attempt := range s.current {
		if attempt.step != nil && err == nil {
			err = s.out.Encode(attempt.step)
		}
	}
	if trends := stats.OfRecord(run, jobs); trends != nil && err == nil {
		err = s.out.Encode(map[string]any{"type": "trends", "data": trends})
	}
	return slices.SortedFunc(maps.Keys(s.frames), func(a, b string) int {
		return cmp.Or(s.frames[a].rank-s.frames[b].rank, s.frames[a].order-s.frames[b].order)
	}), err
}

func (s *selection) take(e event.Event) error {
	switch body := e.Body.(type) {
	case *event.JobQueued:
		e.Job = body.ID
	case *event.JobEnded:
		e.Job = body.Job.ID
	}
	if !s.jobs[e.Job] {
		return nil
	}
	key := [2]int{e.Job, e.Attempt}
	switch body := e.Body.(type) {
	case *event.TaskEnded, *event.NamedResult:
		return nil // the attempt's end repeats them
	case *event.Frame:
		if s.sized[body.ID] {
			return nil
		}
		s.sized[body.ID] = true
	case *event.StepStarted:
		s.attempt(key).step = &e
		return nil
	case *event.StepEnded:
		attempt, rank := s.attempt(key), ofAnyStep
		if body.Failure != nil {
			rank = ofFailure
		}
		attempt.step = nil
		attempt.frames = append(attempt.frames, s.need(rank, body.Before, body.After)...)
		for _, m := range body.Moves {
			attempt.frames = append(attempt.frames, s.need(rank, m.Before, m.After)...)
		}
	case *record.Comparison:
		s.need(ofFailure, body.Passed)
		return s.out.Encode(map[string]any{"type": "comparison", "time": e.Time, "job": e.Job, "attempt": e.Attempt, "data": body})
	case *event.AttemptEnded:
		if body.Status != event.Passed {
			for _, frame := range s.attempt(key).frames {
				frame.rank = min(frame.rank, ofFailedAttempt)
			}
		}
		delete(s.current, key)
		s.ended[key] = true
	case *event.JobEnded:
		// Only an attempt whose worker died is news here.
		body.Attempts = slices.DeleteFunc(body.Attempts, func(a event.Attempt) bool { return s.ended[[2]int{e.Job, a.Number}] })
	}
	return s.out.Encode(e)
}

func (s *selection) attempt(key [2]int) *openAttempt {
	if s.current[key] == nil {
		s.current[key] = &openAttempt{}
	}
	return s.current[key]
}

func (s *selection) need(rank int, ids ...string) (uses []*use) {
	for _, id := range ids {
		if id == "" {
			continue
		}
		if s.frames[id] == nil {
			s.frames[id] = &use{rank, len(s.frames)}
		}
		s.frames[id].rank = min(s.frames[id].rank, rank)
		uses = append(uses, s.frames[id])
	}
	return uses
}
