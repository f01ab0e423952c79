package adb

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Device is one phone in use. Capture, WatchCrashes and the calls that only
// read may run at any time; actions are meant to come one after another.
type Device struct {
	server  *Server
	serial  string
	options Options
	shellV2 bool
	props   Props
	opened  clockReading

	// lifetime ends, with the reason, when the device is lost or closed.
	lifetime context.Context
	end      context.CancelCauseFunc
	hangs    hangDetector
	lastDrop atomic.Pointer[time.Time]

	// Background work must stop before the cleanups run.
	backgroundCtx  context.Context
	stopBackground context.CancelFunc
	backgroundWork sync.WaitGroup

	acting    chan struct{} // held while an action is on its way
	actions   int
	lastInput atomic.Int64 // Unix nanoseconds
	dumping   sync.Mutex
	waking    sync.Mutex
	captures  captureState
	scrcpy    scrcpyState
	state     deviceState

	pasteToastOff atomic.Bool
	toldOfDPad    atomic.Bool

	tempPrefix string
	hasTemp    atomic.Bool

	mu       sync.Mutex
	cleanups []string // commands that put back what we changed
	display  display
}

func (s *Server) newDevice(ctx context.Context, serial string, o Options) *Device {
	d := &Device{server: s, serial: serial, options: o.withDefaults(), acting: make(chan struct{}, 1),
		tempPrefix: "/data/local/tmp/droidscene-" + rand.Text()[:8]}
	d.options.Scrcpy = cmp.Or(o.Scrcpy, s.Scrcpy)
	d.captures.windows.reading = make(chan struct{}, 1)
	d.lifetime, d.end = context.WithCancelCause(context.WithoutCancel(ctx))
	d.backgroundCtx, d.stopBackground = context.WithCancel(d.lifetime)
	go d.watchForHang()
	return d
}

// Serial is the device's name on its server.
func (d *Device) Serial() string { return d.serial }

// Props describes the device.
func (d *Device) Props() Props { return d.props }

// inBackground runs work in the background until Close.
func (d *Device) inBackground(work func(context.Context)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backgroundCtx.Err() == nil {
		d.backgroundWork.Go(func() { work(d.backgroundCtx) })
	}
}

// tempFile names a file on the device that Close will remove.
func (d *Device) tempFile(name string) string {
	d.hasTemp.Store(true)
	return d.tempPrefix + "." + name
}

// addCleanup records a command for Close to run. Call it before making the change that the command undoes.
func (d *Device) addCleanup(command string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(d.cleanups, command) {
		d.cleanups = append(d.cleanups, command)
	}
}

// runCleanup runs a cleanup now. If that fails, Close tries again.
func (d *Device) runCleanup(ctx context.Context, command string) error {
	out, err := d.ask(ctx, command)
	if err != nil {
		return err
	}
	if out.Exit != 0 {
		return fmt.Errorf("cannot restore the device with %q: %s", command, out.failureText())
	}
	d.dropCleanup(command)
	return nil
}

func (d *Device) dropCleanup(command string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cleanups = slices.DeleteFunc(d.cleanups, func(pending string) bool { return pending == command })
}

// Close leaves the device as it was found: settings, keyboard, lock screen and
// temporary files. It does so even if ctx has ended, and heeds only a deadline
// that is still to come. On a device that has been lost it fails at once.
func (d *Device) Close(ctx context.Context) error {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) > 0 {
		defer time.AfterFunc(time.Until(deadline), func() { d.end(context.DeadlineExceeded) }).Stop()
	}
	d.mu.Lock()
	d.stopBackground()
	d.mu.Unlock()
	d.backgroundWork.Wait()
	defer d.end(errClosed)
	if cause := context.Cause(d.lifetime); cause != nil {
		if errors.Is(cause, errClosed) {
			return nil
		}
		return cause
	}
	d.mu.Lock()
	pending := slices.Clone(d.cleanups)
	d.mu.Unlock()
	if d.hasTemp.Load() {
		pending = slices.Insert(pending, 0, "rm -f "+d.tempPrefix+".*")
	}
	var failures []error
	for _, command := range slices.Backward(pending) {
		failures = append(failures, d.runCleanup(context.WithoutCancel(ctx), command))
		if d.lifetime.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}
