package adb

import (
	"bufio"
	"context"
	"fmt"
	"regexp"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

// adbd logs whole command lines, and input logs each key. Both would give away
// secrets, in pieces that no redaction finds, and those of earlier scenarios too.
var typedLine = regexp.MustCompile(`(?m)^\S+ \S+\s+\d+\s+\d+ [A-Z] (?:adbd|Input)\s*:.*\n?`)

// Logcat returns the last 2,000 lines of the device's log, less those that repeat what was sent to it.
func (d *Device) Logcat(ctx context.Context) (string, error) {
	out, err := d.ask(ctx, "logcat -d -v threadtime -t 2000")
	if err == nil && out.Exit != 0 {
		return "", fmt.Errorf("cannot read the device's log: %s", out.failureText())
	}
	return typedLine.ReplaceAllString(out.Stdout, ""), err
}

// A Crash is an app's death or, if ANR is set, its failure to respond. It has
// the app's Package, and its stack or the reason in Log.
type Crash = dump.Crash

const (
	crashCommand = "logcat -b crash -b system -b main -v threadtime AndroidRuntime:E DEBUG:I ActivityManager:E '*:S'"
	// A report has no end mark; its lines come together.
	reportQuiet = 80 * time.Millisecond
)

// WatchCrashes calls found for each crash and ANR, of any app, since the device
// was opened. It outlasts drops, and returns when ctx ends or the device is lost.
func (d *Device) WatchCrashes(ctx context.Context, found func(Crash)) error {
	if d.opened.device.IsZero() {
		return fmt.Errorf("cannot tell new crashes from old ones: the clock of %s cannot be read", d.serial)
	}
	seen := map[string]bool{}
	report := func(r dump.Report) {
		// The log may also hold the future, if the clock was once set back.
		age := r.Time(d.opened.device).Sub(d.opened.device.Truncate(time.Millisecond))
		if age >= 0 && age < time.Since(d.opened.host)+time.Minute && !seen[r.Heading] {
			seen[r.Heading] = true
			found(r.Crash)
		}
	}
	for {
		var out Output
		err := d.stream(ctx, crashCommand, background, func(p *process) error {
			err := followCrashes(p, report)
			out = Output{Stderr: p.stderr.String(), Exit: p.exit}
			return err
		})
		if err == nil && out.Exit > 1 { // 1 is the log daemon hanging up on a reader that fell behind
			return fmt.Errorf("cannot follow the device's log: %s", out.failureText())
		}
		pause := time.Second
		if dropped(err) {
			pause, err = retryPause, d.retry(ctx, func() error { return d.ping(ctx) })
		}
		if err == nil {
			err = clock.Sleep(ctx, pause)
		}
		if err != nil {
			return err
		}
	}
}

func followCrashes(p *process, report func(dump.Report)) error {
	scanner := bufio.NewScanner(p)
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
	}()
	var log dump.CrashLog
	var quiet <-chan time.Time
	flush := func() {
		for _, r := range log.Take() {
			report(r)
		}
	}
	for {
		select {
		case line, more := <-lines:
			if !more {
				if scanner.Err() == nil { // after a drop the log is read again, whole
					flush()
				}
				return scanner.Err()
			}
			if log.Add(line) {
				quiet = time.After(reportQuiet)
			}
		case <-quiet:
			flush()
		}
	}
}
