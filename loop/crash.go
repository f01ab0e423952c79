package loop

import (
	"context"
	"slices"
	"strings"
	"sync"

	"droidscene/adb"
	"droidscene/screen"
)

// A crashWatch ends the current step as soon as an app under test crashes or
// hangs. Those are the apps that were launched or, until one is, acted in.
type crashWatch struct {
	stop func()

	mu          sync.Mutex
	apps        []string
	anyLaunched bool
	recent      []adb.Crash // of other apps: one that is being launched may crash before its name is known
	crash       *CrashError
	cancel      context.CancelCauseFunc
}

const recentCrashes = 8

func watchCrashes(dev *adb.Device) *crashWatch {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	w := &crashWatch{stop: func() { cancel(); <-done }}
	go func() {
		defer close(done)
		// It ends early only with the device, which the next step will report.
		_ = dev.WatchCrashes(ctx, w.report)
	}()
	return w
}

func (w *crashWatch) report(crash adb.Crash) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = append(w.recent[max(0, len(w.recent)-recentCrashes):], crash)
	w.raise()
}

// raise expects the lock.
func (w *crashWatch) raise() {
	i := slices.IndexFunc(w.recent, func(c adb.Crash) bool { return slices.Contains(w.apps, c.Package) })
	if i < 0 {
		return
	}
	if w.crash == nil {
		w.crash = &CrashError{w.recent[i]}
	}
	if w.recent = nil; w.cancel != nil {
		w.cancel(w.crash)
	}
}

// onCrash names the step to end. A crash from before it ends it at once.
func (w *crashWatch) onCrash(cancel context.CancelCauseFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancel, w.recent = cancel, nil; w.crash != nil {
		cancel(w.crash)
	}
}

// take returns the crash that has happened, once.
func (w *crashWatch) take() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	crash := w.crash
	if w.crash, w.cancel = nil, nil; crash == nil {
		return nil
	}
	return crash
}

func (w *crashWatch) launched(pkg string) { w.add(pkg, true) }

func (w *crashWatch) actedIn(f *screen.Frame) { w.add(packageOf(f), false) }

func (w *crashWatch) add(pkg string, launched bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if pkg == "" || w.anyLaunched && !launched {
		return
	}
	if launched && !w.anyLaunched {
		w.anyLaunched, w.apps = true, nil
	}
	if !slices.Contains(w.apps, pkg) {
		w.apps = append(w.apps, pkg)
		w.raise()
	}
}

func (w *crashWatch) firstApp() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.apps) == 0 {
		return ""
	}
	return w.apps[0]
}

// checkDialog sees a hang by its dialog, which comes seconds before its log entry.
func (w *crashWatch) checkDialog(f *screen.Frame) error {
	pkg := adb.NotResponding(f)
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Contains(w.apps, pkg) {
		return &CrashError{adb.Crash{Package: pkg, ANR: true}}
	}
	return nil
}

func packageOf(f *screen.Frame) string {
	pkg, _, _ := strings.Cut(f.Activity, "/")
	return pkg
}
