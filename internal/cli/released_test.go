package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/internal/report/stats"
	"droidscene/sim"
)

// testdata/format1 is a run directory as the first release wrote it. It is never regenerated.
func TestRecord1AndHistory1StillOpenWhole(t *testing.T) {
	w := newWorkspace(t, sim.DemoPhone)
	require.NoError(t, os.CopyFS(filepath.Join(w.dir, "droidscene_run"), os.DirFS("testdata/format1")))
	for _, name := range []string{"good.yaml", "bad.yaml"} {
		w.write(name, w.read("droidscene_run/"+name))
	}
	run := func(status int, args ...string) string {
		command := w.command(args...)
		out, _ := command.Output()
		require.Equal(t, status, command.ProcessState.ExitCode(), "%s", out)
		return string(out)
	}

	run(0, "report", "-o", "r.html", "--junit", "j.xml")
	assert.Contains(t, w.read("j.xml"), `tests="2" failures="1" errors="0"`)
	for _, want := range []string{`"type":"comparison"`, `The screen does not show \"Bluetooth\"`, `"input_tokens":`, `value="data:image/jpeg`} {
		assert.Contains(t, w.read("r.html"), want)
	}

	var trends stats.Trends
	require.NoError(t, json.Unmarshal([]byte(run(0, "stats", "--json")), &trends))
	require.Len(t, trends.Scenarios, 2)
	bad, good := trends.Scenarios[0], trends.Scenarios[1]
	assert.Equal(t, []any{"bad.yaml", 0, 1759.0, "good.yaml", 1}, []any{bad.File, bad.Passed, bad.Tokens, good.File, good.Passed})

	// The history knows which scenario failed, and keeps the other's time when it is rewritten.
	w.write("bad.yaml", w.read("good.yaml"))
	assert.NotContains(t, run(0, "good.yaml", "bad.yaml", "--last-failed"), "good")
	assert.Regexp(t, `"good.yaml": \{\s*"passed": true,\s*"ms": 896`, w.read("droidscene_run/history.json"))
}
