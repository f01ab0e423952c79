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

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/internal/atomicfile"
	"droidscene/internal/script"
)

// A guest is a run as a worker knows it.
type guest struct {
	*bus
	id     runID
	queues []queue // guarded by the worker's mutex, as is silent
	silent int

	present context.Context // ends when nobody is left to report to
	leave   context.CancelFunc
	running context.Context // ends when its attempts are to stop
	stop    context.CancelFunc

	handles sync.Map // JetStream's, by name: getting one takes a round trip

	filesMu sync.Mutex
	dir     string
	fetched map[string]bool
}

func newGuest(b *bus, id runID) *guest {
	g := &guest{bus: b, id: id, fetched: map[string]bool{}}
	g.present, g.leave = context.WithCancel(context.Background())
	g.running, g.stop = context.WithCancel(g.present)
	return g
}

func (g *guest) close() error {
	g.leave()
	g.filesMu.Lock()
	defer g.filesMu.Unlock()
	return os.RemoveAll(g.dir)
}

func handle[T any](g *guest, name string, get func() (T, error)) (T, error) {
	if h, ok := g.handles.Load(name); ok {
		return h.(T), nil
	}
	h, err := get()
	if err == nil {
		g.handles.Store(name, h)
	}
	return h, err
}

func (g *guest) objects(ctx context.Context) (jetstream.ObjectStore, error) {
	return handle(g, g.id.files(), func() (jetstream.ObjectStore, error) { return g.js.ObjectStore(ctx, g.id.files()) })
}

// nextTicket returns nil if the queue is empty or NATS is away.
func (g *guest) nextTicket(q queue) jetstream.Msg {
	consumer, err := handle(g, q.consumer(), func() (jetstream.Consumer, error) {
		return g.js.Consumer(g.running, g.id.tickets(), q.consumer())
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
func (g *guest) download(ctx context.Context, b bundle) (map[string]string, error) {
	g.filesMu.Lock()
	defer g.filesMu.Unlock()
	if err := g.present.Err(); err != nil {
		return nil, err
	}
	if g.dir == "" {
		var err error
		if g.dir, err = os.MkdirTemp("", "droidscene-job-"); err != nil {
			return nil, err
		}
	}
	paths := map[string]string{}
	for name, number := range b.Files {
		local := filepath.Join(g.dir, strconv.Itoa(number), baseName(name))
		if paths[name] = local; g.fetched[local] {
			continue
		}
		if err := g.transfer(ctx, func(ctx context.Context) error { return g.save(ctx, fileObject(number), local) }); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		g.fetched[local] = true
	}
	return paths, nil
}

func (g *guest) save(ctx context.Context, object, local string) error {
	objects, err := g.objects(ctx)
	if err != nil {
		return err
	}
	return atomicfile.Write(local, func(file io.Writer) error { return copyObject(ctx, file, objects, object) })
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
		Overrides: b.Overrides, Tasks: b.Tasks,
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
