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
	"droidscene/internal/script"
	"droidscene/loop"
	"droidscene/replay"
	"droidscene/sim"
)

const password = "hunter2-$(id)'"

// A theatre is a simulated phone and model, a stage on them, and the events so far.
type theatre struct {
	*sim.Lab
	t     *testing.T
	stage Stage
	tasks []string

	mu     sync.Mutex
	events []event.Event
}

func open(t *testing.T, phone sim.PhoneOptions) *theatre {
	t.Parallel()
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{phone}})
	require.NoError(t, err)
	t.Cleanup(func() { lab.Close() })
	th := &theatre{Lab: lab, t: t}
	th.stage = Stage{Server: adb.NewServer(lab.Server.Addr()), Serial: lab.Phone.Serial(), Getenv: lab.Getenv, Store: replay.Dir(t.TempDir()),
		Device: adb.Options{DropTimeout: 50 * time.Millisecond}, Patience: loop.Brisk,
		Events: func(e event.Event) {
			th.mu.Lock()
			defer th.mu.Unlock()
			th.events = append(th.events, e)
		}}
	return th
}

// load reads text as the file s.yaml.
func (th *theatre) load(text string) *script.Scenario {
	file := filepath.Join(th.t.TempDir(), "s.yaml")
	require.NoError(th.t, os.WriteFile(file, []byte(text), 0o666))
	return th.loadFile("s.yaml", func(string) (string, error) { return file, nil })
}

func (th *theatre) loadFile(name string, resolve func(string) (string, error)) *script.Scenario {
	variables := map[string]string{"RAILHOP_PASSWORD": password, "URL": th.Model.URL()}
	sc, err := script.Load(name, script.Options{Resolve: resolve, Tasks: th.tasks,
		LookupEnv: func(name string) (string, bool) { text, ok := variables[name]; return text, ok }})
	require.NoError(th.t, err)
	return sc
}

func (th *theatre) play(text string) event.Attempt {
	return Run(th.t.Context(), th.load(text), th.stage)
}

// bodies lists the events of one type.
func bodies[T any](th *theatre) (all []T) {
	th.mu.Lock()
	defer th.mu.Unlock()
	for _, e := range th.events {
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
