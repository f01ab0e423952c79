package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/report/record"
)

func TestARunThatNeverEndsLeavesItsReports(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{JUnit: filepath.Join(t.TempDir(), "junit.xml")})
	done, hung := s.job("done"), s.job("hung")
	done.on(pixel).check("fine").end()
	hung.on(pixel).tap("Add", "Editor").begin("aiWaitFor", "the last words")
	assert.Contains(t, eventually(t, filepath.Join(s.options.RunDir, "report", "*.html"), "the last words"), "data:image/jpeg")
	suite := parseJUnit(t, eventually(t, s.options.JUnit, "hung"))
	assert.Equal(t, []int{2, 1}, []int{suite.Tests, suite.Errors})
}

func TestRebuildFromARecordCutAnywhere(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	s.job("x").on(pixel).tap("Add", "Editor").fail("y", wrongCount).end()
	files := s.finish()
	original, path := read(t, files.Report), filepath.Join(files.Record, "events.jsonl")
	require.NoError(t, os.Remove(files.Report))
	rebuilt, err := Rebuild(s.options.RunDir, "")
	require.NoError(t, err)
	assert.Equal(t, files.Report, rebuilt)
	assert.Equal(t, original, read(t, rebuilt))

	events := read(t, path)
	for cut := strings.Index(events, "attempt_started"); cut < len(events); cut += 397 {
		require.NoError(t, os.WriteFile(path, []byte(events[:cut]), 0o666))
		_, err := Rebuild(path, "")
		require.NoError(t, err, "cut at %d", cut)
	}
	for content, want := range map[string]string{
		`{"type":"record","format":2}` + "\n":       "format 2",
		`{"type":"record","format":1}` + "\noops\n": "events.jsonl:2: damaged",
		"": "not the record of a run",
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		_, err := Rebuild(files.Record, "")
		assert.ErrorContains(t, err, want)
	}
	_, err = Rebuild(t.TempDir(), "")
	assert.ErrorContains(t, err, "holds no record")
}

// The fixture is never regenerated: it stands for the records that users have.
func TestFormat1StillOpens(t *testing.T) {
	t.Parallel()
	const fixture = record.Record("testdata/format1")
	path, err := Rebuild(string(fixture), filepath.Join(t.TempDir(), "r.html"))
	require.NoError(t, err)
	assert.Equal(t, 4, strings.Count(read(t, path), `value="data:image/jpeg`))
	var results []string
	require.NoError(t, fixture.Results(func(r *event.Result) error {
		results = append(results, fmt.Sprint(r.Job.Name, " ", r.Status, " ", len(r.Attempts), " ", r.Cost.Calls))
		return nil
	}))
	assert.Equal(t, []string{"login passed 1 1", "count failed 1 2", "crash failed 1 1", "flaky passed 2 2", "moved passed 2 2", "lost errored 1 1", "skipped skipped 0 0"}, results)
	assert.Equal(t, 3, comparisons(t, string(fixture))[0].PassedStep)
}

func comparisons(t *testing.T, dir string) (all []*record.Comparison) {
	require.NoError(t, record.Record(dir).Read(func(e event.Event) error {
		all = append(all, e.Body.(*record.Comparison))
		return nil
	}, "comparison"))
	return all
}

func TestAFailureIsComparedWithTheLastPass(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	play := func(total string, extraStep bool) (Files, string) {
		s := newRun(t, Options{RunDir: dir})
		a := s.job("cart").on(pixel)
		if extraStep {
			a.check("the app is open")
		}
		if a.tap("Cart", "Cart", "Milk", "Eggs", total); total == "17.25" {
			a.check("the total is 17.25").end()
		} else {
			a.fail("the total is 17.25", wrongCount).end()
		}
		return s.finish(), a.screen
	}
	never, _ := play("17.26", false)
	c := comparisons(t, never.Record)[0]
	assert.Equal(t, &record.Comparison{Step: 2, Failed: c.Failed}, c)

	passed, good := play("17.25", false)
	assert.Empty(t, comparisons(t, passed.Record))
	require.NoError(t, os.RemoveAll(passed.Record))
	for range 2 { // a failure does not replace what passed
		failed, bad := play("17.26", true)
		c = comparisons(t, failed.Record)[0]
		assert.Equal(t, []any{3, good, bad}, []any{c.Step, c.Passed, c.Failed})
		assert.NotZero(t, c.PassedAt)
		assert.Equal(t, [][4]int{{240, 768, 335, 863}}, c.Changes, "only the last digit")
		assert.Contains(t, read(t, failed.Report), `id="frame-`+good)
	}

	archives, _ := filepath.Glob(filepath.Join(dir, "log", "passed", "cart-1080x2400-*.zip"))
	require.Len(t, archives, 1)
	require.NoError(t, os.WriteFile(archives[0], []byte("damaged"), 0o666))
	failed, _ := play("17.26", false)
	assert.Empty(t, comparisons(t, failed.Record)[0].Passed)
}

func TestEachDistinctFrameIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	for _, device := range []event.Device{pixel, galaxy} {
		a := s.job("toggle").on(device)
		for i := range 10 {
			a.tap("the switch", fmt.Sprint(i%2))
		}
		a.see("no step refers to this").end()
	}
	assert.Equal(t, 3, strings.Count(read(t, s.finish().Report), `value="data:image/jpeg`))
}
