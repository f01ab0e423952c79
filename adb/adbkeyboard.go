package adb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"droidscene/adb/internal/dump"
)

const (
	adbKeyboard = "com.android.adbkeyboard/.AdbIME"
	// runesPerBroadcast keeps a broadcast, in Base64, within an old device's request.
	runesPerBroadcast = 500
)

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
	bound := func(e dump.Editor) bool { return e.Service == adbKeyboard || e.Service == "" }
	now, _, err := d.awaitEditor(ctx, 2*d.options.FocusTimeout, func(e dump.Editor) bool { return bound(e) && e.Visible })
	if err == nil && !bound(now) {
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
