//go:build integration

package adb_test

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func TestTheRealServerIsStartedAndUnderstood(t *testing.T) {
	// A home of its own for adb's keys, and no search for emulators or phones on the network.
	t.Setenv("HOME", t.TempDir())
	t.Setenv("ADB_LOCAL_TRANSPORT_MAX_PORT", "0")
	t.Setenv("ADB_EMU", "0")
	t.Setenv("ADB_MDNS", "0")
	t.Setenv("ADB_USB", "0")
	port := freePort(t)
	s, err := adb.ServerFromEnv(env("ANDROID_ADB_SERVER_PORT", port, "PATH", os.Getenv("PATH")))
	require.NoError(t, err)
	require.NotEmpty(t, s.Binary, "adb must be on the PATH")
	kill := func() error { return exec.Command(s.Binary, "-P", port, "kill-server").Run() }
	t.Cleanup(func() { _ = kill() })

	version, err := s.Version(t.Context())
	require.NoError(t, err)
	assert.GreaterOrEqual(t, version, 39)

	_, err = s.Open(t.Context(), "absent", adb.Options{DropTimeout: moment})
	assert.ErrorIs(t, err, adb.ErrUnreachable)
	assert.ErrorContains(t, err, "absent is not connected")

	// What hangs up at once is no phone.
	notAPhone, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer notAPhone.Close()
	go func() {
		for c, err := notAPhone.Accept(); err == nil; c, err = notAPhone.Accept() {
			c.Close()
		}
	}()
	assert.ErrorIs(t, s.Connect(t.Context(), notAPhone.Addr().String()), adb.ErrUnreachable)

	lists := make(chan []adb.Listing, 100)
	go func() { _ = s.Track(t.Context(), func(list []adb.Listing) { lists <- list }) }()
	<-lists
	require.NoError(t, kill())
	eventually(t, func() bool { _, err := s.Devices(t.Context()); return err != nil })
	eventually(t, func() bool { _, err := s.Devices(t.Context()); return err == nil })
}
