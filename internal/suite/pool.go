package suite

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/play"
	"droidscene/internal/script"
)

// A Pool follows the devices of one host: it sees them come and go, sets aside
// those that fail, and takes them back when they answer again.
type Pool struct {
	host    Host
	options PoolOptions
	changed chan struct{}
	compare chan struct{} // receives when a device is held back for a comparison
	stop    context.CancelFunc
	spawn   func(func(context.Context)) // runs until Close
	tasks   sync.WaitGroup

	mu    sync.Mutex
	byKey map[string]*pooledDevice // by key; one that has left stays, with a Problem
	errs  map[string]error         // by server address or host:port serial: why it could not be reached
}

// PoolOptions say how a Pool is used.
type PoolOptions struct {
	Worker   string        // the name that a farm knows this host by
	Describe bool          // ask each device for its properties before it is used
	Grace    time.Duration // how long a device that is listed as offline may take to come up
	Events   event.Sink    // for notices
	// Connect holds serials, each with the addresses of the servers that it may be on (nil: any).
	// Those of the form host:port are kept connected.
	Connect map[string][]string
}

// OpenPool lists the host's devices and starts to follow them.
func OpenPool(ctx context.Context, host Host, o PoolOptions) *Pool {
	host.RetryDelay, o.Grace = cmp.Or(host.RetryDelay, time.Second), cmp.Or(o.Grace, defaultGrace)
	host.Servers = distinct(host.Servers)
	p := &Pool{host: host, options: o, changed: make(chan struct{}, 1), compare: make(chan struct{}, 1),
		byKey: map[string]*pooledDevice{}, errs: map[string]error{}}
	ctx, p.stop = context.WithCancel(ctx)
	p.spawn = func(f func(context.Context)) { p.tasks.Go(func() { f(ctx) }) }

	var first sync.WaitGroup
	for _, server := range host.Servers {
		first.Go(func() {
			list, err := server.Devices(ctx)
			p.setError(address(server), err)
			p.update(server, list)
		})
	}
	first.Wait()
	for serial := range o.Connect {
		if adb.IsNetworkSerial(serial) {
			first.Go(func() { p.connect(ctx, serial) })
			p.spawn(func(ctx context.Context) { p.keepConnected(ctx, serial) })
		}
	}
	first.Wait()
	for _, server := range host.Servers {
		p.spawn(func(ctx context.Context) { p.track(ctx, server) })
	}
	p.spawn(p.compareDevices)
	p.awaitDescriptions(ctx)
	return p
}

func address(server *adb.Server) string { return canonicalAddress(server.Addr) }

// distinct keeps the first server at each address.
func distinct(servers []*adb.Server) []*adb.Server {
	var kept []*adb.Server
	for _, server := range servers {
		if !slices.ContainsFunc(kept, func(s *adb.Server) bool { return address(s) == address(server) }) {
			kept = append(kept, server)
		}
	}
	return kept
}

// Close stops following the devices.
func (p *Pool) Close() {
	p.stop()
	p.tasks.Wait()
}

// Changed receives after Devices may have changed. It has one reader.
func (p *Pool) Changed() <-chan struct{} { return p.changed }

func (p *Pool) signal() { notify(p.changed) }

func notify(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// Devices lists every device seen so far, in the order of CompareDevices.
func (p *Pool) Devices() []Device {
	p.mu.Lock()
	defer p.mu.Unlock()
	devices := make([]Device, 0, len(p.byKey))
	for _, m := range p.byKey {
		devices = append(devices, m.view())
	}
	slices.SortFunc(devices, CompareDevices)
	return devices
}

// Device returns the present state of one that Devices has listed.
func (p *Pool) Device(key string) Device {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byKey[key].view()
}

// Errors lists the servers, and the host:port serials, that could not be reached.
func (p *Pool) Errors() map[string]error {
	p.mu.Lock()
	defer p.mu.Unlock()
	errs := map[string]error{}
	for name, err := range p.errs {
		if err != nil {
			errs[name] = err
		}
	}
	return errs
}

func (p *Pool) setError(name string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.errs[name] = err
}

// TryLock keeps other processes from d until unlock is called. It returns
// neither a function nor an error if one of them has it. An error sets d aside.
func (p *Pool) TryLock(d Device) (unlock func(), err error) {
	if unlock, err = tryLock(p.host.LockDir, d.Serial, p.lockNames(d)); err != nil {
		p.Fail(d, err.Error())
	}
	return unlock, err
}

// Fail sets d aside for a fault of its host, and returns that as an attempt's outcome.
func (p *Pool) Fail(d Device, why string) event.Attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setAside(p.byKey[d.Key()], why)
	return Unfinished(event.CauseDevice, why)
}

// Play runs one attempt on d, which the caller has locked. adjust changes the
// host's stage for this attempt. A device error sets d aside.
func (p *Pool) Play(ctx context.Context, d Device, sc *script.Scenario, adjust func(*play.Stage)) event.Attempt {
	p.mu.Lock()
	m := p.byKey[d.Key()]
	p.mu.Unlock()
	stage := p.host.Stage
	stage.Server, stage.Serial = m.server, d.Serial
	adjust(&stage)
	attempt := play.Run(ctx, sc, stage)

	p.mu.Lock()
	defer p.mu.Unlock()
	// The device may also have gone after a failure, which then stands.
	failures := []*event.Failure{attempt.Failure}
	for _, task := range attempt.Tasks {
		failures = append(failures, task.Failure)
	}
	if i := slices.IndexFunc(failures, func(f *event.Failure) bool { return f != nil && f.Cause == event.CauseDevice }); i >= 0 {
		p.setAside(m, failures[i].Message)
	} else {
		m.errorsInRow = 0
	}
	return attempt
}

func (p *Pool) track(ctx context.Context, server *adb.Server) {
	for {
		err := server.Track(ctx, func(list []adb.Listing) {
			if len(list) > 0 {
				p.setError(address(server), nil)
			}
			p.update(server, list)
		})
		if ctx.Err() != nil {
			return
		}
		p.setError(address(server), err)
		p.update(server, nil)
		_ = clock.Sleep(ctx, p.host.RetryDelay)
	}
}

// connect attaches a host:port device to the first server that can reach it, unless one has it.
func (p *Pool) connect(ctx context.Context, serial string) {
	filter := DeviceFilter{Serials: []string{serial}, Servers: p.options.Connect[serial]}
	for _, d := range p.Devices() {
		if filter.selects(d) {
			if _, listed := p.listing(d); listed {
				return
			}
			filter.Servers = []string{d.Server}
		}
	}
	for _, server := range p.host.Servers {
		if len(filter.Servers) > 0 && !slices.Contains(filter.Servers, address(server)) {
			continue
		}
		var list []adb.Listing
		err := server.Connect(ctx, serial)
		if err == nil {
			list, err = server.Devices(ctx)
		}
		if p.setError(serial, err); err == nil {
			p.update(server, list)
			return
		}
	}
}

// keepConnected matters after a restart of the adb server, which forgets such devices.
func (p *Pool) keepConnected(ctx context.Context, serial string) {
	for clock.Sleep(ctx, 2*p.host.RetryDelay) == nil {
		p.connect(ctx, serial)
	}
}

func (p *Pool) listing(d Device) (listing adb.Listing, listed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.byKey[d.Key()]
	return m.listing, m.listed
}
