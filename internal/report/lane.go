package report

import "droidscene/event"

// How many events may wait. Past that a run waits too, so that a stalled disk or pipe cannot fill the memory.
const (
	diskBacklog   = 1024 // these hold pictures
	screenBacklog = 16384
)

// A lane handles events in order on a goroutine of its own.
type lane struct {
	queue chan event.Event
	done  chan struct{}
}

// startLane calls idle whenever it has caught up.
func startLane(backlog int, handle func(event.Event), idle func()) *lane {
	l := &lane{make(chan event.Event, backlog), make(chan struct{})}
	go func() {
		defer close(l.done)
		for e := range l.queue {
			if handle(e); len(l.queue) == 0 {
				idle()
			}
		}
	}()
	return l
}

func (l *lane) add(e event.Event) { l.queue <- e }

func (l *lane) drain() {
	close(l.queue)
	<-l.done
}
