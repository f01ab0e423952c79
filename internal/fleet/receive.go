package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/clock"
)

// A delivery is a report, complete with what it left in the object store.
type delivery struct {
	report
	sequence uint64
}

// A receiver reads a run's reports in order, each once. It replaces its consumer
// itself, since the client's ordered consumer can wait for good during an election.
type receiver struct {
	*run
	next      uint64 // in the stream
	messages  jetstream.MessagesContext
	delivered uint64         // by the present consumer
	numbers   map[string]int // by claim, its last report
}

var errUnreadable = errors.New("a report is damaged")

// receive passes on the run's reports until ctx ends.
func (r *run) receive(ctx context.Context, to chan<- delivery) error {
	rc := &receiver{run: r, next: 1, numbers: map[string]int{}}
	defer rc.dropConsumer()
	for ctx.Err() == nil {
		var message jetstream.Msg
		err := r.retry(ctx, func(ctx context.Context) (err error) {
			message, err = rc.poll(ctx)
			return err
		})
		if message != nil {
			var d delivery
			if d, err = rc.decode(ctx, message); err == nil {
				sendTo(ctx, to, d)
			}
		}
		if err != nil && ctx.Err() == nil {
			if message != nil || !errors.Is(err, errOutage) { // the run's loop times outages
				return fmt.Errorf("cannot read the workers' reports from NATS: %w", err)
			}
			_ = clock.Sleep(ctx, r.interval())
		}
	}
	return nil
}

// poll returns the next message, or nil if there was none to be had before ctx ended.
func (rc *receiver) poll(ctx context.Context) (jetstream.Msg, error) {
	if rc.messages == nil {
		consumer, err := rc.reports.CreateConsumer(ctx, jetstream.ConsumerConfig{
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: rc.next,
			AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: rc.lease,
		})
		if err != nil {
			return nil, err
		}
		const prefetch = 100
		if rc.messages, err = consumer.Messages(jetstream.PullMaxMessages(prefetch)); err != nil {
			return nil, err
		}
		rc.delivered = 0
	}
	waiting := rc.stored.Load() >= rc.next
	message, err := rc.messages.Next(jetstream.NextContext(ctx))
	if err != nil && ctx.Err() != nil && !waiting {
		return nil, nil
	}
	var about *jetstream.MsgMetadata
	if err == nil {
		about, err = message.Metadata()
	}
	if rc.delivered++; err == nil && about.Sequence.Consumer != rc.delivered {
		err = errors.New("a report was lost on its way")
	}
	if err != nil {
		rc.dropConsumer()
		return nil, temporaryError{err}
	}
	rc.next = about.Sequence.Stream + 1
	return message, nil
}

func (rc *receiver) dropConsumer() {
	if rc.messages != nil {
		rc.messages.Stop()
		rc.messages = nil
	}
}

// decode leaves a report empty if it is a copy of an earlier one.
func (rc *receiver) decode(ctx context.Context, message jetstream.Msg) (delivery, error) {
	d := delivery{sequence: rc.next - 1}
	if err := json.Unmarshal(message.Data(), &d.report); err != nil {
		return d, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	if d.Request != nil {
		return d, nil
	}
	if d.Number <= rc.numbers[d.Claim] {
		return delivery{sequence: d.sequence}, nil
	}
	rc.numbers[d.Claim] = d.Number
	if d.Parts > 0 && d.File == "" {
		var data bytes.Buffer
		if err := rc.takeFile(ctx, rc.objects, d.Object, d.Parts, &data); err != nil {
			return d, err
		}
		if err := json.Unmarshal(data.Bytes(), &d.report); err != nil {
			return d, fmt.Errorf("%w: %w", errUnreadable, err)
		}
	}
	if d.Event != nil {
		if frame, ok := d.Event.Body.(*event.Frame); ok {
			frame.JPEG = d.JPEG
		}
	}
	return d, nil
}
