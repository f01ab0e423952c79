package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"droidscene/event"
	"droidscene/internal/play"
	"droidscene/loop"
)

// An outbox sends one attempt's events to its run, in order. While NATS is
// away the attempt goes on until the outbox is full, and then waits.
type outbox struct {
	run   *remoteRun
	queue chan report
	sent  chan error

	mu     sync.Mutex
	closed bool
}

// newOutbox calls abort if an event cannot be sent, since the attempt could never count.
func newOutbox(rr *remoteRun, claim string, abort func()) *outbox {
	o := &outbox{run: rr, queue: make(chan report, 256), sent: make(chan error)}
	go func() {
		var err error
		number := 0
		for rep := range o.queue {
			if number++; err != nil {
				continue
			}
			rep.Claim, rep.Number = claim, number
			if err = o.send(rr.alive, rep); err != nil {
				abort()
			}
		}
		o.sent <- err
	}()
	return o
}

func (o *outbox) sink(e event.Event) {
	rep := report{Event: &e}
	if frame, ok := e.Body.(*event.Frame); ok {
		rep.JPEG = frame.JPEG
	}
	o.add(rep)
}

// fileSaver sends each pulled file to the run. A copy stays in dir, for the scenario's later steps.
func (o *outbox) fileSaver(dir string) loop.FileSaver {
	return func(ctx context.Context, name string, write func(io.Writer) error) (string, error) {
		path, err := play.SaveUnder(dir)(ctx, name, write)
		if err != nil {
			return "", err
		}
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		rep, err := o.upload(ctx, report{File: name}, file)
		if err != nil {
			return "", fmt.Errorf("cannot send %s to the run: %w", name, err)
		}
		o.add(rep)
		return path, nil
	}
}

// upload stores content, and has rep name it.
func (o *outbox) upload(ctx context.Context, rep report, content io.Reader) (report, error) {
	objects, err := o.run.objects(ctx)
	if err == nil {
		rep.Object = rand.Text()
		rep.Parts, err = o.run.putFile(ctx, objects, rep.Object, content)
	}
	return rep, err
}

func (o *outbox) add(rep report) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.queue <- rep
	}
}

// close sends the attempt's outcome, and waits until NATS has stored it all.
func (o *outbox) close(attempt event.Attempt) error {
	o.mu.Lock()
	o.closed = true
	o.queue <- report{Event: &event.Event{Body: &event.AttemptEnded{Attempt: attempt}}}
	close(o.queue)
	o.mu.Unlock()
	return <-o.sent
}

// send puts a report in the object store if it is too large for a message. Most
// frames are not, which matters on a cluster: reading an object takes a new consumer.
func (o *outbox) send(ctx context.Context, rep report) error {
	data, err := json.Marshal(rep)
	if err != nil {
		return err
	}
	if len(data) <= o.run.messageLimit() {
		return o.run.store(ctx, o.run.id.reportSubject(), json.RawMessage(data))
	}
	if rep, err = o.upload(ctx, report{Claim: rep.Claim, Number: rep.Number}, bytes.NewReader(data)); err != nil {
		return err
	}
	return o.run.store(ctx, o.run.id.reportSubject(), rep)
}
