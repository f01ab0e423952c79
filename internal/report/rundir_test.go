package report

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/rundir"
	"droidscene/internal/report/stats"
)

func TestOnlyFinishedRecordsAndReportsAreOld(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	done := newRun(t, Options{RunDir: dir})
	done.job("done").on(pixel).check("fine").keep("n", 1).end()
	files := done.finish()
	newRun(t, Options{RunDir: dir}).job("running").on(pixel)
	for _, name := range []string{"report/notes.html", "report/" + filepath.Base(files.Record) + ".txt", "log/mine/events.jsonl", "cache/a.replay.jsonl"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	paths := func(before time.Time) (all []string) {
		old, err := rundir.Old(dir, before)
		require.NoError(t, err)
		for _, entry := range old {
			all = append(all, entry.Path)
		}
		return all
	}
	assert.Empty(t, paths(time.Now().Add(-time.Hour)))
	assert.Equal(t, []string{files.Record, files.Report}, paths(time.Now().Add(time.Hour)))
}

func TestALargeRunDirectoryIsNamedAndKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run := func() string {
		s := newRun(t, Options{RunDir: dir})
		s.job("x").on(pixel).check("fine").end()
		s.finish()
		return s.out.String()
	}
	assert.NotContains(t, run(), "droidscene clean")
	sparse := filepath.Join(dir, "report", "old.html")
	require.NoError(t, os.WriteFile(sparse, nil, 0o666))
	require.NoError(t, os.Truncate(sparse, 1e9))
	assert.Contains(t, run(), `more than 1 GB. "droidscene clean --older-than 30d"`)
	assert.FileExists(t, sparse)
}

func TestAUsersOwnGitignoreStays(t *testing.T) {
	t.Parallel()
	root, own := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, ".git"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(own, ".gitignore"), []byte("*"), 0o666))
	require.NoError(t, rundir.IgnoreInGit(root))
	require.NoError(t, rundir.IgnoreInGit(own))
	assert.NoFileExists(t, filepath.Join(root, ".gitignore"))
	assert.Equal(t, "*", read(t, own, ".gitignore"))
}

func TestStatisticsOverRuns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, why := range []string{"first run", "the screen has changed", "the screen has changed", ""} {
		s := newRun(t, Options{RunDir: dir})
		a := s.job("cart").on(pixel).tap("Cart")
		step := a.begin("aiAssert", "the total")
		if step.Replay.Why = why; why == "" {
			a.fail("it is saved", wrongCount).leave().on(pixel).check("on the retry").end()
		} else {
			a.record(step).end()
		}
		s.job("skipped").end()
		s.finish()
	}
	trends, err := stats.Load(dir, 20)
	require.NoError(t, err)
	require.Len(t, trends.Scenarios, 1)
	cart := trends.Scenarios[0]
	assert.Equal(t, []any{4, 4, 1, 1350 * time.Millisecond, 1.25, 1537.5}, []any{trends.Runs, cart.Passed, cart.Flaky, cart.Took.Duration(), cart.Calls, cart.Tokens})
	assert.True(t, cart.Results[3].Flaky, "the newest is last")
	require.Len(t, trends.Misses, 2)
	most := trends.Misses[0]
	assert.Equal(t, []any{"aiAssert the total", "the screen has changed", 3, 4}, []any{most.Step, most.Why, most.Times, most.Of})

	// Records alone give the same figures, and a damaged one costs only its own run.
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "stats")))
	fromRecords, err := stats.Load(dir, 20)
	require.NoError(t, err)
	assert.Equal(t, trends, fromRecords)
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "stats")))
	require.NoError(t, os.WriteFile(filepath.Join(string(record.List(filepath.Join(dir, "log"))[0]), "events.jsonl"), nil, fs.ModePerm))
	fewer, err := stats.Load(dir, 20)
	assert.ErrorContains(t, err, "not the record of a run")
	assert.Equal(t, 3, fewer.Runs)
}

func TestMergedShards(t *testing.T) {
	t.Parallel()
	shard := func(name string, play func(*fakeRun)) string {
		s := newRun(t, Options{})
		s.Sink().Emit(&event.RunStarted{Shard: name})
		play(s)
		s.finish()
		return s.options.RunDir
	}
	parts := []string{
		shard("1/4", (*fakeRun).everyOutcome),
		shard("2/4", func(s *fakeRun) { s.job("other").on(galaxy).tap("Add", "Only here").end() }),
		shard("4/4", func(*fakeRun) {}),
	}
	dir := t.TempDir()
	merged, _, err := Merge(dir, parts)
	require.NoError(t, err)
	_, _, err = Merge(dir, append(parts, shard("1/2", func(*fakeRun) {})))
	assert.ErrorContains(t, err, "shards of different runs")
	for _, part := range parts {
		require.NoError(t, os.RemoveAll(part))
	}

	junit := filepath.Join(dir, "all.xml")
	sum, err := RebuildJUnit(merged, junit)
	require.NoError(t, err)
	assert.Equal(t, []int{4, 2, 2, 1}, []int{sum.Passed, sum.Failed, sum.Errored, sum.Skipped})
	assert.Contains(t, read(t, junit), `name="shard 3/4"`, "a lost shard is an error, and an empty one is not")
	path, err := Rebuild(merged, "")
	require.NoError(t, err)
	assert.Regexp(t, `"type":"step_ended","time":"[^"]+","job":8,"attempt":1,.*aiTap Add`, read(t, path))
	assert.Regexp(t, `(?s)"data":\{"runs":1,.*flows/other.yaml`, read(t, path))
	frames, _ := filepath.Glob(filepath.Join(merged, "frames", "*"))
	assert.Len(t, frames, 5)
}
