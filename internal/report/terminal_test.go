package report

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/report/text"
)

func TestLinesOfOneDevice(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	s.job("save").on(pixel).tap("Save").keep("count", 2).check("it is listed").keep("0", true).fail("it is saved", crashed).end()
	files := s.finish()
	assert.Equal(t, `save on emulator-5554 (Pixel 8, Android 15)
  main
    ✓ aiTap Save                                        150 ms  replayed
      count = 2
    ✓ aiAssert it is listed                              1.2 s  1 call, 1,230 tokens (not replayed: first run)
    ✗ aiAssert it is saved                               1.2 s  1 call, 1,230 tokens (not replayed: first run)
      flows/save.yaml:7:9: app crashed: com.example.notes stopped
      7 |       - aiAssert: it is saved
      java.lang.IllegalStateException: no editor
          at com.example.notes.Editor.save(Editor.kt:41)
✗ save failed in 2.5 s  2 model calls, 2,460 tokens, 1 of 3 answers replayed

1 failed in 9.0 s (model 1.6 s, device 450 ms, waiting 500 ms)
2 model calls, 2,460 tokens, 1 of 3 answers replayed
Report: `+files.Report+"\n", s.out.String())
}

func TestLinesOfSeveralDevices(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	s.everyOutcome()
	twin := s.job("twin").on(galaxy)
	step := twin.begin("aiAssert", "the same")
	step.Calls[0].Shared, step.Cost.Calls = true, 0
	twin.record(step)
	s.finish()
	for _, want := range []string{
		"1.2 s  answered by an identical call (not replayed: first run)\n",
		"[192.0.2.7:5555]     ✗ aiAssert there are 3 notes",
		"[emulator-5554] ✓ flaky passed on attempt 2 (flaky)",
		"[emulator-5554] ✓ moved passed in",
		"\n- skipped skipped: an earlier scenario failed\n",
		"\n✗ count on 192.0.2.7:5555\n  flows/count.yaml:8:9: assertion failed: the list has 2 notes, not 3\n",
		"\n2 failed, 1 errored, 1 skipped, 3 passed (1 flaky) in 9.0 s",
	} {
		assert.Contains(t, s.out.String(), want)
	}
}

func TestTheLastLinesNameEachScenarioAndItsFirstFailure(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{JUnit: filepath.Join(t.TempDir(), "junit.xml")})
	s.sharedFlowFailures()
	s.job("pay").on(pixel).tap("Cart").fail("it is paid", wrongCount).leave().on(pixel).fail("the home screen shows", crashed).end()
	s.finish()
	assert.Contains(t, s.out.String(), `
✗ cart
  flows/login.yaml:3:5: assertion failed: not signed in
  called from flows/cart.yaml:4:9
✗ search
  flows/login.yaml:3:5: assertion failed: not signed in
  called from flows/search.yaml:4:9
✗ pay
  flows/pay.yaml:6:9: assertion failed: the list has 2 notes, not 3
  attempt 2: flows/pay.yaml:5:9: app crashed: com.example.notes stopped
`)
	assert.Regexp(t, `(?s)called from flows/cart.yaml:4:9.*<failure message="assertion failed: the list.*<rerunFailure message="app crashed`, read(t, s.options.JUnit))
}

// sharedFlowFailures plays two scenarios that fail in a flow that both call.
func (s *fakeRun) sharedFlowFailures() {
	for _, name := range []string{"cart", "search"} {
		place := event.Place{File: "flows/login.yaml", Line: 3, Column: 5, CalledFrom: "flows/" + name + ".yaml:4:9"}
		s.job(name).on(pixel).fail("I am signed in", event.Failure{Cause: event.CauseAssertion, Message: "not signed in", Place: place}).end()
	}
}

func (s *fakeRun) hostileJob() {
	a := s.queue(event.Job{File: "a" + hostile + ".yaml", Name: hostile, Tags: []string{hostile}, Report: event.Options{Group: hostile}})
	a.on(event.Device{Serial: hostile, Model: hostile}).tap(hostile).keep(hostile, hostile)
	a.sink.Emit(&event.Notice{Warning: true, Text: hostile})
	a.sink.Emit(&event.Frame{ID: "../" + hostile, Width: 1, Height: 1, JPEG: []byte(hostile)})
	a.screen = "../" + hostile
	a.fail(hostile, event.Failure{Cause: event.CauseAssertion, Message: hostile, Crash: hostile}).end()
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	var stream bytes.Buffer
	s := newRun(t, Options{JSON: &stream})
	s.hostileJob()
	files := s.finish()
	for line := range strings.Lines(s.out.String() + stream.String()) {
		assert.False(t, strings.ContainsFunc(strings.TrimSuffix(line, "\n"), text.IsControl), "%q", line)
		assert.False(t, strings.HasPrefix(strings.TrimSpace(line), "::"), "%q", line)
		assert.NotContains(t, line, "##[")
	}
	var names []string
	for line := range bytes.Lines(stream.Bytes()) {
		var e event.Event
		require.NoError(t, json.Unmarshal(line, &e))
		if named, ok := e.Body.(*event.NamedResult); ok {
			names = append(names, named.Name)
		}
	}
	assert.Equal(t, []string{hostile}, names, "the stream loses nothing")
	assert.Equal(t, 2, strings.Count(read(t, files.Report), "</script>"))
	assert.NotContains(t, read(t, files.Report), "<img")
	assert.Equal(t, filepath.Join(s.options.RunDir, "report"), filepath.Dir(files.Report))
	frames, _ := filepath.Glob(filepath.Join(files.Record, "frames", "*"))
	assert.Len(t, frames, 2)
}

func TestAQuestionHasTheTerminalToItself(t *testing.T) {
	t.Parallel()
	s := newRun(t, Options{})
	a := s.job("pay").on(pixel).tap("Cart")
	s.Suspend(func() {
		s.printer.Handle(event.Event{Body: &event.Notice{Text: "meanwhile"}})
		assert.Contains(t, s.out.String(), "aiTap Cart")
		assert.NotContains(t, s.out.String(), "meanwhile")
	})
	a.end()
	s.finish()
	assert.Contains(t, s.out.String(), "meanwhile")
}

func TestAnUnreadTerminalHoldsUpNeitherTheRunNorItsFiles(t *testing.T) {
	t.Parallel()
	reader, writer := io.Pipe()
	s := newRun(t, Options{Terminal: writer, Summary: "sum.json"})
	s.everyOutcome()
	go s.Close()
	eventually(t, filepath.Join(s.options.RunDir, "output", "sum.json"), `"total": 7`)
	reader.Close()
	s.finish()
}
