package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/clock"
)

const (
	cacheBucket = "droidscene_cache"
	cacheLife   = 90 * 24 * time.Hour
	// cachePause is for how many leases the cache is left alone after it has timed out.
	cachePause = 4
)

// cache is the farm's replay.Store. A scenario's entries may outgrow a message, so they
// are an object; objects cannot be swapped atomically, so a key names the current one.
type cache struct {
	conn
	warn func(string)

	mu          sync.Mutex
	pausedUntil time.Time
}

func newCache(c *conn, warn func(string)) *cache {
	store := &cache{conn: *c, warn: warn}
	store.maxOutage = c.lease // the cache only saves time, so it is not worth a long wait
	return store
}

type cacheStores struct {
	index   jetstream.KeyValue
	objects jetstream.ObjectStore
}

// A version is a scenario's entries as they were read.
type version struct {
	data     []byte
	object   string
	revision uint64
}

// with gives f the stores, unless the cache has just timed out: else every scenario would wait for it.
func (c *cache) with(ctx context.Context, f func(cacheStores) error) error {
	c.mu.Lock()
	paused := time.Until(c.pausedUntil)
	c.mu.Unlock()
	if paused > 0 {
		return fmt.Errorf("the farm's cache did not answer, and is not asked for another %s", paused.Round(time.Second))
	}
	s, err := c.open(ctx)
	if err == nil {
		err = f(s)
	}
	if errors.Is(err, errOutage) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pausedUntil = time.Now().Add(cachePause * c.lease)
	}
	return err
}

// open makes the stores if an operator has not.
func (c *cache) open(ctx context.Context) (s cacheStores, err error) {
	degraded := func(why error) {
		c.warn(fmt.Sprintf("the replay cache has one replica, since NATS refused three: %v", why))
	}
	err = c.retry(ctx, func(ctx context.Context) (err error) {
		s.index, err = c.js.KeyValue(ctx, cacheBucket)
		return err
	})
	if gone(err) {
		err = c.createStream(ctx, streamSize{spare: 8 * megabyte}, degraded, func(ctx context.Context, replicas int, maxBytes int64) (err error) {
			s.index, err = c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: cacheBucket, TTL: cacheLife, Replicas: replicas, MaxBytes: maxBytes})
			return err
		})
	}
	if err != nil {
		return s, err
	}
	err = c.retry(ctx, func(ctx context.Context) (err error) {
		s.objects, err = c.js.ObjectStore(ctx, cacheBucket)
		return err
	})
	if gone(err) {
		err = c.createStream(ctx, streamSize{spare: 1024 * megabyte}, degraded, func(ctx context.Context, replicas int, maxBytes int64) (err error) {
			s.objects, err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: cacheBucket, TTL: cacheLife, Replicas: replicas, MaxBytes: maxBytes})
			return err
		})
	}
	return s, err
}

// read starts again from the key whenever a writer deletes the object under it.
func (c *cache) read(ctx context.Context, s cacheStores, name string) (v version, err error) {
	const maxMisses = 3
	misses := map[uint64]int{}
	err = c.transfer(ctx, func(ctx context.Context, progress func()) error {
		entry, err := s.index.Get(ctx, name)
		if v = (version{}); errors.Is(err, jetstream.ErrKeyNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		v = version{object: string(entry.Value()), revision: entry.Revision()}
		data, err := readObject(ctx, s.objects, v.object, progress)
		if !errors.Is(err, jetstream.ErrObjectNotFound) && !errors.Is(err, jetstream.ErrDigestMismatch) {
			v.data = data
			return err
		}
		if misses[v.revision]++; misses[v.revision] < maxMisses {
			return temporaryError{err} // it was replaced, or a replica lags
		}
		return nil // it has expired or is damaged, and the next save replaces it
	})
	return v, err
}

func (c *cache) Load(ctx context.Context, name string) (data []byte, err error) {
	err = c.with(ctx, func(s cacheStores) error {
		v, err := c.read(ctx, s, name)
		data = v.data
		return err
	})
	return data, err
}

func (c *cache) Update(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	return c.with(ctx, func(s cacheStores) error {
		for {
			old, err := c.read(ctx, s, name)
			if err != nil {
				return err
			}
			data, err := change(old.data)
			if err != nil || bytes.Equal(data, old.data) {
				return err
			}
			if err := c.replace(ctx, s, name, old, data); !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				return err
			}
			_ = clock.Sleep(ctx, c.interval()/100) // the read may have come from a replica that lags
		}
	})
}

// replace returns ErrKeyRevisionMismatch only if it surely changed nothing: a
// change that was applied twice would count as two runs that agree.
func (c *cache) replace(ctx context.Context, s cacheStores, name string, old version, data []byte) error {
	object := name + "-" + rand.Text()
	if err := c.putObject(ctx, s.objects, object, data); err != nil {
		return err
	}
	tries := 0
	err := c.retry(ctx, func(ctx context.Context) error {
		tries++
		_, err := s.index.Update(ctx, name, []byte(object), old.revision)
		return err
	})
	unused := old.object
	switch conflict := errors.Is(err, jetstream.ErrKeyRevisionMismatch); {
	case conflict && tries > 1:
		err = nil // most likely with our own first try, whose answer was lost
	case conflict:
		unused = object
	case err != nil:
		return err
	}
	if unused != "" {
		c.deleteObject(ctx, s.objects, unused)
	}
	return err
}
