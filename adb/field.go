package adb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/scrcpy"
)

// withControl is the command that presses a key with Control held. A device that
// lacks the verb says so but exits with 0, so the command tests for silence.
func (d *Device) withControl(key int) string {
	return fmt.Sprintf(`{ s=$(%s keycombination %d %d 2>&1); [ -z "$s" ] || { echo "$s"; false; }; }`, d.input(), keyControl, key)
}

// pressWithControl presses a key with Control held and then the others alone, and
// returns the state of the keyboard after them. pressed is false if the device cannot hold a modifier.
func (d *Device) pressWithControl(ctx context.Context, key int, then ...int) (after dump.Editor, pressed bool, err error) {
	if d.props.API >= apiMetaKeys {
		after, err = d.injectAndLook(ctx, append([]string{d.withControl(key)}, d.keyCommands(then)...))
		if !unknownCommand(err) {
			return after, true, err
		}
	}
	c, _ := d.awaitControl(ctx)
	if c == nil {
		return after, false, nil
	}
	message := scrcpy.Chord(keyControl, key)
	for _, other := range then {
		message = append(message, scrcpy.Chord(other)...)
	}
	if err = d.send(ctx, c, timedMessage{message: message}); err == nil {
		after, err = d.editor(ctx)
	}
	return after, true, err
}

// moveToEnd puts the caret after all of the focused field's text.
func (d *Device) moveToEnd(ctx context.Context, field dump.Editor) (dump.Editor, error) {
	const maxRounds, pagesPerRound = 100, 20
	// Home and End keep to their line, and the arrow keys would move the focus on from the field's edge.
	back, forth := []int{keyHome}, []int{keyEnd}
	if !field.SingleLine {
		back, forth = []int{keyPageUp, keyHome}, append(slices.Repeat([]int{keyPageDown}, pagesPerRound), keyEnd)
	}
	if field.Caret < 0 { // it is reported once it moves, so one that stays unreported is in an empty field
		if err := d.inject(ctx, 0, d.keyCommands(back)...); err != nil {
			return field, err
		}
	}
	now, done, err := d.pressWithControl(ctx, keyEnd)
	for round, was := 0, field.Caret; !done && err == nil && round < maxRounds; round++ {
		now, err = d.injectAndLook(ctx, d.keyCommands(forth))
		done, was = field.SingleLine || now.Caret == was, now.Caret
	}
	if err == nil && (!done || now.View != field.View) {
		err = errors.New("cannot move the caret to the end of the field")
	}
	return now, err
}

// clear empties the field that has the focus, wherever its caret is.
func (d *Device) clear(ctx context.Context, way route, editor dump.Editor) error {
	if after, pressed, err := d.pressWithControl(ctx, keyA, keyBackspace); err != nil {
		return err
	} else if pressed {
		// Some editors do not know Control+A.
		emptied := func(e dump.Editor) bool { return e.Caret <= 0 }
		if done, err := d.confirm(ctx, &after, emptied); done || err != nil {
			return err
		}
	}
	switch {
	case way == byBroadcast:
		return d.tellADBKeyboard(ctx, "ADB_CLEAR_TEXT")
	case editor.CaretKnown:
		return d.clearByCaret(ctx)
	}
	return d.clearByLength(ctx)
}

// clearByCaret walks the caret to the end, joining lines as it goes, and
// deletes as much as lies before it, until it stays at the start.
func (d *Device) clearByCaret(ctx context.Context) error {
	const maxRounds, longestMask = 100, 32
	caret, lines := 0, 12
	for range maxRounds {
		keys := slices.Concat(slices.Repeat([]int{keyBackspace}, caret), slices.Repeat([]int{keyEnd, keyForwardDelete}, lines), []int{keyEnd})
		now, err := d.injectAndLook(ctx, d.keyCommands(keys))
		switch {
		case err != nil:
			return err
		case !now.CaretKnown:
			return d.clearByLength(ctx)
		case now.Caret <= 0, now.Caret == caret && caret <= longestMask: // a mask such as "+1 " cannot be deleted
			return nil
		}
		if caret = min(now.Caret, maxPresses); caret > longestMask {
			lines = min(2*lines, keysPerCall)
		}
	}
	return errors.New("the field does not become empty")
}

// clearByLength is for a device that does not tell where its caret is.
func (d *Device) clearByLength(ctx context.Context) error {
	const unseen = 200
	views, err := d.viewsIfAny(ctx)
	if err != nil {
		return err
	}
	length := unseen
	if field, found := focusedField(views); !found {
		d.options.Notice(fmt.Sprintf("The field's length is unknown, so %d characters were deleted on each side of the caret.", unseen))
	} else if field.Text != "" || !field.Password { // old releases show nothing of a password
		length = utf8.RuneCountInString(field.Text)
	}
	return d.inject(ctx, 0, d.keyCommands(slices.Repeat([]int{keyBackspace, keyForwardDelete}, length))...)
}

func focusedField(views []View) (View, bool) {
	i := slices.IndexFunc(views, func(v View) bool { return v.Focused && v.Editable() })
	if i < 0 {
		return View{}, false
	}
	return views[i], true
}
