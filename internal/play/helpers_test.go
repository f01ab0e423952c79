package play

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/looptest"
	"droidscene/internal/script"
	"droidscene/replay"
	"droidscene/sim"
)

const password = "hunter2-$(id)'"

// A fixture is a simulated phone and model, a stage on them, and the events so far.
type fixture struct {
	*sim.Lab
	t     *testing.T
	stage Stage
	tasks []string

	mu     sync.Mutex
	events []event.Event
}

func open(t *testing.T, phone sim.PhoneOptions) *fixture {
	t.Parallel()
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{phone}})
	require.NoError(t, err)
	t.Cleanup(func() { lab.Close() })
	fx := &fixture{Lab: lab, t: t}
	fx.stage = Stage{Server: adb.NewServer(lab.Server.Addr()), Serial: lab.Phone.Serial(), Getenv: lab.Getenv, Store: replay.Dir(t.TempDir()),
		Device: adb.Options{DropTimeout: 50 * time.Millisecond}, Patience: looptest.Brisk,
		Events: func(e event.Event) {
			fx.mu.Lock()
			defer fx.mu.Unlock()
			fx.events = append(fx.events, e)
		}}
	return fx
}

// load reads text as the file s.yaml.
func (fx *fixture) load(text string) *script.Scenario {
	file := filepath.Join(fx.t.TempDir(), "s.yaml")
	require.NoError(fx.t, os.WriteFile(file, []byte(text), 0o666))
	return fx.loadFile("s.yaml", func(string) (string, error) { return file, nil })
}

func (fx *fixture) loadFile(name string, resolve func(string) (string, error)) *script.Scenario {
	variables := map[string]string{"RAILHOP_PASSWORD": password, "URL": fx.Model.URL()}
	sc, err := script.Load(name, script.Options{Resolve: resolve, Tasks: fx.tasks,
		LookupEnv: func(name string) (string, bool) { text, ok := variables[name]; return text, ok }})
	require.NoError(fx.t, err)
	return sc
}

func (fx *fixture) play(text string) event.Attempt {
	return Run(fx.t.Context(), fx.load(text), fx.stage)
}

// bodies lists the events of one type.
func bodies[T any](fx *fixture) (all []T) {
	fx.mu.Lock()
	defer fx.mu.Unlock()
	for _, e := range fx.events {
		if body, ok := e.Body.(*T); ok {
			all = append(all, *body)
		}
	}
	return all
}

func statuses(a event.Attempt) (all []string) {
	for _, task := range a.Tasks {
		all = append(all, task.Name+" "+string(task.Status))
	}
	return all
}

func passed(t *testing.T, a event.Attempt) {
	t.Helper()
	require.Nil(t, a.Failure)
	require.Equal(t, event.Passed, a.Status)
}
