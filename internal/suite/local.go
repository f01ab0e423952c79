package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/script"
)

// local is the DeviceSource of a run on this computer's adb servers.
type local struct {
	pool    *Pool
	servers []string // the run's own
	serials []string // those chosen; none with all
	all     bool
	only    map[string]string // with no choice: the one device, by a scenario's own server or ""
}

// openLocal reaches the servers that the scenarios need, and settles which devices they may use.
func openLocal(ctx context.Context, plan Plan, host Host, notices event.Sink) (*local, error) {
	l := &local{only: map[string]string{}}
	l.serials, l.all = ParseDevices(plan.Devices)
	if fallback := host.Servers[0].Serial; len(l.serials) == 0 && !l.all && fallback != "" {
		l.serials = []string{fallback}
	}
	named := l.serials
	options := PoolOptions{Connect: map[string][]string{}, Grace: plan.Grace, Events: notices}
	if l.all = l.all || plan.EachDevice && len(l.serials) == 0; l.all {
		l.serials = nil
	}
	for _, server := range host.Servers {
		l.servers = append(l.servers, address(server))
	}

	if l.all || len(l.serials) > 1 {
		past, _ := readHistory(plan.RunDir) // the scheduler warns of an error
		options.Describe = past.knowsKinds()
	}

	var own []*adb.Server
	shared := false
	for _, sc := range plan.Scenarios {
		if sc.ADB != (script.ADB{}) {
			own = append(own, ServerFor(sc, host.Servers[0]))
		}
		shared = shared || ownAddress(sc, l.servers[0]) == ""
		options.Describe = options.Describe || !sc.Requires.IsZero()
		for _, serial := range FilterOf(sc, named).Serials {
			options.Connect[serial] = l.Filter(sc).Servers
		}
	}
	if !shared {
		host.Servers = nil
	}
	host.Servers = append(own, host.Servers...)
	l.pool = OpenPool(ctx, host, options)
	for _, sc := range plan.Scenarios {
		if err := l.chooseOnly(sc); err != nil {
			l.pool.Close()
			return nil, &UsageError{err}
		}
	}
	return l, nil
}

// ServerFor returns the adb server that a scenario's options ask for, or else usual.
func ServerFor(sc *script.Scenario, usual *adb.Server) *adb.Server {
	if sc.ADB == (script.ADB{}) {
		return usual
	}
	server := usual.At(cmp.Or(ownAddress(sc, usual.Addr), usual.Addr))
	server.Binary = cmp.Or(sc.ADB.Path, usual.Binary)
	return server
}

// ownAddress is "" for a scenario that names no server. The half that it leaves out is usual's.
func ownAddress(sc *script.Scenario, usual string) string {
	if sc.ADB.Host == "" && sc.ADB.Port == 0 {
		return ""
	}
	host, port, _ := net.SplitHostPort(usual)
	if sc.ADB.Port != 0 {
		port = strconv.Itoa(sc.ADB.Port)
	}
	return canonicalAddress(net.JoinHostPort(cmp.Or(sc.ADB.Host, host), port))
}

// chooseOnly picks the device of a scenario for which nobody chose. It is fixed
// at the start, so that a phone plugged in to charge is never used.
func (l *local) chooseOnly(sc *script.Scenario) error {
	filter := l.Filter(sc)
	if l.all || len(filter.Serials) > 0 {
		return nil
	}
	chosen, err := adb.Choose(l.listings(filter), "")
	if err != nil && !errors.Is(err, adb.ErrUnreachable) {
		return err
	}
	// One that is not ready may be booting; if not, its problem is the result.
	l.only[ownAddress(sc, l.servers[0])] = chosen.Serial
	return nil
}

// listings has one entry for each phone.
func (l *local) listings(filter DeviceFilter) []adb.Listing {
	var list []adb.Listing
	phones := map[string]bool{}
	for _, d := range l.pool.Devices() {
		if listing, listed := l.pool.listing(d); listed && slices.Contains(filter.Servers, d.Server) && !phones[d.Phone] {
			list, phones[d.Phone] = append(list, listing), listing.Ready() == nil
		}
	}
	return list
}

func (l *local) Filter(sc *script.Scenario) DeviceFilter {
	serials, own := l.serials, ownAddress(sc, l.servers[0])
	if only := l.only[own]; only != "" {
		serials = []string{only}
	}
	filter := FilterOf(sc, serials)
	if filter.Servers = l.servers; own != "" {
		filter.Servers = []string{own}
	}
	return filter
}

func (l *local) Missing(filter DeviceFilter) string {
	errs := l.pool.Errors()
	for _, name := range slices.Concat(filter.Servers, filter.Serials) {
		if err := errs[name]; err != nil {
			return err.Error()
		}
	}
	named := slices.DeleteFunc(l.pool.Devices(), func(d Device) bool { return !filter.selects(d) })
	if len(named) == 0 {
		if _, err := adb.Choose(l.listings(filter), cmp.Or(filter.Serials...)); err != nil {
			return err.Error()
		}
		return fmt.Sprintf("there is no %s", filter)
	}
	return fmt.Sprintf("no device has %s; the run has %s", filter.Requires, DeviceList(named))
}

// warnings lists what was asked for and is left out, which matters when the run goes on without it.
func (l *local) warnings(plan Plan) []string {
	var warnings []string
	chosen := DeviceFilter{Serials: l.serials, Servers: l.servers}
	devices, errs := l.pool.Devices(), l.pool.Errors()
	anyReady := slices.ContainsFunc(devices, chosen.Matches)
	for _, d := range devices {
		if d.Starting && d.API == 0 && chosen.selects(d) && !l.pool.describing() {
			warnings = append(warnings, fmt.Sprintf("%s is not online yet; waiting for it", d))
		} else if anyReady && !d.Ready() && !d.Starting && chosen.selects(d) {
			warnings = append(warnings, d.Problem)
		}
	}
	if !anyReady {
		return warnings
	}
	for _, name := range slices.Sorted(maps.Keys(errs)) {
		warnings = append(warnings, errs[name].Error())
	}
	for _, serial := range l.serials {
		if errs[serial] == nil && !slices.ContainsFunc(devices, func(d Device) bool { return d.Serial == serial }) {
			warnings = append(warnings, serial+" is not connected; it joins the run if it appears")
		}
	}
	for _, sc := range plan.Scenarios {
		if len(plan.Devices) > 0 && !l.all && sc.DeviceID != "" && !slices.Contains(l.serials, sc.DeviceID) {
			warnings = append(warnings, fmt.Sprintf("%s runs on its deviceId, %s, whatever --device says; --android.deviceId overrides it", sc.Job.File, sc.DeviceID))
		}
	}
	return warnings
}
