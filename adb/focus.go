package adb

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

var editorCommand = filtered("dumpsys input_method", dump.EditorLines)

func (d *Device) editor(ctx context.Context) (dump.Editor, error) {
	out, err := d.ask(ctx, editorCommand)
	return dump.ParseEditor(out.Stdout), err
}

// injectAndLook runs input commands and reads the state of the keyboard after them.
func (d *Device) injectAndLook(ctx context.Context, commands []string) (dump.Editor, error) {
	answer, err := d.injectThen(ctx, 0, commands, editorCommand)
	return dump.ParseEditor(answer), err
}

// focus taps the field, if t names one, and returns once it is safe to type.
func (d *Device) focus(ctx context.Context, t Typing) (dump.Editor, error) {
	before, err := d.editor(ctx)
	if err != nil {
		return before, err
	}
	if t.At == nil {
		// Some views take keys without being fields, so a focus that does not come is no error.
		now := before
		if now.FieldKnown && !now.Field {
			if now, _, err = d.awaitFocus(ctx, before, now, nil); err == nil && !now.Field {
				d.options.Notice("No text field has the focus, so the keys go to the app itself.")
			}
		}
		return now, err
	}
	for tries := 1; ; tries++ {
		now, err := d.tapAndLook(ctx, *t.At)
		unsure := maybeDelivered(err)
		if unsure {
			now, err = d.editor(ctx)
		}
		if err != nil {
			return now, err
		}
		now, sign, err := d.awaitFocus(ctx, before, now, t.Focused)
		switch {
		case err != nil || sign:
			return now, err
		case !unsure:
			return now, d.checkFocusAt(ctx, now, *t.At)
		case tries > redoLimit || t.Focused == nil && before.Asked:
			return now, ErrMaybeDelivered
		}
		// Nothing shows that the tap arrived, so the field is where it was.
	}
}

func (d *Device) tapAndLook(ctx context.Context, at image.Point) (dump.Editor, error) {
	if d.quickControl() == nil {
		return d.injectAndLook(ctx, []string{d.tapCommand(at)})
	}
	if err := d.Tap(ctx, at); err != nil {
		return dump.Editor{}, err
	}
	return d.editor(ctx)
}

// awaitFocus waits for a sign that the focus has moved to a field since before.
func (d *Device) awaitFocus(ctx context.Context, before, now dump.Editor, changed func(context.Context) (bool, error)) (dump.Editor, bool, error) {
	wasHidden := !before.Asked
	moved := func() bool {
		wasHidden = wasHidden || !now.Asked
		return wasHidden && now.Asked || now.View != "" && now.View != before.View && (now.Field || !now.FieldKnown)
	}
	if moved() {
		return now, true, nil
	}
	looking, stop := context.WithCancel(ctx)
	seen := make(chan struct{})
	done := make(chan struct{})
	defer func() {
		stop()
		<-done
	}()
	go func() {
		defer close(done)
		for changed != nil && clock.Sleep(looking, pollPause) == nil {
			if yes, err := changed(looking); err != nil {
				return // the device's own signs remain
			} else if yes {
				close(seen)
				return
			}
		}
	}()
	sign, err := clock.Poll(ctx, d.options.FocusTimeout, pollPause, func() (_ bool, err error) {
		var visibly bool
		select {
		case <-seen:
			visibly = true
		default:
		}
		now, err = d.editor(ctx)
		// A button changes when tapped too, so pixels count only while some field has the focus.
		return err == nil && (moved() || visibly && now.Field), err
	})
	return now, sign, err
}

var errNoField = errors.New("no text field took the focus after the tap, so nothing was typed; name the field itself, or tap first what opens it")

var errOtherField = errors.New("the focus stayed in another field after the tap, so nothing was typed; name the field itself, or tap first what opens it")

// checkFocusAt passes a field that had the focus all along, and so gave no sign.
func (d *Device) checkFocusAt(ctx context.Context, e dump.Editor, at image.Point) error {
	if e.FieldKnown && !e.Field {
		return errNoField
	}
	views, err := d.viewsIfAny(ctx)
	if len(views) == 0 {
		return err
	}
	focused := slices.DeleteFunc(views, func(v View) bool { return !v.Focused })
	// A field's label and icons are part of it to a model. Code boxes often hide a tiny field among them.
	tapped := func(v View) bool {
		return v.Bounds.Dx() < v.Bounds.Dy() || v.Bounds.Dy() <= 4 || at.Y >= v.Bounds.Min.Y-v.Bounds.Dy()/2 && at.Y < v.Bounds.Max.Y+v.Bounds.Dy()/4
	}
	switch {
	case len(focused) == 0 && !e.FieldKnown:
		return errNoField
	case len(focused) > 0 && !slices.ContainsFunc(focused, tapped):
		return errOtherField
	}
	return nil
}

// hideKeyboard presses a key only while the keyboard is up to take it, since the app would take it to mean "leave".
func (d *Device) hideKeyboard(ctx context.Context, now dump.Editor) error {
	keys := []int{keyEscape, keyBack}
	if d.backFirst.Load() {
		slices.Reverse(keys)
	}
	if !now.Visible {
		return nil
	}
	for _, key := range keys {
		var err error
		if d.quickControl() != nil {
			err = d.Press(ctx, []int{key}, 1)
		} else if now, err = d.injectAndLook(ctx, d.keyCommands([]int{key})); maybeDelivered(err) {
			now.Visible = true
		}
		if err != nil && !maybeDelivered(err) {
			return err
		}
		hidden := !now.Visible
		if !hidden {
			if hidden, err = clock.Poll(ctx, min(time.Second, d.options.FocusTimeout), pollPause, func() (bool, error) {
				now, err = d.editor(ctx)
				return !now.Visible, err
			}); err != nil {
				return err
			}
		}
		if hidden {
			d.backFirst.Store(key == keyBack)
			return nil
		}
	}
	d.options.Notice("The keyboard stayed up after Escape and Back.")
	return nil
}
