// Package suitetest holds what the tests of local runs and of farms share.
package suitetest

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"droidscene/adb"
	"droidscene/internal/looptest"
	"droidscene/internal/play"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	"droidscene/sim"
)

// Host is a host with short waits, on the adb servers at these addresses.
func Host(lockDir string, addresses ...string) suite.Host {
	host := suite.Host{LockDir: lockDir, RetryDelay: 20 * time.Millisecond, Stage: play.Stage{
		Device: adb.Options{DropTimeout: 200 * time.Millisecond}, Patience: looptest.Brisk, Getenv: func(string) string { return "" },
	}}
	host.Stage.Patience.Reaction = time.Millisecond // these scenarios do not touch the screen, so there is nothing to watch for
	for _, address := range addresses {
		host.Servers = append(host.Servers, adb.NewServer(address))
	}
	return host
}

// Write puts a file in a folder and returns its path.
func Write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Marks loads a scenario for each name, whose one step runs "getprop mark NAME" on the
// phone. A name may be followed by a line break and more of the file.
func Marks(t testing.TB, names ...string) []*script.Scenario {
	t.Helper()
	dir := t.TempDir()
	var scenarios []*script.Scenario
	for _, name := range names {
		name, more, _ := strings.Cut(name, "\n")
		if !strings.Contains(more, "android:") {
			more += "\nandroid: {}"
		}
		text := fmt.Sprintf("name: %s\n%s\ntasks:\n  - name: t\n    flow:\n      - runAdbShell: getprop mark %[1]s\n", name, more)
		sc, err := script.Load(Write(t, dir, name+".yaml", text), script.Options{})
		require.NoError(t, err)
		scenarios = append(scenarios, sc)
	}
	return scenarios
}

// CachedFor returns a run folder whose history has each scenario passing on one model of phone.
func CachedFor(t testing.TB, scenarios []*script.Scenario, models ...string) (runDir string) {
	wd, err := os.Getwd()
	require.NoError(t, err)
	var entries []string
	for i, sc := range scenarios {
		file, err := filepath.Rel(wd, sc.Job.File)
		if err != nil {
			file = sc.Job.File // on another drive
		}
		entries = append(entries, fmt.Sprintf(`%q: {"passed": true, "devices": ["%s, API 34"]}`, filepath.ToSlash(file), models[i]))
	}
	return filepath.Dir(Write(t, t.TempDir(), "history.json", `{"version": 1, "scenarios": {`+strings.Join(entries, ",")+"}}"))
}

// Numbered makes n names.
func Numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("s%04d", i)
	}
	return names
}

// A Rack is an adb server whose phones note each "mark" that they receive.
type Rack struct {
	*sim.Server
	Phones []*sim.Phone

	mu     sync.Mutex
	marks  []string
	onMark func(p *sim.Phone, name string) sim.Fault
}

// NewRack starts a rack with these phones.
func NewRack(t testing.TB, phones ...sim.PhoneOptions) *Rack {
	server, err := sim.NewServer()
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	r := &Rack{Server: server}
	for _, options := range phones {
		r.Phones = append(r.Phones, r.Plug(options))
	}
	return r
}

// Phones describes plain phones with these serials.
func Phones(serials ...string) []sim.PhoneOptions {
	var phones []sim.PhoneOptions
	for _, serial := range serials {
		phones = append(phones, sim.PhoneOptions{Serial: serial})
	}
	return phones
}

// Plug adds a phone, with a tiny screen unless it is given one.
func (r *Rack) Plug(options sim.PhoneOptions) *sim.Phone {
	if options.Size == (image.Point{}) {
		options.Size = image.Pt(90, 200)
	}
	p := sim.NewPhone(options)
	p.Intercept(func(command string) (fault sim.Fault) {
		name, isMark := strings.CutPrefix(command, "getprop mark ")
		if !isMark {
			return fault
		}
		r.mu.Lock()
		r.marks = append(r.marks, name+"@"+p.Serial())
		onMark := r.onMark
		r.mu.Unlock()
		if onMark != nil {
			fault = onMark(p, name)
		}
		fault.Stdout = "marked"
		return fault
	})
	r.Add(p)
	return p
}

// OnMark has f decide what becomes of each mark. It may block.
func (r *Rack) OnMark(f func(p *sim.Phone, name string) sim.Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onMark = f
}

// Marks lists the marks received, in order, as NAME@SERIAL.
func (r *Rack) Marks() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.marks)
}

// Count says how often a scenario's mark was received.
func (r *Rack) Count(name string) int {
	return len(slices.DeleteFunc(r.Marks(), func(mark string) bool { return !strings.HasPrefix(mark, name+"@") }))
}

// Await waits for a condition.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 30*time.Second, 5*time.Millisecond, what)
}
