package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	cacheBucket = "droidscene_cache"
	cacheLife   = 90 * 24 * time.Hour
)

// cache is the farm's replay.Store. A cache may outgrow a message, so it is an
// object; objects cannot be swapped atomically, so a key names the current one.
type cache struct{ *conn }

// A cacheStores is the cache's two stores.
type cacheStores struct {
	index   jetstream.KeyValue
	objects jetstream.ObjectStore
}

// A version is a cache as it was read.
type version struct {
	data     []byte
	object   string
	revision uint64
}

// with gives f the stores, which it makes if an operator has not. The cache only
// saves time, so it does not wait long for NATS.
func (c cache) with(ctx context.Context, f func(context.Context, cacheStores) error) error {
	ctx, cancel := context.WithTimeout(ctx, 2*c.lease)
	defer cancel()
	return c.retry(ctx, func(ctx context.Context) (err error) {
		var s cacheStores
		if s.index, err = c.js.KeyValue(ctx, cacheBucket); gone(err) {
			s.index, err = c.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: cacheBucket, TTL: cacheLife})
		}
		if err != nil {
			return err
		}
		if s.objects, err = c.js.ObjectStore(ctx, cacheBucket); gone(err) {
			s.objects, err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: cacheBucket, TTL: cacheLife})
		}
		if err != nil {
			return err
		}
		return f(ctx, s)
	})
}

func (s cacheStores) read(ctx context.Context, name string) (v version, err error) {
	for {
		entry, err := s.index.Get(ctx, name)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return version{}, nil
		} else if err != nil {
			return version{}, err
		}
		if entry.Revision() == v.revision {
			return v, nil // its object has expired
		}
		v = version{object: string(entry.Value()), revision: entry.Revision()}
		if v.data, err = s.fetch(ctx, name, v); !errors.Is(err, jetstream.ErrObjectNotFound) {
			return v, err
		}
	}
}

// fetch reads a version's object. A writer may delete that meanwhile, which cuts the
// read short or stalls it until its deadline, so a version that has been replaced counts as not found.
func (s cacheStores) fetch(ctx context.Context, name string, v version) ([]byte, error) {
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = readObject(ctx, s.objects, v.object)
		read <- err
	}()
	for {
		var err error
		select {
		case err = <-read:
			if err == nil {
				return data, nil
			}
		case <-time.After(200 * time.Millisecond):
		}
		if entry, indexErr := s.index.Get(ctx, name); indexErr == nil && entry.Revision() != v.revision {
			return nil, jetstream.ErrObjectNotFound
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c cache) Load(ctx context.Context, name string) (data []byte, err error) {
	err = c.with(ctx, func(ctx context.Context, s cacheStores) error {
		v, err := s.read(ctx, name)
		data = v.data
		return err
	})
	return data, err
}

func (c cache) Update(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	return c.with(ctx, func(ctx context.Context, s cacheStores) error {
		for {
			old, err := s.read(ctx, name)
			if err != nil {
				return err
			}
			data, err := change(old.data)
			if err != nil || bytes.Equal(data, old.data) {
				return err
			}
			object := name + "-" + rand.Text()
			if _, err := s.objects.PutBytes(ctx, object, data); err != nil {
				return err
			}
			// An object that cannot be deleted expires in time.
			if _, err = s.index.Update(ctx, name, []byte(object), old.revision); errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				_ = s.objects.Delete(ctx, object)
				continue
			}
			if err == nil && old.object != "" {
				_ = s.objects.Delete(ctx, old.object)
			}
			return err
		}
	})
}
