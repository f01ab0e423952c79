package adb_test

import (
	"context"
	"flag"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/screen"
	"droidscene/sim"
)

const (
	testTimeout = 30 * time.Second
	testPoll    = 2 * time.Millisecond
)

// Most tests here wait for a simulated phone rather than compute, so more can run at once than there are cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8")
	m.Run()
}

// A testPhone is a simulated phone behind its own server.
type testPhone struct {
	*sim.Phone
	host   *sim.Server
	server *adb.Server

	mu      sync.Mutex
	notices []string
}

func newTestPhone(t testing.TB, o sim.PhoneOptions) *testPhone {
	t.Helper()
	b := &testPhone{Phone: sim.NewPhone(o)}
	var err error
	b.host, err = sim.NewServer(b.Phone)
	require.NoError(t, err)
	t.Cleanup(func() { b.host.Close() })
	b.server = adb.NewServer(b.host.Addr())
	return b
}

func (b *testPhone) tryOpen(t testing.TB, o adb.Options) (*adb.Device, error) {
	o.Notice = func(notice string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.notices = append(b.notices, notice)
	}
	d, err := b.server.Open(t.Context(), b.Serial(), o)
	if err == nil {
		t.Cleanup(func() { _ = d.Close(context.Background()) })
	}
	return d, err
}

func open(t testing.TB, phone sim.PhoneOptions, o adb.Options) (*testPhone, *adb.Device) {
	t.Helper()
	b := newTestPhone(t, phone)
	d, err := b.tryOpen(t, o)
	require.NoError(t, err)
	return b, d
}

func (b *testPhone) noticed() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.notices, "\n")
}

func (b *testPhone) at(name string) *image.Point { return new(b.Center(name)) }

// sent counts the command lines that hold text.
func (b *testPhone) sent(text string) int {
	return len(slices.DeleteFunc(slices.Clone(b.Facts().Commands), func(line string) bool { return !strings.Contains(line, text) }))
}

// leftAsFound closes the device and checks that nothing of ours remains.
func (b *testPhone) leftAsFound(t *testing.T, d *adb.Device) {
	t.Helper()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, d.Close(cancelled))
	facts := b.Facts()
	require.Empty(t, facts.Settings)
	require.Empty(t, facts.Files)
	require.Empty(t, facts.Unknown)
	eventually(t, func() bool { return b.Facts().Running == 0 })
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, testTimeout, testPoll)
}

func writeFile(t testing.TB, path string, content []byte) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, content, 0o755))
	return path
}

func scrcpyFile(t testing.TB, version string) string {
	return writeFile(t, filepath.Join(t.TempDir(), "scrcpy-server"), sim.ScrcpyServer(version))
}

// awaitScrcpy returns once the control socket is in use.
func awaitScrcpy(t *testing.T, d *adb.Device) {
	t.Helper()
	method, err := d.UnicodeMethod(t.Context())
	require.NoError(t, err)
	require.Equal(t, "scrcpy-server", method)
}

func capture(t testing.TB, d *adb.Device) *screen.Frame {
	t.Helper()
	frame, err := d.Capture(t.Context())
	require.NoError(t, err)
	return frame
}

func (b *testPhone) requireShows(t *testing.T, frame *screen.Frame) {
	t.Helper()
	require.Equal(t, screen.FromImage(b.Image(), screen.Info{}).ID(), frame.ID())
}

// each runs a parallel subtest for every case.
func each[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}
