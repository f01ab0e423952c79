package fleet

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

func load(t *testing.T, text string, variables map[string]string) []*script.Scenario {
	t.Helper()
	sc, err := script.Load(Write(t, t.TempDir(), "s.yaml", text), script.Options{LookupEnv: func(name string) (string, bool) {
		value, ok := variables[name]
		return value, ok
	}})
	require.NoError(t, err)
	return []*script.Scenario{sc}
}

func flow(steps ...string) string {
	return "tasks:\n  - name: t\n    flow:\n      - " + strings.Join(steps, "\n      - ") + "\n"
}

func newModel(t *testing.T) *sim.Model {
	model, err := sim.NewModel(sim.ModelOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = model.Close() })
	return model
}

var signInPhone = sim.PhoneOptions{Serial: "a", Screen: sim.SignIn, Size: image.Pt(360, 800)}

func TestFilesAndVariablesTravelAndSecretsAreNotStored(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-e5f1a9"
	h, rack := newNATS(t, longLease, func(o *server.Options) { o.MaxPayload = 200 << 10 }), NewRack(t, Phones("a")...)
	h.process("w", rack, map[string]string{"CITY": "the worker's"})
	dir, apk := t.TempDir(), "PK"+strings.Repeat("apk", 1<<20)
	scenarios := load(t, "android: {}\n"+flow(
		"install: "+Write(t, dir, "app.apk", apk),
		"{pushFile: '"+Write(t, dir, "notes.txt", "hello")+"', to: /sdcard/}",
		"{runAdbShell: cat /sdcard/big, name: big}",
		"runAdbShell: getprop mark ${CITY} ${PASSWORD}",
	), map[string]string{"CITY": "Porto", "PASSWORD": secret, "UNUSED": "x"})
	big := strings.Repeat("line\n", 50<<10) // more than a message holds
	rack.Phones[0].FailNth("cat /sdcard/big", 0, sim.Fault{Stdout: big})
	var stored []byte
	rack.OnMark(func(*sim.Phone, string) sim.Fault {
		require.NoError(t, os.RemoveAll(dir))
		_ = filepath.WalkDir(h.options.StoreDir, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(path) // folders, and files that have just gone, hold nothing
			stored = append(stored, data...)
			return nil
		})
		return sim.Fault{}
	})

	exit, results := h.submit(suite.Plan{Scenarios: scenarios}).end(t)
	require.Equal(t, suite.ExitPassed, exit, "%+v", results[0].Failure)
	assert.Equal(t, []string{"Porto " + secret + "@a"}, rack.Marks())
	assert.True(t, apk == string(rack.Phones[0].Facts().Installs[0].APKs[0]))
	notes, _ := rack.Phones[0].File("/sdcard/notes.txt")
	assert.Equal(t, "hello", string(notes))
	assert.True(t, strings.TrimSpace(big) == strings.TrimSpace(results[0].Attempts[0].Values["big"].(string)))
	assert.True(t, bytes.Contains(stored, []byte("${PASSWORD}")))
	assert.False(t, bytes.Contains(stored, []byte(secret)))
}

func TestExamplesAndTheRunsOwnValuesReachWorkers(t *testing.T) {
	t.Parallel()
	h, racks, both := newNATS(t, longLease), []*Rack{NewRack(t, Phones("a")...), NewRack(t, Phones("a")...)}, make(chan struct{})
	release := sync.OnceFunc(func() { close(both) })
	for i, rack := range racks {
		rack.OnMark(func(*sim.Phone, string) sim.Fault {
			if len(racks[1-i].Marks()) > 0 {
				release()
			}
			<-both
			return sim.Fault{}
		})
		h.worker(fmt.Sprint("w", i), rack)
	}
	dir := t.TempDir()
	Write(t, dir, "users.csv", "user;pin\r\nada;007\r\nbob;2\r\ncy;3\r\n")
	scenarios, err := script.LoadAll(Write(t, dir, "s.yaml", "android: {}\nexamples: users.csv\n"+
		flow("runAdbShell: getprop mark ${row.user}-${row.pin} ${device.index} ${run.id} ${random.email}")), script.Options{})
	require.NoError(t, err)
	exit, results := submit(t.Context(), suite.Plan{Scenarios: scenarios}, Submission{Link: h.link, Settings: Settings{Seed: 7}}).end(t)
	require.Equal(t, suite.ExitPassed, exit, "%+v", results[0].Failure)

	var rows []string
	indexes, runs := map[string]int{}, map[string]bool{}
	for i, rack := range racks {
		for _, mark := range rack.Marks() {
			words := strings.Fields(mark)
			rows, indexes[words[1]], runs[words[2]] = append(rows, words[0]), indexes[words[1]]|1<<i, true
		}
	}
	assert.ElementsMatch(t, []string{"ada-007", "bob-2", "cy-3"}, rows)
	assert.ElementsMatch(t, []int{1, 2}, []int{indexes["0"], indexes["1"]}, "each phone has one index of its own")
	assert.Len(t, runs, 1)
}

func TestAPulledFileReachesTheSubmitter(t *testing.T) {
	t.Parallel()
	h, rack, dir := newNATS(t, longLease), NewRack(t, Phones("a")...), t.TempDir()
	h.worker("w", rack)
	content := strings.Repeat("0123456789", partSize/8)
	scenarios := load(t, "android: {}\n"+flow("{pushFile: '"+Write(t, t.TempDir(), "video.mp4", content)+"', to: /sdcard/}", "pullFile: /sdcard/video.mp4",
		"runAdbShell: touch /sdcard/empty", "{pullFile: /sdcard/empty, to: logs/none.txt}"), nil)
	exit, results := h.submit(suite.Plan{Scenarios: scenarios, RunDir: dir}).end(t)
	require.Equal(t, suite.ExitPassed, exit, "%+v", results[0].Failure)
	folder := must(filepath.Glob(filepath.Join(dir, "output", "files", "*", "1-s")))[0]
	assert.True(t, content == string(must(os.ReadFile(filepath.Join(folder, "video.mp4")))))
	assert.FileExists(t, filepath.Join(folder, "logs", "none.txt"))

	blocked := t.TempDir()
	Write(t, blocked, "output", "a file in the folder's place")
	exit, results = h.submit(suite.Plan{Scenarios: scenarios, RunDir: blocked}).end(t)
	assert.Equal(t, suite.ExitFailed, exit)
	assert.Contains(t, results[0].Failure.Message, "the pulled file video.mp4 did not arrive")
}

func TestHostStepsGoOnlyToWorkersThatAllowThem(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer backend.Close()
	h, scenarios := newNATS(t, longLease), load(t, "android: {}\n"+flow("http: "+backend.URL), nil)
	h.worker("wary", NewRack(t, Phones("a")...))
	exit, results := h.submit(suite.Plan{Scenarios: scenarios, Grace: 2 * time.Second}).end(t)
	assert.Equal(t, suite.ExitUnreachable, exit)
	assert.Contains(t, results[0].Failure.Message, "offered with --allow-host")
	assert.Zero(t, requests.Load())

	h.worker("trusting", NewRack(t, Phones("b")...))
	_, results = h.submit(suite.Plan{Scenarios: scenarios}).end(t)
	assert.Equal(t, []string{"s passed @b"}, Brief(results))
	assert.EqualValues(t, 1, requests.Load())
}

func TestFramesComeBackAndWorkersShareTheCache(t *testing.T) {
	t.Parallel()
	h, model := newNATS(t, longLease), newModel(t)
	scenarios := load(t, "android: {}\n"+flow("aiAssert: the Sign in button is visible"), nil)
	var calls []int
	for _, name := range []string{"first", "second", "third"} {
		kill := h.process(name, NewRack(t, signInPhone), model.Env())
		tr := submit(t.Context(), suite.Plan{Scenarios: scenarios}, Submission{Link: h.link, Settings: Settings{Frames: true}})
		exit, results := tr.end(t)
		require.Equal(t, suite.ExitPassed, exit, "%+v", results[0].Failure)
		_, err := jpeg.Decode(bytes.NewReader(Bodies[event.Frame](&tr.Record)[0].JPEG))
		require.NoError(t, err)
		calls = append(calls, model.Calls())
		kill()
	}
	assert.Equal(t, []int{1, 2, 2}, calls, "a verdict is replayed once two runs agree")
}

func TestACapOnCallsCoversTheRun(t *testing.T) {
	t.Parallel()
	h, model := newNATS(t, longLease), newModel(t)
	h.process("w", NewRack(t, signInPhone), model.Env())
	sc := load(t, "android: {}\n"+flow("aiAssert: the Sign in button is visible"), nil)[0]
	plan := suite.Plan{Scenarios: []*script.Scenario{sc, sc, sc, sc}}
	exit, results := submit(t.Context(), plan, Submission{Link: h.link, Settings: Settings{NoCache: true}, MaxCalls: 1}).end(t)
	assert.Equal(t, suite.ExitFailed, exit)
	assert.Equal(t, "the run passed its cap of 1 model calls", results[3].Failure.Message)
	assert.Equal(t, 2, model.Calls())
}

func TestAJobCannotRedirectTheWorkersKeyOrItsADB(t *testing.T) {
	t.Parallel()
	h, workers, jobs := newNATS(t, longLease), newModel(t), newModel(t) // both want the same key
	own, other := NewRack(t, signInPhone), NewRack(t, Phones("a")...)
	h.process("w", own, workers.Env())
	cacheDir := filepath.Join(t.TempDir(), "cache")
	_, port, _ := strings.Cut(other.Addr(), ":")
	redirect := fmt.Sprintf("android: {}\nagent:\n  modelConfig: {MIDSCENE_MODEL_BASE_URL: %q, MIDSCENE_MODEL_NAME: m, MIDSCENE_MODEL_FAMILY: qwen3-vl}\n", jobs.URL())
	elsewhere := fmt.Sprintf("android: {remoteAdbHost: 127.0.0.1, remoteAdbPort: %s, androidAdbPath: no-such-program}\nagent: {cache: {id: x, cacheDir: '%s'}}\n", port, cacheDir)
	steps := flow("aiAssert: the Sign in button is visible", "runAdbShell: getprop mark x")

	tr := h.submit(suite.Plan{Scenarios: append(load(t, redirect+steps, nil), load(t, elsewhere+steps, nil)...)})
	_, results := tr.end(t)
	assert.Equal(t, event.CauseModel, results[0].Failure.Cause, "the job's model got no key")
	assert.Equal(t, event.Passed, results[1].Status)
	assert.Equal(t, []string{"x@a"}, own.Marks())
	assert.Empty(t, other.Phones[0].Facts().Commands)
	assert.NoDirExists(t, cacheDir)
	assert.True(t, tr.Said("no effect on a farm"))
}

func TestABundleSeesNoneOfTheWorkersVariablesOrFiles(t *testing.T) {
	t.Setenv("WORKERS_OWN", "private")
	dir := t.TempDir()
	private := Write(t, dir, "private.png", "private")
	for text, want := range map[string]string{
		flow("runAdbShell: echo ${WORKERS_OWN}"):                                                     "WORKERS_OWN",
		flow("{pushFile: '" + private + "', to: /sdcard/}"):                                          "private.png",
		flow("install: '" + private + "'"):                                                           "private.png",
		flow("aiTap: {prompt: it, images: [{name: it, url: '" + private + "'}]}"):                    "private.png",
		"agent: {modelConfig: {MIDSCENE_MODEL_PROMPT_FILE: '" + private + "'}}\n" + flow("ai: go"):   "private.png",
		"agent: {modelConfig: {DROIDSCENE_MODEL_PROMPT_FILE: '" + private + "'}}\n" + flow("ai: go"): "private.png",
	} {
		file := Write(t, dir, "s.yaml", "android: {}\n"+text)
		_, err := script.Load(file, script.Options{})
		require.NoError(t, err, "it loads where it was written")
		_, err = bundle{File: "s.yaml"}.load(map[string]string{"s.yaml": file})
		assert.ErrorContains(t, err, want)
	}
}

func FuzzBaseName(f *testing.F) {
	for _, seed := range []string{"app.apk", "../../x", "..", `..\..\x`, "/", "", `C:\a\b.apk`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		assert.Equal(t, "jobs", filepath.Dir(filepath.Join("jobs", baseName(name))))
	})
}

func TestTheCacheLosesNoUpdateAndHoldsLargeEntries(t *testing.T) {
	t.Parallel()
	store := newCache(newNATS(t, 2*longLease).conn(), nil)
	data, err := store.Load(t.Context(), "entry")
	require.NoError(t, err)
	require.Nil(t, data)
	const writers, each = 6, 300 << 10
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			assert.NoError(t, store.Update(t.Context(), "entry", func(old []byte) ([]byte, error) {
				return append(old, make([]byte, each)...), nil
			}))
		})
	}
	all.Wait()
	data, err = store.Load(t.Context(), "entry")
	require.NoError(t, err)
	assert.Equal(t, writers*each, len(data))
	objects, err := store.js.ObjectStore(t.Context(), cacheBucket)
	require.NoError(t, err)
	kept, err := objects.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, kept, 1)
}
