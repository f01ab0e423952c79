package adb_test

import (
	"bytes"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func TestLaunchAndTerminate(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api}, adb.Options{AppNames: map[string]string{"Rail Hop": sim.App}})
		for uri, want := range map[string]string{sim.App: sim.App, "rail_hop": sim.App, "SETTINGS": sim.SettingsApp, sim.App + "/.MainActivity": sim.App} {
			pkg, err := d.Launch(t.Context(), uri)
			require.NoError(t, err)
			assert.Equal(t, want, pkg)
			assert.NotEqual(t, sim.Launcher, b.Facts().Screen)
			require.NoError(t, d.Terminate(t.Context(), uri))
			assert.Equal(t, sim.Launcher, b.Facts().Screen, uri)
		}
		for uri, want := range map[string]string{"com.absent.app": "not installed", "Setings": `did you mean "Settings"`,
			sim.App + "/.Absent$Inner": "does not exist", "nobody://takes?a=1&b=$(reboot)": "cannot launch", "a.b; reboot": "neither a package"} {
			_, err := d.Launch(t.Context(), uri)
			assert.ErrorContains(t, err, want)
		}
		b.leftAsFound(t, d)
	})
}

func TestLaunchByURL(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	pkg, err := d.Launch(t.Context(), "railhop://home?from=a&to=b")
	require.NoError(t, err)
	assert.Equal(t, sim.App, pkg)
	assert.Equal(t, []string{sim.App}, b.Facts().Launches)
}

func TestLaunchFindsTheAppsOwnIcon(t *testing.T) {
	each(t, map[string]sim.PhoneOptions{"debug build": {DebugIcon: true}, "debug build on 6": {API: 23, DebugIcon: true}, "TV": {TV: true}, "TV on 6": {API: 23, TV: true}},
		func(t *testing.T, phone sim.PhoneOptions) {
			b, d := open(t, phone, adb.Options{})
			_, err := d.Launch(t.Context(), sim.App)
			require.NoError(t, err)
			assert.Equal(t, sim.SignIn, b.Facts().Screen)
			assert.Empty(t, b.noticed())
		})
}

func TestABuiltInNameMeansTheAppThatTheDeviceHas(t *testing.T) {
	t.Parallel()
	const samsung = "com.sec.android.app.clockpackage"
	_, d := open(t, sim.PhoneOptions{Packages: []string{samsung}}, adb.Options{})
	pkg, err := d.Launch(t.Context(), "Clock")
	require.NoError(t, err)
	assert.Equal(t, samsung, pkg)
	_, err = d.Launch(t.Context(), "com.android.deskclock")
	assert.ErrorContains(t, err, "not installed")
}

func TestLaunchWaitsOnAfterAmHasTimedOut(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{HangTimeout: 3 * time.Second, DropTimeout: moment})
	b.SetStarting(true)
	_, err := d.Launch(t.Context(), sim.App)
	assert.ErrorContains(t, err, "drawn nothing")
	b.FailNth("dumpsys window displays", 2, sim.Fault{After: func() { b.SetStarting(false) }})
	_, err = d.Launch(t.Context(), sim.App)
	assert.NoError(t, err)
}

func TestAnActivityThatDrawsNothingFailsWithoutLosingTheDevice(t *testing.T) {
	each(t, map[string]string{"link": "railhop://home", "package": sim.App}, func(t *testing.T, uri string) {
		b, d := open(t, sim.PhoneOptions{}, adb.Options{HangTimeout: 3 * time.Second, DropTimeout: moment})
		b.FailNth("am start", 0, sim.Fault{Hang: true})
		_, err := d.Launch(t.Context(), uri)
		assert.ErrorContains(t, err, "drawn nothing")
		assert.NotErrorIs(t, err, adb.ErrUnreachable)
		assert.Equal(t, 1, b.sent("am start"))
		assert.NoError(t, d.Tap(t.Context(), b.Center("Railhop icon")))
	})
}

func TestMonkeyLeavesAutoRotateAlone(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{API: 23}, adb.Options{})
	b.FailNth("dumpsys package", 0, sim.Fault{Stdout: "\n"})
	_, err := d.Launch(t.Context(), sim.App)
	require.NoError(t, err)
	assert.Equal(t, 1, b.sent("monkey"))
	assert.Equal(t, []string{sim.App}, b.Facts().Launches)
	assert.Empty(t, b.Facts().Settings)
}

func TestLaunchIsJudgedByItsOutput(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	for output, fails := range map[string]bool{
		"Starting: Intent { cmp=a.b/.ErrorActivity }\nStatus: timeout\nActivity: a.b/.ErrorActivity\n":  false,
		"Warning: Activity not started, its current task has been brought to the front\nStatus: ok\n":   false,
		"Starting: Intent { cmp=a.b/.C }\nError type 3\nError: Activity class {a.b/a.b.C} is absent.\n": true,
		"java.lang.SecurityException: Permission Denial: not exported\n":                                true,
	} {
		remove := b.FailNth("am start", 0, sim.Fault{Stdout: output})
		_, err := d.Launch(t.Context(), "a.b/.C")
		assert.Equal(t, fails, err != nil, output)
		remove()
	}
}

func TestManagingAnApp(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{Screen: sim.Home}, adb.Options{})
	require.NoError(t, d.Grant(t.Context(), sim.App, []string{"camera"}))
	assert.Equal(t, []string{sim.App + " android.permission.CAMERA"}, b.Facts().Grants)
	assert.Error(t, d.Grant(t.Context(), "com.absent.app", []string{"camera"}))

	version, err := d.AppVersion(t.Context(), sim.App)
	require.NoError(t, err)
	assert.Equal(t, sim.AppVersion+" (241)", version)
	_, err = d.AppVersion(t.Context(), "com.absent.app")
	assert.ErrorContains(t, err, "not installed")

	require.NoError(t, d.ClearData(t.Context(), sim.App))
	assert.Equal(t, sim.Launcher, b.Facts().Screen)
	assert.ErrorContains(t, d.ClearData(t.Context(), "com.absent.app"), "Failed")
	assert.Equal(t, "Settings", adb.AppName(sim.SettingsApp))
	assert.Equal(t, sim.App, adb.AppName(sim.App))
}

func TestInstall(t *testing.T) {
	each(t, map[string]int{"6": 23, "14": 34}, func(t *testing.T, api int) {
		b, d := open(t, sim.PhoneOptions{API: api}, adb.Options{})
		folder := t.TempDir()
		contents := [][]byte{bytes.Repeat([]byte("PK base "), 20000), []byte("PK split")}
		apks := []string{writeFile(t, filepath.Join(folder, "it's base.apk"), contents[0]), writeFile(t, filepath.Join(folder, "split.apk"), contents[1])}
		require.NoError(t, d.Install(t.Context(), apks[:1], false))
		require.NoError(t, d.Install(t.Context(), apks, true))
		assert.True(t, assert.ObjectsAreEqual([]sim.Install{{APKs: contents[:1]}, {APKs: contents, GrantAll: true}}, b.Facts().Installs))

		assert.ErrorContains(t, d.Install(t.Context(), []string{writeFile(t, filepath.Join(folder, "bad.apk"), []byte("text"))}, false), "INSTALL_")
		assert.ErrorContains(t, d.Install(t.Context(), []string{filepath.Join(folder, "absent.apk")}, false), "absent.apk")
		b.FailNth("pm install", 1, sim.Fault{Stdout: "Failure [INSTALL_FAILED_USER_RESTRICTED: Install canceled by user]\n", Exit: 1})
		assert.ErrorContains(t, d.Install(t.Context(), apks[:1], false), "Install via USB")
		assert.Empty(t, b.Facts().Files)
	})
}

func TestPush(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	folder := filepath.Join(t.TempDir(), "album")
	photo := writeFile(t, filepath.Join(folder, "trip", "a, b.jpg"), []byte("photo"))
	writeFile(t, filepath.Join(folder, "empty"), nil)
	require.NoError(t, d.Push(t.Context(), photo, "/sdcard/one.jpg"))
	require.NoError(t, d.Push(t.Context(), photo, "/sdcard"))
	require.NoError(t, d.Push(t.Context(), folder, "/sdcard/Pictures/"))
	assert.ElementsMatch(t, []string{"/sdcard/one.jpg", "/sdcard/a, b.jpg", "/sdcard/Pictures/album/empty", "/sdcard/Pictures/album/trip/a, b.jpg"}, b.Facts().Files)
	content, _ := b.File("/sdcard/one.jpg")
	assert.Equal(t, "photo", string(content))

	err := d.Push(t.Context(), photo, "/system/one.jpg")
	assert.ErrorContains(t, err, "cannot write /system/one.jpg")
	assert.NotErrorIs(t, err, adb.ErrUnreachable)
}

func TestIsSystem(t *testing.T) {
	t.Parallel()
	for _, pkg := range []string{"android", sim.LauncherApp, "com.google.android.apps.nexuslauncher", "com.sec.android.app.launcher", "com.miui.home", "com.google.android.permissioncontroller"} {
		assert.True(t, adb.IsSystem(pkg), pkg)
	}
	for _, pkg := range []string{"", sim.App, sim.SettingsApp, "com.example.launcher", "com.android.chrome"} {
		assert.False(t, adb.IsSystem(pkg), pkg)
	}
}

func TestAllPermissions(t *testing.T) {
	t.Parallel()
	b, d := open(t, sim.PhoneOptions{}, adb.Options{})
	b.FailNth("pm grant "+sim.App+" android.permission.CAMERA", 0, sim.Fault{Stderr: "SecurityException: Cannot grant policy fixed permission", Exit: 255})
	require.NoError(t, d.Grant(t.Context(), sim.App, []string{"ALL"}))
	granted := b.State().Permissions
	assert.Len(t, granted, 5)
	require.NoError(t, d.Revoke(t.Context(), sim.App, []string{"all"}))
	assert.Empty(t, b.State().Permissions)
	assert.ErrorContains(t, d.Grant(t.Context(), "com.absent.app", []string{"all"}), "not installed")
	require.NoError(t, d.Close(t.Context()))
	assert.Equal(t, granted, b.State().Permissions)
}
