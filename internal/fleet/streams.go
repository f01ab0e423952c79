package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	megabyte = 1 << 20
	// clusterReplicas lets a stream outlive any one node.
	clusterReplicas = 3
)

// A streamSize matters only on an account that makes every stream reserve its space.
type streamSize struct {
	needed int64 // known in advance
	spare  int64 // wanted on top of that, if the account has plenty
}

// createStream calls create, which makes a stream or a bucket, with settings that the
// server accepts. If a cluster refuses three replicas it settles for one, and tells degraded why.
func (c *conn) createStream(ctx context.Context, size streamSize, degraded func(error), create func(ctx context.Context, replicas int, maxBytes int64) error) error {
	replicas, reserve := 1, false
	if c.clustered {
		replicas = clusterReplicas
	}
	var shortOfPeers time.Time
	var refusal error
	err := c.retry(ctx, func(ctx context.Context) error {
		for {
			var maxBytes int64
			if reserve {
				maxBytes = c.reservation(size, replicas)
			}
			err := create(ctx, replicas, maxBytes)
			if shortOfPeers.IsZero() && hasCode(err, codeNoPeers) {
				shortOfPeers = time.Now() // a new leader takes a moment to hear from its peers
			}
			switch status, _ := apiError(err); {
			case hasCode(err, codeMaxBytesRequired) && !reserve:
				reserve = true
			case replicas > 1 && status != 0 && (!temporary(err) || hasCode(err, codeNoPeers) && time.Since(shortOfPeers) > c.lease/5):
				replicas, refusal = 1, err
			default:
				return err
			}
		}
	})
	if err == nil && refusal != nil && !hasCode(refusal, codeNotClustered) {
		degraded(refusal)
	}
	return err
}

// reservation leaves most of a small account to the other streams, and to other runs.
func (c *conn) reservation(size streamSize, replicas int) int64 {
	const shares = 16
	limits := c.account.Limits
	if tier, tiered := c.account.Tiers[fmt.Sprint("R", replicas)]; tiered {
		limits = tier.Limits
	}
	if limits.MaxStore > 0 {
		size.spare = min(size.spare, limits.MaxStore/int64(replicas)/shares)
	}
	if limits.StoreMaxStreamBytes > 0 {
		return min(size.needed+size.spare, limits.StoreMaxStreamBytes)
	}
	return size.needed + size.spare
}

// remove deletes all that NATS holds of a run.
func (c *conn) remove(ctx context.Context, id runID) error {
	return c.retry(ctx, func(ctx context.Context) error {
		var failures []error
		for _, err := range []error{
			c.js.DeleteObjectStore(ctx, id.files()), c.js.DeleteStream(ctx, id.reports()), c.js.DeleteStream(ctx, id.tickets()),
		} {
			if !gone(err) {
				failures = append(failures, err)
			}
		}
		return errors.Join(failures...)
	})
}

// streamNames returns nothing if NATS does not answer within a lease.
func (c *conn) streamNames(ctx context.Context) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, c.lease)
	defer cancel()
	for name := range c.js.StreamNames(ctx).Name() {
		names = append(names, name)
	}
	return names
}

// checkJetStream waits out an election, but not a server that has no JetStream.
func (c *conn) checkJetStream(ctx context.Context) error {
	var disabled error
	err := c.retry(ctx, func(ctx context.Context) (err error) {
		c.clustered = c.nc.ConnectedClusterName() != "" // it is known only while connected
		c.account, err = c.js.AccountInfo(ctx)
		if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
			disabled, err = fmt.Errorf("%w; start nats-server with --jetstream, and enable it for the account", err), nil
		}
		return err
	})
	return errors.Join(err, disabled)
}
