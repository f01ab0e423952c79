package adb_test

import (
	"bytes"
	"context"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func mustShell(t *testing.T, d *adb.Device, command string) {
	out, err := d.Shell(t.Context(), command)
	require.NoError(t, err)
	require.Zero(t, out.Exit, out)
}

func TestStateIsSetAndPutBackEvenAfterASignal(t *testing.T) {
	t.Parallel()
	phone, d := open(t, sim.PhoneOptions{}, adb.Options{})
	mustShell(t, d, "cmd uimode night custom_bedtime; cmd locale set-app-locales "+sim.App+" --locales fr,en; cmd location set-location-enabled false;"+
		"settings put system accelerometer_rotation 1; svc data disable; pm grant "+sim.App+" android.permission.CAMERA")
	settings, state := phone.Facts().Settings, phone.State()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, dark := range []bool{true, false, true} { // the first value is the one to put back
		require.NoError(t, d.SetDarkMode(ctx, dark))
		require.NoError(t, d.SetNetwork(ctx, false, !dark))
		assert.Equal(t, map[bool]string{false: "MOBILE"}[dark], phone.State().Network)
	}
	require.NoError(t, d.SetOrientation(ctx, adb.ReverseLandscape))
	require.NoError(t, d.SetFontScale(ctx, 1.3))
	require.NoError(t, d.SetLocale(ctx, sim.App, "de_DE"))
	require.NoError(t, d.SetLocation(ctx, 1, 2))
	require.NoError(t, d.SetLocation(ctx, -33.8688, 151.2093))
	require.NoError(t, d.Revoke(ctx, sim.App, []string{"camera", "RECORD_AUDIO"}))

	const sydney = "-33.8688000,151.2093000"
	set := phone.State()
	assert.Equal(t, sim.State{NightMode: "yes", Locales: map[string]string{sim.App: "de-DE"}, Permissions: []string{}, MockAllowed: true,
		Providers: map[string]string{"gps": sydney, "network": sydney, "fused": sydney}, Fixes: set.Fixes}, set)
	assert.Subset(t, phone.Facts().Settings, map[string]string{"system/user_rotation": "3", "system/font_scale": "1.3"})
	require.Eventually(t, func() bool { return phone.State().Fixes > set.Fixes }, testTimeout, testPoll, "an app that listens later gets a fix too")

	interrupt()
	require.NoError(t, d.Close(ctx))
	state.Fixes, state.Providers = phone.State().Fixes, map[string]string{}
	assert.Equal(t, state, phone.State())
	assert.Equal(t, settings, phone.Facts().Settings)
	assert.Empty(t, phone.Facts().Unknown)
}

func TestOrientationGoesByThePanel(t *testing.T) {
	t.Parallel()
	for _, size := range []image.Point{{360, 800}, {800, 500}} {
		phone, d := open(t, sim.PhoneOptions{Size: size}, adb.Options{})
		for o, wide := range map[adb.Orientation]bool{adb.Portrait: false, adb.ReversePortrait: false, adb.Landscape: true, adb.ReverseLandscape: true} {
			require.NoError(t, d.SetOrientation(t.Context(), o))
			mustShell(t, d, "settings put system user_rotation 0") // as a launcher that stays upright has it done
			_, err := d.Launch(t.Context(), sim.App)
			require.NoError(t, err)
			shown := phone.Image().Bounds().Size()
			assert.Equal(t, wide, shown.X > shown.Y, "%s on %v", o, size)
		}
	}
}

func TestWhatCannotBeDoneIsAnErrorThatSaysSo(t *testing.T) {
	t.Parallel()
	old, d := open(t, sim.PhoneOptions{API: 28}, adb.Options{})
	assert.ErrorContains(t, d.SetDarkMode(t.Context(), true), "needs Android 10 or later, and sim-1 has Android 9")
	assert.ErrorContains(t, d.SetLocation(t.Context(), 1, 2), "needs Android 12")
	assert.ErrorContains(t, d.SetLocale(t.Context(), sim.App, "de"), "needs Android 13")
	require.NoError(t, d.SetNetwork(t.Context(), false, true))
	assert.Equal(t, "MOBILE", old.State().Network)

	phone, d := open(t, sim.PhoneOptions{}, adb.Options{})
	assert.ErrorContains(t, d.SetLocale(t.Context(), "com.example.absent", "de"), "Unknown package")
	assert.ErrorContains(t, d.SetLocale(t.Context(), sim.App, "de; reboot"), "give a language tag")
	assert.ErrorContains(t, d.Revoke(t.Context(), "com.example.absent", []string{"CAMERA"}), "not installed")
	assert.ErrorContains(t, d.Revoke(t.Context(), sim.App, []string{"CAMRA"}), "Unknown permission")
	assert.ErrorContains(t, d.Uninstall(t.Context(), sim.SettingsApp), "DELETE_FAILED")
	phone.FailNth("cmd uimode night yes", 0, sim.Fault{Stdout: "Night mode: no\n"})
	assert.ErrorContains(t, d.SetDarkMode(t.Context(), true), "locked")
	phone.FailNth("dumpsys connectivity", 0, sim.Fault{Stdout: "Active default network: 101\n  NetworkAgentInfo{network{101} ni{Ethernet CONNECTED}}\n"})
	assert.ErrorContains(t, d.SetNetwork(t.Context(), false, false), "online through Ethernet")
}

func TestTheNetworkThatCarriesADBIsNeverCut(t *testing.T) {
	t.Parallel()
	for _, serial := range []string{"192.0.2.7:5555", "127.0.0.1:5555", "emulator-5556", "adb-R58M-aB3dE9._adb-tls-connect._tcp"} {
		phone, d := open(t, sim.PhoneOptions{Serial: serial}, adb.Options{})
		assert.ErrorContains(t, d.SetNetwork(t.Context(), false, false), "connect it with a cable")
		assert.NoError(t, d.SetNetwork(t.Context(), true, true))
		assert.NotContains(t, strings.Join(phone.Facts().Commands, "\n"), "svc")
	}
	emulator, d := open(t, sim.PhoneOptions{Serial: "127.0.0.1:5555", Emulator: true}, adb.Options{})
	require.NoError(t, d.SetNetwork(t.Context(), false, false))
	assert.Empty(t, emulator.State().Network)
}

func TestALocaleOutlastsTheAppsData(t *testing.T) {
	t.Parallel()
	phone, d := open(t, sim.PhoneOptions{}, adb.Options{})
	german, apk := map[string]string{sim.App: "de"}, filepath.Join(t.TempDir(), "app.apk")
	require.NoError(t, os.WriteFile(apk, []byte("PK"), 0o600))
	require.NoError(t, d.SetLocale(t.Context(), "", "de"))
	for _, app := range []string{sim.App, sim.SettingsApp} {
		_, err := d.Launch(t.Context(), app)
		require.NoError(t, err)
	}
	assert.Equal(t, german, phone.State().Locales)
	require.NoError(t, d.ClearData(t.Context(), sim.App))
	assert.Equal(t, german, phone.State().Locales)

	require.NoError(t, d.Grant(t.Context(), sim.App, []string{"CAMERA"}))
	require.NoError(t, d.Revoke(t.Context(), sim.App, []string{"CAMERA"}))
	for range 2 {
		require.NoError(t, d.Uninstall(t.Context(), sim.App))
	}
	_, err := d.Launch(t.Context(), sim.App)
	require.ErrorContains(t, err, "not installed")
	require.NoError(t, d.Install(t.Context(), []string{apk}, false))
	assert.Equal(t, german, phone.State().Locales)
	require.NoError(t, d.Uninstall(t.Context(), sim.App))
	assert.NoError(t, d.Close(t.Context()), "there is nothing to put back for an app that has gone")
}

// dropping restarts the adb server once, as the first bytes arrive.
type dropping struct {
	bytes.Buffer
	phone *testPhone
}

func (w *dropping) Write(data []byte) (int, error) {
	if w.Len() == 0 {
		w.phone.host.Restart()
	}
	return w.Buffer.Write(data)
}

func TestPull(t *testing.T) {
	t.Parallel()
	phone, d := open(t, sim.PhoneOptions{Costs: sim.Costs{Link: 20 << 20}}, adb.Options{})
	mustShell(t, d, "seq 500000 >/sdcard/big; touch '/sdcard/an empty one'")
	want, _ := phone.File("/sdcard/big")
	got := &dropping{phone: phone}
	require.NoError(t, d.Pull(t.Context(), "/sdcard/big", got))
	assert.True(t, bytes.Equal(want, got.Bytes()))
	require.NoError(t, d.Pull(t.Context(), "/sdcard/an empty one", got))
	assert.ErrorContains(t, d.Pull(t.Context(), "/sdcard/absent", got), "No such file")
	assert.ErrorContains(t, d.Pull(t.Context(), "sdcard/big", got), "give a full path")
	assert.Equal(t, len(want), got.Len())
}
