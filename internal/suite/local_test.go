package suite_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

func TestWithoutAUsableDeviceEveryScenarioSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		phones   []sim.PhoneOptions
		devices  []string
		scenario string
		want     []string
	}{
		"none":           {want: []string{"no device"}},
		"none of all":    {devices: all, want: []string{"no device"}},
		"unauthorized":   {phones: []sim.PhoneOptions{{Serial: "a", State: "unauthorized"}}, want: []string{"USB debugging"}},
		"unknown serial": {phones: Phones("a"), devices: []string{"zz"}, want: []string{"zz"}},
		"unknown pin":    {phones: Phones("a"), scenario: "android: {deviceId: zz}", want: []string{"zz"}},
		"requirement":    {phones: Phones("a"), scenario: "requires: {minApi: 36}", want: []string{"API 36 or later", "API 34"}},
		"connected but offline": {
			phones: []sim.PhoneOptions{{Serial: "phone.test:5555", Remote: true, State: "offline"}}, devices: []string{"phone.test:5555"},
			want: []string{"phone.test:5555", "offline"},
		},
	} {
		for _, each := range []bool{false, true} {
			t.Run(fmt.Sprint(name, each), func(t *testing.T) {
				t.Parallel()
				rack := NewRack(t, c.phones...)
				exit, results := run(t, suite.Plan{Scenarios: Marks(t, "x\n"+c.scenario, "y\n"+c.scenario), Devices: c.devices, EachDevice: each}, rack)
				assert.Equal(t, suite.ExitUnreachable, exit)
				require.Equal(t, []string{"x errored", "y errored"}, Brief(results))
				for _, want := range c.want {
					assert.Contains(t, results[1].Failure.Message, want)
				}
				assert.Empty(t, rack.Marks())
			})
		}
	}
}

func TestSeveralDevicesNeedAChoice(t *testing.T) {
	t.Parallel()
	for _, racks := range [][]*Rack{
		{NewRack(t, Phones("a", "b")...)},
		{NewRack(t, Phones("a")...), NewRack(t, Phones("a")...)},
	} {
		tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x")}, hostOf(t, racks...))
		assert.Equal(t, suite.ExitUsage, <-tr.exit)
		assert.ErrorContains(t, tr.err, "--device")
		assert.Empty(t, tr.Events())
	}
}

func TestWhoChoosesTheDevice(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		androidSerial, scenario, want string
		devices                       []string
	}{
		"ANDROID_SERIAL":     {androidSerial: "b", want: "x@b"},
		"the flag beats it":  {androidSerial: "b", devices: []string{" c ,"}, want: "x@c"},
		"a pin beats both":   {androidSerial: "b", devices: []string{"c"}, scenario: "android: {deviceId: a}", want: "x@a"},
		"a pin is a choice":  {scenario: "android: {deviceId: c}", want: "x@c"},
		"a requirement":      {devices: []string{"ALL"}, scenario: "requires: {maxApi: 30}", want: "x@c"},
		"one of a list":      {devices: []string{"gone,b"}, want: "x@b"},
		"a network serial":   {devices: []string{"phone.test:5555"}, want: "x@phone.test:5555"},
		"a pin on a network": {scenario: "android: {deviceId: phone.test:5555}", want: "x@phone.test:5555"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rack := NewRack(t, append(Phones("a", "b"), sim.PhoneOptions{Serial: "c", API: 29}, sim.PhoneOptions{Serial: "phone.test:5555", Remote: true})...)
			host := hostOf(t, rack)
			host.Servers[0].Serial = c.androidSerial
			exit, _ := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x\n"+c.scenario), Devices: c.devices}, host).end(t)
			assert.Equal(t, suite.ExitPassed, exit)
			assert.Equal(t, []string{c.want}, rack.Marks())
		})
	}
}

func TestAScenarioMayNameItsOwnServer(t *testing.T) {
	t.Parallel()
	usual, own := NewRack(t, Phones("a")...), NewRack(t, Phones("b")...)
	host, port, _ := net.SplitHostPort(own.Addr())
	exit, _ := run(t, suite.Plan{Scenarios: Marks(t, "x", fmt.Sprintf("y\nandroid: {remoteAdbHost: %s, remoteAdbPort: %s}", host, port))}, usual)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.Equal(t, []string{"x@a"}, usual.Marks())
	assert.Equal(t, []string{"y@b"}, own.Marks())
}

func TestEachDevice(t *testing.T) {
	t.Parallel()
	one, two := NewRack(t, Phones("a", "b")...), NewRack(t, sim.PhoneOptions{Serial: "a", API: 29})
	scenarios := Marks(t, "any", "pinned\nandroid: {deviceId: b}", "old\nrequires: {maxApi: 30}")
	exit, results := run(t, suite.Plan{Scenarios: scenarios, EachDevice: true}, one, two)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.ElementsMatch(t, []string{"any@a", "any@b", "pinned@b"}, one.Marks())
	assert.Equal(t, []string{"any@a", "old@a"}, two.Marks())
	for _, result := range results {
		device := result.Attempts[0].Device
		assert.Equal(t, device.Serial, result.Job.Serial)
		assert.Equal(t, map[int]string{34: one.Addr(), 29: two.Addr()}[device.API], device.Host)
	}
}

func TestEachDeviceGivesAResultForADeviceThatNeverCame(t *testing.T) {
	t.Parallel()
	exit, results := run(t, suite.Plan{Scenarios: Marks(t, "x"), Devices: []string{"a,gone"}, EachDevice: true}, NewRack(t, Phones("a")...))
	assert.Equal(t, suite.ExitUnreachable, exit)
	require.Equal(t, []string{"x passed @a", "x errored"}, Brief(results))
	assert.Equal(t, "gone", results[1].Job.Serial)
	assert.Equal(t, event.CauseDevice, results[1].Failure.Cause)
}

func TestABootingEmulatorIsWaitedFor(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, sim.PhoneOptions{Serial: "emulator-5554", State: "offline"})
	tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x")}, hostOf(t, rack))
	Await(t, "the notice", func() bool { return tr.Said("not online yet") })
	rack.Phones[0].SetState("device")
	_, results := tr.end(t)
	assert.Equal(t, []string{"x passed @emulator-5554"}, Brief(results))
}

func TestADeviceThatAppearsJoinsIn(t *testing.T) {
	t.Parallel()
	for each, want := range map[bool][]string{
		false: {"x passed @a", "y passed @late"},
		true:  {"x passed @a", "y passed @a", "x passed @late", "y passed @late"},
	} {
		rack, joined := NewRack(t, Phones("a")...), make(chan struct{})
		rack.OnMark(func(p *sim.Phone, name string) sim.Fault {
			if p.Serial() == "a" && name == "x" {
				rack.Plug(sim.PhoneOptions{Serial: "late"})
				return hold(t, joined)
			} else if p.Serial() == "late" && name == "y" {
				close(joined)
			}
			return sim.Fault{}
		})
		_, results := run(t, suite.Plan{Scenarios: Marks(t, "x", "y"), Devices: all, EachDevice: each}, rack)
		assert.Equal(t, want, Brief(results))
	}
}

func TestAPhonePluggedInLaterIsLeftAloneUnlessChosen(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("a")...)
	rack.OnMark(func(p *sim.Phone, _ string) sim.Fault {
		rack.Plug(sim.PhoneOptions{Serial: "private"})
		return unplug(p)
	})
	exit, _ := run(t, suite.Plan{Scenarios: Marks(t, "x", "y")}, rack)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Equal(t, []string{"x@a"}, rack.Marks())
}
