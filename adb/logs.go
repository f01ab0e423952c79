package adb

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"droidscene/adb/internal/dump"
)

// adbd logs whole command lines, and input and some vendors' code log each key. Both would
// give away secrets, in pieces that no redaction finds, and those of earlier scenarios too.
var typedLine = regexp.MustCompile(`(?m)^(?:\S+ \S+\s+\d+\s+\d+ [A-Z] (?:adbd|Input)\s*:|.*(?i:keyCode ?[=:]|KEYCODE_)).*\n?`)

// Logcat returns up to 2,000 lines of the device's log, less those that repeat what was sent to it.
// It starts when the device was opened, since an app may have logged the secrets of an earlier run.
func (d *Device) Logcat(ctx context.Context) (string, error) {
	out, err := d.ask(ctx, "logcat -d -v threadtime -t 2000")
	if err == nil && out.Exit != 0 {
		return "", fmt.Errorf("cannot read the device's log: %s", out.failureText())
	}
	if !d.opened.device.IsZero() {
		out.Stdout = dump.LogSince(out.Stdout, d.opened.device.Truncate(time.Millisecond))
	}
	return typedLine.ReplaceAllString(out.Stdout, ""), err
}
