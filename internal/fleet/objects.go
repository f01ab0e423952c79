package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go/jetstream"
)

// partSize is the most of a file that one object holds. The object store cannot
// resume, and sends faster than a cluster stores, so a large file goes in parts.
const partSize = 8 * megabyte

func partName(file string, part int) string { return fmt.Sprintf("%s.%d", file, part) }

// putFile stores all that from holds, and says in how many parts.
func (c *conn) putFile(ctx context.Context, store jetstream.ObjectStore, name string, from io.Reader) (parts int, err error) {
	for ; ; parts++ {
		data, err := io.ReadAll(io.LimitReader(from, partSize))
		if err != nil || len(data) == 0 {
			return parts, err
		}
		if err := c.putObject(ctx, store, partName(name, parts), data); err != nil {
			return parts, err
		}
	}
}

// getFile copies out a file that putFile has stored.
func (c *conn) getFile(ctx context.Context, store jetstream.ObjectStore, name string, parts int, to io.Writer) error {
	for part := range parts {
		var data []byte
		err := c.transfer(ctx, func(ctx context.Context, progress func()) (err error) {
			if data, err = readObject(ctx, store, partName(name, part), progress); errors.Is(err, jetstream.ErrObjectNotFound) {
				return temporaryError{err} // any replica may answer, also one that lags
			}
			return err
		})
		if err == nil {
			_, err = to.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeFile is getFile for a file that nobody else needs.
func (c *conn) takeFile(ctx context.Context, store jetstream.ObjectStore, name string, parts int, to io.Writer) error {
	err := c.getFile(ctx, store, name, parts, to)
	for part := 0; part < parts && err == nil; part++ {
		c.deleteObject(ctx, store, partName(name, part))
	}
	return err
}

// putObject reads the object back on a cluster. During an election the client sends
// some chunks again, out of order, and reports success for an object that cannot be read.
func (c *conn) putObject(ctx context.Context, store jetstream.ObjectStore, name string, data []byte) error {
	const usualChunk = 128 << 10
	return c.transfer(ctx, func(ctx context.Context, progress func()) error {
		meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(usualChunk, c.messageLimit()))}}
		_, err := store.Put(ctx, meta, io.TeeReader(bytes.NewReader(data), progressWriter(progress)))
		if err != nil || !c.clustered {
			return err
		}
		progress()
		if _, err = readObject(ctx, store, name, progress); errors.Is(err, jetstream.ErrObjectNotFound) {
			return temporaryError{err}
		}
		return err
	})
}

// readObject returns as soon as ctx ends, which the client's read does not while it waits for data.
func readObject(ctx context.Context, store jetstream.ObjectStore, name string, progress func()) ([]byte, error) {
	object, err := store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })()
	go func() {
		defer object.Close()
		_, err := io.Copy(writer, object)
		writer.CloseWithError(err)
	}()
	return io.ReadAll(io.TeeReader(reader, progressWriter(progress)))
}

// A progressWriter calls itself for each write.
type progressWriter func()

func (f progressWriter) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

// deleteObject tries once. An object that stays goes with its run, or expires.
func (c *conn) deleteObject(ctx context.Context, store jetstream.ObjectStore, name string) {
	ctx, cancel := context.WithTimeout(ctx, c.lease/8)
	defer cancel()
	_ = store.Delete(ctx, name)
}
