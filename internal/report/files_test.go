package report

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

type summaryEntry struct {
	Script, ResultType, Output, Report, RetryReport, Error string
	Success                                                bool
	Attempts                                               []summaryEntry
}

type summaryFile struct {
	Summary map[string]any
	Results []summaryEntry
}

func TestSummaryHasMidscenesShape(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	s.everyOutcome()
	partial := s.job("partial").on(pixel).fail("one", wrongCount).fail("two", crashed)
	partial.attempt.Partial = true
	partial.end()
	files := s.finish()
	assert.Regexp(t, `output.summary-\d{13}\.json$`, files.Summary)
	got := readJSON[summaryFile](t, files.Summary)
	assert.Subset(t, got.Summary, map[string]any{"total": 8.0, "successful": 3.0, "failed": 3.0, "partialFailed": 1.0, "notExecuted": 1.0})
	login := got.Results[0]
	assert.True(t, login.Success)
	assert.Regexp(t, `^\./login-\d{13}\.json$`, login.Output)
	assert.JSONEq(t, `{"first": "Milk"}`, read(t, filepath.Dir(files.Summary), login.Output))
	assert.Equal(t, "../report/"+filepath.Base(files.Report), login.Report)
	assert.Empty(t, got.Results[1].Output, "no results, no file")
	flaky := got.Results[3]
	assert.Equal(t, []string{"success", "failed", "success", ""}, []string{flaky.ResultType, flaky.Attempts[0].ResultType, flaky.Attempts[1].ResultType, flaky.Error})
	assert.Equal(t, wrongCount.Message+"; "+crashed.Message, got.Results[7].Error)
}

func TestNamedResultsAreWrittenAsTheyCome(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	pattern := filepath.Join(s.options.RunDir, "output", "cart-*.json")
	a := s.job("cart").on(pixel).keep("total", 1)
	eventually(t, pattern, `"total": 1`)
	a.keep("0", "a & b").keep("total", 17.25)
	assert.JSONEq(t, `{"0": "a & b", "total": 17.25}`, eventually(t, pattern, "17.25"))
}

func TestNoResultOverwritesAnother(t *testing.T) {
	t.Parallel()
	s, dir := newRun(t, Options{}), t.TempDir()
	job := func(serial, output string) *fakeJob {
		return s.queue(event.Job{File: "x.yaml", Serial: serial, Report: event.Options{Output: filepath.Join(dir, output)}})
	}
	a, b, c, d, e := job("a", "each.json"), job("h:1", "each.json"), job("", "same.json"), job("", "same.json"), job("a", "retry.json")
	for i, j := range []*fakeJob{a, b, c, d} {
		j.on(pixel).keep("n", i).end()
	}
	e.on(pixel).keep("stale", true).fail("x", wrongCount).leave().on(pixel).keep("n", 4).end()
	summary := readJSON[summaryFile](t, s.finish().Summary)
	for name, want := range map[string]string{
		"each-a.json": `{"n":0}`, "each-h_1.json": `{"n":1}`, "same.json": `{"n":2}`, "same-2.json": `{"n":3}`,
		"retry.json": `{"n":4}`, "retry-attempt-1.json": `{"stale":true}`,
	} {
		assert.JSONEq(t, want, read(t, dir, name), name)
	}
	assert.Contains(t, summary.Results[4].Attempts[0].Output, "retry-attempt-1.json")
}

func TestRunsInTheSameSecondShareNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		s := newRun(t, Options{RunDir: dir})
		actors := []*fakeJob{s.job("x"), s.job("x"), s.job("x")}
		runs.Go(func() {
			var devices sync.WaitGroup
			for _, a := range actors {
				devices.Go(func() { a.on(pixel).tap("Add").keep("n", 1).end() })
			}
			devices.Wait()
			s.finish()
		})
	}
	runs.Wait()
	for pattern, want := range map[string]int{"report/*": 4, "log/*/events.jsonl": 4, "output/summary-*": 4, "output/x-*": 12} {
		found, _ := filepath.Glob(filepath.Join(dir, pattern))
		assert.Len(t, found, want, pattern)
	}
}

func TestReportNames(t *testing.T) {
	t.Parallel()
	const stamp = `-\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d-\w{8}`
	for name, c := range map[string]struct {
		options event.Options
		env     string
		want    string
		quiet   bool
	}{
		"stem":       {want: `/login` + stamp + `\.html$`},
		"test id":    {options: event.Options{TestID: "T-1"}, want: `/T-1` + stamp + `\.html$`},
		"tag":        {env: "MIDSCENE_REPORT_TAG_NAME=night", want: `/night` + stamp + `\.html$`},
		"exact":      {options: event.Options{FileName: "mine"}, env: "MIDSCENE_REPORT_TAG_NAME=night", want: `/report/mine\.html$`},
		"with .html": {options: event.Options{FileName: "../mine.html"}, want: `/report/_mine\.html$`},
		"external":   {options: event.Options{FileName: "mine", ExternalAssets: true}, want: `/report/mine/index\.html$`},
		"quiet":      {options: event.Options{Quiet: true}, want: `\.html$`, quiet: true},
		"quiet env":  {env: "MIDSCENE_REPORT_QUIET=True", want: `\.html$`, quiet: true},
		"omitted":    {options: event.Options{Omit: true}, want: `^$`, quiet: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newRun(t, Options{}, c.env)
			s.queue(event.Job{File: "login.yaml", Report: c.options}).on(pixel).check("x").end()
			files := s.finish()
			assert.Regexp(t, c.want, filepath.ToSlash(files.Report))
			if c.quiet {
				assert.NotContains(t, s.out.String(), "Report:")
			} else {
				assert.Contains(t, s.out.String(), "Report: "+files.Report)
			}
			if c.options.Omit {
				assert.NoDirExists(t, filepath.Join(files.Record, "frames"))
			} else if c.options.ExternalAssets {
				frames, _ := filepath.Glob(filepath.Join(filepath.Dir(files.Report), "frames", "*.jpg"))
				require.Len(t, frames, 1)
				assert.Contains(t, read(t, files.Report), `value="frames/`+filepath.Base(frames[0]))
			}
		})
	}
}

func TestScenariosOfOneRunKeepTheirOwnOptions(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	for file, options := range map[string]event.Options{"plain": {LogFile: "true"}, "named": {FileName: "own", Dump: true}, "private": {Omit: true}} {
		s.queue(event.Job{File: file + ".yaml", Report: options}).on(pixel).check("about " + file).end()
	}
	files, dir := s.finish(), s.options.RunDir
	assert.Contains(t, read(t, files.Report), "about named")
	assert.Contains(t, read(t, files.Report), "about plain")
	assert.NotContains(t, read(t, files.Report), "private")
	assert.Contains(t, read(t, dir, "report", "own.html"), "about named")
	assert.NotContains(t, read(t, dir, "report", "own.html"), "about plain")
	assert.Len(t, readJSON[struct{ Events []event.Event }](t, dir, "output", "unstableLogContent.json").Events, 6)
	assert.Contains(t, read(t, dir, "report", filepath.Base(files.Record)+"-dumps", "named.json"), "about named")
}

func TestOutputsThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o666))
	_, err := Open(Options{RunDir: file})
	assert.ErrorContains(t, err, "DROIDSCENE_RUN_DIR")
	_, err = Open(Options{RunDir: t.TempDir(), JUnit: filepath.Join(file, "junit.xml")})
	assert.ErrorContains(t, err, "junit.xml")

	s := newRun(t, Options{})
	s.queue(event.Job{File: "x.yaml", Report: event.Options{Output: filepath.Join(file, "out.json")}}).on(pixel).keep("n", 41).end()
	files, err := s.Close()
	assert.ErrorContains(t, err, "out.json")
	assert.Contains(t, s.out.String(), "warning: cannot write")
	assert.Contains(t, read(t, files.Report), `"values":{"n":41}`, "the other outputs still have the result")
}
