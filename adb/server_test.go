package adb_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/sim"
)

func TestServerFromEnv(t *testing.T) {
	for want, pairs := range map[string][]string{
		"127.0.0.1:5037":  {},
		"127.0.0.1:6000":  {"ANDROID_ADB_SERVER_PORT", " 6000\r"},
		"farm.test:5037":  {"ANDROID_ADB_SERVER_ADDRESS", "farm.test"},
		"127.0.0.1:6001":  {"ADB_SERVER_SOCKET", "tcp:6001", "ANDROID_ADB_SERVER_ADDRESS", "farm.test"},
		"[::1]:6002":      {"ADB_SERVER_SOCKET", "tcp:[::1]:6002"},
		"other.test:6003": {"ADB_SERVER_SOCKET", "tcp:farm.test:1", "MIDSCENE_ADB_REMOTE_HOST", "other.test", "MIDSCENE_ADB_REMOTE_PORT", "6003"},
	} {
		s, err := adb.ServerFromEnv(env(pairs...))
		require.NoError(t, err)
		assert.Equal(t, want, s.Addr)
	}
	for variable, value := range map[string]string{"ANDROID_ADB_SERVER_PORT": "70000", "ADB_SERVER_SOCKET": "local:x", "MIDSCENE_ADB_REMOTE_PORT": "x"} {
		_, err := adb.ServerFromEnv(env(variable, value))
		assert.ErrorContains(t, err, variable)
	}
	assert.Equal(t, "farm.test:5037", adb.NewServer("farm.test").Addr)
	assert.Equal(t, "127.0.0.1:6000", adb.NewServer("6000").Addr)
}

func program(t *testing.T, path ...string) string {
	if runtime.GOOS == "windows" {
		path[len(path)-1] += ".exe"
	}
	return writeFile(t, filepath.Join(path...), nil)
}

func TestProgramsAndFilesAreFound(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	onPath, inSDK := program(t, root, "bin", "adb"), program(t, root, "sdk", "platform-tools", "adb")
	program(t, root, "bin", "scrcpy")
	installed := writeFile(t, filepath.Join(root, "share", "scrcpy", "scrcpy-server"), nil)
	find := func(pairs ...string) *adb.Server {
		s, err := adb.ServerFromEnv(env(append(pairs, "PATH", filepath.Join(root, "bin"))...))
		require.NoError(t, err)
		return s.At("farm.test:1")
	}
	assert.Equal(t, onPath, find().Binary)
	assert.Equal(t, inSDK, find("ANDROID_SDK_ROOT", filepath.Join(root, "sdk")).Binary)
	assert.Equal(t, "mine", find("MIDSCENE_ADB_PATH", "mine").Binary)
	assert.Equal(t, installed, find().Scrcpy)
	assert.Equal(t, "mine", find("SCRCPY_SERVER_PATH", "mine").Scrcpy)
}

func TestChoose(t *testing.T) {
	one, two, locked := adb.Listing{Serial: "one", State: "device"}, adb.Listing{Serial: "two", State: "device", Model: "Pixel"}, adb.Listing{Serial: "new", State: "unauthorized"}
	chosen, err := adb.Choose([]adb.Listing{locked, two}, "")
	require.NoError(t, err)
	assert.Equal(t, two, chosen)
	for _, c := range []struct {
		list         []adb.Listing
		serial, want string
		unreachable  bool
	}{
		{nil, "", "plug in a phone", true},
		{[]adb.Listing{one, two}, "", "one (device), two (Pixel, device); choose with --device", false},
		{[]adb.Listing{locked}, "", "Allow USB debugging", true},
		{[]adb.Listing{one, locked}, "new", "Allow USB debugging", true},
		{[]adb.Listing{one, two}, "twoo", `did you mean "two"`, true},
	} {
		_, err := adb.Choose(c.list, c.serial)
		assert.ErrorContains(t, err, c.want)
		if c.unreachable {
			assert.ErrorIs(t, err, adb.ErrUnreachable)
		}
	}
}

func TestTrackOutlastsARestart(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{})
	var count atomic.Int32
	listed := func(n int32) func() bool { return func() bool { return count.Load() == n } }
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- b.server.Track(ctx, func(list []adb.Listing) { count.Store(int32(len(list))) }) }()
	eventually(t, listed(1))
	b.host.Stop()
	eventually(t, listed(0))
	b.host.Resume()
	b.host.Add(sim.NewPhone(sim.PhoneOptions{}))
	eventually(t, listed(2))
	stop()
	assert.ErrorIs(t, <-ended, context.Canceled)
}

func TestConnect(t *testing.T) {
	t.Parallel()
	b := newTestPhone(t, sim.PhoneOptions{Serial: "phone.test:5555", Remote: true})
	require.NoError(t, b.server.Connect(t.Context(), "phone.test:5555"))
	assert.ErrorContains(t, b.server.Connect(t.Context(), "absent.test:5555"), "cannot connect to absent.test:5555")

	b.SetState("offline")
	err := b.server.Connect(t.Context(), "phone.test:5555")
	assert.ErrorIs(t, err, adb.ErrUnreachable)
	assert.ErrorContains(t, err, "phone.test:5555 is offline")
}

func TestFetchScrcpy(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/absent" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, r.URL.Path)
	}))
	defer web.Close()
	getenv, sum := env("XDG_CACHE_HOME", t.TempDir()), fmt.Sprintf("%x", sha256.Sum256([]byte("/good")))
	for path, want := range map[string]string{"/changed": "SHA-256", "/absent": "404"} {
		_, err := adb.FetchScrcpy(t.Context(), adb.Download{URL: web.URL + path, SHA256: sum}, getenv)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, adb.FindScrcpy(getenv))
	}
	for range 2 {
		path, err := adb.FetchScrcpy(t.Context(), adb.Download{URL: web.URL + "/good", SHA256: sum}, getenv)
		require.NoError(t, err)
		assert.Equal(t, path, adb.FindScrcpy(getenv))
		content, _ := os.ReadFile(path)
		assert.Equal(t, "/good", string(content))
	}
	assert.EqualValues(t, 3, requests.Load(), "a good file is not fetched again")
}
