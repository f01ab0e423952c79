package fleet

import (
	"fmt"
	"maps"
	"slices"

	"droidscene/internal/script"
	"droidscene/internal/suite"
)

// A farm is what a run knows of the workers. It is the run's suite.DeviceSource.
type farm struct {
	serials        []string
	setupNeedsHost bool
	workers        map[string]*workerState // by process
}

type workerState struct {
	workerHeartbeat
	missed int // heartbeats since it was last heard
}

func (p *workerState) alive() bool { return !p.Leaving && p.missed < heartbeatsPerLease }

func newFarm(plan suite.Plan) *farm {
	serials, all := suite.ParseDevices(plan.Devices)
	if all {
		serials = nil
	}
	return &farm{serials: serials, setupNeedsHost: plan.Setup != nil && len(plan.Setup.HostSteps) > 0, workers: map[string]*workerState{}}
}

func (f *farm) Filter(sc *script.Scenario) suite.DeviceFilter {
	filter := suite.FilterOf(sc, f.serials)
	filter.AllowHost = len(sc.HostSteps) > 0 || f.setupNeedsHost
	return filter
}

func (f *farm) Missing(w suite.DeviceFilter) string {
	devices := slices.DeleteFunc(f.devices(), func(d suite.Device) bool { return !d.Ready() })
	switch {
	case len(f.workers) == 0:
		return "no worker answered; start `droidscene worker --nats URL` on a host with devices"
	case len(devices) == 0:
		return fmt.Sprintf("no worker has a %s; they offer none", w)
	}
	return fmt.Sprintf("no worker has a %s; they offer %s", w, suite.DeviceList(devices))
}

// devices lists all that were offered. Those of a dead worker stay, with a Problem.
func (f *farm) devices() []suite.Device {
	byKey := map[string]suite.Device{}
	for _, p := range f.workers {
		for _, d := range p.Devices {
			if !p.alive() {
				d.Problem, d.Starting = fmt.Sprintf("no worker has a suitable device now: worker %s, which had %s, is gone", p.Worker, d.Serial), false
			}
			if other, twice := byKey[d.Key()]; !twice || p.alive() && !other.Ready() {
				byKey[d.Key()] = d
			}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), suite.CompareDevices)
}
