package suite_test

import (
	"context"
	"testing"
	"time"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

var all = []string{"all"}

// patient is a grace time for tests in which the device does come.
const patient = time.Minute

// A testRun is a run under way.
type testRun struct {
	Record
	exit chan int
	err  error
}

func hostOf(t *testing.T, racks ...*Rack) suite.Host {
	var addresses []string
	for _, rack := range racks {
		addresses = append(addresses, rack.Addr())
	}
	return Host(t.TempDir(), addresses...)
}

func start(ctx context.Context, plan suite.Plan, host suite.Host) *testRun {
	tr := &testRun{exit: make(chan int, 1)}
	if plan.Events = tr.Sink; plan.Grace == 0 {
		plan.Grace = 50 * time.Millisecond
	}
	go func() {
		var summary event.Summary
		summary, tr.err = suite.Run(ctx, plan, host)
		tr.exit <- suite.ExitStatus(summary, tr.err)
	}()
	return tr
}

func (tr *testRun) end(t *testing.T) (exit int, results []event.Result) {
	t.Helper()
	exit = <-tr.exit
	return exit, tr.Results(t)
}

func run(t *testing.T, plan suite.Plan, racks ...*Rack) (exit int, results []event.Result) {
	t.Helper()
	return start(t.Context(), plan, hostOf(t, racks...)).end(t)
}

// unplug pulls the cable as the mark arrives.
func unplug(p *sim.Phone) sim.Fault {
	p.Unplug()
	return sim.Fault{}
}

// hold keeps a mark from being answered until the gate is closed.
func hold(t *testing.T, gate <-chan struct{}) sim.Fault {
	select {
	case <-gate:
	case <-t.Context().Done():
	}
	return sim.Fault{}
}

func failIf(condition bool) sim.Fault {
	if condition {
		return sim.Fault{Exit: 1}
	}
	return sim.Fault{}
}
