//go:build unix

package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

const waitsForTheModel = `
android:
tasks:
  - name: wait
    flow:
      - AndroidHomeButton:
      - aiAssert: the Railhop icon is visible
`

// stuck returns a workspace in which wait.yaml gets as far as its assertion.
func stuck(t *testing.T) *workspace {
	w := newWorkspace(t)
	w.write("wait.yaml", waitsForTheModel)
	w.Model.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Hang: true} })
	return w
}

func (w *workspace) awaitQuestion() {
	w.await("a model call", func() bool { return w.Model.Calls() > 0 })
}

func TestASignalWritesResultsAndRestoresThePhone(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := stuck(t)
			run := w.start("log", "wait.yaml", "wait.yaml", "--no-animations", "--junit", "junit.xml", "--summary", "summary.json")
			w.awaitQuestion()
			require.NotEmpty(t, w.Phone.Facts().Settings)
			require.NoError(t, run.Process.Signal(signal))

			require.Equal(t, 130, statusOfProcess(run), w.read("log"))
			require.Empty(t, w.Phone.Facts().Settings)
			require.Equal(t, 2, strings.Count(w.read("junit.xml"), "<testcase "))
			require.Contains(t, w.read("droidscene_run/output/summary.json"), `"total": 2`)
			require.NotEmpty(t, w.read("droidscene_run/report/*.html"))
		})
	}
}

func TestASecondSignalDoesNotWaitForThePhone(t *testing.T) {
	w := stuck(t)
	run := w.start("log", "wait.yaml", "--no-animations", "--junit", "junit.xml")
	w.awaitQuestion()
	w.Phone.Freeze()
	status := make(chan int, 1)
	go func() { status <- statusOfProcess(run) }()
	w.await("the exit", func() bool { return run.Process.Signal(os.Interrupt) != nil })
	require.Equal(t, 130, <-status)
	require.NotContains(t, w.read("log"), ".html")
}

func TestAKilledRunsReportCanBeRebuilt(t *testing.T) {
	w := stuck(t)
	run := w.start("log", "wait.yaml")
	w.awaitQuestion()
	w.awaitLine("log", "AndroidHomeButton")
	require.NoError(t, run.Process.Kill())
	statusOfProcess(run)

	require.Equal(t, 0, statusOfProcess(w.start("log", "report", "-o", "rebuilt.html")), w.read("log"))
	require.Equal(t, "rebuilt.html\n", w.read("log"))
	require.Contains(t, w.read("rebuilt.html"), "<html")
}

func TestOneStepWaitsForARunsLock(t *testing.T) {
	w := stuck(t)
	run := w.start("run.log", "wait.yaml")
	w.awaitQuestion()
	screenshot := w.start("log", "screenshot", "screen.png")
	w.awaitLine("log", "sim-1 is in use")
	require.NoFileExists(t, w.dir+"/screen.png")

	require.NoError(t, run.Process.Signal(os.Interrupt))
	require.Equal(t, 130, statusOfProcess(run))
	require.Equal(t, 0, statusOfProcess(screenshot), w.read("log"))
	require.FileExists(t, w.dir+"/screen.png")
}

func TestARunOutlivesItsReader(t *testing.T) {
	w := newWorkspace(t)
	w.write("wait.yaml", waitsForTheModel)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	run := w.command("wait.yaml", "--no-animations", "--junit", "junit.xml")
	run.Stdout = writer
	require.NoError(t, run.Run())
	require.Empty(t, w.Phone.Facts().Settings)
	require.Contains(t, w.read("junit.xml"), "<testcase")
}
