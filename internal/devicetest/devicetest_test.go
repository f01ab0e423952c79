package devicetest_test

import (
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/internal/devicetest"
	"droidscene/sim"
)

// run returns the status of each check that did not pass.
func run(t *testing.T, phone *sim.Phone) map[string]string {
	host, err := sim.NewServer(phone)
	require.NoError(t, err)
	defer host.Close()
	dev, err := adb.NewServer(host.Addr()).Open(t.Context(), phone.Serial(), adb.Options{FocusTimeout: 50 * time.Millisecond})
	require.NoError(t, err)
	statuses := map[string]string{}
	devicetest.Run(t.Context(), dev, func(check devicetest.Check) {
		if check.Err != nil {
			t.Log(check.Name, check.Result, check.Err)
			statuses[check.Name] = devicetest.Status(check)
		}
	})
	require.NoError(t, dev.Close(t.Context()))
	return statuses
}

func TestAGoodPhonePassesAndIsRestored(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]sim.PhoneOptions{"6": {API: 23}, "16": {API: 36, Size: image.Pt(540, 1200)}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.Screen, options.ADBKeyboard = sim.Trains, true
			phone := sim.NewPhone(options)
			before := phone.Image()
			assert.Empty(t, run(t, phone))
			facts := phone.Facts()
			assert.Equal(t, sim.Trains, facts.Screen)
			assert.Equal(t, before.Rect, phone.Image().Rect)
			assert.Empty(t, facts.Settings)
			assert.Empty(t, facts.Switches)
			assert.Empty(t, facts.Files)
			assert.Empty(t, facts.Unknown)
		})
	}
}

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	t.Parallel()
	phone := sim.NewPhone(sim.PhoneOptions{Quirks: sim.Quirks{Pinyin: true}})
	phone.FailNth("dumpsys display", 0, sim.Fault{Stdout: "something new\n"})
	phone.FailNth("logcat", 0, sim.Fault{Exit: 1})
	phone.FailNth("input motionevent MOVE", 1, sim.Fault{Stdout: "\n"})
	phone.FailNth("input motionevent MOVE", 2, sim.Fault{Stdout: "\n"})
	assert.Equal(t, map[string]string{"displays": "FAIL", "crash log": "FAIL", "scroll distance": "FAIL", "type ASCII": "FAIL"}, run(t, phone))
}

func TestTheReportNamesNoOwnerAndNoOtherApp(t *testing.T) {
	t.Parallel()
	report := devicetest.Report{Private: []string{"R58M123", "/home/ada"}, Notices: []string{"Cleared the dialog that said com.dating.app has crashed."},
		Checks: []devicetest.Check{{Name: "windows", Err: errors.New("R58M123 cannot read /home/ada/scrcpy"), Output: strings.Join([]string{
			"Window #1 Window{1a u0 com.dating.app/com.dating.app.Main}:",
			"Window #2 Window{2b u0 Chat with Charles}:",
			"Window #3 Window{3c u0 StatusBar}:",
			"mCurrentFocus=Window{4d u0 com.android.settings/com.android.settings.Settings}",
			"mFocusedApp=ActivityRecord{5e u0 org.bank/.Home t3}",
			"DisplayViewport{uniqueId='virtual:com.cast,1,Charles TV,0'}"}, "\n")}}}.String()
	assert.NotRegexp(t, "R58M123|ada|dating|Charles|bank", report)
	assert.Contains(t, report, "u0 StatusBar}")
	assert.Contains(t, report, "com.android.settings/com.android.settings.Settings")
}
