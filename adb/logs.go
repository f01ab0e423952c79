package adb

import (
	"context"
	"fmt"
	"regexp"
)

// adbd logs whole command lines, and input and some vendors' code log each key. Both would
// give away secrets, in pieces that no redaction finds, and those of earlier scenarios too.
var typedLine = regexp.MustCompile(`(?m)^(?:\S+ \S+\s+\d+\s+\d+ [A-Z] (?:adbd|Input)\s*:|.*(?i:keyCode ?[=:]|KEYCODE_)).*\n?`)

// Logcat returns the last 2,000 lines of the device's log, less those that repeat what was sent to it.
func (d *Device) Logcat(ctx context.Context) (string, error) {
	out, err := d.ask(ctx, "logcat -d -v threadtime -t 2000")
	if err == nil && out.Exit != 0 {
		return "", fmt.Errorf("cannot read the device's log: %s", out.failureText())
	}
	return typedLine.ReplaceAllString(out.Stdout, ""), err
}
