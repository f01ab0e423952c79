package adb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/scrcpy"
	"droidscene/internal/clock"
)

const (
	adbKeyboard = "com.android.adbkeyboard/.AdbIME"
	// runesPerBroadcast keeps a broadcast, in Base64, within an old device's request.
	runesPerBroadcast = 500
)

// A route is how text gets into a field.
type route string

const (
	byKeys      route = ""
	byClipboard route = "scrcpy-server"
	byBroadcast route = "ADBKeyBoard"
)

// UnicodeMethod names what would type text that has no keys: "scrcpy-server", "ADBKeyBoard" or "".
func (d *Device) UnicodeMethod(ctx context.Context) (string, error) {
	way, _, err := d.unicodeRoute(ctx)
	return string(way), err
}

// unicodeRoute finds a way to send any text. If there is only byKeys, why says what is wrong with scrcpy-server.
func (d *Device) unicodeRoute(ctx context.Context) (way route, why, err error) {
	if _, why = d.awaitControl(ctx); why == nil {
		return byClipboard, nil, nil
	}
	way, err = d.routeWithoutClipboard(ctx)
	return way, why, err
}

func (d *Device) routeWithoutClipboard(ctx context.Context) (route, error) {
	out, err := d.ask(ctx, "ime list -a -s")
	if strings.Contains(out.Stdout, adbKeyboard) {
		return byBroadcast, err
	}
	return byKeys, err
}

var errPasteRefused = errors.New("the field refuses pasted text, and adb alone types only plain ASCII; install ADBKeyBoard")

// paste puts text in through the clipboard, and then puts back the text that
// the clipboard held. emptied says that the field has just been cleared.
func (d *Device) paste(ctx context.Context, text string, emptied bool) error {
	c, err := d.needControl(ctx, "paste")
	var before dump.Editor
	if err == nil && !emptied {
		before, err = d.editor(ctx)
	}
	if err != nil {
		return err
	}
	// Once begun it is finished even if ctx ends, so that no secret stays in the clipboard.
	ctx = context.WithoutCancel(ctx)
	held, err := d.swapClipboard(ctx, c, text)
	if err != nil {
		return err
	}
	keys := []int{keyPaste}
	if d.props.API < apiCmd {
		keys = []int{keyControl, keyV}
	}
	if err = d.send(ctx, c, timedMessage{message: scrcpy.Chord(keys...)}); err == nil {
		err = d.awaitPaste(ctx, text, before.Caret)
	}
	c, restoreErr := d.awaitControl(ctx)
	if restoreErr == nil {
		_, restoreErr = d.swapClipboard(ctx, c, held)
	}
	if err != nil || maybeDelivered(restoreErr) {
		return err
	}
	return restoreErr
}

// awaitPaste returns once the app has read the clipboard.
func (d *Device) awaitPaste(ctx context.Context, text string, caret int) error {
	// The app takes its input in order, so it has had the paste key by the time it has handled this one.
	if _, err := d.ask(ctx, d.input()+" keyevent 0"); err != nil {
		return err
	}
	moved, err := clock.Poll(ctx, d.options.FocusTimeout, pollPause, func() (bool, error) {
		now, err := d.editor(ctx)
		return !now.CaretKnown || now.Caret > 0 && now.Caret != caret, err
	})
	if moved || err != nil {
		return err
	}
	// Not every editor reports its caret.
	views, err := d.viewsIfAny(ctx)
	if field, found := focusedField(views); found && (field.Password || !strings.Contains(field.Text, strings.TrimSpace(text))) {
		return errPasteRefused
	}
	return err
}

func (d *Device) swapClipboard(ctx context.Context, c *control, text string) (held string, err error) {
	sequence := c.sequence.Add(1)
	if err := d.send(ctx, c, timedMessage{message: append(scrcpy.GetClipboard(), scrcpy.SetClipboard(sequence, text)...)}); err != nil {
		return "", err
	}
	waiting, cancel := context.WithTimeout(c.lifetime, d.options.HangTimeout)
	defer cancel()
	for {
		select {
		case reply := <-c.replies:
			if reply.Sequence == sequence {
				return held, nil
			}
			held = reply.Clipboard
		case <-waiting.Done():
			return "", d.controlLost(ctx, c)
		}
	}
}

// closeClipPreview removes the card that would cover a corner of the app for 6 s
// after a paste, and show the user's own clipboard to the model and the report.
func (d *Device) closeClipPreview(ctx context.Context) error {
	if d.props.API < apiClipPreview {
		return nil
	}
	windows, err := d.windows(ctx, d.currentDisplay().id)
	// The broadcast would also close a field of the system's, such as a reply in the notification shade.
	if err == nil && strings.Contains(windows.Focus, "/") {
		_, err = d.ask(ctx, closeSystemDialogs)
	}
	return err
}

// switchToADBKeyboard makes ADBKeyBoard the keyboard, and returns the cleanup that undoes that.
func (d *Device) switchToADBKeyboard(ctx context.Context) (restore string, err error) {
	answers, err := d.askAll(ctx, "settings get secure default_input_method", "ime list -s")
	if err != nil {
		return "", err
	}
	previous := strings.TrimSpace(answers[0].Stdout)
	if previous == adbKeyboard {
		return "", nil
	}
	if !strings.Contains(previous, "/") {
		return "", errors.New("cannot switch to ADBKeyBoard: the device does not tell which keyboard to put back afterwards")
	}
	restore = "ime set " + Quote(previous)
	if !strings.Contains(answers[1].Stdout, adbKeyboard) {
		restore += " && ime disable " + adbKeyboard
	}
	d.addCleanup(restore)
	out, err := d.ask(ctx, "ime enable "+adbKeyboard+" && ime set "+adbKeyboard)
	if err != nil {
		return restore, err
	}
	if out.Exit != 0 || strings.Contains(out.text(), "Unknown") {
		return restore, fmt.Errorf("cannot switch to ADBKeyBoard: %s", out.failureText())
	}
	// Nothing confirms a broadcast, and one sent before the keyboard is up is lost.
	var bound bool
	_, err = clock.Poll(ctx, 2*d.options.FocusTimeout, pollPause, func() (bool, error) {
		e, err := d.editor(ctx)
		bound = e.Service == adbKeyboard || e.Service == ""
		return bound && e.Visible, err
	})
	if err == nil && !bound {
		err = errors.New("ADBKeyBoard did not start; Android 16 needs its version 2.5 or later")
	}
	return restore, err
}

// broadcast has ADBKeyBoard commit text.
func (d *Device) broadcast(ctx context.Context, text string) error {
	for piece := range slices.Chunk([]rune(text), runesPerBroadcast) {
		if err := d.tellADBKeyboard(ctx, "ADB_INPUT_B64 --es msg "+base64.StdEncoding.EncodeToString([]byte(string(piece)))); err != nil {
			return err
		}
	}
	return nil
}

func (d *Device) tellADBKeyboard(ctx context.Context, what string) error {
	out, heard, err := d.deliver(ctx, "am broadcast -a "+what, d.usualLimit())
	if err == nil && (out.Exit != 0 || heard && !strings.Contains(out.Stdout, "Broadcast completed")) {
		return inputError(out.failureText())
	}
	return err
}
