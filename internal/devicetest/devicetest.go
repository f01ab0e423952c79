// Package devicetest tries each feature of a device on its Settings app, with
// no model, and writes up what happened for a bug report.
package devicetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"droidscene/adb"
	"droidscene/internal/clock"
	"droidscene/internal/match"
	"droidscene/screen"
)

// A Check is one thing that was tried. Its Err is a Skipped if it could not be.
type Check = adb.Diagnosis

// Skipped says why a check does not apply to a device.
type Skipped string

func (s Skipped) Error() string { return string(s) }

const (
	settingsApp = "Settings"
	// settleLimit bounds the wait for a screen to become as expected.
	settleLimit = 8 * time.Second
	stillFor    = 300 * time.Millisecond
)

type tester struct {
	dev  *adb.Device
	done func(Check)
}

// Run tries the features in turn, and calls done after each. It changes no
// setting that Close does not restore, and returns to the app that was in the foreground.
func Run(ctx context.Context, dev *adb.Device, done func(Check)) {
	t := tester{dev, done}
	var foreground string
	if frame, err := dev.Capture(ctx); err == nil {
		foreground, _, _ = strings.Cut(frame.Activity, "/")
	}
	defer t.try(context.WithoutCancel(ctx), "leave Settings", func(ctx context.Context, _ *Check) error { return t.leave(ctx, foreground) })
	if !t.try(ctx, "launch Settings", t.launch) {
		return
	}
	for _, check := range append(dev.DiagnoseDumps(ctx), dev.DiagnoseFormats(ctx, match.Same)...) {
		if ctx.Err() == nil {
			done(check)
		}
	}
	t.try(ctx, "crash log", t.crashLog)
	if t.try(ctx, "view hierarchy", t.hierarchy) {
		t.try(ctx, "scroll distance", t.scroll)
		if t.try(ctx, "tap", t.tap) && t.try(ctx, "type ASCII", t.typeASCII) {
			done(dev.DiagnoseKeyboard(ctx))
			t.try(ctx, "append", t.appendText)
			t.try(ctx, "type Unicode", t.typeUnicode)
		}
	}
	t.try(ctx, "rotation", t.rotate)
}

// try runs and times one check, and reports whether it passed.
func (t tester) try(ctx context.Context, name string, run func(context.Context, *Check) error) bool {
	if ctx.Err() != nil {
		return false
	}
	check, began := Check{Name: name}, time.Now()
	check.Err = run(ctx, &check)
	check.Took = time.Since(began)
	t.done(check)
	return check.Err == nil
}

// await returns the first still frame that is as wanted.
func (t tester) await(ctx context.Context, what string, wanted func(*screen.Frame) bool) (*screen.Frame, error) {
	var last *screen.Frame
	met, err := clock.Poll(ctx, settleLimit, stillFor, func() (bool, error) {
		frame, err := t.dev.Capture(ctx)
		if err != nil {
			return false, err
		}
		still := last != nil && match.Same(last, frame)
		last = frame
		return still && wanted(frame), nil
	})
	if err == nil && !met {
		err = errors.Join(fmt.Errorf("waited %v for %s", settleLimit, what), adb.Unseen(last))
	}
	return last, err
}

func (t tester) still(ctx context.Context) (*screen.Frame, error) {
	return t.await(ctx, "a still screen", func(f *screen.Frame) bool { return !f.Black() })
}

// launch opens the first page of Settings.
func (t tester) launch(ctx context.Context, check *Check) error {
	if err := t.dev.Terminate(ctx, settingsApp); err != nil {
		return err
	}
	pkg, err := t.dev.Launch(ctx, settingsApp)
	if err != nil {
		return err
	}
	frame, err := t.await(ctx, "Settings to show; is the phone unlocked?", func(f *screen.Frame) bool {
		return !f.Black() && (f.Window == "" || strings.Contains(f.Window, pkg))
	})
	if err == nil {
		check.Result = fmt.Sprintf("%dx%d at %d dpi, app area %v", frame.Size.X, frame.Size.Y, frame.Density, frame.App)
	}
	return err
}

func (t tester) leave(ctx context.Context, foreground string) error {
	const keyHome = 3
	// The search page may belong to another package, so stopping Settings is not enough.
	if err := errors.Join(t.dev.Press(ctx, []int{keyHome}, 1), t.dev.Terminate(ctx, settingsApp)); err != nil || foreground == "" || adb.IsSystem(foreground) {
		return err
	}
	if _, err := t.dev.Launch(ctx, foreground); err != nil {
		return Skipped("the app that was in the foreground has no icon to open it by")
	}
	return nil
}

func (t tester) crashLog(ctx context.Context, check *Check) error {
	crashes, err := t.dev.Crashes(ctx)
	check.Result = fmt.Sprint(len(crashes), " crashes during the test")
	return err
}

func (t tester) rotate(ctx context.Context, check *Check) error {
	if t.dev.Props().TV {
		return Skipped("a TV does not turn")
	}
	if err := t.launch(ctx, check); err != nil {
		return err
	}
	before, err := t.still(ctx)
	if err != nil {
		return err
	}
	wide := func(f *screen.Frame) bool { return f.Size.X > f.Size.Y }
	other := adb.Landscape
	if wide(before) {
		other = adb.Portrait
	}
	if err := t.dev.SetOrientation(ctx, other); err != nil {
		return err
	}
	after, err := t.await(ctx, "the screen to turn", func(f *screen.Frame) bool { return wide(f) != wide(before) })
	if err != nil {
		return err
	}
	check.Result = fmt.Sprintf("%v turned to %v, with touches in %v and app area %v", before.Size, after.Size, after.Input, after.App)
	if after.Input.X != before.Input.Y || after.Input.Y != before.Input.X {
		return errors.New("the space of touches did not turn with the picture")
	}
	return nil
}
