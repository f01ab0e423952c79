package suite

import (
	"cmp"
	"fmt"
	"slices"
)

// A Queue holds the waiting jobs that need the same devices, so that finding a
// device's next job does not take longer with more jobs. To a device, all the
// queues that it can serve are one.
type Queue struct {
	ID     int // from 1
	Filter DeviceFilter

	waiting []*Job
	warned  bool
	sorted  bool
}

// Waiting lists the queue's jobs, next first, until the scheduler next changes.
func (q *Queue) Waiting() []*Job { return q.waiting }

func (q *Queue) remove(j *Job) {
	if i := slices.Index(q.waiting, j); i == 0 {
		q.waiting = q.waiting[1:]
	} else {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
}

func (s *Scheduler) queueFor(filter DeviceFilter) *Queue {
	key := fmt.Sprintf("%#v", filter)
	if s.queues[key] == nil {
		s.queues[key] = &Queue{ID: len(s.queues) + 1, Filter: filter}
	}
	return s.queues[key]
}

// Queues lists the queues by ID.
func (s *Scheduler) Queues() []*Queue {
	queues := make([]*Queue, len(s.queues))
	for _, q := range s.queues {
		queues[q.ID-1] = q
	}
	return queues
}

// Next returns the job that d should run next, or nil.
func (s *Scheduler) Next(d Device) *Job {
	var next *Job
	for _, q := range s.queues {
		if !q.Filter.Matches(d) {
			continue
		}
		i := slices.IndexFunc(q.waiting, func(j *Job) bool { return !s.avoids(j, d) })
		if i >= 0 && (next == nil || byPriority(q.waiting[i], next) < 0) {
			next = q.waiting[i]
		}
	}
	return next
}

// byPriority orders jobs: those that have been tried, then the longest, then as given.
func byPriority(a, b *Job) int {
	return cmp.Or(cmp.Compare(len(b.attempts), len(a.attempts)), cmp.Compare(b.expected, a.expected), cmp.Compare(a.ID, b.ID))
}

// avoids keeps a job from a device that it lost while it has another to try.
// Otherwise one bad device, being always free, would use up its restarts.
func (s *Scheduler) avoids(j *Job, d Device) bool {
	return slices.Contains(j.lostOn, d.Key()) && slices.ContainsFunc(s.devices, func(other Device) bool {
		return j.Queue.Filter.Matches(other) && !slices.Contains(j.lostOn, other.Key())
	})
}

// longestFirst reorders the jobs that several devices share. What one device
// runs alone stays as given, since a file may build on the one before it.
func (s *Scheduler) longestFirst() {
	if s.plan.Concurrent == 1 {
		return
	}
	for _, q := range s.queues {
		matching := 0
		for _, d := range s.devices {
			if q.Filter.Matches(d) {
				matching++
			}
		}
		if matching < 2 || q.sorted {
			continue
		}
		q.sorted = true
		for _, j := range q.waiting {
			j.expected = s.history.expected(j.File)
		}
		slices.SortFunc(q.waiting, byPriority)
	}
}
