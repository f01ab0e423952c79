package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"droidscene/adb/internal/dump"
	"droidscene/adb/internal/pixels"
	"droidscene/screen"
)

// A Format is a way to fetch the screen.
type Format string

// The capture formats. All but JPEG give the same pixels.
const (
	Raw  Format = "raw"
	Gzip Format = "gzip"
	PNG  Format = "png"
	JPEG Format = "jpeg"
)

const captureTries = 3

func (f Format) command(panel string) string {
	command := "screencap"
	if panel != "" {
		command += " -d " + panel
	}
	return command + map[Format]string{Gzip: " | gzip -1", PNG: " -p", JPEG: " -j"}[f]
}

// Capture fetches the screen, waking it if need be. A secure window gives ErrSecure
// or, from Android 14 or 15, a frame that is Secure. It is safe for concurrent use.
func (d *Device) Capture(ctx context.Context) (*screen.Frame, error) {
	for try := 1; ; try++ {
		on := d.currentDisplay()
		frame, windows, err := d.captureOnce(ctx, on)
		if ctx.Err() != nil || errors.Is(err, ErrUnreachable) || errors.Is(err, errClosed) {
			return frame, err
		}
		dark := err != nil || windows.Asleep || frame.Black()
		if resized := err == nil && d.noteGeometry(windows); !dark && !resized {
			return frame, nil
		}
		// The first failure may be a screen that is off, and a secure window may close before it is looked for.
		if try > 1 && errors.Is(err, errNoImage) {
			if err = d.whyNoImage(ctx); !errors.Is(err, errNoImage) {
				return nil, err
			}
		}
		if try == captureTries {
			return frame, err
		}
		if dark {
			if err := d.wake(ctx, false); err != nil {
				return nil, err
			}
		}
		if err := d.rereadDisplay(ctx); err != nil {
			return nil, err
		}
		now := d.currentDisplay()
		if err == nil && now.id == on.id && now.panel == on.panel && frame.Taken.UnixNano() > d.captures.woken.Load() {
			return frame, nil
		}
	}
}

// A capture is a picture, and when its first byte came.
type capture struct {
	pixels.Picture
	arrived time.Time
}

func (d *Device) captureOnce(ctx context.Context, on display) (*screen.Frame, dump.Windows, error) {
	taken, cache := time.Now(), &d.captures.windows
	var got capture
	tasks, taskCtx := errgroup.WithContext(ctx)
	if cache.likelyStale(time.Unix(0, d.lastInput.Load())) { // then reading them alongside saves a round trip
		tasks.Go(func() error {
			_, err := d.windowsSince(taskCtx, on.id, taken)
			return err
		})
	}
	tasks.Go(func() (err error) {
		got, err = d.picture(taskCtx, on.panel)
		return err
	})
	if err := tasks.Wait(); err != nil {
		return nil, dump.Windows{}, err
	}
	changed := cache.notePicture(got.Rows, taken)
	windows, err := d.windowsSince(ctx, on.id, changed)
	if err != nil {
		return nil, windows, err
	}
	info := describe(windows, screen.New(got.Rows, screen.Info{}).Size)
	info.Taken, info.Arrived, info.Lossy, info.P3 = taken, got.arrived, got.Lossy, got.P3
	frame := screen.New(got.Rows, info)
	if frame.MostlyBlack() && !windows.Asleep {
		frame.Secure, err = d.focusIsSecure(ctx, windows)
	}
	if err != nil {
		return nil, windows, err
	}
	return frame, windows, nil
}

// A meter times the bytes that pass through it.
type meter struct {
	io.Reader
	began       time.Time
	first, last time.Duration // when the first and the last bytes came
	bytes       int
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if n > 0 {
		if m.last = time.Since(m.began); m.bytes == 0 {
			m.first = m.last
		}
		m.bytes += n
	}
	return n, err
}

// errFormat means that the device cannot capture in the format asked for.
var errFormat = errors.New("the device cannot capture in this format")

// captureAs captures in one format, and records how long that took.
func (d *Device) captureAs(ctx context.Context, format Format, panel string) (got capture, err error) {
	speeds := d.captures.speeds
	err = d.retry(ctx, func() error {
		alone := speeds.begin()
		defer speeds.finish()
		m := &meter{began: time.Now()}
		longHeader := d.captures.longHeader.Load()
		decode := d.captures.decoder.Decode
		if format == Raw {
			decode = pixels.Decode
		}
		return d.stream(ctx, format.command(panel), d.usualLimit(), func(p *process) (err error) {
			m.Reader = p
			if got.Picture, err = decode(m, longHeader); err == nil {
				got.arrived = m.began.Add(m.first)
				speeds.record(format, sample{took: time.Since(m.began), first: m.first, last: m.last, bytes: m.bytes,
					rawBytes: len(got.Rows) * len(got.Rows[0].Pix()), alone: alone()})
				return nil
			}
			if errors.Is(err, pixels.ErrHeaderLength) {
				d.captures.longHeader.Store(!longHeader)
			}
			// Only a command that ran to its end is to blame for a bad image.
			if _, cut := io.Copy(io.Discard, p); cut != nil {
				return cut
			}
			return captureFailure(format, err, p.stderr.String())
		})
	})
	return got, err
}

func captureFailure(format Format, err error, stderr string) error {
	if errors.Is(err, pixels.ErrPixelFormat) {
		return fmt.Errorf("%w (%s): %w", errFormat, format, err)
	}
	none, is := errors.AsType[*pixels.NoImageError](err)
	if !is {
		return fmt.Errorf("cannot capture the screen: %w", err)
	}
	text := excerpt(none.Text + stderr)
	switch lower := strings.ToLower(text); {
	case format == Gzip && strings.Contains(lower, "gzip"), format == JPEG && strings.Contains(lower, "usage"):
		return fmt.Errorf("%w (%s): %s", errFormat, format, text)
	case text == "" || strings.Contains(lower, "permission") || strings.Contains(lower, "status: -1") || lower == "capturing failed.":
		return errNoImage
	}
	return fmt.Errorf("cannot capture the screen: screencap said %q", text)
}
