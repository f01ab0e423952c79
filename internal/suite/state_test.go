package suite_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/internal/script"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

func loadText(t *testing.T, text string) []*script.Scenario {
	scenarios, err := script.LoadAll(Write(t, t.TempDir(), "s.yaml", text), script.Options{})
	require.NoError(t, err)
	return scenarios
}

func TestDeviceStateHoldsUntilTheScenarioEndsOrIsInterrupted(t *testing.T) {
	t.Parallel()
	scenarios := loadText(t, `android: {launch: `+sim.App+`}
device: {orientation: landscape, darkMode: true, locale: de-DE, fontScale: 1.5}
before: [clearData: `+sim.App+`]
tasks:
  - name: t
    flow:
      - setDevice: {network: off, location: "52.52, 13.405"}
      - runAdbShell: getprop mark x
`)
	for _, interrupted := range []bool{false, true} {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		rack := NewRack(t, Phones("a")...)
		var during sim.State
		var settings map[string]string
		rack.OnMark(func(p *sim.Phone, _ string) sim.Fault {
			if during, settings = p.State(), p.Facts().Settings; interrupted {
				interrupt()
			}
			return sim.Fault{Hang: interrupted}
		})
		exit, results := start(ctx, suite.Plan{Scenarios: scenarios}, hostOf(t, rack)).end(t)
		require.Equal(t, map[bool]int{true: suite.ExitInterrupted}[interrupted], exit, "%+v", results[0].Failure)
		assert.Equal(t, []any{"yes", "de-DE", "", "52.5200000,13.4050000"}, []any{during.NightMode, during.Locales[sim.App], during.Network, during.Providers["gps"]})
		assert.Subset(t, settings, map[string]string{"system/user_rotation": "1", "system/font_scale": "1.5"})

		after := rack.Phones[0].State()
		assert.Equal(t, sim.State{Locales: map[string]string{}, Providers: map[string]string{}, Fixes: after.Fixes, Network: "WIFI"}, after)
		assert.Empty(t, rack.Phones[0].Facts().Settings)
	}
}

func TestALocaleWithNoAppIsForTheOneInFrontOrTheNextLaunched(t *testing.T) {
	t.Parallel()
	for screen, launch := range map[sim.Screen]string{sim.Home: "", sim.Launcher: "launch: " + sim.App + ", "} {
		rack := NewRack(t, sim.PhoneOptions{Serial: "a", Screen: screen})
		var locales map[string]string
		rack.OnMark(func(p *sim.Phone, _ string) sim.Fault { locales = p.State().Locales; return sim.Fault{} })
		exit, _ := run(t, suite.Plan{Scenarios: loadText(t, "android: {}\ndevice: {locale: fr}\ntasks: [{name: t, flow: ["+launch+"runAdbShell: getprop mark x]}]")}, rack)
		assert.Equal(t, suite.ExitPassed, exit)
		assert.Equal(t, map[string]string{sim.App: "fr"}, locales, screen)
	}
}

func TestPulledFilesOfEachDeviceAreKeptApart(t *testing.T) {
	t.Parallel()
	dir, rack := t.TempDir(), NewRack(t, Phones("a", "b")...)
	exit, results := run(t, suite.Plan{RunDir: dir, EachDevice: true, Scenarios: loadText(t, `android: {}
tasks:
  - name: t
    flow:
      - runAdbShell: echo ${device.serial} ${device.index} >/sdcard/note.txt
      - {pullFile: /sdcard/note.txt, to: notes/, name: first}
      - {pullFile: /sdcard/note.txt, to: notes/}
      - {revokePermissions: `+sim.App+`, permissions: CAMERA}
      - uninstall: `+sim.App+`
      - pullFile: /sdcard/absent
`)}, rack)
	assert.Equal(t, suite.ExitFailed, exit)
	for i, want := range []string{"a 0\n", "b 1\n"} {
		assert.Equal(t, "cannot pull /sdcard/absent: open failed: No such file or directory", results[i].Failure.Message)
		content, err := os.ReadFile(results[i].Attempts[0].Values["first"].(string))
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
		assert.Contains(t, rack.Phones[i].Facts().Commands, "pm uninstall "+sim.App)
	}
	kept, _ := filepath.Glob(filepath.Join(dir, "output", "files", "*", "2-s", "*", "*"))
	require.Len(t, kept, 2)
	assert.Equal(t, "note-2.txt", filepath.Base(kept[0]))

	for _, to := range []string{"../x", "/etc/x", `..\x`} {
		_, err := script.Load(Write(t, dir, "bad.yaml", "android: {}\ntasks: [{name: t, flow: [{pullFile: /sdcard/x, to: '"+to+"'}]}]"), script.Options{})
		assert.ErrorContains(t, err, "within the run's output folder")
	}
}
