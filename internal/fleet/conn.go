package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/clock"
)

// A conn is a connection to NATS.
type conn struct {
	nc    *nats.Conn
	js    jetstream.JetStream
	lease time.Duration
}

// interval is the pace of heartbeats and of polling.
func (b *conn) interval() time.Duration { return b.lease / heartbeatsPerLease }

// Silence is counted in heartbeats spent connected, never by the clock, so that an
// outage of NATS or a suspended laptop makes nobody look dead.
const heartbeatsPerLease = 15

// messageLimit leaves room for the envelope around a bundle or an event.
func (b *conn) messageLimit() int { return int(b.nc.MaxPayload()) / 8 * 7 }

// send publishes a plain message. One that is lost is made up for by the next.
func (b *conn) send(subject string, message any) {
	if data, err := json.Marshal(message); err == nil {
		_ = b.nc.Publish(subject, data)
	}
}

// listen passes on the messages of a subject, leaving out those that are not a T.
func listen[T any](b *conn, subject string, f func(T)) (*nats.Subscription, error) {
	return b.nc.Subscribe(subject, func(m *nats.Msg) {
		var message T
		if json.Unmarshal(m.Data, &message) == nil {
			f(message)
		}
	})
}

// store puts a message in its stream, perhaps more than once.
func (b *conn) store(ctx context.Context, subject string, message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return b.retry(ctx, func(ctx context.Context) error {
		_, err := b.js.Publish(ctx, subject, data)
		return err
	})
}

// retry repeats a short exchange with NATS for as long as NATS is merely away.
func (b *conn) retry(ctx context.Context, try func(context.Context) error) error {
	return b.retryWithin(ctx, b.lease, try)
}

// transfer is persist for what may take long, such as an APK.
func (b *conn) transfer(ctx context.Context, try func(context.Context) error) error {
	return b.retryWithin(ctx, time.Hour, try)
}

func (b *conn) retryWithin(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	for {
		broken, err := b.once(ctx, limit, try)
		if permissionError := b.permissionError(); err != nil && permissionError != nil {
			return permissionError
		}
		if err == nil || !broken && !temporary(err) || clock.Sleep(ctx, b.interval()/4) != nil {
			return err
		}
	}
}

// permissionError explains an exchange that got no answer because this user may not make it.
func (b *conn) permissionError() error {
	if err := b.nc.LastError(); errors.Is(err, nats.ErrPermissionViolation) {
		return fmt.Errorf("%w; the NATS user needs droidscene.>, _INBOX.> and JetStream's own subjects", err)
	}
	return nil
}

// once cuts a try short when the connection breaks, since its answer will not come.
func (b *conn) once(ctx context.Context, limit time.Duration, try func(context.Context) error) (broken bool, err error) {
	breaks := b.nc.StatusChanged(nats.RECONNECTING)
	defer b.nc.RemoveStatusListener(breaks)
	before := b.nc.Stats().Reconnects
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	go func() {
		select {
		case <-breaks:
			cancel()
		case <-ctx.Done():
		}
	}()
	err = try(ctx)
	return ctx.Err() != nil || b.nc.IsReconnecting() || b.nc.Stats().Reconnects != before, err
}

// temporary reports whether err is what a server gives as it stops, starts or labours.
func temporary(err error) bool {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		const unavailable jetstream.ErrorCode = 10008
		return api.ErrorCode == unavailable || api.ErrorCode == jetstream.JSErrCodeJetStreamNotEnabled ||
			api.ErrorCode == jetstream.JSErrCodeJetStreamNotEnabledForAccount
	}
	for _, kind := range []error{context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, jetstream.ErrNoStreamResponse} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// whileReachable returns a context that ends when NATS has been away for too long.
func (b *conn) whileReachable(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for away := time.Duration(0); away < longestOutage && clock.Sleep(ctx, b.interval()) == nil; away += b.interval() {
			if b.nc.IsConnected() {
				away = 0
			}
		}
	}()
	return ctx, cancel
}

// copyObject returns as soon as ctx ends, which a read of an object that waits for data does not.
func copyObject(ctx context.Context, to io.Writer, store jetstream.ObjectStore, name string) error {
	object, err := store.Get(ctx, name)
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })()
	go func() {
		defer object.Close()
		_, err := io.Copy(writer, object)
		writer.CloseWithError(err)
	}()
	_, err = io.Copy(to, reader)
	return err
}

func readObject(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
	var data bytes.Buffer
	err := copyObject(ctx, &data, store, name)
	return data.Bytes(), err
}
