package suitetest

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/event"
)

// A Record keeps a run's events.
type Record struct {
	mu     sync.Mutex
	events []event.Event
}

// Sink is the run's event.Sink.
func (r *Record) Sink(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}

// Events returns the events so far.
func (r *Record) Events() []event.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// Bodies returns the events of one type so far.
func Bodies[T any](r *Record) []*T {
	var bodies []*T
	for _, e := range r.Events() {
		if body, ok := e.Body.(*T); ok {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// Said reports whether a notice has held the text.
func (r *Record) Said(text string) bool {
	return slices.ContainsFunc(Bodies[event.Notice](r), func(n *event.Notice) bool { return strings.Contains(n.Text, text) })
}

// Results checks that the run has kept every promise about its events, above
// all one result for each job, and returns the results by job.
func (r *Record) Results(t testing.TB) []event.Result {
	t.Helper()
	events := r.Events()
	require.IsType(t, &event.RunStarted{}, events[0].Body)
	require.IsType(t, &event.RunEnded{}, events[len(events)-1].Body)
	var results []event.Result
	var sum event.Summary
	open, attempts, inUse := map[int]int{}, map[int]int{}, map[[2]string]bool{}
	place := func(d event.Device) [2]string { return [2]string{d.Host, d.Serial} }
	for _, e := range events {
		if e.Job != 0 {
			require.Empty(t, results[e.Job-1].Status, "%T after the result of job %d", e.Body, e.Job)
		}
		switch body := e.Body.(type) {
		case *event.JobQueued:
			results = append(results, event.Result{})
			require.Equal(t, len(results), body.ID)
		case *event.AttemptStarted:
			require.Zero(t, open[e.Job], "two attempts of job %d at once", e.Job)
			require.False(t, inUse[place(body.Device)], "two scenarios share %s", body.Device.Serial)
			attempts[e.Job]++
			require.Equal(t, attempts[e.Job], e.Attempt)
			open[e.Job], inUse[place(body.Device)] = e.Attempt, true
		case *event.AttemptEnded:
			require.Equal(t, open[e.Job], body.Number)
			open[e.Job], inUse[place(body.Device)] = 0, false
		case *event.JobEnded:
			require.Zero(t, open[e.Job], "job %d ended during an attempt", e.Job)
			require.Len(t, body.Attempts, attempts[e.Job])
			require.Equal(t, body.Status == event.Passed, body.Failure == nil)
			results[e.Job-1] = body.Result
			sum.Count(body.Result)
		case *event.RunEnded:
			sum.Wall = body.Wall
			require.Equal(t, sum, body.Summary)
		default:
			require.Equal(t, open[e.Job], e.Attempt, "%T outside its attempt", body)
		}
	}
	for i, result := range results {
		require.NotEmpty(t, result.Status, "job %d has no result", i+1)
	}
	return results
}

// Brief gives each result as "NAME STATUS", then "@SERIAL" for each attempt.
func Brief(results []event.Result) []string {
	var lines []string
	for _, r := range results {
		line := r.Job.Name
		if r.Job.Repeat > 0 {
			line += " #" + strconv.Itoa(r.Job.Repeat)
		}
		line += " " + string(r.Status)
		if r.Flaky {
			line += " flaky"
		}
		for _, a := range r.Attempts {
			line += " @" + a.Device.Serial
		}
		lines = append(lines, line)
	}
	return lines
}

// Peak is the greatest number of attempts that ran at once.
func (r *Record) Peak() (peak int) {
	running := 0
	for _, e := range r.Events() {
		switch e.Body.(type) {
		case *event.AttemptStarted:
			running++
		case *event.AttemptEnded:
			running--
		}
		peak = max(peak, running)
	}
	return peak
}
