package suite_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

// failing fails a scenario named "bad…" always, and one named "flaky…" the first time.
func failing(rack *Rack) *Rack {
	rack.OnMark(func(_ *sim.Phone, name string) sim.Fault {
		return failIf(strings.HasPrefix(name, "bad") || strings.HasPrefix(name, "flaky") && rack.Count(name) == 1)
	})
	return rack
}

func TestRulesOfARun(t *testing.T) {
	t.Parallel()
	setup := func(name string) *script.Scenario { return Marks(t, name)[0] }
	for name, c := range map[string]struct {
		plan suite.Plan
		exit int
		want []string
	}{
		"nothing to run":  {suite.Plan{}, 0, nil},
		"goes on":         {suite.Plan{Scenarios: Marks(t, "bad", "y")}, 1, []string{"bad failed @a", "y passed @a"}},
		"fail fast":       {suite.Plan{Scenarios: Marks(t, "x", "bad", "y"), FailFast: true}, 1, []string{"x passed @a", "bad failed @a", "y skipped"}},
		"flaky":           {suite.Plan{Scenarios: Marks(t, "flaky", "y"), Retry: 2, FailFast: true}, 0, []string{"flaky passed flaky @a @a", "y passed @a"}},
		"retries run out": {suite.Plan{Scenarios: Marks(t, "bad"), Retry: 2}, 1, []string{"bad failed @a @a @a"}},
		"repeat":          {suite.Plan{Scenarios: Marks(t, "flaky", "y"), Repeat: 2}, 1, []string{"flaky #1 failed @a", "y #1 passed @a", "flaky #2 passed @a", "y #2 passed @a"}},
		"repeat on each":  {suite.Plan{Scenarios: Marks(t, "x"), Repeat: 2, EachDevice: true}, 0, []string{"x #1 passed @a", "x #2 passed @a"}},
		"no second buy":   {suite.Plan{Scenarios: Marks(t, "flaky"+noRestart), Retry: 2}, 1, []string{"flaky failed @a"}},
		"1 beats 3":       {suite.Plan{Scenarios: Marks(t, "x\nandroid: {deviceId: gone}", "bad")}, 1, []string{"x errored", "bad failed @a"}},
		"setup":           {suite.Plan{Setup: setup("flaky"), Scenarios: Marks(t, "x"), Retry: 1}, 0, []string{"flaky passed flaky @a @a", "x passed @a"}},
		"setup fails":     {suite.Plan{Setup: setup("bad"), Scenarios: Marks(t, "x")}, 1, []string{"bad failed @a", "x skipped"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exit, results := run(t, c.plan, failing(NewRack(t, Phones("a")...)))
			assert.Equal(t, c.exit, exit)
			assert.Equal(t, c.want, Brief(results))
		})
	}
}

func TestEveryDeviceRunsTheSetupFirst(t *testing.T) {
	t.Parallel()
	rack := NewRack(t, Phones("a", "b")...)
	exit, _ := run(t, suite.Plan{Setup: Marks(t, "setup")[0], Scenarios: Marks(t, "x", "y"), EachDevice: true}, rack)
	assert.Equal(t, suite.ExitPassed, exit)
	for _, on := range []string{"@a", "@b"} {
		marks := slices.DeleteFunc(rack.Marks(), func(mark string) bool { return !strings.HasSuffix(mark, on) })
		assert.Equal(t, []string{"setup" + on, "x" + on, "y" + on}, marks)
	}
}

func TestADeviceLostInItsSetupCostsTheRunNothing(t *testing.T) {
	t.Parallel()
	exit, results := run(t, suite.Plan{Setup: Marks(t, "setup")[0], Scenarios: Marks(t, "x"), Devices: all}, losing(NewRack(t, Phones("a", "b")...), "a"))
	assert.Equal(t, suite.ExitPassed, exit)
	assert.Equal(t, []string{"setup skipped @a", "x passed @b", "setup passed @b"}, Brief(results))
}

func TestConcurrentCapsTheScenariosAtOnce(t *testing.T) {
	t.Parallel()
	tr := start(t.Context(), suite.Plan{Scenarios: Marks(t, Numbered(8)...), Devices: all, Concurrent: 2}, hostOf(t, NewRack(t, Phones("a", "b", "c")...)))
	require.Equal(t, suite.ExitPassed, <-tr.exit)
	assert.Equal(t, 2, tr.Peak())
}

func TestLongestFirstOnlyWhereDevicesShare(t *testing.T) {
	t.Parallel()
	scenarios := Marks(t, "short", "long", "new", "medium")
	for want, serials := range map[string][]string{"new long medium short": {"a", "b"}, "short long new medium": {"a"}} {
		dir := t.TempDir()
		Write(t, dir, "history.json", fmt.Sprintf(`{"version": 1, "scenarios": {%q: {"ms": 10}, %q: {"ms": 9000}, %q: {"ms": 500}}}`,
			suite.FileKey(scenarios[0].Job.File), suite.FileKey(scenarios[1].Job.File), suite.FileKey(scenarios[3].Job.File)))
		tr := start(t.Context(), suite.Plan{Scenarios: scenarios, Devices: all, RunDir: dir}, hostOf(t, NewRack(t, Phones(serials...)...)))
		require.Equal(t, suite.ExitPassed, <-tr.exit)
		var order []string
		for _, e := range tr.Events() {
			if _, ok := e.Body.(*event.AttemptStarted); ok {
				order = append(order, scenarios[e.Job-1].Job.Name)
			}
		}
		assert.Equal(t, want, strings.Join(order, " "))
	}
}

func TestAScenarioGoesToTheKindOfPhoneThatItIsCachedFor(t *testing.T) {
	t.Parallel()
	for want, kinds := range map[string][]string{
		"s0000@b":          {"Tablet"},
		"s0000@b s0001@a":  {"Tablet", "Phone"},
		"s0000@a s0001@b":  {"Gone", "Tablet"},
		"s0000@b s0001@a ": {"Tablet", "Tablet"}, // no phone waits while there is work
	} {
		scenarios, rack := Marks(t, Numbered(len(kinds))...), NewRack(t, sim.PhoneOptions{Serial: "a", Model: "Phone"}, sim.PhoneOptions{Serial: "b", Model: "Tablet"})
		exit, _ := run(t, suite.Plan{Scenarios: scenarios, Devices: all, RunDir: CachedFor(t, scenarios, kinds...)}, rack)
		assert.Equal(t, suite.ExitPassed, exit)
		assert.ElementsMatch(t, strings.Fields(want), rack.Marks())
	}
}

// It is not parallel, since it weighs the whole process.
func TestAThousandScenariosLeaveNothingBehind(t *testing.T) {
	type gauge struct{ heap, goroutines, sockets int }
	rack := NewRack(t, Phones("a", "b")...)
	var gauges []gauge
	var passed atomic.Int32
	weigh := func(e event.Event) {
		if result, ok := e.Body.(*event.JobEnded); !ok || result.Status != event.Passed || passed.Add(1)%450 != 50 {
			return
		}
		for _, phone := range rack.Phones {
			phone.Reset() // its record of commands grows, rightly
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties pools
		runtime.ReadMemStats(&memory)
		gauges = append(gauges, gauge{int(memory.HeapAlloc), runtime.NumGoroutine(), rack.Connections()})
	}
	plan := suite.Plan{Scenarios: slices.Repeat(Marks(t, "x"), 1000), Devices: all, Concurrent: 1, Events: weigh}
	summary, err := suite.Run(t.Context(), plan, hostOf(t, rack))
	require.NoError(t, err)
	require.Equal(t, 1000, summary.Passed)
	first, last := gauges[0], gauges[2]
	// Closing is not instant, so a few may linger; a leak would be 900.
	assert.Less(t, last.goroutines, first.goroutines+30)
	assert.Less(t, last.sockets, first.sockets+10)
	assert.Less(t, last.heap, first.heap+500<<10)
	Await(t, "every socket to close", func() bool { return rack.Connections() == 0 })
}

func TestLastFailedFollowsTheRuns(t *testing.T) {
	t.Parallel()
	rack, dir := failing(NewRack(t, Phones("a")...)), t.TempDir()
	scenarios := Marks(t, "x", "flaky")
	failed := func() []*script.Scenario {
		chosen, err := suite.Select(scenarios, suite.Selection{LastFailed: true, RunDir: dir})
		require.NoError(t, err)
		return chosen
	}
	run(t, suite.Plan{Scenarios: scenarios, RunDir: dir}, rack)
	require.Equal(t, scenarios[1:], failed())

	part := *scenarios[1]
	part.Pruned = true
	run(t, suite.Plan{Scenarios: []*script.Scenario{&part}, RunDir: dir}, rack)
	require.Equal(t, scenarios[1:], failed(), "one task's pass does not clear the file")

	run(t, suite.Plan{Scenarios: failed(), RunDir: dir}, rack)
	assert.Empty(t, failed())
}
