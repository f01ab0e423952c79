package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/adb"
	"droidscene/internal/clock"
)

const (
	maxRetryDelay = time.Minute
	bootTimeout   = 3 * time.Minute
	// describeWait keeps one hung device from holding up the start of a run.
	describeWait = 2 * time.Second
)

// A pooledDevice is a Pool's record of one device, guarded by the pool's mutex.
type pooledDevice struct {
	device  Device
	server  *adb.Server
	listing adb.Listing
	listed  bool

	startDeadline time.Time // until when it may be starting up; zero once it has been online
	describing    bool
	comparing     bool // with others, to see whether they are one phone
	wasOnline     bool
	asideReason   string // why it was set aside
	errorsInRow   int    // device errors in a row
}

func (m *pooledDevice) online() bool { return m.listed && m.listing.Ready() == nil }

func (m *pooledDevice) view() Device {
	d := m.device
	switch {
	case m.asideReason != "":
		d.Problem = fmt.Sprintf("%s was set aside: %s", d, m.asideReason)
	case !m.listed:
		d.Problem = fmt.Sprintf("%s was disconnected and has not come back", d)
	case !m.online():
		d.Problem = m.listing.Ready().Error()
		d.Starting = time.Now().Before(m.startDeadline) && slices.Contains([]string{"offline", "connecting", "authorizing"}, m.listing.State)
	case m.describing, m.comparing:
		d.Problem, d.Starting = fmt.Sprintf("%s has not yet said what it is", d), true
	}
	return d
}

// update takes in a server's whole list.
func (p *Pool) update(server *adb.Server, list []adb.Listing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.signal()
	for _, m := range p.byKey {
		m.wasOnline = m.online()
		m.listed = m.listed && m.server != server
	}
	for _, listing := range list {
		m := p.findOrAdd(server, listing)
		m.listing, m.listed = listing, true
		m.device.Model = cmp.Or(m.device.Model, listing.Model)
		if m.online() && !m.wasOnline && m.asideReason == "" {
			p.checkForAliases(m)
		}
		if m.online() && !m.startDeadline.IsZero() {
			m.startDeadline = time.Time{}
			if m.describing = p.options.Describe; m.describing {
				p.spawn(func(ctx context.Context) { p.describe(ctx, m) })
			}
		}
	}
}

// findOrAdd returns the record for a listing, which may be new.
func (p *Pool) findOrAdd(server *adb.Server, listing adb.Listing) *pooledDevice {
	d := Device{Server: address(server), Worker: p.options.Worker, AllowHost: p.host.Stage.AllowHost}
	d.Serial, d.Host = listing.Serial, d.Worker
	if m := p.byKey[d.Key()]; m != nil {
		return m
	}
	d.Phone = d.Key()
	if len(p.host.Servers) > 1 {
		d.Host = strings.TrimPrefix(d.Worker+"/"+d.Server, "/")
	}
	wait := p.options.Grace
	if strings.HasPrefix(d.Serial, "emulator-") { // it is listed as offline for most of its boot
		wait = cmp.Or(p.host.Stage.Device.BootTimeout, bootTimeout)
	}
	m := &pooledDevice{device: d, server: server, startDeadline: time.Now().Add(wait)}
	p.byKey[d.Key()] = m
	time.AfterFunc(wait, p.signal)
	return m
}

func (p *Pool) describe(ctx context.Context, m *pooledDevice) {
	props, err := m.server.Props(ctx, m.device.Serial)
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.signal()
	m.describing = false
	if err == nil {
		m.setProps(props)
	} else if ctx.Err() == nil {
		p.setAside(m, err.Error())
	}
}

func (m *pooledDevice) setProps(props adb.Props) {
	m.device.Model, m.device.Release, m.device.API = props.Model, props.Release, props.API
}

func (p *Pool) awaitDescriptions(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, describeWait)
	defer cancel()
	defer p.signal()
	for p.describing() {
		select {
		case <-p.changed:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pool) describing() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.byKey {
		if m.describing || m.comparing {
			return true
		}
	}
	return false
}

// setAside needs the pool's mutex. The delay grows with each error in a row, so
// a device that answers and yet cannot work soon stops taking scenarios.
func (p *Pool) setAside(m *pooledDevice, why string) {
	if m.asideReason != "" {
		return
	}
	delay := min(p.host.RetryDelay<<(2*min(m.errorsInRow, 16)), maxRetryDelay)
	m.asideReason = cmp.Or(why, "device error")
	m.errorsInRow++
	p.signal()
	name := m.device.String()
	p.options.Events.Warn("%s is set aside until it answers again", name)
	p.spawn(func(ctx context.Context) {
		for ; clock.Sleep(ctx, delay) == nil; delay = p.host.RetryDelay {
			if p.probe(ctx, m) {
				p.options.Events.Notify("%s is back", name)
				return
			}
		}
	})
}

// probe takes a device back if it shows its screen: a hung one is still listed.
func (p *Pool) probe(ctx context.Context, m *pooledDevice) bool {
	p.mu.Lock()
	d, online := m.device, m.online()
	p.mu.Unlock()
	if !online {
		return false
	}
	unlock, _ := p.TryLock(d)
	if unlock == nil {
		return false
	}
	defer unlock()
	limits := p.host.Stage.Device
	device, err := m.server.Open(ctx, d.Serial, adb.Options{
		PIN: limits.PIN, BootTimeout: limits.BootTimeout, DropTimeout: limits.DropTimeout, HangTimeout: limits.HangTimeout,
	})
	if err != nil {
		return false
	}
	_, err = device.Capture(ctx)
	// Opening may have changed settings. They are put back even as the run ends, but not at any price.
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = device.Close(closing) // the next attempt meets and reports whatever went wrong here
	if errors.Is(err, adb.ErrUnreachable) || ctx.Err() != nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	m.asideReason = ""
	p.checkForAliases(m)
	m.setProps(device.Props())
	p.signal()
	return true
}
