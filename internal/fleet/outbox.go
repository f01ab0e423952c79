package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"droidscene/event"
)

// An outbox sends one attempt's events to its run, in order. While NATS is
// away the attempt goes on until the outbox is full, and then waits.
type outbox struct {
	remoteRun *remoteRun
	claim     string
	queue     chan event.Event
	sent      chan error

	mu     sync.Mutex
	closed bool
}

// newOutbox calls abort if an event cannot be sent, since the attempt could never count.
func newOutbox(rr *remoteRun, claim string, abort func()) *outbox {
	o := &outbox{remoteRun: rr, claim: claim, queue: make(chan event.Event, 256), sent: make(chan error)}
	go func() {
		var err error
		number := 0
		for e := range o.queue {
			if number++; err != nil {
				continue
			}
			if err = o.send(rr.connected, number, e); err != nil {
				abort()
			}
		}
		o.sent <- err
	}()
	return o
}

func (o *outbox) sink(e event.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.queue <- e
	}
}

// close sends the attempt's outcome, and waits until NATS has stored it all.
func (o *outbox) close(attempt event.Attempt) error {
	o.mu.Lock()
	o.closed = true
	o.queue <- event.Event{Body: &event.AttemptEnded{Attempt: attempt}}
	close(o.queue)
	o.mu.Unlock()
	return <-o.sent
}

func (o *outbox) send(ctx context.Context, number int, e event.Event) error {
	rr, rep := o.remoteRun, report{Claim: o.claim, Number: number, Event: &e}
	object, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if frame, ok := e.Body.(*event.Frame); ok {
		object = frame.JPEG
	} else if len(object) > rr.messageLimit() {
		rep.Event = nil
	} else {
		return rr.store(ctx, rr.id.reportSubject(), rep)
	}
	rep.Object = fmt.Sprintf("%s-%d", o.claim, number)
	err = rr.retry(ctx, func(ctx context.Context) error {
		objects, err := rr.objects(ctx)
		if err == nil {
			_, err = objects.PutBytes(ctx, rep.Object, object)
		}
		return err
	})
	if err != nil {
		return err
	}
	return rr.store(ctx, rr.id.reportSubject(), rep)
}
