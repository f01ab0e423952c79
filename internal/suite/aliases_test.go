package suite_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

const (
	overWiFi = "192.0.2.7:5555"
	byMDNS   = "adb-other-aB3dE9._adb-tls-connect._tcp"
)

func phoneWithThreeSerials(t *testing.T) *Rack {
	rack := NewRack(t, Phones("usb")...)
	rack.AddAlias(rack.Phones[0], overWiFi)
	rack.AddAlias(rack.Phones[0], byMDNS)
	return rack
}

func TestOnePhoneIsOneDevice(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		plan suite.Plan
		want []string
	}{
		"all":         {suite.Plan{Scenarios: Marks(t, "x", "y"), Devices: all}, []string{"x passed @usb", "y passed @usb"}},
		"each device": {suite.Plan{Scenarios: Marks(t, "x"), EachDevice: true}, []string{"x passed @usb"}},
		"no choice":   {suite.Plan{Scenarios: Marks(t, "x")}, []string{"x passed @usb"}},
		"one serial":  {suite.Plan{Scenarios: Marks(t, "x"), Devices: []string{overWiFi}}, []string{"x passed @" + overWiFi}},
		"a pin, and one setup": {
			suite.Plan{Scenarios: Marks(t, "x\nandroid: {deviceId: '"+overWiFi+"'}", "y"), Setup: Marks(t, "setup")[0], Devices: all},
			[]string{"setup passed @usb", "x passed @" + overWiFi, "y passed @usb"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rack := phoneWithThreeSerials(t)
			tr := start(t.Context(), c.plan, hostOf(t, rack))
			_, results := tr.end(t)
			assert.Equal(t, c.want, Brief(results))
			assert.Equal(t, 1, tr.Peak())
			assert.False(t, tr.Said("in use"))
			assert.Empty(t, rack.Phones[0].Facts().Files)
		})
	}
}

func TestOneEmulatorOnTwoPortsIsOneDevice(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("emulator-5554", "emulator-5558")...)
	rack.AddAlias(rack.Phones[0], "emulator-5556")
	_, results := run(t, suite.Plan{Scenarios: Marks(t, "x"), EachDevice: true}, rack)
	assert.Equal(t, []string{"x passed @emulator-5554", "x passed @emulator-5558"}, Brief(results))
}

func TestPhonesThatShareASerialNumberAreStillTwo(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("192.0.2.7:5555", "192.0.2.8:5555")...)
	for _, p := range rack.Phones {
		p.FailNth("getprop ro.serialno", 0, sim.Fault{Stdout: "0123456789ABCDEF\n"})
	}
	exit, _ := run(t, suite.Plan{Scenarios: Marks(t, "x"), EachDevice: true}, rack)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.ElementsMatch(t, []string{"x@192.0.2.7:5555", "x@192.0.2.8:5555"}, rack.Marks())
	assert.Contains(t, rack.Phones[0].Facts().Commands[1], ".mark.")
}

func TestASerialThatAppearsLaterIsNoSecondDevice(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("usb")...)
	rack.OnMark(func(p *sim.Phone, name string) sim.Fault {
		if name == "x" {
			before := len(p.Facts().Commands)
			rack.AddAlias(p, overWiFi)
			Await(t, "the comparison", func() bool { return len(p.Facts().Commands) >= before+8 })
		}
		return sim.Fault{}
	})
	tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x", "y"), EachDevice: true}, hostOf(t, rack))
	_, results := tr.end(t)
	assert.Equal(t, []string{"x passed @usb", "y passed @usb"}, Brief(results))
}

func TestTwoRunsDoNotShareAPhoneThroughTwoSerials(t *testing.T) {
	t.Parallel()
	rack, gate := phoneWithThreeSerials(t), make(chan struct{})
	rack.OnMark(func(*sim.Phone, string) sim.Fault { return hold(t, gate) })
	host := hostOf(t, rack)
	first := start(t.Context(), suite.Plan{Scenarios: Marks(t, "x"), Devices: []string{"usb"}}, host)
	Await(t, "the first run", func() bool { return rack.Count("x") == 1 })
	second := start(t.Context(), suite.Plan{Scenarios: Marks(t, "y"), Devices: []string{overWiFi}}, host)
	Await(t, "the notice", func() bool { return second.Said("is in use by another droidscene run") })
	close(gate)
	assert.Equal(t, []int{0, 0}, []int{<-first.exit, <-second.exit})
}

func TestACommandLocksAPhoneUnderAllItsSerials(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("usb")...)
	rack.AddAlias(rack.Phones[0], byMDNS)
	server := adb.NewServer(rack.Addr())
	unlock, err := suite.Lock(t.Context(), server, "usb", nil)
	require.NoError(t, err)
	defer unlock()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	_, err = suite.Lock(ctx, server, byMDNS, func(string) { giveUp() })
	assert.ErrorIs(t, err, context.Canceled)
}
