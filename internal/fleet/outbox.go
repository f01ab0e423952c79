package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"droidscene/event"
)

// An outbox sends one attempt's events to its run, in order. While NATS is
// away the attempt goes on until the outbox is full, and then waits.
type outbox struct {
	run   *remoteRun
	claim string
	queue chan event.Event
	sent  chan error

	mu     sync.Mutex
	closed bool
}

// newOutbox calls abort if an event cannot be sent, since the attempt could never count.
func newOutbox(rr *remoteRun, claim string, abort func()) *outbox {
	o := &outbox{run: rr, claim: claim, queue: make(chan event.Event, 256), sent: make(chan error)}
	go func() {
		var err error
		number := 0
		for e := range o.queue {
			if number++; err != nil {
				continue
			}
			if err = o.send(rr.alive, number, e); err != nil {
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

// send puts a report in the object store if it is too large for a message. Most
// frames are not, which matters on a cluster: reading an object takes a new consumer.
func (o *outbox) send(ctx context.Context, number int, e event.Event) error {
	rr, rep := o.run, report{Claim: o.claim, Number: number, Event: &e}
	if frame, ok := e.Body.(*event.Frame); ok {
		rep.JPEG = frame.JPEG
	}
	data, err := json.Marshal(rep)
	if err != nil {
		return err
	}
	if len(data) <= rr.messageLimit() {
		return rr.store(ctx, rr.id.reportSubject(), json.RawMessage(data))
	}
	rep = report{Claim: o.claim, Number: number}
	objects, err := rr.objects(ctx)
	if err != nil {
		return err
	}
	if rep.Parts, err = rr.putFile(ctx, objects, rep.object(), bytes.NewReader(data)); err != nil {
		return err
	}
	return rr.store(ctx, rr.id.reportSubject(), rep)
}
