package adb_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

const moment = 30 * time.Millisecond

// failLine applies a fault to the first command line that holds text.
func (b *testPhone) failLine(text string, fault sim.Fault) {
	var done atomic.Bool
	b.InterceptLine(func(line string) sim.Fault {
		if strings.Contains(line, text) && done.CompareAndSwap(false, true) {
			return fault
		}
		return sim.Fault{}
	})
}

func TestATapHappensAtMostOnceWheneverTheLinkDrops(t *testing.T) {
	type c struct {
		wholeLine bool
		fault     sim.Fault
		taps      int
		want      error
	}
	cases := map[string]c{
		"before the request": {true, sim.Fault{DropBefore: true, Away: moment}, 1, nil},
		"after the request":  {true, sim.Fault{DropAfter: true, Away: moment}, 1, nil},
		"the shell lives on": {false, sim.Fault{DropAfter: true}, 1, nil},
		"killed just before": {false, sim.Fault{DropBefore: true}, 0, adb.ErrMaybeDelivered},
		"killed just after":  {false, sim.Fault{DropAfter: true, Kill: true, Away: moment}, 1, adb.ErrMaybeDelivered},
	}
	for release, api := range map[string]int{"6": 23, "14": 34} {
		t.Run(release, func(t *testing.T) {
			each(t, cases, func(t *testing.T, c c) {
				b, d := open(t, sim.PhoneOptions{API: api, Screen: sim.Profile}, adb.Options{})
				require.NoError(t, d.Press(t.Context(), []int{24}, 1))
				if c.wholeLine {
					b.failLine("input tap", c.fault)
				} else {
					b.FailNth("input tap", 1, c.fault)
				}
				assert.ErrorIs(t, d.Tap(t.Context(), b.Center("Newsletter switch")), c.want)
				assert.Len(t, b.Facts().Taps, c.taps)
				b.leftAsFound(t, d)
			})
		})
	}
}

func TestATapLostInScrcpysSocketIsNoticed(t *testing.T) {
	t.Parallel()
	b, d := setup{api: 30, scrcpy: true}.openOn(t, sim.Profile)
	// The message is still on its way when the cable is pulled.
	b.FailNth("scrcpy touch down", 1, sim.Fault{Hang: true})
	b.failLine("true", sim.Fault{DropBefore: true, Away: moment})
	assert.ErrorIs(t, d.Tap(t.Context(), b.Center("Newsletter switch")), adb.ErrMaybeDelivered)
	assert.Empty(t, b.Facts().Taps)

	b.replace(t, d, name, "Grüße")
}

func TestAReplacingTypeIsRedoneAndAnAppendingOneIsNot(t *testing.T) {
	each(t, map[string]string{"tap": "input tap", "select": "input keycombination", "text": "input text", "hide": "input keyevent 111"}, func(t *testing.T, command string) {
		b, d := setup{api: 34}.open(t, sim.Quirks{}, adb.Options{})
		b.SetField(name, "old")
		b.FailNth(command, 1, sim.Fault{DropAfter: true, Kill: true})
		b.replace(t, d, name, "Ada")
		assert.Equal(t, sim.Profile, b.Facts().Screen)

		if command == "input text" {
			b.FailNth(command, 1, sim.Fault{DropAfter: true, Kill: true})
			assert.ErrorIs(t, d.Type(t.Context(), adb.Typing{Text: "!"}), adb.ErrMaybeDelivered)
			assert.Equal(t, "Ada!", b.Facts().Fields[name])
		}
	})
}

func TestAShellCommandIsNotRunTwice(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.failLine("/sdcard/count", sim.Fault{DropAfter: true})
	_, err := d.Shell(t.Context(), "echo once >>/sdcard/count")
	assert.ErrorIs(t, err, adb.ErrMaybeDelivered)
	content, _ := b.File("/sdcard/count")
	assert.Equal(t, "once\n", string(content))
}

func TestCaptureOutlastsADrop(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api}, adb.Options{})
		b.FailNth("screencap", 1, sim.Fault{DropBefore: true, Away: moment})
		b.requireShows(t, capture(t, d))
		assert.Contains(t, b.noticed(), "is down")
	})
}

func TestANetworkDeviceIsReconnectedAfterAServerRestart(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Serial: "phone.test:5555", Remote: true}, adb.Options{})
	b.host.Restart()
	b.requireShows(t, capture(t, d))
}

func TestALostDeviceFailsEveryCallAtOnce(t *testing.T) {
	each(t, map[string]func(*testPhone){"unplugged": (*testPhone).Unplug, "frozen": (*testPhone).Freeze, "no server": func(b *testPhone) { b.host.Stop() }}, func(t *testing.T, lose func(*testPhone)) {
		b, d := open(t, sim.PhoneOptions{}, adb.Options{DropTimeout: moment, HangTimeout: 2 * time.Second})
		lose(b)
		_, err := d.Shell(t.Context(), "true")
		require.ErrorIs(t, err, adb.ErrUnreachable)
		assert.ErrorContains(t, err, b.Serial())

		b.Replug()
		b.Thaw()
		b.host.Resume()
		_, again := d.Capture(t.Context())
		assert.Equal(t, err, again)
		assert.Equal(t, err, d.Close(t.Context()))
	})
}

func TestASlowCommandIsNoHangAndEndsWithItsContext(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{HangTimeout: 4 * time.Second})
	ctx, cancel := context.WithCancel(t.Context())
	b.InterceptLine(func(line string) sim.Fault {
		if line == "true" { // the check for a hang
			return sim.Fault{After: cancel}
		}
		return sim.Fault{}
	})
	_, err := d.Shell(ctx, "sleep 100")
	assert.ErrorIs(t, err, context.Canceled)
	b.leftAsFound(t, d)
}

func TestCloseHeedsADeadlineThatIsStillToCome(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{NoAnimations: true, HangTimeout: time.Hour})
	b.Freeze()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	assert.ErrorIs(t, d.Close(ctx), context.DeadlineExceeded)
}
