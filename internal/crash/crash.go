// Package crash ends the running step as soon as an app under test crashes or
// hangs. Those are the apps that were launched, or that have been in front.
package crash

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"droidscene/adb"
	"droidscene/screen"
)

// An Error reports that an app under test crashed or stopped responding.
type Error struct{ adb.Crash }

func (e *Error) Error() string {
	if e.ANR {
		return e.Package + " is not responding"
	}
	return e.Package + " crashed"
}

// A Log is what a Monitor needs of an *adb.Device.
type Log interface {
	WatchCrashes(ctx context.Context, found func(adb.Crash)) error
	Crashes(context.Context) ([]adb.Crash, error)
}

// A Monitor follows one device's crash log. It is safe for concurrent use.
type Monitor struct {
	log  Log
	stop func()

	mu       sync.Mutex
	apps     []string
	launched string // the first one
	seen     map[adb.Crash]bool
	recent   []adb.Crash // of other apps, since the last action began: one that is being opened may crash before its name is known
	pending  error
	broken   error // the log cannot be followed
	cancel   context.CancelCauseFunc
}

const maxRecent = 8

// Start follows the log until Stop.
func Start(log Log) *Monitor {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	m := &Monitor{log: log, seen: map[adb.Crash]bool{}, stop: func() { cancel(); <-done }}
	go func() {
		defer close(done)
		// Any other error is the device's loss, which the next step meets by itself.
		if err := log.WatchCrashes(ctx, m.report); errors.Is(err, adb.ErrNoCrashLog) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.broken = err
		}
	}()
	return m
}

// Stop ends the monitor's background work.
func (m *Monitor) Stop() { m.stop() }

func (m *Monitor) report(crash adb.Crash) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.seen[crash] {
		m.seen[crash] = true
		m.recent = append(m.recent[max(0, len(m.recent)-maxRecent):], crash)
		m.raise()
	}
}

// raise expects the lock.
func (m *Monitor) raise() {
	if i := slices.IndexFunc(m.recent, func(c adb.Crash) bool { return slices.Contains(m.apps, c.Package) }); i >= 0 {
		m.pending, m.recent = cmp.Or[error](m.pending, &Error{m.recent[i]}), nil
	}
	if m.pending != nil && m.cancel != nil {
		m.cancel(m.pending)
	}
}

// Guard names the step to end. A crash from before it ends it at once.
func (m *Monitor) Guard(cancel context.CancelCauseFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cancel = cancel
	m.raise()
}

// Take ends the guard. It returns the crash that has happened, once, or else why none could have been seen.
func (m *Monitor) Take() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := cmp.Or(m.pending, m.broken)
	m.pending, m.cancel = nil, nil
	return err
}

// Read takes in the whole log, so that nothing is missed that is still on its way.
func (m *Monitor) Read(ctx context.Context) error {
	crashes, err := m.log.Crashes(ctx)
	for _, crash := range crashes {
		m.report(crash)
	}
	return err
}

// Acting says that an action begins, on a frame that may be nil.
func (m *Monitor) Acting(on *screen.Frame) {
	m.mu.Lock()
	m.recent = nil
	m.mu.Unlock()
	m.InFront(on)
}

// InFront puts the app of a frame, which may be nil, under test, unless it is a part of the system.
func (m *Monitor) InFront(f *screen.Frame) {
	if f != nil && !adb.IsSystem(f.Package()) {
		m.add(f.Package(), false)
	}
}

// Launched puts an app under test.
func (m *Monitor) Launched(pkg string) { m.add(pkg, true) }

func (m *Monitor) add(pkg string, launched bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if launched {
		m.launched = cmp.Or(m.launched, pkg)
	}
	if pkg != "" && !slices.Contains(m.apps, pkg) {
		m.apps = append(m.apps, pkg)
		m.raise()
	}
}

// UnderTest reports whether an app's crash would fail a step.
func (m *Monitor) UnderTest(pkg string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.apps, pkg)
}

// App returns the first app that was launched or, failing that, in front.
func (m *Monitor) App() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.launched != "" || len(m.apps) == 0 {
		return m.launched
	}
	return m.apps[0]
}

// Inspect sees a hang by its dialog, which comes seconds before its log entry.
func (m *Monitor) Inspect(f *screen.Frame) {
	if pkg := adb.NotResponding(f); m.UnderTest(pkg) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.cancel != nil {
			m.pending = cmp.Or[error](m.pending, &Error{adb.Crash{Package: pkg, ANR: true}})
			m.raise()
		}
	}
}
