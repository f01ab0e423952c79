package fleet

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/atomicfile"
	"droidscene/internal/script"
	"droidscene/internal/secret"
)

// A remoteRun is a run as a worker knows it.
type remoteRun struct {
	*conn
	id       runID
	redactor *secret.Redactor

	// These are guarded by the worker's mutex.
	queues    []queue
	announced map[int]time.Time // by queue, when it was first heard of
	missed    int

	alive   context.Context // ends when nobody is left to report to
	leave   context.CancelFunc
	running context.Context // ends when its attempts are to stop
	stop    context.CancelFunc

	handles sync.Map // JetStream's, by name: getting one takes a round trip

	filesMu sync.Mutex
	dir     string
	fetched map[string]bool
}

func newRemoteRun(c *conn, id runID) *remoteRun {
	rr := &remoteRun{conn: c, id: id, redactor: secret.NewRedactor(), fetched: map[string]bool{}, announced: map[int]time.Time{}}
	rr.alive, rr.leave = context.WithCancel(context.Background())
	rr.running, rr.stop = context.WithCancel(rr.alive)
	return rr
}

func (rr *remoteRun) close() error {
	rr.leave()
	rr.filesMu.Lock()
	defer rr.filesMu.Unlock()
	return os.RemoveAll(rr.dir)
}

func handle[T any](rr *remoteRun, name string, get func() (T, error)) (T, error) {
	if h, ok := rr.handles.Load(name); ok {
		return h.(T), nil
	}
	h, err := get()
	if err == nil {
		rr.handles.Store(name, h)
	}
	return h, err
}

func (rr *remoteRun) objects(ctx context.Context) (jetstream.ObjectStore, error) {
	return handle(rr, rr.id.files(), func() (store jetstream.ObjectStore, err error) {
		err = rr.retry(ctx, func(ctx context.Context) error {
			store, err = rr.js.ObjectStore(ctx, rr.id.files())
			return err
		})
		return store, err
	})
}

// nextTicket returns nil if the queue is empty or NATS is away.
func (rr *remoteRun) nextTicket(q queue) jetstream.Msg {
	consumer, err := handle(rr, q.consumer(), func() (jetstream.Consumer, error) {
		ctx, cancel := context.WithTimeout(rr.running, rr.lease/3)
		defer cancel()
		return rr.js.Consumer(ctx, rr.id.tickets(), q.consumer())
	})
	if err != nil {
		return nil
	}
	batch, err := consumer.FetchNoWait(1)
	if err != nil {
		return nil
	}
	return <-batch.Messages()
}

// download fetches a bundle's files, each once for the run, and returns their paths by name.
func (rr *remoteRun) download(ctx context.Context, b bundle) (map[string]string, error) {
	rr.filesMu.Lock()
	defer rr.filesMu.Unlock()
	if err := rr.alive.Err(); err != nil {
		return nil, err
	}
	if rr.dir == "" {
		var err error
		if rr.dir, err = os.MkdirTemp("", "droidscene-job-"); err != nil {
			return nil, err
		}
	}
	paths := map[string]string{}
	for name, file := range b.Files {
		local := filepath.Join(rr.dir, strconv.Itoa(file.Number), baseName(name))
		if paths[name] = local; rr.fetched[local] {
			continue
		}
		if err := rr.save(ctx, file, local); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rr.fetched[local] = true
	}
	return paths, nil
}

func (rr *remoteRun) save(ctx context.Context, file upload, local string) error {
	objects, err := rr.objects(ctx)
	if err != nil {
		return err
	}
	return atomicfile.Write(local, func(w io.Writer) error { return rr.getFile(ctx, objects, file.object(), file.Parts, w) })
}

// baseName keeps a file's own name, which a push carries to the device, unless it could lead out of a folder.
func baseName(name string) string {
	if base := path.Base(strings.ReplaceAll(name, `\`, "/")); base != "." && filepath.IsLocal(base) {
		return base
	}
	return "file"
}

// load reads a submitted scenario, which can see its own variables and files and none of this host's.
func (b bundle) load(paths map[string]string) (*script.Scenario, error) {
	return script.Load(b.File, script.Options{
		Overrides: b.Overrides, Tasks: b.Tasks, Row: b.Row,
		LookupEnv: func(name string) (string, bool) {
			value, ok := b.Variables[name]
			return value, ok
		},
		Resolve: func(name string) (string, error) {
			if local, ok := paths[name]; ok {
				return local, nil
			}
			return "", fmt.Errorf("%s was not submitted with the scenario: %w", name, os.ErrNotExist)
		},
	})
}
