package cli

import (
	"bytes"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/internal/looptest"
	"droidscene/sim"
)

// TestMain puts "droidscene" on the PATH: this binary, as the real program with shorter waits.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"droidscene": func() {
		adb.PinnedScrcpy = adb.Download{URL: os.Getenv("TEST_SCRCPY_URL"), SHA256: os.Getenv("TEST_SCRCPY_SHA256")}
		sim.DemoPhone = sim.PhoneOptions{} // small and instant; .ci/run runs the demo as it is
		s := thisProcess()
		s.patience, s.grace = looptest.Brisk, 50*time.Millisecond
		os.Exit(s.main(os.Args[1:]))
	}})
}

// isolated is an environment that leads to lab and to nothing of the person who runs the tests.
func isolated(lab *sim.Lab, home string) map[string]string {
	vars := map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CACHE_HOME": filepath.Join(home, "cache"), "LOCALAPPDATA": filepath.Join(home, "cache"),
		"SYSTEMROOT": os.Getenv("SYSTEMROOT"), "GORACE": "atexit_sleep_ms=0",
		"PATH": filepath.SplitList(os.Getenv("PATH"))[0], // where testscript put droidscene; no adb is to be found
	}
	maps.Copy(vars, lab.Env())
	return vars
}

// A workspace is a lab and a folder, for tests that need the process itself.
type workspace struct {
	*sim.Lab
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T, phones ...sim.PhoneOptions) *workspace {
	t.Parallel()
	lab, err := sim.Start(sim.Options{Phones: phones})
	require.NoError(t, err)
	t.Cleanup(func() { lab.Close() })
	return &workspace{lab, t, t.TempDir()}
}

func (w *workspace) write(name, text string) {
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644))
}

func (w *workspace) read(pattern string) string {
	matches, err := filepath.Glob(filepath.Join(w.dir, pattern))
	require.NoError(w.t, err)
	require.Len(w.t, matches, 1, pattern)
	text, err := os.ReadFile(matches[0])
	require.NoError(w.t, err)
	return string(text)
}

func (w *workspace) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	w.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "droidscene", args...)
	command.Dir = w.dir
	for name, value := range isolated(w.Lab, w.dir) {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// start runs droidscene with its output going to a file, which can be read meanwhile.
func (w *workspace) start(log string, args ...string) *exec.Cmd {
	file, err := os.Create(filepath.Join(w.dir, log))
	require.NoError(w.t, err)
	defer file.Close()
	command := w.command(args...)
	command.Stdout, command.Stderr = file, file
	require.NoError(w.t, command.Start())
	return command
}

func (w *workspace) await(what string, holds func() bool) {
	w.t.Helper()
	require.Eventually(w.t, holds, time.Minute, 5*time.Millisecond, what)
}

func (w *workspace) awaitLine(log, part string) {
	w.t.Helper()
	w.await(part, func() bool {
		text, _ := os.ReadFile(filepath.Join(w.dir, log))
		return bytes.Contains(text, []byte(part))
	})
}

func statusOfProcess(command *exec.Cmd) int {
	_ = command.Wait() // the status says it all
	return command.ProcessState.ExitCode()
}
