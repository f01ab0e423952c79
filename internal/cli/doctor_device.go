package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/devicetest"
	"droidscene/internal/report/text"
	"droidscene/internal/suite"
)

// testDevice is doctor --device-test for one device. It writes its file also for one that cannot be opened.
func (k *checkup) testDevice(ctx context.Context, d attached) error {
	host, _, _ := strings.Cut(d.Serial, ":")
	report := devicetest.Report{Version: versionLine(), Props: adb.Props{Model: d.Model, Release: d.Release, API: d.API},
		Private: []string{d.Serial, host, d.Server, k.getenv("HOME"), k.getenv("USERPROFILE")}}
	var mu sync.Mutex // notices also come from background work
	notice := func(what string) {
		mu.Lock()
		defer mu.Unlock()
		report.Notices = append(report.Notices, what)
		k.note("%s", what)
	}
	done := func(check devicetest.Check) {
		mu.Lock()
		defer mu.Unlock()
		report.Checks = append(report.Checks, check)
		switch devicetest.Status(check) {
		case "ok":
			k.ok("%s (%s)", check.Name, text.Duration(event.Millis(check.Took)))
		case "skip":
			k.note("%s was not tried: %v", check.Name, check.Err)
		default:
			k.problem(suite.ExitFailed, fmt.Errorf("%s: %w", check.Name, check.Err))
		}
	}
	device, err := d.server.Open(ctx, d.Serial, adb.Options{Notice: notice})
	if err != nil {
		report.Checks = append(report.Checks, devicetest.Check{Name: "open", Err: err})
	} else {
		report.Props = device.Props()
		devicetest.Run(ctx, device, done)
		done(devicetest.Check{Name: "restore the phone", Err: device.Close(context.WithoutCancel(ctx))})
	}

	k.reports++
	path := filepath.Join(k.runDir(), fmt.Sprintf("device-test-%d.txt", k.reports))
	if writeErr := atomicfile.WriteBytes(path, []byte(report.String())); writeErr != nil {
		k.problem(suite.ExitFailed, writeErr)
	} else {
		k.printOut("  For a bug report, attach %s", path)
	}
	return err
}
