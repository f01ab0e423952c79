package adb

import (
	"context"
	"fmt"
	"slices"

	"droidscene/adb/internal/dump"
	"droidscene/screen"
)

// Unseen returns nil for a frame that shows something. For a black one it returns ErrSecure or else an ErrBlack.
func Unseen(f *screen.Frame) error {
	switch {
	case f.Secure:
		return ErrSecure
	case f.Black():
		return fmt.Errorf("%w: the app has drawn nothing, or shows a video or camera picture that adb cannot capture", ErrBlack)
	}
	return nil
}

var errNoImage = fmt.Errorf("%w to adb: screencap gives no image, as with protected video; if none is playing, restart the device", ErrBlack)

func (d *Device) secureWindows(ctx context.Context) (titles []string, known bool, err error) {
	out, err := d.ask(ctx, filtered("dumpsys window windows", dump.FlagLines))
	titles, known = dump.SecureWindows(out.Stdout)
	return titles, known, err
}

// whyNoImage names the cause of an empty capture. Up to Android 14, any secure window on the screen is one.
func (d *Device) whyNoImage(ctx context.Context) error {
	switch titles, known, err := d.secureWindows(ctx); {
	case err != nil:
		return err
	case known && len(titles) == 0:
		return errNoImage
	}
	return ErrSecure
}

// focusIsSecure reports whether the window with the focus has FLAG_SECURE. It asks once for each dump of the windows.
func (d *Device) focusIsSecure(ctx context.Context, windows dump.Windows) (bool, error) {
	c := &d.captures.windows
	c.mu.Lock()
	read, secure, known := c.read, c.secure, c.secureRead.Equal(c.read)
	c.mu.Unlock()
	if known {
		return secure, nil
	}
	titles, _, err := d.secureWindows(ctx)
	if secure = slices.Contains(titles, windows.Focus); err == nil {
		c.mu.Lock()
		c.secure, c.secureRead = secure, read
		c.mu.Unlock()
	}
	return secure, err
}
