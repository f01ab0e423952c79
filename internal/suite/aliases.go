package suite

import (
	"context"
	"slices"

	"droidscene/adb"
)

func (m *pooledDevice) endpoint() adb.Endpoint {
	return adb.Endpoint{Server: m.server, Listing: m.listing}
}

// lookalikes lists the usable devices that may be m under another serial. It needs the pool's mutex.
func (p *Pool) lookalikes(m *pooledDevice) (others []*pooledDevice) {
	for _, other := range p.byKey {
		if other.online() && other.asideReason == "" && m.endpoint().MayBeSame(other.endpoint()) {
			others = append(others, other)
		}
	}
	return others
}

// checkForAliases holds back a device that has just become usable until it is known
// whether it is a phone that the pool already has. It needs the pool's mutex.
func (p *Pool) checkForAliases(m *pooledDevice) {
	if len(p.lookalikes(m)) > 0 {
		m.comparing = true
		notify(p.compare)
	}
}

// compareDevices compares all the devices that are held back at once, until ctx ends.
func (p *Pool) compareDevices(ctx context.Context) {
	for {
		select {
		case <-p.compare:
		case <-ctx.Done():
			return
		}
		batch, endpoints, known := p.nextComparison()
		phone, errs := adb.SamePhones(ctx, endpoints)
		if ctx.Err() != nil {
			return
		}
		p.mu.Lock()
		for i, m := range batch {
			if i >= known {
				m.comparing = false
			}
			if m.device.Phone = batch[phone[i]].device.Phone; errs[i] != nil && m.online() {
				p.setAside(m, errs[i].Error())
			}
		}
		p.mu.Unlock()
		p.signal()
	}
}

// nextComparison lists the devices that are held back, after the known ones that look
// like them: a phone takes its id from its first device, and one in use must keep its id.
func (p *Pool) nextComparison() (batch []*pooledDevice, endpoints []adb.Endpoint, known int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var held []*pooledDevice
	for _, m := range p.byKey {
		if !m.comparing {
			continue
		}
		held = append(held, m)
		for _, other := range p.lookalikes(m) {
			if !other.comparing && !slices.Contains(batch, other) {
				batch = append(batch, other)
			}
		}
	}
	known, batch = len(batch), append(batch, held...)
	for _, m := range batch {
		endpoints = append(endpoints, m.endpoint())
	}
	return batch, endpoints, known
}

// lockNames lists the names of d's phone under all its serials, any of which another process may be using.
func (p *Pool) lockNames(d Device) (names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.byKey {
		if m.device.Phone == d.Phone || m.device.Key() == d.Key() {
			names = append(names, identity(m.device.Server, m.device.Serial))
		}
	}
	return names
}

// lockNamesOf is lockNames with no pool.
func lockNamesOf(ctx context.Context, server *adb.Server, serial string) ([]string, error) {
	list, err := server.Devices(ctx)
	if err != nil {
		return nil, err
	}
	chosen, _ := adb.Choose(list, serial) // opening the device says what is wrong with it
	endpoints := []adb.Endpoint{{Server: server, Listing: chosen}}
	for _, listing := range list {
		if other := (adb.Endpoint{Server: server, Listing: listing}); chosen.Ready() == nil && listing.Ready() == nil && endpoints[0].MayBeSame(other) {
			endpoints = append(endpoints, other)
		}
	}
	names := []string{identity(server.Addr, serial)}
	if len(endpoints) == 1 {
		return names, nil
	}
	phone, errs := adb.SamePhones(ctx, endpoints)
	for i, e := range endpoints {
		if phone[i] == 0 {
			names = append(names, identity(server.Addr, e.Serial))
		}
	}
	return names, errs[0]
}
