package adb

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"droidscene/internal/clock"
)

// locationInterval is the pace of a real receiver. An app that listens gets only the fixes that come after it started to.
const locationInterval = time.Second

var (
	mockMode    = regexp.MustCompile(`(?m)^MOCK_LOCATION: (\w+)`)
	trueOrFalse = regexp.MustCompile(`^(true|false)\b`)
)

// forProviders repeats a subcommand of "cmd location providers" for each provider that apps use, named $p.
func forProviders(subcommands ...string) string {
	return "for p in gps network fused; do cmd location providers " + strings.Join(subcommands, " && cmd location providers ") + " || exit; done"
}

// SetLocation makes the device report a position, until Close. It switches location on if need be.
func (d *Device) SetLocation(ctx context.Context, latitude, longitude float64) error {
	const task = "set the location"
	if err := d.needsAPI(apiTestLocation, "12", task); err != nil {
		return err
	}
	if !(math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180) {
		return fmt.Errorf("cannot %s: %v, %v is not a latitude and a longitude", task, latitude, longitude)
	}
	// Holding the lock keeps a repeat of the old position from following the new one.
	d.state.mu.Lock()
	defer d.state.mu.Unlock()
	if d.state.location == "" {
		if err := d.addTestProviders(ctx, task); err != nil {
			return err
		}
		d.inBackground(d.repeatLocation)
	}
	d.state.location = forProviders(fmt.Sprintf("set-test-provider-location $p --location %.7f,%.7f --accuracy 5", latitude, longitude))
	return d.manage(ctx, task, d.state.location, "")
}

func (d *Device) addTestProviders(ctx context.Context, task string) error {
	const appOp = " com.android.shell android:mock_location"
	enabled, err := d.read(ctx, task, "cmd location is-location-enabled", trueOrFalse)
	if err != nil {
		return err
	}
	out, err := d.ask(ctx, "appops get"+appOp)
	if err != nil {
		return err
	}
	commands := []string{"appops set" + appOp + " allow"}
	d.addCleanup("appops set" + appOp + " " + cmp.Or(group(mockMode, out.Stdout), "deny"))
	if enabled == "false" {
		commands = append(commands, "cmd location set-location-enabled true")
		d.addCleanup("cmd location set-location-enabled false")
	}
	d.addCleanup(forProviders("remove-test-provider $p"))
	commands = append(commands, forProviders("add-test-provider $p", "set-test-provider-enabled $p true"))
	return d.manage(ctx, task, strings.Join(commands, " && "), "")
}

func (d *Device) repeatLocation(ctx context.Context) {
	for clock.Sleep(ctx, locationInterval) == nil {
		d.state.mu.Lock()
		_, _ = d.ask(ctx, d.state.location) // a lost device shows in the steps
		d.state.mu.Unlock()
	}
}
