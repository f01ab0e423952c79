package report

import "droidscene/event"

// How many events may wait. Past that a run waits too, so that a stalled disk or pipe cannot fill the memory.
const (
	diskBacklog   = 1024 // these hold pictures
	screenBacklog = 16384
)

// An eventQueue handles events in order on a goroutine of its own.
type eventQueue struct {
	events chan event.Event
	done   chan struct{}
}

// startQueue calls idle whenever it has caught up.
func startQueue(backlog int, handle func(event.Event), idle func()) *eventQueue {
	q := &eventQueue{make(chan event.Event, backlog), make(chan struct{})}
	go func() {
		defer close(q.done)
		for e := range q.events {
			if handle(e); len(q.events) == 0 {
				idle()
			}
		}
	}()
	return q
}

func (q *eventQueue) add(e event.Event) { q.events <- e }

func (q *eventQueue) drain() {
	close(q.events)
	<-q.done
}
