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
	"sync/atomic"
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
	nc, err := options.Link.connect(ctx, "droidscene worker "+options.Name)
	if err != nil {
		return err
	}
	defer nc.nc.Close()
	w := &worker{Worker: options, conn: nc, process: rand.Text(), claims: map[string]context.CancelFunc{}, wakeup: make(chan struct{})}
	w.cache = newCache(nc, func(text string) { w.log("%s", text) })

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
	for _, err := range w.pool.Errors() {
		w.log("%v", err)
	}
	return w.work(ctx)
}

type worker struct {
	Worker
	*conn
	process string
	serials []string // those on offer; none means all
	pool    *suite.Pool
	cache   replay.Store

	requests atomic.Uint64

	mu      sync.Mutex
	runs    []*remoteRun                  // those that send heartbeats, oldest first
	claims  map[string]context.CancelFunc // by claim, what cuts its attempt short
	wakeup  chan struct{}                 // closed and replaced when there may be work
	leaving bool
}

func (w *worker) log(format string, args ...any) {
	if w.Log != nil {
		w.Log(fmt.Sprintf(format, args...))
	}
}

func (w *worker) work(ctx context.Context) error {
	if _, err := listen(w.conn, runsSubject, w.onHeartbeat); err != nil {
		return err
	}
	if _, err := listen(w.conn, discoverySubject, func(struct{}) { w.sendHeartbeat() }); err != nil {
		return err
	}
	w.log("worker %s is connected to %s", w.Name, w.nc.ConnectedAddr())
	var tasks sync.WaitGroup
	tasks.Go(func() {
		var silentFor map[runID]int
		for clock.Sleep(ctx, w.lease) == nil {
			silentFor = w.removeAbandoned(ctx, silentFor)
		}
	})
	ticker := time.NewTicker(w.interval())
	defer ticker.Stop()
	known := map[string]suite.Device{}
	for connected := true; ctx.Err() == nil; {
		for _, d := range w.devices() {
			before, seen := known[d.Key()]
			if !seen {
				tasks.Go(func() { w.serveDevice(ctx, d.Key()) })
			}
			if known[d.Key()] = d; !seen || before.Problem != d.Problem {
				w.log("%s", cmp.Or(d.Problem, "offering "+suite.DeviceList([]suite.Device{d})))
			}
		}
		w.sendHeartbeat()
		select {
		case <-w.pool.Changed():
			w.wake()
		case <-ticker.C:
			if was := connected; was != w.nc.IsConnected() {
				connected = !was
				w.log("%s", map[bool]string{true: "NATS is back", false: "NATS is out of reach; trying again"}[connected])
			}
			if connected {
				w.countMissedHeartbeats()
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
	w.sendHeartbeat()
	dropAll := func() { w.dropRuns(func(*remoteRun) bool { return true }) }
	defer time.AfterFunc(cleanUpTime, dropAll).Stop()
	tasks.Wait()
	dropAll()
	_ = w.nc.FlushTimeout(time.Second) // else the runs notice by our silence
}

func (w *worker) devices() []suite.Device {
	return slices.DeleteFunc(w.pool.Devices(), func(d suite.Device) bool {
		return len(w.serials) > 0 && !slices.Contains(w.serials, d.Serial)
	})
}

func (w *worker) sendHeartbeat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.send(workersSubject, workerHeartbeat{protocol, w.Name, w.process, w.devices(), slices.Collect(maps.Keys(w.claims)), w.leaving})
}

func (w *worker) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.wakeup)
	w.wakeup = make(chan struct{})
}

// onHeartbeat takes in a run's heartbeat, and has idle devices look for tickets.
func (w *worker) onHeartbeat(heartbeat runHeartbeat) {
	if heartbeat.Protocol != protocol || !validRun.MatchString(string(heartbeat.Run)) {
		return
	}
	isSender := func(rr *remoteRun) bool { return rr.id == heartbeat.Run }
	if heartbeat.Over {
		w.dropRuns(isSender)
		return
	}
	defer w.wake()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.leaving {
		return
	}
	if !slices.ContainsFunc(w.runs, isSender) {
		w.runs = append(w.runs, newRemoteRun(w.conn, heartbeat.Run))
	}
	rr := w.runs[slices.IndexFunc(w.runs, isSender)]
	rr.queues, rr.missed = heartbeat.Queues, 0
	for _, q := range rr.queues {
		rr.announced[q.ID] = cmp.Or(rr.announced[q.ID], time.Now())
	}
	if heartbeat.Stopping {
		rr.queues = nil
		rr.stop()
	}
	for _, id := range heartbeat.Revoked {
		if cancel := w.claims[id]; cancel != nil {
			cancel()
		}
	}
}

// countMissedHeartbeats counts a missed heartbeat against every run, and drops those that died.
func (w *worker) countMissedHeartbeats() {
	w.dropRuns(func(rr *remoteRun) bool {
		rr.missed++
		return rr.missed >= heartbeatsPerLease
	})
}

func (w *worker) dropRuns(which func(*remoteRun) bool) {
	var left []*remoteRun
	w.mu.Lock()
	w.runs = slices.DeleteFunc(w.runs, func(rr *remoteRun) bool {
		leaves := which(rr)
		if leaves {
			left = append(left, rr)
		}
		return leaves
	})
	w.mu.Unlock()
	for _, rr := range left {
		if err := rr.close(); err != nil {
			w.log("%v", err)
		}
	}
}

// abandonedAfter is how many leases the streams of a killed run are kept.
const abandonedAfter = 20

// removeAbandoned removes what killed runs have left on NATS. It is called once a lease,
// and counts for how many leases each run with streams has sent no heartbeat.
func (w *worker) removeAbandoned(ctx context.Context, before map[runID]int) (silentFor map[runID]int) {
	silentFor = map[runID]int{}
	for _, name := range w.streamNames(ctx) {
		if match := streamOfRun.FindStringSubmatch(name); match != nil {
			silentFor[runID(match[1])] = before[runID(match[1])] + 1
		}
	}
	w.mu.Lock()
	for _, rr := range w.runs {
		delete(silentFor, rr.id)
	}
	w.mu.Unlock()
	for id, leases := range silentFor {
		if leases >= abandonedAfter && w.remove(ctx, id) == nil {
			w.log("removed the streams of run %s, which was abandoned", id)
		}
	}
	return silentFor
}
