package adb

import (
	"context"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

const (
	// editorPause spaces the dumps of the keyboard's state, each of which waits on the app and on the keyboard.
	editorPause = 40 * time.Millisecond
	// caretDelay is how late a field may report its caret. Compose, Flutter and web pages do so with their next frame.
	caretDelay = 300 * time.Millisecond
)

var (
	editorCommand = filtered("dumpsys input_method", dump.EditorLines)
	// keyboardCommand tells only whether the keyboard is asked for. It calls neither the app nor the keyboard.
	keyboardCommand = filtered("dumpsys input_method --dump-priority CRITICAL", dump.EditorLines)
)

func (d *Device) editor(ctx context.Context) (dump.Editor, error) {
	out, err := d.ask(ctx, editorCommand)
	return dump.ParseEditor(out.Stdout), err
}

// injectAndLook runs input commands and reads the state of the keyboard after them.
func (d *Device) injectAndLook(ctx context.Context, commands []string) (dump.Editor, error) {
	answer, err := d.injectThen(ctx, 0, commands, editorCommand)
	return dump.ParseEditor(answer), err
}

// awaitEditor reads the state of the keyboard until it is as wanted, or limit has passed.
func (d *Device) awaitEditor(ctx context.Context, limit time.Duration, wanted func(dump.Editor) bool) (now dump.Editor, met bool, err error) {
	met, err = clock.Poll(ctx, limit, editorPause, func() (_ bool, err error) {
		now, err = d.editor(ctx)
		return err == nil && wanted(now), err
	})
	return now, met, err
}

// confirm reports whether the state just read is as wanted, or becomes so within caretDelay. It keeps now up to date.
func (d *Device) confirm(ctx context.Context, now *dump.Editor, wanted func(dump.Editor) bool) (met bool, err error) {
	if met = wanted(*now); !met && now.CaretKnown {
		*now, met, err = d.awaitEditor(ctx, min(caretDelay, d.options.FocusTimeout), wanted)
	}
	return met, err
}

// hideKeyboard presses a key only while the keyboard is up to take it, since the app would take it to mean "leave".
func (d *Device) hideKeyboard(ctx context.Context, now dump.Editor) error {
	if !now.Visible {
		return nil
	}
	keys := []int{keyBack}
	if d.options.EscapeFirst {
		keys = []int{keyEscape, keyBack}
	}
	for _, key := range keys {
		if hidden, err := d.hideKeyboardWith(ctx, key); hidden || err != nil {
			return err
		}
	}
	d.options.Notice("The keyboard stayed up after Back.")
	return nil
}

func (d *Device) hideKeyboardWith(ctx context.Context, key int) (hidden bool, err error) {
	if d.quickControl() != nil {
		err = d.Press(ctx, []int{key}, 1)
	} else {
		var answer string
		if answer, err = d.injectThen(ctx, 0, d.keyCommands([]int{key}), keyboardCommand); err == nil && !dump.ParseEditor(answer).Visible {
			return true, nil
		}
	}
	if err != nil && !maybeDelivered(err) {
		return false, err
	}
	_, hidden, err = d.awaitEditor(ctx, min(time.Second, d.options.FocusTimeout), func(e dump.Editor) bool { return !e.Visible })
	return hidden, err
}
