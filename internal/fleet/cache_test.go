package fleet

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// replicated gives out buckets that report a conflict as those of a cluster do.
type replicated struct{ jetstream.JetStream }

func (r replicated) KeyValue(ctx context.Context, bucket string) (jetstream.KeyValue, error) {
	index, err := r.JetStream.KeyValue(ctx, bucket)
	return replicatedIndex{index}, err
}

type replicatedIndex struct{ jetstream.KeyValue }

func (r replicatedIndex) Update(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	revision, err := r.KeyValue.Update(ctx, key, value, revision)
	if err != nil {
		err = fmt.Errorf("%w: %w", &jetstream.APIError{ErrorCode: jetstream.JSErrCodeStreamWrongLastSequenceConstant}, jetstream.ErrKeyRevisionMismatch)
	}
	return revision, err
}

func TestAReplicatedCacheOutlastsAConflict(t *testing.T) {
	t.Parallel()
	store := newCache(newNATS(t, time.Minute).conn(), nil)
	store.js = replicated{store.js}
	_, err := store.Load(t.Context(), "entry") // makes the bucket
	require.NoError(t, err)
	require.NoError(t, store.Update(t.Context(), "entry", func(old []byte) ([]byte, error) {
		if old == nil {
			require.NoError(t, store.Update(t.Context(), "entry", func([]byte) ([]byte, error) { return []byte("rival, "), nil }))
		}
		return append(old, "ours"...), nil
	}))
	data, err := store.Load(t.Context(), "entry")
	require.NoError(t, err)
	assert.Equal(t, "rival, ours", string(data))
}
