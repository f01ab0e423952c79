package suite

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

var (
	pass   = event.Attempt{Status: event.Passed}
	fail   = Unfinished(event.CauseAssertion, "wrong")
	lost   = Unfinished(event.CauseDevice, "gone")
	outage = Unfinished(event.CauseModel, "down")
	none   event.Attempt
)

func TestHowAttemptsBecomeAResult(t *testing.T) {
	for i, c := range []struct {
		attempts     []event.Attempt
		reason, want event.Attempt
		flaky        bool
	}{
		{[]event.Attempt{lost, pass}, none, pass, false},
		{[]event.Attempt{outage, pass}, none, pass, false},
		{[]event.Attempt{fail, lost, pass}, none, pass, true},
		{[]event.Attempt{fail, lost}, lost, fail, false},
		{[]event.Attempt{fail, outage}, none, fail, false},
		{[]event.Attempt{fail, Interrupted()}, none, fail, false},
		{[]event.Attempt{lost}, Interrupted(), Interrupted(), false},
		{[]event.Attempt{lost}, skipped("stopped"), lost, false},
		{nil, skipped("stopped"), skipped("stopped"), false},
	} {
		result := resultOf(event.Job{}, c.attempts, c.reason)
		assert.Equal(t, []any{c.want.Status, c.want.Failure, c.flaky}, []any{result.Status, result.Failure, result.Flaky}, "case %d", i)
	}
}

func TestRestartsAndRetriesAreCountedApart(t *testing.T) {
	for i, c := range []struct {
		attempts []event.Attempt
		want     bool
	}{
		{[]event.Attempt{lost, lost, lost, fail}, true},
		{[]event.Attempt{fail, lost, lost, lost}, true},
		{[]event.Attempt{outage}, true},
		{[]event.Attempt{Unfinished(event.CauseNotReplayed, "not recorded yet")}, false},
		{[]event.Attempt{outage, fail}, false},
		{[]event.Attempt{lost, fail, lost, lost, lost}, false},
	} {
		again, _ := policy{retries: 1}.again(c.attempts, true)
		assert.Equal(t, c.want, again, "case %d", i)
	}
}

func TestNamesOfOneDeviceShareALock(t *testing.T) {
	const here, there = "127.0.0.1:5037", "lab.test:5037"
	assert.Equal(t, identity(here, "R58M"), identity("LOCALHOST:5037", "adb-R58M-aB3dE9._adb-tls-connect._tcp"))
	assert.Equal(t, identity(here, "phone.test:5555"), identity(there, "phone.test:5555"))
	assert.NotEqual(t, identity(here, "emulator-5554"), identity(there, "emulator-5554"))
	assert.NotEqual(t, identity(here, "localhost:5555"), identity(there, "localhost:5555"))
}

const holdVariable = "DROIDSCENE_TEST_HOLD_LOCK"

func TestMain(m *testing.M) {
	if serial := os.Getenv(holdVariable); serial != "" {
		unlock, err := awaitLock(context.Background(), serial, []string{serial}, nil)
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		unlock()
		return
	}
	m.Run()
}

func TestAKilledProcessLeavesNoLock(t *testing.T) {
	serial := fmt.Sprint("test-", os.Getpid())
	holder := exec.CommandContext(t.Context(), os.Args[0])
	holder.Env = append(os.Environ(), holdVariable+"="+serial)
	_, err := holder.StdinPipe()
	require.NoError(t, err)
	out, err := holder.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, holder.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	require.Equal(t, "<nil>\n", line)

	var notified []string
	unlock, err := awaitLock(t.Context(), serial, []string{serial}, func(text string) {
		notified = append(notified, text)
		assert.NoError(t, holder.Process.Kill())
	})
	require.NoError(t, err)
	unlock()
	require.Equal(t, []string{inUse(serial)}, notified)
	assert.Error(t, holder.Wait())
}
