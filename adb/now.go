package adb

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

const clockCommand = "date '+%Y-%m-%d %H:%M:%S.%N %z'"

// Old releases have no %N, and print it as it is.
var clockLine = regexp.MustCompile(`(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:(\.\d+)|\S*) ([+-]\d{4})`)

// A clockReading is the device's time, zero if unknown, and ours at that moment.
type clockReading struct{ device, host time.Time }

func readClock(text string) clockReading {
	reading := clockReading{host: time.Now()}
	if m := clockLine.FindStringSubmatch(text); m != nil {
		// In UTC, a matching offset cannot turn into the host's zone with its own summer time.
		reading.device, _ = time.ParseInLocation("2006-01-02 15:04:05 -0700", m[1]+m[2]+" "+m[3], time.UTC)
	}
	return reading
}

// Now returns the device's time, in its own zone.
func (d *Device) Now(ctx context.Context) (time.Time, error) {
	out, err := d.ask(ctx, clockCommand)
	now := readClock(out.Stdout).device
	if err == nil && now.IsZero() {
		err = fmt.Errorf("cannot read the device's clock: %s", out.failureText())
	}
	return now, err
}
