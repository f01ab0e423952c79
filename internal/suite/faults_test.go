package suite_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

const noRestart = "\nrestartOnAnotherDevice: false"

func losing(rack *Rack, serial string) *Rack {
	rack.OnMark(func(p *sim.Phone, _ string) sim.Fault {
		if p.Serial() == serial {
			return unplug(p)
		}
		return sim.Fault{}
	})
	return rack
}

func TestALostDevicesScenarioStartsOverOnAnother(t *testing.T) {
	t.Parallel()
	exit, results := run(t, suite.Plan{Scenarios: Marks(t, "x", "y", "z"), Devices: all}, losing(NewRack(t, Phones("a", "b")...), "a"))
	assert.Equal(t, suite.ExitPassed, exit)
	require.Equal(t, []string{"x passed @a @b", "y passed @b", "z passed @b"}, Brief(results))
	assert.Equal(t, event.CauseDevice, results[0].Attempts[0].Failure.Cause)
}

func TestAScenarioThatForbidsARestartRunsOnce(t *testing.T) {
	t.Parallel()
	rack := losing(NewRack(t, Phones("a", "b")...), "a")
	exit, results := run(t, suite.Plan{Scenarios: Marks(t, "buy"+noRestart, "y"), Devices: all, Retry: 2}, rack)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Equal(t, []string{"buy errored @a", "y passed @b"}, Brief(results))
	assert.Equal(t, 1, rack.Count("buy"))
}

func TestItStillMovesIfNoStepHadBegun(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("a", "b")...)
	rack.Phones[0].Intercept(func(string) sim.Fault { return unplug(rack.Phones[0]) })
	_, results := run(t, suite.Plan{Scenarios: Marks(t, "buy"+noRestart), Devices: all}, rack)
	assert.Equal(t, []string{"buy passed @a @b"}, Brief(results))
	assert.Equal(t, []string{"buy@b"}, rack.Marks())
}

func TestTheOnlyDeviceStaysAwayOrHangs(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*sim.Phone) sim.Fault{
		"unplugged": unplug,
		"frozen":    func(p *sim.Phone) sim.Fault { p.Freeze(); return sim.Fault{Hang: true} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rack := NewRack(t, Phones("a")...)
			rack.OnMark(func(p *sim.Phone, _ string) sim.Fault { return fault(p) })
			host := hostOf(t, rack)
			host.Stage.Device.HangTimeout = time.Second
			exit, results := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x", "y")}, host).end(t)
			assert.Equal(t, suite.ExitUnreachable, exit)
			require.Equal(t, []string{"x errored @a", "y errored"}, Brief(results))
			assert.Contains(t, results[1].Failure.Message, "a was set aside")
		})
	}
}

func TestADeviceThatComesBackIsUsedAgain(t *testing.T) {
	t.Parallel()
	const serial = "phone.test:5555"
	for name, c := range map[string]struct{ leave, back func(*Rack) }{
		"cable":      {func(r *Rack) { r.Phones[0].Unplug() }, func(r *Rack) { r.Phones[0].Replug() }},
		"adb server": {func(r *Rack) { r.Stop() }, func(r *Rack) { r.Resume() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rack := NewRack(t, sim.PhoneOptions{Serial: serial, Remote: true})
			rack.OnMark(func(*sim.Phone, string) sim.Fault {
				if len(rack.Marks()) == 1 {
					c.leave(rack)
				}
				return sim.Fault{}
			})
			tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x", "y"), Devices: []string{serial}, Grace: patient}, hostOf(t, rack))
			Await(t, "setting aside", func() bool { return tr.Said("is set aside") })
			c.back(rack)
			exit, _ := tr.end(t)
			assert.Equal(t, suite.ExitPassed, exit)
			assert.Equal(t, []string{"x@" + serial, "x@" + serial, "y@" + serial}, rack.Marks())
		})
	}
}

func TestAScenarioThatKillsDevicesIsGivenUp(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("a", "b", "c", "d", "e")...)
	rack.OnMark(func(p *sim.Phone, _ string) sim.Fault { return unplug(p) })
	_, results := run(t, suite.Plan{Scenarios: Marks(t, "killer"), Devices: all}, rack)
	assert.Equal(t, []string{"killer errored @a @b @c @d"}, Brief(results))
}

func TestAScenarioWaitsForAnotherDeviceRatherThanGoBackToOneItLost(t *testing.T) {
	t.Parallel()
	rack, gate := NewRack(t, Phones("a", "b")...), make(chan struct{})
	rack.OnMark(func(p *sim.Phone, _ string) sim.Fault {
		if p.Serial() == "a" {
			return unplug(p)
		}
		return hold(t, gate)
	})
	tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x", "y"), Devices: all}, hostOf(t, rack))
	Await(t, "setting aside", func() bool { return tr.Said("a is set aside") })
	rack.Phones[0].Replug()
	Await(t, "its return", func() bool { return tr.Said("a is back") })
	close(gate)
	_, results := tr.end(t)
	assert.Equal(t, []string{"x passed @a @b", "y passed @b"}, Brief(results))
}

func TestAnInterruptedRunGivesEveryScenarioAResult(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	rack := NewRack(t, Phones("a")...)
	rack.OnMark(func(_ *sim.Phone, name string) sim.Fault {
		if name == "y" {
			interrupt()
		}
		return sim.Fault{Hang: name == "y"}
	})
	exit, results := start(ctx, suite.Plan{Scenarios: Marks(t, "x", "y", "z"), Retry: 1}, hostOf(t, rack)).end(t)
	assert.Equal(t, suite.ExitInterrupted, exit)
	assert.Equal(t, []string{"x passed @a", "y interrupted @a", "z interrupted"}, Brief(results))
}

func TestTwoRunsWaitForEachOtherOnADevice(t *testing.T) {
	t.Parallel()
	rack, gate := NewRack(t, Phones("a")...), make(chan struct{})
	rack.OnMark(func(*sim.Phone, string) sim.Fault { return hold(t, gate) })
	host := hostOf(t, rack)
	first := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x", "y")}, host)
	Await(t, "the first run", func() bool { return rack.Count("x") == 1 })
	second := start(t.Context(), suite.Plan{Scenarios: Marks(t, "z")}, Host(host.LockDir, strings.Replace(rack.Addr(), "127.0.0.1", "localhost", 1)))
	Await(t, "the notice", func() bool { return second.Said("a is in use by another droidscene run") })
	close(gate)
	assert.Equal(t, []int{0, 0}, []int{<-first.exit, <-second.exit})
	assert.Equal(t, []string{"x@a", "y@a", "z@a"}, rack.Marks())
}

func TestTwoRunsThatNeedEachOthersDevicesBothEnd(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("a", "b")...)
	host := hostOf(t, rack)
	plan := suite.Plan{Scenarios: Marks(t, "x", "y", "z"), EachDevice: true}
	first, second := start(t.Context(), plan, host), start(t.Context(), plan, host)
	assert.Equal(t, []int{0, 0}, []int{<-first.exit, <-second.exit})
	assert.Len(t, rack.Marks(), 12)
}
