package fleet

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

func TestAFarmEndsAsALocalRunDoes(t *testing.T) {
	t.Parallel()
	newRack := func(t *testing.T) *Rack {
		rack := NewRack(t, Phones("a")...)
		rack.OnMark(func(_ *sim.Phone, name string) (fault sim.Fault) {
			if name == "bad" || name == "flaky" && rack.Count(name) == 1 {
				fault.Exit = 1
			}
			return fault
		})
		return rack
	}
	for name, plan := range map[string]suite.Plan{
		"retries":     {Scenarios: Marks(t, "x", "flaky", "bad", "y"), Retry: 1},
		"fail fast":   {Scenarios: Marks(t, "x", "bad", "y"), FailFast: true},
		"setup":       {Scenarios: Marks(t, "x", "y"), Setup: Marks(t, "setup")[0]},
		"setup fails": {Scenarios: Marks(t, "x", "y"), Setup: Marks(t, "bad")[0]},
		"repeat":      {Scenarios: Marks(t, "flaky", "y"), Repeat: 2},
		"each device": {Scenarios: Marks(t, "x", "y"), EachDevice: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, near, far := newNATS(t, longLease), newRack(t), newRack(t)
			h.worker("w", far)
			exit, results := h.submit(plan).end(t)

			var local Record
			plan.Events = local.Sink
			assert.Equal(t, suite.ExitStatus(suite.Run(t.Context(), plan, Host(t.TempDir(), near.Addr()))), exit)
			assert.Equal(t, Brief(local.Results(t)), Brief(results))
			assert.Equal(t, near.Marks(), far.Marks())
			assert.Equal(t, event.Device{Serial: "a", Host: "w", Model: "Sim Phone", Release: "14", API: 34}, results[0].Attempts[0].Device)
			assert.Empty(t, h.streams(), "a finished run leaves nothing")
		})
	}
}

func TestScenariosGoToTheDevicesThatTheyAskFor(t *testing.T) {
	t.Parallel()
	h, one, two := newNATS(t, longLease), NewRack(t, Phones("a", "b")...), NewRack(t, sim.PhoneOptions{Serial: "a", API: 29})
	h.worker("one", one)
	h.worker("two", two)
	scenarios := Marks(t, "old\nrequires: {maxApi: 30}", "pinned\nandroid: {deviceId: b}", "new\nrequires: {minApi: 36}", "absent\nandroid: {deviceId: zz}")
	tr := h.submit(suite.Plan{Scenarios: scenarios, Grace: 2 * time.Second, Concurrent: 1})
	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Equal(t, []string{"pinned@b"}, one.Marks())
	assert.Equal(t, []string{"old@a"}, two.Marks())
	assert.Equal(t, 1, tr.Peak())
	assert.Contains(t, results[2].Failure.Message, "no worker has a device with API 36 or later; they offer a on one (Sim Phone, Android 14, API 34)")
	assert.Contains(t, results[3].Failure.Message, "no worker has a device zz")
}

func TestAScenarioGoesToTheWorkerThatCanReplayIt(t *testing.T) {
	t.Parallel()
	h, phone, tablet := newNATS(t, time.Minute), NewRack(t, sim.PhoneOptions{Serial: "a", Model: "Phone"}), NewRack(t, sim.PhoneOptions{Serial: "b", Model: "Tablet"})
	h.worker("one", phone)
	h.worker("two", tablet)
	scenarios := Marks(t, "x", "y", "z")
	exit, _ := h.submit(suite.Plan{Scenarios: scenarios, RunDir: CachedFor(t, scenarios, "Tablet", "Tablet", "Phone")}).end(t)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.Equal(t, []string{"z@a"}, phone.Marks())
	assert.Equal(t, []string{"x@b", "y@b"}, tablet.Marks())
}

func TestAWorkerOffersAPhoneWithTwoSerialsOnce(t *testing.T) {
	t.Parallel()
	h, rack := newNATS(t, longLease), NewRack(t, Phones("usb")...)
	rack.AddAlias(rack.Phones[0], "192.0.2.7:5555")
	h.worker("w", rack)
	_, results := h.submit(suite.Plan{Scenarios: Marks(t, "x", "y", "z")}).end(t)
	assert.Equal(t, []string{"x passed @usb", "y passed @usb", "z passed @usb"}, Brief(results))
	_, results = h.submit(suite.Plan{Scenarios: Marks(t, "x"), EachDevice: true}).end(t)
	assert.Len(t, results, 1)
}

func TestARunSaysWhatTheFarmLacks(t *testing.T) {
	t.Parallel()
	for want, h := range map[string]*natsServer{
		"no worker answered":                 newNATS(t, longLease),
		"start nats-server with --jetstream": newNATS(t, longLease, func(o *server.Options) { o.JetStream = false }),
	} {
		exit, results := h.submit(suite.Plan{Scenarios: Marks(t, "x"), Grace: time.Millisecond}).end(t)
		assert.Equal(t, suite.ExitUnreachable, exit)
		assert.Contains(t, results[0].Failure.Message, want)
	}
}

func TestAKilledWorkersScenarioIsRedeliveredUnlessItForbidsThat(t *testing.T) {
	t.Parallel()
	h, doomed, spare := newNATS(t, shortLease), hanging(NewRack(t, Phones("a", "b")...)), NewRack(t, Phones("c")...)
	kill := h.process("doomed", doomed, nil)
	tr := h.submit(suite.Plan{Scenarios: Marks(t, "browse", "buy"+noRestart)})
	awaitMarks(t, doomed, 2)
	h.process("spare", spare, nil)
	kill()
	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Equal(t, []string{"browse@c"}, spare.Marks())
	assert.Equal(t, event.Passed, results[0].Status)
	assert.False(t, results[0].Flaky)
	assert.Equal(t, &event.Failure{Cause: event.CauseDevice, Message: "worker doomed stopped answering"}, results[1].Failure)
}

func TestARunEndsWhenTheLastSuitableWorkerDies(t *testing.T) {
	t.Parallel()
	h, doomed := newNATS(t, shortLease), hanging(NewRack(t, sim.PhoneOptions{Serial: "a", API: 29}))
	kill := h.process("doomed", doomed, nil)
	h.worker("other", NewRack(t, Phones("b")...))
	tr := h.submit(suite.Plan{Scenarios: Marks(t, "x\nrequires: {api: 29}", "y\nrequires: {api: 29}"), Grace: 2 * time.Second})
	awaitMarks(t, doomed, 1)
	kill()
	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	require.Equal(t, []string{"x errored @a", "y errored"}, Brief(results))
	assert.Contains(t, results[1].Failure.Message, "worker doomed, which had a, is gone")
}

func TestAWorkerThatIsStoppedHandsItsScenarioBack(t *testing.T) {
	t.Parallel()
	h, first := newNATS(t, longLease), hanging(NewRack(t, Phones("a")...))
	stop := h.worker("first", first)
	tr := h.submit(suite.Plan{Scenarios: Marks(t, "x")})
	awaitMarks(t, first, 1)
	stop()
	h.worker("second", NewRack(t, Phones("b")...))
	_, results := tr.end(t)
	require.Equal(t, []string{"x passed @a @b"}, Brief(results))
	assert.Equal(t, "worker first was stopped", results[0].Attempts[0].Failure.Message)
}

func TestAnInterruptCancelsTheJobs(t *testing.T) {
	t.Parallel()
	h, rack := newNATS(t, longLease), hanging(NewRack(t, Phones("a")...))
	h.worker("w", rack)
	ctx, interrupt := context.WithCancel(t.Context())
	tr := submit(ctx, suite.Plan{Scenarios: Marks(t, "x", "y")}, Submission{Link: h.link})
	awaitMarks(t, rack, 1)
	interrupt()
	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitInterrupted, exit)
	assert.Equal(t, []string{"x interrupted @a", "y interrupted"}, Brief(results))
	assert.Empty(t, h.streams())

	rack.OnMark(nil)
	exit, _ = h.submit(suite.Plan{Scenarios: Marks(t, "next")}).end(t)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.Equal(t, []string{"x@a", "next@a"}, rack.Marks())
}

func TestAnOutageLongerThanALeaseRestartsNothing(t *testing.T) {
	t.Parallel()
	h, rack, back := newNATS(t, shortLease), NewRack(t, Phones("a", "b")...), make(chan struct{})
	rack.OnMark(func(*sim.Phone, string) sim.Fault { <-back; return sim.Fault{} })
	h.worker("w", rack)
	tr := h.submit(suite.Plan{Scenarios: Marks(t, "x")})
	awaitMarks(t, rack, 1)
	h.stop()
	time.Sleep(shortLease + time.Second)
	h.start()
	time.Sleep(time.Second) // the idle phone may be handed the overdue ticket
	close(back)
	exit, _ := tr.end(t)
	assert.Equal(t, suite.ExitPassed, exit)
	assert.Len(t, rack.Marks(), 1)
}

func TestARunEndsIfNATSComesBackEmpty(t *testing.T) {
	t.Parallel()
	h, rack := newNATS(t, shortLease), hanging(NewRack(t, Phones("a")...))
	empty := t.TempDir()
	h.worker("w", rack)
	tr := h.submit(suite.Plan{Scenarios: Marks(t, "x", "y")})
	awaitMarks(t, rack, 1)
	h.stop()
	h.options.StoreDir = empty
	h.start()
	defer h.stop()
	exit, results := tr.end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Equal(t, []string{"x errored @a", "y errored"}, Brief(results))
}

func TestAWorkerCleansUpAfterAKilledRun(t *testing.T) {
	t.Parallel()
	h := newNATS(t, longLease)
	r := &run{conn: h.conn(), id: runID(strings.Repeat("A", 26))}
	require.NoError(t, r.open(t.Context(), nil))
	r.stopHeartbeat()
	require.NoError(t, newCache(r.conn, nil).Update(t.Context(), "kept", func([]byte) ([]byte, error) { return []byte("x"), nil }))
	require.Len(t, h.streams(), 5)

	w := &worker{conn: h.conn(), runs: []*remoteRun{newRemoteRun(r.conn, r.id)}}
	var silentFor map[runID]int
	for range abandonedAfter {
		silentFor = w.removeAbandoned(t.Context(), silentFor)
	}
	require.Len(t, h.streams(), 5, "the run is still alive")
	for range heartbeatsPerLease {
		w.countMissedHeartbeats()
	}
	for range abandonedAfter {
		silentFor = w.removeAbandoned(t.Context(), silentFor)
	}
	assert.ElementsMatch(t, []string{"KV_droidscene_cache", "OBJ_droidscene_cache"}, h.streams())
}
