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

var (
	errNoViews = errors.New("cannot read the view hierarchy")
	dumpError  = regexp.MustCompile(`ERROR: .*`)
)

// Views lists the views of the active window, parents first. It takes about two seconds.
func (d *Device) Views(ctx context.Context) ([]View, error) {
	const tries = 3
	// A device allows one dump at a time.
	d.dumping.Lock()
	defer d.dumping.Unlock()
	for try := 1; ; try++ {
		// A failed dump exits with 0 and leaves the old file.
		out, err := d.ask(ctx, fmt.Sprintf("rm -f %[1]s; uiautomator dump %[1]s; cat %[1]s 2>/dev/null; rm -f %[1]s", d.tempFile("xml")))
		if err != nil {
			return nil, err
		}
		views, err := dump.ParseViews(out.Stdout)
		switch reason := dumpError.FindString(out.text()); {
		case err == nil:
			return views, nil
		case !errors.Is(err, dump.ErrNoHierarchy):
			return nil, fmt.Errorf("%w: %w", errNoViews, err)
		case strings.Contains(reason, "idle"):
			return nil, fmt.Errorf("%w: the screen never stops moving; stop its animation, or use a step that looks at the picture", errNoViews)
		case try < tries: // there is no window for a moment between two screens
		case reason != "":
			return nil, fmt.Errorf("%w: %s", errNoViews, excerpt(reason))
		default:
			return nil, fmt.Errorf("%w: %s", errNoViews, out.failureText())
		}
	}
}

// viewsIfAny is Views for a check that can be done without them.
func (d *Device) viewsIfAny(ctx context.Context) ([]View, error) {
	views, err := d.Views(ctx)
	if errors.Is(err, errNoViews) {
		return nil, nil
	}
	return views, err
}
