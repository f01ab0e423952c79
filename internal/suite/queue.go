package suite

import (
	"cmp"
	"fmt"
	"slices"
)

// A Queue holds the waiting jobs that want the same devices, so that finding a
// device's next job does not take longer with more jobs. To a device, all the
// queues that it can serve are one.
type Queue struct {
	ID   int // from 1
	Want Want

	waiting []*Job
	warned  bool
	sorted  bool
}

// Waiting lists the queue's jobs, next first, until the board next changes.
func (q *Queue) Waiting() []*Job { return q.waiting }

func (q *Queue) remove(j *Job) {
	if i := slices.Index(q.waiting, j); i == 0 {
		q.waiting = q.waiting[1:]
	} else {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
}

func (b *Board) queueFor(w Want) *Queue {
	key := fmt.Sprintf("%#v", w)
	if b.queues[key] == nil {
		b.queues[key] = &Queue{ID: len(b.queues) + 1, Want: w}
	}
	return b.queues[key]
}

// Queues lists the queues by ID.
func (b *Board) Queues() []*Queue {
	queues := make([]*Queue, len(b.queues))
	for _, q := range b.queues {
		queues[q.ID-1] = q
	}
	return queues
}

// Next returns the job that d should run next, or nil.
func (b *Board) Next(d Device) *Job {
	var next *Job
	for _, q := range b.queues {
		if !q.Want.Takes(d) {
			continue
		}
		i := slices.IndexFunc(q.waiting, func(j *Job) bool { return !b.avoids(j, d) })
		if i >= 0 && (next == nil || byTurn(q.waiting[i], next) < 0) {
			next = q.waiting[i]
		}
	}
	return next
}

// byTurn orders jobs: those that have been tried, then the longest, then as given.
func byTurn(a, b *Job) int {
	return cmp.Or(cmp.Compare(len(b.attempts), len(a.attempts)), cmp.Compare(b.expected, a.expected), cmp.Compare(a.ID, b.ID))
}

// avoids keeps a job from a device that it lost while it has another to try.
// Otherwise one bad device, being always free, would use up its restarts.
func (b *Board) avoids(j *Job, d Device) bool {
	return slices.Contains(j.lostOn, d.Key()) && slices.ContainsFunc(b.devices, func(other Device) bool {
		return j.Queue.Want.Takes(other) && !slices.Contains(j.lostOn, other.Key())
	})
}

// longestFirst reorders the jobs that several devices share. What one device
// runs alone stays as given, since a file may build on the one before it.
func (b *Board) longestFirst() {
	if b.plan.Concurrent == 1 {
		return
	}
	for _, q := range b.queues {
		takers := 0
		for _, d := range b.devices {
			if q.Want.Takes(d) {
				takers++
			}
		}
		if takers < 2 || q.sorted {
			continue
		}
		q.sorted = true
		for _, j := range q.waiting {
			j.expected = b.history.expected(j.File)
		}
		slices.SortFunc(q.waiting, byTurn)
	}
}
