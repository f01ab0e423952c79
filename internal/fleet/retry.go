package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/clock"
)

// errOutage marks a request that was given up after the connection's maxOutage.
var errOutage = errors.New("NATS has been out of reach")

// retry repeats a request for as long as NATS is only restarting or electing a leader.
func (c *conn) retry(ctx context.Context, try func(context.Context) error) error {
	return c.transfer(ctx, func(ctx context.Context, _ func()) error { return try(ctx) })
}

// transfer is retry for a long exchange, which stays alive by calling progress.
//
// A cluster drops requests in silence during an election, and may route one to a dead
// node for minutes afterwards. So the first try is short, and later ones get up to a lease.
func (c *conn) transfer(ctx context.Context, try func(ctx context.Context, progress func()) error) error {
	var failingSince time.Time
	for limit := c.lease / 8; ; limit = min(2*limit, c.lease) {
		began := time.Now()
		lastProgress, err := c.tryOnce(ctx, limit, try)
		if denied := c.permissionError(); err != nil && denied != nil {
			return denied
		}
		if !temporary(err) {
			return err
		}
		if failingSince.IsZero() {
			failingSince = began.Add(lastProgress)
		}
		if time.Since(failingSince) >= c.maxOutage {
			return fmt.Errorf("%w for %s: %w", errOutage, c.maxOutage, err)
		}
		if stopped := clock.Sleep(ctx, c.interval()/4); stopped != nil {
			return stopped
		}
	}
}

// tryOnce cancels try when it has made no progress for limit, or the connection
// breaks, since its answer will not come. It says how far into the try the last progress was.
func (c *conn) tryOnce(ctx context.Context, limit time.Duration, try func(context.Context, func()) error) (time.Duration, error) {
	breaks := c.nc.StatusChanged(nats.RECONNECTING)
	defer c.nc.RemoveStatusListener(breaks)
	reconnects, began := c.nc.Stats().Reconnects, time.Now()
	// Without a deadline, the client would give a whole transfer 5 s.
	ctx, cancel := context.WithTimeout(ctx, 24*time.Hour)
	defer cancel()
	stall := time.AfterFunc(limit, cancel)
	defer stall.Stop()
	go func() {
		select {
		case <-breaks:
			cancel()
		case <-ctx.Done():
		}
	}()
	var lastProgress atomic.Int64
	err := try(ctx, func() {
		stall.Reset(limit)
		lastProgress.Store(int64(time.Since(began)))
	})
	if err != nil && (ctx.Err() != nil || c.nc.IsReconnecting() || c.nc.Stats().Reconnects != reconnects) {
		err = nats.ErrTimeout
	}
	return time.Duration(lastProgress.Load()), err
}

// JetStream's error codes that the client has no names for.
const (
	codeNoPeers          = 10005
	codeNotLeader        = 10009
	codeConsumerNotMade  = 10012
	codeNoResources      = 10023
	codeNotClustered     = 10074
	codeStreamFull       = 10077
	codeMaxBytesRequired = 10113
	codeStreamOffline    = 10118
	codeConsumerOffline  = 10119
)

// apiError returns zeros for an error that is not JetStream's. The object store returns both of the client's types.
func apiError(err error) (status, code int) {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.Code, int(api.ErrorCode)
	} else if api, ok := errors.AsType[*nats.APIError](err); ok {
		return api.Code, int(api.ErrorCode)
	}
	return 0, 0
}

func hasCode(err error, codes ...int) bool {
	_, code := apiError(err)
	return slices.Contains(codes, code)
}

// A temporaryError is one that its caller knows will pass.
type temporaryError struct{ error }

// temporary reports whether err is what a server gives as it stops, starts, lags or elects a leader.
func temporary(err error) bool {
	if _, marked := errors.AsType[temporaryError](err); marked {
		return true
	}
	switch status, _ := apiError(err); {
	case hasCode(err, codeNoResources, codeStreamFull):
		return false
	case status == http.StatusServiceUnavailable, status == http.StatusTooManyRequests,
		hasCode(err, codeNoPeers, codeNotLeader, codeConsumerNotMade, codeStreamOffline, codeConsumerOffline):
		return true
	}
	return slices.ContainsFunc([]error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrDisconnected, nats.ErrJetStreamNotEnabled,
		jetstream.ErrNoStreamResponse, jetstream.ErrDigestMismatch,
	}, func(kind error) bool { return errors.Is(err, kind) })
}

func gone(err error) bool {
	return errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound)
}
