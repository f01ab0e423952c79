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
	// CachedFor lists the kinds of device on which its jobs can replay, if not all those at hand can.
	CachedFor Kinds

	waiting []*Job
	warned  bool
	sorted  bool
}

// Kinds are values of Device.Kind.
type Kinds []string

// The ranks of a queue for a device, best first.
const (
	CachedHere = iota
	NoPreference
	CachedElsewhere
)

// Rank says how well d suits the jobs that are cached for these kinds.
func (k Kinds) Rank(d Device) int {
	switch {
	case len(k) == 0:
		return NoPreference
	case slices.Contains(k, d.Kind()):
		return CachedHere
	}
	return CachedElsewhere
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

func (s *Scheduler) queueFor(filter DeviceFilter, cachedFor ...string) *Queue {
	key := fmt.Sprintf("%#v %q", filter, cachedFor)
	if s.queues[key] == nil {
		s.queues[key] = &Queue{ID: len(s.queues) + 1, Filter: filter, CachedFor: cachedFor}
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

// Next returns the job that d should run next, or nil. It leaves out the queues that rank after worst.
func (s *Scheduler) Next(d Device, worst int) *Job {
	var next *Job
	for _, q := range s.queues {
		rank := q.CachedFor.Rank(d)
		if !q.Filter.Matches(d) || rank > worst {
			continue
		}
		i := slices.IndexFunc(q.waiting, func(j *Job) bool { return !s.avoids(j, d) })
		if i >= 0 && (next == nil || rank < worst || byPriority(q.waiting[i], next) < 0) {
			next, worst = q.waiting[i], rank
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

// orderSharedQueues sorts the jobs that several phones share: by the kind of device that they are
// cached for, then longest first. What one phone runs alone stays as given, since a file may build on the one before it.
func (s *Scheduler) orderSharedQueues() {
	if s.plan.Concurrent == 1 {
		return
	}
	for _, q := range s.Queues() {
		phones, kinds := map[string]bool{}, map[string]bool{}
		for _, d := range s.devices {
			if q.Filter.Matches(d) {
				phones[d.Phone], kinds[d.Kind()] = true, true
			}
		}
		if len(phones) < 2 || q.sorted {
			continue
		}
		jobs := q.waiting
		for _, j := range jobs {
			j.expected = s.history.expected(j.Job)
		}
		slices.SortFunc(jobs, byPriority)
		q.waiting, q.sorted = nil, true
		for _, j := range jobs {
			if cachedFor := s.history.cachedFor(j.Job, kinds); len(cachedFor) < len(kinds) {
				j.Queue = s.queueFor(q.Filter, cachedFor...)
			}
			j.Queue.waiting, j.Queue.sorted = append(j.Queue.waiting, j), true
		}
	}
}
