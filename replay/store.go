package replay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"droidscene/internal/atomicfile"
)

// A Store keeps caches as opaque bytes, at most [MaxCacheSize] each. A name has
// 1 to 100 characters from a-z, 0-9, "-" and "_". It must be safe for concurrent use.
type Store interface {
	// Load returns a cache's bytes, or nil and no error if there is none.
	Load(ctx context.Context, name string) ([]byte, error)
	// Update replaces a cache's bytes (nil if there is none) with what change
	// makes of them, in one atomic step: under a lock, or by compare-and-swap,
	// for which change may be called again. If change returns an error or the
	// bytes that it was given, nothing is written and Update returns that error.
	Update(ctx context.Context, name string, change func(old []byte) ([]byte, error)) error
}

var (
	unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)
	windowsName  = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// Name turns a cache id into the name that a Store is given. Ids that differ,
// even only in letter case, get different names.
func Name(id string) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(id), "-"), "-")
	name = name[:min(len(name), 80)]
	if name == id && name != "" && !windowsName.MatchString(name) {
		return name
	}
	return name + "_" + Key(id)[:12]
}

// Dir keeps each cache in the file NAME.replay.jsonl of a folder, which is made on the first write.
func Dir(path string) Store { return dir(path) }

type dir string

func (d dir) file(name string) string { return filepath.Join(string(d), name+".replay.jsonl") }

func (d dir) Load(_ context.Context, name string) ([]byte, error) {
	file, err := os.Open(d.file(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxCacheSize+1))
}

func (d dir) Update(ctx context.Context, name string, change func([]byte) ([]byte, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("another process has held the cache's lock for a minute"))
	defer cancel()
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(d), ".lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	defer lock.Close()
	old, err := d.Load(ctx, name)
	if err != nil {
		return err
	}
	data, err := change(old)
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	return atomicfile.WriteBytes(d.file(name), data)
}
