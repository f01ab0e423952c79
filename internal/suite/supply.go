package suite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/event"
)

// SetDevices tells the board of all devices, those in trouble too.
func (b *Board) SetDevices(devices []Device) {
	ready := map[string]bool{}
	for _, d := range devices {
		ready[d.Key()] = d.Ready()
	}
	if slices.ContainsFunc(b.devices, func(d Device) bool { return d.Ready() && !ready[d.Key()] }) {
		b.Expect()
	}
	b.devices = devices
	for _, d := range devices {
		if d.Ready() && !b.seen[d.Key()] {
			b.seen[d.Key()] = true
			b.spread(d)
		}
	}
	if !b.launched {
		b.longestFirst()
	}
}

// Expect gives missing devices the plan's grace time, from now, to turn up.
func (b *Board) Expect() { b.patient = time.Now().Add(b.plan.Grace) }

// spread gives a new device its own job for each scenario, under EachDevice.
func (b *Board) spread(d Device) {
	if !b.plan.EachDevice {
		return
	}
	own := Want{Key: d.Key(), Serials: []string{d.Serial}}
	for i, sc := range b.plan.Scenarios {
		if b.site.Want(sc).Takes(d) {
			b.placed[i] = true
			b.add(sc, b.queueFor(own), d.Serial)
		}
	}
}

// owed calls f for each job that EachDevice has yet to make for want of its
// device: one that was named and never came, or any at all.
func (b *Board) owed(f func(scenario int, w Want)) {
	if !b.plan.EachDevice {
		return
	}
	for i, sc := range b.plan.Scenarios {
		want, covered := b.site.Want(sc), b.placed[i]
		for _, serial := range want.Serials {
			one := want
			one.Serials = []string{serial}
			if !slices.ContainsFunc(b.devices, func(d Device) bool { return one.names(d) && b.seen[d.Key()] }) {
				covered = true
				f(i, one)
			}
		}
		if !covered {
			f(i, want)
		}
	}
}

// closeEntries makes the owed jobs, so that they get a result, and none after them.
func (b *Board) closeEntries() {
	b.owed(func(i int, w Want) {
		b.add(b.plan.Scenarios[i], b.queueFor(w), strings.Join(w.Serials, ","))
	})
	b.plan.EachDevice = false
}

// Settle reports whether the run is over. Call it after each change and as time
// passes: when nothing runs and no device is left for the waiting jobs, it ends them.
func (b *Board) Settle() bool {
	patient := time.Now().Before(b.patient)
	hopeful, stranded := len(b.running) > 0, false
	var unserved []*Queue
	for _, q := range b.Queues() {
		switch {
		case len(q.waiting) == 0:
		case b.served(q.Want):
			hopeful, q.warned = true, false
		default:
			stranded, unserved = true, append(unserved, q)
		}
	}
	if !hopeful {
		b.owed(func(_ int, w Want) { stranded, hopeful = true, hopeful || b.served(w) })
	}
	if hopeful && !patient {
		for _, q := range unserved {
			if !q.warned {
				q.warned = true
				b.plan.Events.Warn("%s; %s waits for as long as other scenarios run", b.explain(q.Want), describe(q.waiting))
			}
		}
	}
	if hopeful || stranded && patient {
		return false
	}
	b.closeEntries()
	b.endWaiting(func(j *Job) event.Attempt {
		if j.Queue == &b.setups {
			return skipped("no device needed the setup")
		}
		return Unfinished(event.CauseDevice, b.explain(j.Queue.Want))
	})
	return true
}

func (b *Board) served(w Want) bool {
	return slices.ContainsFunc(b.devices, func(d Device) bool { return w.Takes(d) || d.Coming && w.mightTake(d) })
}

// explain says why no device takes a job.
func (b *Board) explain(w Want) string {
	const most = 5
	var troubles []string
	for _, d := range b.devices {
		if w.mightTake(d) && !d.Ready() && len(troubles) < most && !slices.Contains(troubles, d.Trouble) {
			troubles = append(troubles, d.Trouble)
		}
	}
	if len(troubles) == 0 {
		return b.site.Missing(w)
	}
	return strings.Join(troubles, "; ")
}

func describe(jobs []*Job) string {
	if len(jobs) == 1 {
		return jobs[0].File
	}
	return fmt.Sprintf("%s, with %d more,", jobs[0].File, len(jobs)-1)
}
