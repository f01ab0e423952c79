package suite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/event"
)

// SetDevices tells the scheduler of all devices, unusable ones too.
func (s *Scheduler) SetDevices(devices []Device) {
	ready := map[string]bool{}
	for _, d := range devices {
		ready[d.Key()] = d.Ready()
	}
	if slices.ContainsFunc(s.devices, func(d Device) bool { return d.Ready() && !ready[d.Key()] }) {
		s.ExtendWait()
	}
	s.devices = devices
	for _, d := range devices {
		if d.Ready() && !s.seen[d.Key()] {
			s.seen[d.Key()] = true
			s.addJobsFor(d)
		}
	}
	if !s.orderFixed {
		s.orderSharedQueues()
	}
}

// ExtendWait gives missing devices the plan's grace time, from now, to turn up.
func (s *Scheduler) ExtendWait() { s.waitUntil = time.Now().Add(s.plan.Grace) }

// addJobsFor gives a new phone its own job for each scenario, under EachDevice.
func (s *Scheduler) addJobsFor(d Device) {
	if !s.plan.EachDevice {
		return
	}
	own := DeviceFilter{Key: d.Key(), Serials: []string{d.Serial}}
	for i, sc := range s.scenarios {
		if s.source.Filter(sc.Scenario).Matches(d) && !s.assigned[i][d.Phone] {
			if s.assigned[i] == nil {
				s.assigned[i] = map[string]bool{}
			}
			s.assigned[i][d.Phone] = true
			s.add(sc, s.queueFor(own), d.Serial)
		}
	}
}

// forEachUnassigned calls f for each job that EachDevice has yet to make for lack of its
// device: one that was named and never came, or any at all.
func (s *Scheduler) forEachUnassigned(f func(scenario int, filter DeviceFilter)) {
	if !s.plan.EachDevice {
		return
	}
	for i, sc := range s.scenarios {
		filter, covered := s.source.Filter(sc.Scenario), len(s.assigned[i]) > 0
		for _, serial := range filter.Serials {
			one := filter
			one.Serials = []string{serial}
			if !slices.ContainsFunc(s.devices, func(d Device) bool { return one.selects(d) && s.seen[d.Key()] }) {
				covered = true
				f(i, one)
			}
		}
		if !covered {
			f(i, filter)
		}
	}
}

// addUnassignedJobs makes those jobs, so that they get a result, and none after them.
func (s *Scheduler) addUnassignedJobs() {
	s.forEachUnassigned(func(i int, filter DeviceFilter) {
		s.add(s.scenarios[i], s.queueFor(filter), strings.Join(filter.Serials, ","))
	})
	s.plan.EachDevice = false
}

// Done reports whether the run is over. Call it after each change and as time
// passes: when nothing runs and no device is left for the waiting jobs, it ends them.
func (s *Scheduler) Done() bool {
	inGrace := time.Now().Before(s.waitUntil)
	progressing, blocked := len(s.running) > 0, false
	var unmatched []*Queue
	for _, q := range s.Queues() {
		switch {
		case len(q.waiting) == 0:
		case s.hasDevice(q.Filter):
			progressing, q.warned = true, false
		default:
			blocked, unmatched = true, append(unmatched, q)
		}
	}
	if !progressing {
		s.forEachUnassigned(func(_ int, filter DeviceFilter) { blocked, progressing = true, progressing || s.hasDevice(filter) })
	}
	if progressing && !inGrace {
		for _, q := range unmatched {
			if !q.warned {
				q.warned = true
				s.plan.Events.Warn("%s; %s waits for as long as other scenarios run", s.explain(q.Filter), describe(q.waiting))
			}
		}
	}
	if progressing || blocked && inGrace {
		return false
	}
	s.addUnassignedJobs()
	s.endWaiting(func(j *Job) event.Attempt {
		if j.Queue == &s.setups {
			return skipped("no device needed the setup")
		}
		return Unfinished(event.CauseDevice, s.explain(j.Queue.Filter))
	})
	return true
}

func (s *Scheduler) hasDevice(filter DeviceFilter) bool {
	return slices.ContainsFunc(s.devices, func(d Device) bool { return filter.Matches(d) || d.Starting && filter.mightMatch(d) })
}

// explain says why no device takes a job.
func (s *Scheduler) explain(filter DeviceFilter) string {
	const most = 5
	var problems []string
	for _, d := range s.devices {
		if filter.mightMatch(d) && !d.Ready() && len(problems) < most && !slices.Contains(problems, d.Problem) {
			problems = append(problems, d.Problem)
		}
	}
	if len(problems) == 0 {
		return s.source.Missing(filter)
	}
	return strings.Join(problems, "; ")
}

func describe(jobs []*Job) string {
	if len(jobs) == 1 {
		return jobs[0].File
	}
	return fmt.Sprintf("%s, with %d more,", jobs[0].File, len(jobs)-1)
}
