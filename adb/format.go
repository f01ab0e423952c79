package adb

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"droidscene/adb/internal/pixels"
)

// A captureState holds what a Device has settled about capturing.
type captureState struct {
	speeds     *speeds
	decoder    pixels.Decoder
	windows    windowCache
	longHeader atomic.Bool
	woken      atomic.Int64 // when the screen was last woken, in Unix nanoseconds

	// JPEG cannot be compared exactly with other frames, so a Device gives only
	// JPEG or none, and the choice is made before its first frame is returned.
	deciding      sync.Mutex
	undecided     atomic.Bool
	lossy         atomic.Bool
	stopJPEGTrial context.CancelFunc
}

func (d *Device) prepareCaptures() {
	c := &d.captures
	known, _ := d.server.speeds.LoadOrStore(d.serial, newSpeeds(d.props.API >= apiGzip))
	c.speeds = known.(*speeds)
	c.longHeader.Store(d.props.API >= apiLongHeader)
	if d.options.Format != "" || d.props.API < apiJPEG {
		return
	}
	if chosen := c.speeds.useJPEG.Load(); chosen != nil {
		c.lossy.Store(*chosen)
		return
	}
	c.undecided.Store(true)
	trial, stop := context.WithCancel(d.backgroundCtx)
	c.stopJPEGTrial = stop
	panel := d.currentDisplay().panel
	// The trial starts ahead of the first capture, so if it has not ended by the time that does, it has lost.
	d.inBackground(func(context.Context) { _, _ = d.captureAs(trial, JPEG, panel) })
}

// picture captures in the format that is quickest on this device.
func (d *Device) picture(ctx context.Context, panel string) (capture, error) {
	c := &d.captures
	if d.options.Format != "" {
		return d.captureAs(ctx, d.options.Format, panel)
	}
	if c.lossy.Load() {
		return d.captureAs(ctx, JPEG, panel)
	}
	format := c.speeds.choose()
	picture, err := d.captureAs(ctx, format, panel)
	if errors.Is(err, errFormat) {
		if c.speeds.ruleOut(format); errors.Is(err, pixels.ErrPixelFormat) { // gzip holds a raw image too
			c.speeds.ruleOut(Raw)
			c.speeds.ruleOut(Gzip)
		}
		return d.picture(ctx, panel)
	}
	if err != nil {
		return picture, err
	}
	if err := d.decideOnJPEG(ctx, panel); err != nil {
		return picture, err
	}
	if c.lossy.Load() {
		return d.captureAs(ctx, JPEG, panel)
	}
	if c.speeds.wantsLinkProbe() {
		d.inBackground(func(ctx context.Context) { d.probeLink(ctx, panel) })
	}
	return picture, nil
}

func (d *Device) decideOnJPEG(ctx context.Context, panel string) error {
	c := &d.captures
	c.deciding.Lock()
	defer c.deciding.Unlock()
	if !c.undecided.Load() {
		return nil
	}
	c.stopJPEGTrial()
	if c.speeds.jpegWins() {
		// An app that was starting may have slowed the first capture, so the other formats get a second, clean run.
		d.probeLink(ctx, panel)
		if _, err := d.captureAs(ctx, c.speeds.choose(), panel); err != nil {
			return err
		}
	}
	wins := c.speeds.jpegWins()
	c.speeds.useJPEG.Store(&wins)
	c.lossy.Store(wins)
	c.undecided.Store(false)
	return nil
}

// probeLink times the start of a raw capture, which tells what a whole one would take.
func (d *Device) probeLink(ctx context.Context, panel string) {
	const enoughBytes, enoughTime = 2 << 20, 100 * time.Millisecond
	m := &meter{began: time.Now()}
	// A probe that fails teaches nothing, and the format in use stays.
	_ = d.stream(ctx, Raw.command(panel), background, func(p *process) error {
		m.Reader = p
		for m.bytes < enoughBytes && m.last-m.first < enoughTime {
			if _, err := io.CopyN(io.Discard, m, 64<<10); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
		}
		d.captures.speeds.recordLink(sample{first: m.first, last: m.last, bytes: m.bytes})
		return nil
	})
}
