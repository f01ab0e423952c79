//go:build integration

package sim

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The real client checks the server's protocol from outside, and is how Midscene reaches it in the benchmark.
func TestTheRealAdbClientWorks(t *testing.T) {
	c := start(t, PhoneOptions{})
	adb := func(args ...string) string {
		out, err := exec.Command("adb", append([]string{"-L", "tcp:" + c.Server.Addr()}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	assert.Contains(t, adb("devices", "-l"), "model:Sim_Phone")
	assert.Equal(t, "34\n", adb("-s", "sim-1", "shell", "getprop", "ro.build.version.sdk"))
	assert.Equal(t, "\x89PNG", adb("exec-out", "screencap", "-p")[:4])

	there, back := filepath.Join(t.TempDir(), "note"), filepath.Join(t.TempDir(), "note")
	require.NoError(t, os.WriteFile(there, []byte("hello"), 0o600))
	adb("push", there, "/sdcard")
	adb("pull", "/sdcard/note", back)
	content, err := os.ReadFile(back)
	require.NoError(t, err)
	assert.Equal(t, "hello", string(content))
	assert.Empty(t, c.Phone.Facts().Unknown)
}
