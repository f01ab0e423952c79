package adb_test

import (
	"context"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/screen"
	"droidscene/sim"
)

func TestOpenDescribesThePhoneAndCloseHasNothingToDo(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{API: 28, Model: "Test 9"}, adb.Options{})
	assert.Equal(t, "Test 9", d.Props().Model)
	assert.Equal(t, "9", d.Props().Release)
	assert.Equal(t, 28, d.Props().API)
	unopened, err := b.server.Props(t.Context(), b.Serial())
	require.NoError(t, err)
	assert.Equal(t, d.Props(), unopened)

	require.NoError(t, d.Close(t.Context()))
	assert.Zero(t, b.sent("rm ")+b.sent("settings"))
	assert.NoError(t, d.Close(t.Context()))
	_, err = d.Capture(t.Context())
	assert.ErrorContains(t, err, "closed")
}

func TestOpenSaysWhatToDoAboutAnUnusableDevice(t *testing.T) {
	each(t, map[string]string{"unauthorized": "Allow USB debugging", "offline": "plug it in again"}, func(t *testing.T, cure string) {
		state := t.Name()[strings.LastIndex(t.Name(), "/")+1:]
		_, err := newTestPhone(t, sim.PhoneOptions{State: state}).tryOpen(t, adb.Options{DropTimeout: moment})
		assert.ErrorIs(t, err, adb.ErrUnreachable)
		assert.ErrorContains(t, err, cure)
	})
}

func TestOpenWaitsUntilInputWorks(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{Boot: sim.InputMissing})
	_, err := b.tryOpen(t, adb.Options{BootTimeout: moment})
	assert.ErrorIs(t, err, adb.ErrUnreachable)
	assert.ErrorContains(t, err, "input service is missing")

	b.SetBoot(sim.Booting)
	b.FailNth("getprop", 2, sim.Fault{After: func() { b.SetBoot(sim.InputMissing) }})
	b.FailNth("getprop", 4, sim.Fault{After: func() { b.SetBoot(sim.Booted) }})
	d, err := b.tryOpen(t, adb.Options{BootTimeout: testTimeout})
	require.NoError(t, err)
	require.NoError(t, d.Tap(t.Context(), b.Center("Railhop icon")))
	assert.Equal(t, []string{"Railhop icon"}, b.Facts().Taps)
}

func TestASleepingPhoneIsWokenUnlockedAndPutBack(t *testing.T) {
	each(t, map[string]sim.PhoneOptions{"no lock": {}, "swipe": {API: 28, Locked: true}, "PIN": {PIN: "2468"}, "PIN on 6": {API: 23, PIN: "2468"}},
		func(t *testing.T, phone sim.PhoneOptions) {
			phone.Asleep, phone.Screen = true, sim.Home
			b, d := open(t, phone, adb.Options{PIN: "2468", FocusTimeout: briefFocus})
			assert.Equal(t, sim.Home, b.Facts().Screen)
			assert.Equal(t, phone.PIN != "", b.sent("2468") > 0, "the PIN is typed only when it is needed")
			b.leftAsFound(t, d)
			assert.Equal(t, sim.Off, b.Facts().Screen)
		})
}

func TestAWrongPINIsTriedOnce(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{PIN: "2468"})
	_, err := b.tryOpen(t, adb.Options{PIN: "975319", FocusTimeout: briefFocus})
	require.ErrorContains(t, err, "check the PIN")
	assert.NotContains(t, err.Error(), "975319")
	assert.Equal(t, 1, b.sent("975319"))
	assert.Empty(t, b.Facts().Files)
}

func TestAnIdleScreenIsKeptAwakeWithoutASetting(t *testing.T) {
	t.Parallel()
	b, _ := open(t, sim.PhoneOptions{}, adb.Options{})
	eventually(t, func() bool { return b.sent("input keyevent 0") > 0 })
	assert.Empty(t, b.Facts().Settings)
}

func TestAnAppThatIsStartingGetsNoKey(t *testing.T) {
	each(t, map[string]int{"9": 28, "14": 34}, func(t *testing.T, api int) {
		b := newTestPhone(t, sim.PhoneOptions{API: api, Screen: sim.Home})
		b.SetStarting(true)
		_, err := b.tryOpen(t, adb.Options{})
		require.NoError(t, err)
		looks := b.sent("mCurrentFocus")
		eventually(t, func() bool { return b.sent("mCurrentFocus") > looks+1 || b.Facts().Dialog != "" })
		require.Empty(t, b.Facts().Dialog)
		b.SetStarting(false)
		eventually(t, func() bool { return b.sent("input keyevent 0") > 0 })
	})
}

func TestASleepingSamsungIsWoken(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{API: 30, Asleep: true, Screen: sim.Home})
	b.Intercept(func(command string) sim.Fault {
		if command != "dumpsys power" {
			return sim.Fault{}
		}
		state := map[bool]string{true: "Dozing", false: "Awake"}[b.Facts().Screen == sim.Off]
		return sim.Fault{Stdout: "  getWakefulnessLocked()=" + state + "\n  mWakefulnessChanging=false\n"}
	})
	_, err := b.tryOpen(t, adb.Options{})
	require.NoError(t, err)
	assert.Equal(t, sim.Home, b.Facts().Screen)
}

func TestLogcatLeavesOutWhatWasTyped(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{})
	b.Log("main", 'D', "OkHttp", "password=hunter1, of an earlier run")
	time.Sleep(2 * time.Millisecond) // the log counts in milliseconds
	d, err := b.tryOpen(t, adb.Options{})
	require.NoError(t, err)
	b.Log("main", 'I', "adbd", "adbd service requested 'shell,v2,raw:input text 'hunter\n2''")
	b.Log("main", 'I', "Input", "injectKeyEvent: KeyEvent { action=ACTION_DOWN, keyCode=KEYCODE_H }")
	b.Log("main", 'I', "MIUIInput", "[KeyEvent] ViewRootImpl KeyEvent { action=ACTION_DOWN, keyCode=KEYCODE_H }")
	b.Log("main", 'V', "InputMethodManager", "dispatchKeyEvent keyCode=36")
	b.Log("main", 'W', "InputDispatcher", "Input : kept")
	log, err := d.Logcat(t.Context())
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter|2''|keyCode", log)
	assert.Contains(t, log, "Input : kept")
}

func TestAnimationsGoOffAndComeBack(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{NoAnimations: true})
	assert.Equal(t, map[string]string{"global/window_animation_scale": "0", "global/transition_animation_scale": "0",
		"global/animator_duration_scale": "0"}, b.Facts().Settings)
	b.leftAsFound(t, d)
}

func TestShellGivesOutputAndStatus(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34}, func(t *testing.T, api int) {
		_, d := open(t, sim.PhoneOptions{API: api}, adb.Options{})
		for _, text := range []string{"", "~", "a~exit1", "~exit1000\n", "it's $HOME `x` \\ \"\n", strings.Repeat("~", 30)} {
			out, err := d.Shell(t.Context(), "printf %s "+adb.Quote(text)+"; exit 3 # why not")
			require.NoError(t, err)
			assert.Equal(t, adb.Output{Stdout: text, Exit: 3}, out)
		}
		out, err := d.Shell(t.Context(), "echo 'unclosed")
		require.NoError(t, err)
		assert.NotZero(t, out.Exit)
		assert.Equal(t, api > 23, out.Stderr != "")

		_, err = d.Shell(t.Context(), strings.Repeat("x", 70000))
		assert.ErrorContains(t, err, "too long")
	})
}

func TestViews(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.SignIn}, adb.Options{})
	b.FailNth("uiautomator", 1, sim.Fault{Stderr: "ERROR: null root node returned by UiTestAutomationBridge.\n"})
	views, err := d.Views(t.Context())
	require.NoError(t, err)
	byID := map[string]adb.View{}
	for _, v := range views {
		byID[v.ID] = v
	}
	button := byID[sim.App+":id/sign_in_button"]
	assert.Equal(t, "Sign in", button.Text)
	assert.Equal(t, b.Box("Sign in button"), button.Bounds)

	b.FailNth("uiautomator", 0, sim.Fault{Stderr: "ERROR: could not get idle state.\n"})
	_, err = d.Views(t.Context())
	assert.ErrorContains(t, err, "never stops moving")
	b.leftAsFound(t, d)
}

func TestViewsNameTheToolThatIsInTheWay(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.FailNth("uiautomator", 0, sim.Fault{Stderr: "Killed \n", Exit: 137})
	_, err := d.Views(t.Context())
	assert.ErrorContains(t, err, "stop Appium")
}

func TestViewsOfALandscapeAppLeaveTheRotationAlone(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Rotation: 1}, adb.Options{})
	_, err := d.Views(t.Context())
	require.NoError(t, err)
	assert.Empty(t, b.Facts().Settings)
}

func TestAnEmulatorIsPreparedAndPutBack(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Emulator: true, ATD: true, Size: image.Pt(320, 640), Screen: sim.Profile}, adb.Options{NoAutofill: true})
	assert.False(t, capture(t, d).Black())
	b.replace(t, d, name, "Ada")
	assert.Contains(t, b.Facts().Settings, "secure/autofill_service")
	assert.Contains(t, b.noticed(), "drawing was switched on")
	assert.Contains(t, b.noticed(), "only 320x640")
	b.leftAsFound(t, d)

	b.FailNth("setprop", 0, sim.Fault{Exit: 1})
	_, err := b.tryOpen(t, adb.Options{})
	assert.ErrorContains(t, err, "not ATD")
}

func TestAScreenSaverIsNotEndedWithStandby(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{TV: true})
	b.Intercept(func(command string) sim.Fault {
		if command == "dumpsys power" && b.sent("keyevent 224") == 0 {
			return sim.Fault{Stdout: "  mWakefulness=Dreaming\n"}
		}
		return sim.Fault{}
	})
	d, err := b.tryOpen(t, adb.Options{FocusTimeout: briefFocus})
	require.NoError(t, err)
	b.leftAsFound(t, d)
	assert.Equal(t, []int{224}, meaningful(b.Facts().Keys))
}

func TestALockThatComesUpAfterWakingIsCleared(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{Asleep: true, Screen: sim.Home})
	b.FailNth("dumpsys window policy", 2, sim.Fault{After: func() { b.Show(sim.Lock) }})
	_, err := b.tryOpen(t, adb.Options{})
	require.NoError(t, err)
	assert.Equal(t, sim.Home, b.Facts().Screen)
}

func TestOnlyOtherAppsDialogsAreCleared(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.Home}, adb.Options{})
	tryClear := func() (*screen.Frame, bool) {
		frame := capture(t, d)
		cleared, err := d.ClearDialog(t.Context(), frame, func(pkg string) bool { return pkg == "com.example.helper" })
		require.NoError(t, err)
		return frame, cleared
	}
	b.HangSystemUI()
	_, cleared := tryClear()
	assert.True(t, cleared)
	assert.Empty(t, b.Facts().Dialog)
	assert.Contains(t, b.noticed(), "com.android.systemui")

	for pkg, want := range map[string]bool{"com.google.android.bluetooth": true, "com.example.helper:sync": false} {
		b.Show(map[bool]sim.Screen{true: sim.Home, false: sim.Map}[want])
		b.ShowCrashDialog(pkg)
		_, cleared = tryClear()
		assert.Equal(t, want, cleared, pkg)
	}
	b.ShowCrashDialog(sim.App)
	_, err := b.tryOpen(t, adb.Options{})
	require.NoError(t, err)
	assert.Empty(t, b.Facts().Dialog, "a crash from before the scenario")

	b.Hang()
	frame, cleared := tryClear()
	assert.False(t, cleared)
	assert.Equal(t, sim.App, adb.NotResponding(frame))
}

func TestOnlyNewCrashesAreReportedAndEachOnce(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34}, func(t *testing.T, api int) {
		b := newTestPhone(t, sim.PhoneOptions{API: api, Screen: sim.Home})
		b.Hang()
		time.Sleep(2 * time.Millisecond) // the log counts in milliseconds
		d, err := b.tryOpen(t, adb.Options{})
		require.NoError(t, err)
		b.Crash()

		crashes, ended := make(chan adb.Crash, 9), make(chan error, 1)
		ctx, stop := context.WithTimeout(t.Context(), testTimeout)
		defer stop()
		go func() {
			ended <- d.WatchCrashes(ctx, func(c adb.Crash) { crashes <- c })
			close(crashes)
		}()
		crash := <-crashes
		assert.Equal(t, adb.Crash{Package: sim.App, Log: crash.Log}, crash)
		assert.Contains(t, crash.Log, "\tat ")

		b.Unplug()
		b.Hang()
		b.Replug()
		assert.True(t, (<-crashes).ANR)
		stop()
		assert.ErrorIs(t, <-ended, context.Canceled)
		assert.Empty(t, crashes)

		all, err := d.Crashes(t.Context())
		require.NoError(t, err)
		require.Len(t, all, 2)
		assert.Equal(t, crash, all[0])

		log, err := d.Logcat(t.Context())
		require.NoError(t, err)
		assert.Contains(t, log, "FATAL EXCEPTION")
	})
}

func TestCrashDetectionIsNeverSilentlyOff(t *testing.T) {
	type c struct {
		tool string
		exit int
	}
	each(t, map[string]c{"no logcat": {"logcat", 127}, "no log daemon": {"logcat", 1}, "no date": {"date", 127}}, func(t *testing.T, c c) {
		b := newTestPhone(t, sim.PhoneOptions{})
		b.FailNth(c.tool, 0, sim.Fault{Exit: c.exit})
		d, err := b.tryOpen(t, adb.Options{})
		require.NoError(t, err)
		assert.ErrorIs(t, d.WatchCrashes(t.Context(), func(adb.Crash) {}), adb.ErrNoCrashLog)
		_, err = d.Crashes(t.Context())
		assert.ErrorIs(t, err, adb.ErrNoCrashLog)
		assert.ErrorContains(t, err, c.tool)
	})
}

func TestNow(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.FailNth("date", 0, sim.Fault{Stdout: "2031-05-06 07:08:09.%N +0530\n"})
	now, err := d.Now(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "2031-05-06T07:08:09+05:30", now.Format(time.RFC3339))
}
