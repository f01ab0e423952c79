package adb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/scrcpy"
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

var (
	errPasteRefused = errors.New("the field refuses pasted text, and adb alone types only plain ASCII; install ADBKeyBoard")
	// scrcpy-server before 3.3.2 cannot set the clipboard of some Samsung phones: https://github.com/Genymobile/scrcpy/issues/6224
	errNotCopied = errors.New(`the device's clipboard did not take the text, so nothing was pasted; run "droidscene doctor --fix" for a newer scrcpy-server, or install ADBKeyBoard`)
)

// pasteFailed reports whether a paste has left the field as it was.
func pasteFailed(err error) bool {
	return errors.Is(err, errPasteRefused) || errors.Is(err, errNotCopied)
}

// paste puts text in through the clipboard, and then puts back the text that the clipboard held.
func (d *Device) paste(ctx context.Context, text string) error {
	c, err := d.needControl(ctx, "paste")
	if err == nil && d.props.API >= apiPasteToast && !d.pasteToastOff.Swap(true) {
		// The toast would cover the foot of the screen, and hold back the app's own, for 3.5 s.
		err = d.switchOffIfAllowed(ctx, "secure clipboard_show_access_notifications")
	}
	if err != nil {
		return err
	}
	before, err := d.editor(ctx)
	if err != nil {
		return err
	}
	// Once begun it is finished even if ctx ends, so that no secret stays in the clipboard.
	ctx = context.WithoutCancel(ctx)
	held, err := d.swapClipboard(ctx, c, text)
	if err != nil {
		return err
	}
	// Setting the clipboard is acknowledged even when it fails, so it is read back.
	copied, err := d.swapClipboard(ctx, c, text)
	if err == nil && copied != text {
		err = errNotCopied
	}
	if err == nil {
		err = d.pressPaste(ctx, c, text, before)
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

// pressPaste returns once the app has read the clipboard.
func (d *Device) pressPaste(ctx context.Context, c *control, text string, before dump.Editor) error {
	chords := [][]int{{keyPaste}, {keyControl, keyV}}
	if d.props.API < apiCmd {
		chords = chords[1:]
	} else if strings.Contains(before.View, "Flutter") { // it ignores the paste key: https://github.com/flutter/flutter/issues/133763
		slices.Reverse(chords)
	}
	for _, chord := range chords {
		if err := d.send(ctx, c, timedMessage{message: scrcpy.Chord(chord...)}); err != nil {
			return err
		}
		if pasted, err := d.awaitPaste(ctx, text, before); pasted || err != nil {
			return err
		}
	}
	return errPasteRefused
}

// awaitPaste is false only if the field surely took nothing, so that another try cannot double the text.
func (d *Device) awaitPaste(ctx context.Context, text string, before dump.Editor) (bool, error) {
	// The app takes its input in order, so it has had the paste key by the time it has handled this one.
	if _, err := d.ask(ctx, d.input()+" keyevent 0"); err != nil {
		return false, err
	}
	now, moved, err := d.awaitEditor(ctx, d.options.FocusTimeout, func(e dump.Editor) bool {
		return !e.CaretKnown || e.Caret > 0 && e.Caret != before.Caret || e.View != before.View
	})
	if moved || err != nil {
		return moved, err
	}
	// Not every editor reports its caret.
	views, err := d.viewsIfAny(ctx)
	if field, found := focusedField(views); found && !field.Password {
		return strings.Contains(field.Text, strings.TrimSpace(text)), err
	}
	return now.Caret < 0, err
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
