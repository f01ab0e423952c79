package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"droidscene/adb/internal/dump"
)

// A View is one node of the view hierarchy: its Text, Description, Hint, ID,
// Class and Package; whether it is Clickable, Enabled, Focused, Checkable,
// Checked, Selected, Scrollable or a Password; its Depth; and its Bounds, in the space that touches are given in.
type View = dump.View

// ErrNoViews means that the device is in reach, but did not give its view hierarchy.
var ErrNoViews = errors.New("cannot read the view hierarchy")

var (
	dumpError    = regexp.MustCompile(`ERROR: .*`)
	dumpKilled   = regexp.MustCompile(`\bKilled\b|UiAutomationService .*already registered`)
	dumpRotation = regexp.MustCompile(`<hierarchy rotation="(\d)"`)
)

// Views lists the views of the active window, parents first. It takes about two seconds.
func (d *Device) Views(ctx context.Context) ([]View, error) {
	const tries = 3
	// A device allows one dump at a time.
	d.dumping.Lock()
	defer d.dumping.Unlock()
	for try := 1; ; try++ {
		out, err := d.dumpViews(ctx)
		if err != nil {
			return nil, err
		}
		views, err := dump.ParseViews(out.Stdout)
		switch reason := dumpError.FindString(out.text()); {
		case err == nil:
			return views, nil
		case !errors.Is(err, dump.ErrNoHierarchy):
			return nil, fmt.Errorf("%w: %w", ErrNoViews, err)
		case strings.Contains(reason, "idle"):
			return nil, fmt.Errorf("%w: the screen never stops moving; stop its animation, or use a step that looks at the picture", ErrNoViews)
		case try < tries: // there is no window for a moment between two screens
		case reason != "":
			return nil, fmt.Errorf("%w: %s", ErrNoViews, excerpt(reason))
		case dumpKilled.MatchString(out.text()):
			return nil, fmt.Errorf("%w: Android ended uiautomator, as it does while another tool has the accessibility connection; stop Appium, Maestro or any other UI test on the device", ErrNoViews)
		default:
			return nil, fmt.Errorf("%w: %s", ErrNoViews, out.failureText())
		}
	}
}

// dumpViews runs uiautomator once. With auto-rotate off, that locks the rotation
// to the angle of the app in front when it exits, so the user's own angle is put back.
func (d *Device) dumpViews(ctx context.Context) (Output, error) {
	const readAngle = "settings get system user_rotation"
	// A failed dump exits with 0 and leaves the old file.
	out, err := d.ask(ctx, fmt.Sprintf("%[2]s; rm -f %[1]s; uiautomator dump %[1]s; cat %[1]s 2>/dev/null; rm -f %[1]s", d.tempFile("xml"), readAngle))
	angle, rest, _ := strings.Cut(out.Stdout, "\n")
	if angle != "null" && len(angle) != 1 {
		return out, err
	}
	if out.Stdout = rest; angle == "null" {
		angle = "0"
	}
	if angle != group(dumpRotation, out.Stdout) {
		_, err = d.ask(ctx, fmt.Sprintf(`case "$(%s)" in null|%[2]s) ;; *) settings put system user_rotation %[2]s;; esac`, readAngle, Quote(angle)))
	}
	return out, err
}

// viewsIfAny is Views for a check that can be done without them.
func (d *Device) viewsIfAny(ctx context.Context) ([]View, error) {
	views, err := d.Views(ctx)
	if errors.Is(err, ErrNoViews) {
		return nil, nil
	}
	return views, err
}
