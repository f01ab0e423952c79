package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A conn is a connection to NATS.
type conn struct {
	nc        *nats.Conn
	js        jetstream.JetStream
	account   *jetstream.AccountInfo
	clustered bool
	lease     time.Duration
	// maxOutage is how long a request is retried while it makes no progress.
	maxOutage time.Duration
}

// interval is the time between heartbeats, and between polls.
func (c *conn) interval() time.Duration { return c.lease / heartbeatsPerLease }

// A lease is counted in heartbeats missed while connected, never by the clock, so
// that an outage of NATS or a suspended laptop makes nobody look dead.
const heartbeatsPerLease = 15

// messageLimit leaves room for the envelope around a bundle or an event.
func (c *conn) messageLimit() int { return int(c.nc.MaxPayload()) / 8 * 7 }

// send publishes a plain message. One that is lost is made up for by the next.
func (c *conn) send(subject string, message any) {
	if data, err := json.Marshal(message); err == nil {
		_ = c.nc.Publish(subject, data)
	}
}

// listen passes on the messages of a subject, leaving out those that are not a T.
func listen[T any](c *conn, subject string, f func(T)) (*nats.Subscription, error) {
	return c.nc.Subscribe(subject, func(m *nats.Msg) {
		var message T
		if json.Unmarshal(m.Data, &message) == nil {
			f(message)
		}
	})
}

// store puts a message in its stream, perhaps more than once.
func (c *conn) store(ctx context.Context, subject string, message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.retry(ctx, func(ctx context.Context) error {
		_, err := c.js.Publish(ctx, subject, data)
		if hasCode(err, codeStreamFull) {
			return temporaryError{err} // the run makes room as it reads
		}
		return err
	})
}

// permissionError explains a request that got no answer because this user may not make it.
func (c *conn) permissionError() error {
	if err := c.nc.LastError(); errors.Is(err, nats.ErrPermissionViolation) {
		return fmt.Errorf("%w; the NATS user needs droidscene.>, _INBOX.> and JetStream's own subjects", err)
	}
	return nil
}
