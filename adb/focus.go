package adb

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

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
				t.Note("No text field has the focus, so the keys go to the app itself.")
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
func (d *Device) awaitFocus(ctx context.Context, before, now dump.Editor, showsCaret func(context.Context) (bool, error)) (dump.Editor, bool, error) {
	wasHidden := !before.Asked
	moved := func() bool {
		wasHidden = wasHidden || !now.Asked
		return wasHidden && now.Asked || now.View != "" && now.OtherField(before) && (now.Field || !now.FieldKnown)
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
		for showsCaret != nil && clock.Sleep(looking, pollPause) == nil {
			if yes, err := showsCaret(looking); err != nil {
				return // the device's own signs remain
			} else if yes {
				close(seen)
				return
			}
		}
	}()
	sign, err := clock.Poll(ctx, d.options.FocusTimeout, editorPause, func() (_ bool, err error) {
		var visibly bool
		select {
		case <-seen:
			visibly = true
		default:
		}
		now, err = d.editor(ctx)
		return err == nil && (moved() || visibly && (now.Field || !now.FieldKnown)), err
	})
	return now, sign, err
}

var (
	errNoField    = errors.New("no text field took the focus after the tap, so nothing was typed; name the field itself, or tap first what opens it")
	errOtherField = errors.New("the focus stayed in another field after the tap, so nothing was typed; name the field itself, or tap first what opens it")
	errNoSign     = errors.New("nothing shows that the field took the focus after the tap, so nothing was typed; if it has the focus, type without naming a field")
)

// checkFocusAt passes a field that had the focus all along, and so gave no sign.
func (d *Device) checkFocusAt(ctx context.Context, e dump.Editor, at image.Point) error {
	if e.FieldKnown && !e.Field {
		return errNoField
	}
	views, err := d.viewsIfAny(ctx)
	if err != nil {
		return err
	}
	focused, found := focusedField(views)
	if !found && e.Field && !slices.ContainsFunc(views, View.Editable) {
		// An editor of the app's own making counts, but not a page that hides its fields.
		for _, v := range views {
			if v.Focused {
				focused, found = v, !strings.HasSuffix(v.Class, "WebView")
			}
		}
	}
	switch {
	case !found && len(views) > 0 && !e.Field:
		return errNoField
	case !found:
		return errNoSign
	case !belongsTo(at, focused.Bounds):
		return errOtherField
	}
	return nil
}

// belongsTo reports whether a tap was meant for a field. To a model, a field's label and icons are part of it.
func belongsTo(tap image.Point, field image.Rectangle) bool {
	height := field.Dy()
	if height <= 4 { // a row of code boxes often hides a tiny field
		return true
	}
	near := image.Rect(field.Min.X-height/2, field.Min.Y-height/2, field.Max.X+height/2, field.Max.Y+height/4)
	if field.Dx() <= height { // or is a row of small fields
		tap.X = field.Min.X
	}
	return tap.In(near)
}
