package adb

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

// A Crash is an app's death or, if ANR is set, its failure to respond. It has
// the app's Package, and its stack or the reason in Log.
type Crash = dump.Crash

const (
	crashCommand = "logcat -b crash -b system -b main -v threadtime"
	crashFilter  = " AndroidRuntime:E DEBUG:I ActivityManager:E '*:S'"
	// A report has no end mark; its lines come together.
	reportQuiet = 80 * time.Millisecond
	// The log daemon hangs up on a reader that falls behind, so logcat is started
	// again, unless it has ended within briefRun this many times in a row.
	maxBriefRuns = 3
	briefRun     = 5 * time.Second
	restartPause = 250 * time.Millisecond
)

func (d *Device) checkClock() error {
	if d.opened.device.IsZero() {
		return fmt.Errorf(`%w: "date" does not give the time on %s, so new crashes cannot be told from old ones`, ErrNoCrashLog, d.serial)
	}
	return nil
}

func (d *Device) logcatFailure(out Output) error {
	return fmt.Errorf(`%w: "logcat" fails on %s (%s); check that the logger buffer is not off in Developer options`, ErrNoCrashLog, d.serial, out.failureText())
}

// isNew reports whether a crash came after the device was opened.
func (d *Device) isNew(r dump.Report) bool {
	// The log may also hold the future, if the clock was once set back.
	age := r.Time(d.opened.device).Sub(d.opened.device.Truncate(time.Millisecond))
	return age >= 0 && age < time.Since(d.opened.host)+time.Minute
}

// Crashes reads the log once, and returns the crashes and ANRs, of any app,
// since the device was opened. If it cannot tell, the error is an ErrNoCrashLog.
func (d *Device) Crashes(ctx context.Context) ([]Crash, error) {
	if err := d.checkClock(); err != nil {
		return nil, err
	}
	// A start time spares reading megabytes of older lines. It has no year, so logcat takes the present one.
	command, since := crashCommand+" -d", d.opened.device.Add(-time.Second)
	if since.Year() == since.Add(time.Since(d.opened.host)+time.Minute).Year() {
		command += " -t " + Quote(since.Format("01-02 15:04:05.000"))
	}
	out, err := d.ask(ctx, command+crashFilter)
	if err == nil && out.Exit != 0 { // some builds take no start time
		out, err = d.ask(ctx, crashCommand+" -d"+crashFilter)
	}
	if err != nil {
		return nil, err
	}
	if out.Exit != 0 {
		return nil, d.logcatFailure(out)
	}
	var log dump.CrashLog
	for line := range strings.Lines(out.Stdout) {
		log.Add(line)
	}
	var crashes []Crash
	for _, r := range log.Take() {
		if d.isNew(r) {
			crashes = append(crashes, r.Crash)
		}
	}
	return crashes, nil
}

// WatchCrashes calls found once for each crash that Crashes would return, as it happens. It outlasts
// drops, and returns when ctx ends, the device is lost, or with an ErrNoCrashLog.
func (d *Device) WatchCrashes(ctx context.Context, found func(Crash)) error {
	if err := d.checkClock(); err != nil {
		return err
	}
	seen := map[string]bool{}
	report := func(r dump.Report) {
		if d.isNew(r) && !seen[r.Heading] {
			seen[r.Heading] = true
			found(r.Crash)
		}
	}
	for briefRuns := 0; ; {
		var out Output
		began := time.Now()
		err := d.stream(ctx, crashCommand+crashFilter, background, func(p *process) error {
			err := followCrashes(p, report)
			out = Output{Stderr: p.stderr.String(), Exit: p.exit}
			return err
		})
		if time.Since(began) > briefRun {
			briefRuns = 0
		}
		if dropped(err) {
			err = d.retry(ctx, func() error { return d.ping(ctx) })
		} else if briefRuns++; err == nil && (out.Exit > 1 || briefRuns == maxBriefRuns) {
			return d.logcatFailure(out)
		}
		if err == nil {
			err = clock.Sleep(ctx, restartPause)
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
