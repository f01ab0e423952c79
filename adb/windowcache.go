package adb

import (
	"context"
	"slices"
	"sync"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/screen"
)

// maxWindowAge bounds how long a change of windows that moves no pixel goes unseen.
const maxWindowAge = 2 * time.Second

// A windowCache lets captures share the state of the windows for as long as the
// pixels stay the same. Dumping it holds the window manager's lock, which the app needs too.
type windowCache struct {
	reading chan struct{} // held during a dump

	mu      sync.Mutex
	windows dump.Windows
	display int
	read    time.Time // when their dump was asked for

	rows           []screen.Row // of the latest picture
	taken, arrived time.Time    // of the first capture with those pixels

	secure     bool      // the window with the focus has FLAG_SECURE
	secureRead time.Time // the value of read for which that is known
}

// likelyStale reports whether the next capture will probably need a new dump.
// One follows each change, since the focus and the insets may settle after the pixels.
func (c *windowCache) likelyStale(lastInput time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.read.Before(lastInput) || c.read.Before(c.arrived) || time.Since(c.read) > maxWindowAge
}

// notePicture returns the time since which the screen is known to have shown these pixels.
func (c *windowCache) notePicture(rows []screen.Row, taken time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case slices.Equal(rows, c.rows):
		return c.taken
	case taken.After(c.taken): // else a later capture has overtaken this one
		c.rows, c.taken, c.arrived = rows, taken, time.Now()
	}
	return taken
}

// windowsSince returns the state of a display as read at some time after since. One dump runs at a time.
func (d *Device) windowsSince(ctx context.Context, display int, since time.Time) (dump.Windows, error) {
	c := &d.captures.windows
	cached := func() (dump.Windows, bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.windows, c.display == display && !c.read.Before(since)
	}
	if windows, fresh := cached(); fresh {
		return windows, nil
	}
	select {
	case c.reading <- struct{}{}:
		defer func() { <-c.reading }()
	case <-ctx.Done():
		return dump.Windows{}, context.Cause(ctx)
	}
	if windows, fresh := cached(); fresh {
		return windows, nil
	}
	read := time.Now()
	windows, err := d.windows(ctx, display)
	if err == nil {
		c.mu.Lock()
		c.windows, c.display, c.read = windows, display, read
		c.mu.Unlock()
	}
	return windows, err
}
