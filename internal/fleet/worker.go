package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/suite"
	"droidscene/replay"
)

// A Worker offers a host's devices to a farm.
type Worker struct {
	Link Link
	// Name tells it from the farm's other workers; the default is the host's name.
	Name string
	// Host has the devices. Its stage has the model settings; the cache is the farm's.
	Host suite.Host
	// Devices holds the values of --device. The default is ANDROID_SERIAL, or else all.
	Devices []string
	// Log is told of each device and attempt. It may be called from several goroutines.
	Log func(line string)
}

// Work serves the farm until ctx ends, and then hands its running scenarios back.
func Work(ctx context.Context, options Worker) error {
	if options.Name == "" {
		var err error
		if options.Name, err = os.Hostname(); err != nil {
			return fmt.Errorf("cannot tell this host's name, so give the worker one: %w", err)
		}
	}
	b, err := options.Link.connect(ctx, "droidscene worker "+options.Name)
	if err != nil {
		return err
	}
	defer b.nc.Close()
	w := &worker{Worker: options, bus: b, process: rand.Text(), claims: map[string]context.CancelFunc{}, news: make(chan struct{})}
	w.cache = cache{b}

	serials, all := suite.ParseDevices(options.Devices)
	if fallback := options.Host.Servers[0].Serial; len(serials) == 0 && fallback != "" {
		serials = []string{fallback}
	}
	if !all {
		w.serials = serials
	}
	connect := map[string][]string{}
	for _, serial := range serials {
		connect[serial] = nil
	}
	w.pool = suite.OpenPool(ctx, options.Host, suite.PoolOptions{
		Worker: options.Name, Connect: connect, Describe: true,
		Events: func(e event.Event) { w.log("%s", e.Body.(*event.Notice).Text) },
	})
	defer w.pool.Close()
	for _, err := range w.pool.Faults() {
		w.log("%v", err)
	}
	return w.work(ctx)
}

type worker struct {
	Worker
	*bus
	process string
	serials []string // those on offer; none means all
	pool    *suite.Pool
	cache   replay.Store

	mu      sync.Mutex
	guests  []*guest                      // the runs that are calling, oldest first
	claims  map[string]context.CancelFunc // by claim, what cuts its attempt short
	news    chan struct{}                 // closed and replaced when there may be work
	leaving bool
}

func (w *worker) log(format string, args ...any) {
	if w.Log != nil {
		w.Log(fmt.Sprintf(format, args...))
	}
}

func (w *worker) work(ctx context.Context) error {
	if _, err := listen(w.bus, callsSubject, w.hear); err != nil {
		return err
	}
	if _, err := listen(w.bus, rollCallSubject, func(struct{}) { w.offer() }); err != nil {
		return err
	}
	w.log("worker %s is connected to %s", w.Name, w.nc.ConnectedAddr())
	var tasks sync.WaitGroup
	tasks.Go(func() {
		var unheard map[runID]int
		for clock.Sleep(ctx, w.lease) == nil {
			unheard = w.sweep(ctx, unheard)
		}
	})
	ticker := time.NewTicker(w.beat())
	defer ticker.Stop()
	known := map[string]suite.Device{}
	for connected := true; ctx.Err() == nil; {
		for _, d := range w.devices() {
			before, seen := known[d.Key()]
			if !seen {
				tasks.Go(func() { w.drive(ctx, d.Key()) })
			}
			if known[d.Key()] = d; !seen || before.Trouble != d.Trouble {
				w.log("%s", cmp.Or(d.Trouble, "offering "+suite.Inventory([]suite.Device{d})))
			}
		}
		w.offer()
		select {
		case <-w.pool.Changed():
			w.wake()
		case <-ticker.C:
			if was := connected; was != w.nc.IsConnected() {
				connected = !was
				w.log("%s", map[bool]string{true: "NATS is back", false: "NATS is out of reach; trying again"}[connected])
			}
			if connected {
				w.age()
			}
		case <-ctx.Done():
		}
	}
	w.leave(&tasks)
	return nil
}

// leave lets the attempts report how they were cut short, if NATS takes that soon.
func (w *worker) leave(tasks *sync.WaitGroup) {
	w.mu.Lock()
	w.leaving = true
	w.mu.Unlock()
	w.offer()
	dismissAll := func() { w.dismiss(func(*guest) bool { return true }) }
	defer time.AfterFunc(cleanUpTime, dismissAll).Stop()
	tasks.Wait()
	dismissAll()
	_ = w.nc.FlushTimeout(time.Second) // else the runs notice by our silence
}

func (w *worker) devices() []suite.Device {
	return slices.DeleteFunc(w.pool.Devices(), func(d suite.Device) bool {
		return len(w.serials) > 0 && !slices.Contains(w.serials, d.Serial)
	})
}

func (w *worker) offer() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.send(offersSubject, offer{protocol, w.Name, w.process, w.devices(), slices.Collect(maps.Keys(w.claims)), w.leaving})
}

func (w *worker) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.news)
	w.news = make(chan struct{})
}

// hear takes in a run's heartbeat, which also sets idle devices looking for tickets.
func (w *worker) hear(c call) {
	if c.Protocol != protocol || !validRun.MatchString(string(c.Run)) {
		return
	}
	isCaller := func(g *guest) bool { return g.id == c.Run }
	if c.Over {
		w.dismiss(isCaller)
		return
	}
	defer w.wake()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.leaving {
		return
	}
	if !slices.ContainsFunc(w.guests, isCaller) {
		w.guests = append(w.guests, newGuest(w.bus, c.Run))
	}
	g := w.guests[slices.IndexFunc(w.guests, isCaller)]
	g.queues, g.silent = c.Queues, 0
	if c.Stopping {
		g.queues = nil
		g.stop()
	}
	for _, id := range c.Revoked {
		if cancel := w.claims[id]; cancel != nil {
			cancel()
		}
	}
}

// age counts a beat of silence against every run, and drops those that died.
func (w *worker) age() {
	w.dismiss(func(g *guest) bool {
		g.silent++
		return g.silent >= beatsPerLease
	})
}

func (w *worker) dismiss(which func(*guest) bool) {
	var left []*guest
	w.mu.Lock()
	w.guests = slices.DeleteFunc(w.guests, func(g *guest) bool {
		leaves := which(g)
		if leaves {
			left = append(left, g)
		}
		return leaves
	})
	w.mu.Unlock()
	for _, g := range left {
		if err := g.close(); err != nil {
			w.log("%v", err)
		}
	}
}

// abandonedAfter is how many leases the streams of a killed run are kept.
const abandonedAfter = 20

// sweep removes what killed runs have left on NATS. It is called once a lease,
// and counts for how many leases each run with streams has been unheard.
func (w *worker) sweep(ctx context.Context, before map[runID]int) (unheard map[runID]int) {
	unheard = map[runID]int{}
	for name := range w.js.StreamNames(ctx).Name() {
		if match := streamOfRun.FindStringSubmatch(name); match != nil {
			unheard[runID(match[1])] = before[runID(match[1])] + 1
		}
	}
	w.mu.Lock()
	for _, g := range w.guests {
		delete(unheard, g.id)
	}
	w.mu.Unlock()
	for id, leases := range unheard {
		if leases >= abandonedAfter && w.remove(ctx, id) == nil {
			w.log("removed the streams of run %s, which was abandoned", id)
		}
	}
	return unheard
}
