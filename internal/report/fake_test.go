package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"droidscene/event"
)

var (
	pixel  = event.Device{Serial: "emulator-5554", Model: "Pixel 8", Release: "15", API: 35}
	galaxy = event.Device{Serial: "192.0.2.7:5555", Model: "SM-A546B", Release: "13", API: 33}
)

// hostile tries to break out of every output.
const hostile = "</script><img src=x onerror=\"window.hacked=1\"><!--<script>]]>\x1b[2J\x1b]0;title\a\x00\u009b\u202e\uffff\n::error::forged\n##[error]forged |`x`"

// A fakeRun is a Reporter in a temporary folder, and the run that feeds it.
type fakeRun struct {
	*Reporter
	t    testing.TB
	out  bytes.Buffer
	mu   sync.Mutex
	sum  event.Summary
	jobs int
}

func newRun(t testing.TB, o Options, env ...string) *fakeRun {
	s := &fakeRun{t: t}
	if o.RunDir == "" {
		o.RunDir = t.TempDir()
	}
	if o.Terminal == nil {
		o.Terminal = &s.out
	}
	o.Getenv = func(name string) string {
		for _, pair := range env {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value
			}
		}
		return ""
	}
	var err error
	s.Reporter, err = Open(o)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = s.Close() })
	s.Sink().Emit(&event.RunStarted{Version: "1.0.0"})
	return s
}

func (s *fakeRun) finish() Files {
	s.sum.Wall = event.Millis(9 * time.Second)
	s.Sink().Emit(&event.RunEnded{Summary: s.sum})
	files, err := s.Close()
	require.NoError(s.t, err)
	return files
}

// A fakeJob emits one job's events as a suite would.
type fakeJob struct {
	run     *fakeRun
	result  event.Result
	attempt event.Attempt
	sink    event.Sink
	steps   int
	screen  string
	padding int // bytes added to each JPEG
}

func (s *fakeRun) queue(job event.Job) *fakeJob {
	s.jobs++
	job.ID = s.jobs
	s.Sink().For(job.ID, 0).Emit(&event.JobQueued{Job: job})
	return &fakeJob{run: s, result: event.Result{Job: job}}
}

func (s *fakeRun) job(name string) *fakeJob {
	return s.queue(event.Job{File: "flows/" + name + ".yaml", Name: name})
}

func (a *fakeJob) on(device event.Device) *fakeJob {
	a.attempt = event.Attempt{Number: len(a.result.Attempts) + 1, Device: device, App: "com.example.notes", AppVersion: "4.2", Status: event.Passed}
	a.sink, a.steps = a.run.Sink().For(a.result.Job.ID, a.attempt.Number), 0
	a.sink.Emit(&event.AttemptStarted{Device: device})
	return a.see("Notes", "", "Sign in")
}

// see shows a screen with a status bar and rows of text, each 240 of the frame's pixels tall.
func (a *fakeJob) see(rows ...string) *fakeJob {
	picture := image.NewRGBA(image.Rect(0, 0, 180, 400))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, 180, 40), image.NewUniform(color.RGBA{150, 200, 255, 255}), image.Point{}, draw.Src)
	for i, row := range rows {
		(&font.Drawer{Dst: picture, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(16, 40*i+24)}).DrawString(row)
	}
	var encoded bytes.Buffer
	require.NoError(a.run.t, jpeg.Encode(&encoded, picture, nil))
	return a.show(append(encoded.Bytes(), make([]byte, a.padding)...))
}

func (a *fakeJob) show(picture []byte) *fakeJob {
	a.screen = fmt.Sprintf("1080x2400-%016x", xxhash.Sum64(picture))
	a.sink.Emit(&event.Frame{ID: a.screen, Width: 1080, Height: 2400, App: [4]int{0, 240, 1079, 2399}, JPEG: picture})
	return a
}

func (a *fakeJob) begin(name, prompt string) event.Step {
	a.steps++
	info := event.StepInfo{Index: a.steps, Task: "main", Name: name, Label: name + " " + prompt,
		Place: event.Place{File: a.result.Job.File, Line: 4 + a.steps, Column: 9, Source: "      - " + name + ": " + prompt}}
	a.sink.Emit(&event.StepStarted{StepInfo: info})
	const ms = event.Millis(time.Millisecond)
	return event.Step{StepInfo: info, Status: event.Passed, Before: a.screen, Replay: event.Replay{Misses: 1, Why: "first run"},
		Calls: []event.Exchange{{Kind: "query", Model: "stand-in", Reply: "<reply>" + prompt + "</reply>", Reasoning: "I look for " + prompt, InputTokens: 1200, OutputTokens: 30, Took: 800 * ms}},
		Cost:  event.Cost{Total: 1200 * ms, Model: 800 * ms, Device: 150 * ms, Waiting: 250 * ms, Calls: 1, InputTokens: 1200, OutputTokens: 30, Misses: 1}}
}

func (a *fakeJob) record(step event.Step) *fakeJob {
	a.attempt.Cost.Add(step.Cost)
	a.sink.Emit(&event.StepEnded{Step: step})
	return a
}

func (a *fakeJob) tap(target string, then ...string) *fakeJob {
	step := a.begin("aiTap", target)
	if then != nil {
		a.see(then...)
	}
	step.After, step.Calls, step.Replay = a.screen, nil, event.Replay{Hits: 1}
	step.Cost = event.Cost{Total: step.Cost.Device, Device: step.Cost.Device, Hits: 1}
	step.Moves = []event.Move{{Name: "aiTap", Label: "tap " + target, Before: step.Before, After: step.After, Replayed: true,
		Boxes: [][4]int{{60, 520, 500, 680}}, Strokes: [][4]int{{280, 600, 280, 600}}}}
	return a.record(step)
}

func (a *fakeJob) check(statement string) *fakeJob { return a.record(a.begin("aiAssert", statement)) }

func (a *fakeJob) fail(statement string, f event.Failure) *fakeJob {
	step := a.begin("aiAssert", statement)
	f.Place = cmp.Or(f.Place, step.Place)
	step.Status, step.Failure, step.After = f.Cause.Status(), &f, a.screen
	a.attempt.Status, a.attempt.Logcat = step.Status, "E Notes: about "+statement
	if a.attempt.Failure == nil {
		a.attempt.Failure = &f
	}
	a.attempt.Tasks = append(a.attempt.Tasks, event.Task{Name: "main", Status: step.Status, Failure: &f})
	return a.record(step)
}

func (a *fakeJob) keep(name string, value any) *fakeJob {
	if a.attempt.Values == nil {
		a.attempt.Values = map[string]any{}
	}
	a.attempt.Values[name] = value
	a.sink.Emit(&event.NamedResult{Name: name, Value: value})
	return a
}

func (a *fakeJob) leave() *fakeJob {
	a.sink.Emit(&event.AttemptEnded{Attempt: a.attempt})
	r := &a.result
	r.Flaky = a.attempt.Status == event.Passed && r.Status == event.Failed
	r.Status, r.Failure, r.Attempts = a.attempt.Status, a.attempt.Failure, append(r.Attempts, a.attempt)
	r.Cost.Add(a.attempt.Cost)
	return a
}

func (a *fakeJob) end() {
	if a.sink == nil {
		a.result.Status, a.result.Failure = event.Skipped, &event.Failure{Cause: event.CauseStep, Message: "an earlier scenario failed"}
	} else {
		a.leave()
	}
	a.run.mu.Lock()
	defer a.run.mu.Unlock()
	a.run.sum.Count(a.result)
	a.run.Sink().For(a.result.Job.ID, 0).Emit(&event.JobEnded{Result: a.result})
}

var (
	wrongCount = event.Failure{Cause: event.CauseAssertion, Message: "the list has 2 notes, not 3"}
	unplugged  = event.Failure{Cause: event.CauseDevice, Message: "the device went away"}
	crashed    = event.Failure{Cause: event.CauseCrash, Message: "com.example.notes stopped",
		Crash: "java.lang.IllegalStateException: no editor\n\tat com.example.notes.Editor.save(Editor.kt:41)"}
)

// everyOutcome plays a run in which each kind of result occurs once.
func (s *fakeRun) everyOutcome() {
	login, count, crash, flaky, moved, lost, skipped := s.job("login"), s.job("count"), s.job("crash"), s.job("flaky"), s.job("moved"), s.job("lost"), s.job("skipped")
	login.on(pixel).tap("Sign in", "Notes", "Milk").check("a note is shown").keep("first", "Milk").end()
	count.on(galaxy).tap("Sign in", "Notes", "Milk").check("a note is shown").tap("Add", "Notes", "Milk", "Eggs").fail("there are 3 notes", wrongCount).end()
	crash.on(pixel).tap("Sign in", "Home").fail("the note is saved", crashed).end()
	flaky.on(pixel).fail("there are 3 notes", wrongCount).leave().on(pixel).check("there are 3 notes").end()
	moved.on(galaxy).fail("a note is shown", unplugged).leave().on(pixel).check("a note is shown").end()
	lost.on(galaxy).fail("a note is shown", unplugged).end()
	skipped.end()
}

func read(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func readJSON[T any](t *testing.T, path ...string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(read(t, path...)), &value))
	return value
}

// eventually waits for a file that matches pattern and holds want, and returns its content.
func eventually(t *testing.T, pattern, want string) (content string) {
	require.Eventually(t, func() bool {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), want) {
				content = string(data)
				return true
			}
		}
		return false
	}, time.Minute, 5*time.Millisecond, "%s never held %s", pattern, want)
	return content
}
