package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
	"droidscene/screen"
)

// A View is one node of the view hierarchy: its Text, Description, Hint, ID,
// Class and Package; whether it is Clickable, Enabled, Focused, Checked or a
// Password; and its Bounds, in the space that touches are given in.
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
			return nil, fmt.Errorf("%w: %s", errNoViews, out.complaint())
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

const (
	notRespondingTitle = "Application Not Responding: "
	closeSystemDialogs = "am broadcast -a android.intent.action.CLOSE_SYSTEM_DIALOGS"
)

// NotResponding returns the package that a not-responding dialog in the frame is about, or "".
func NotResponding(f *screen.Frame) string {
	process, found := strings.CutPrefix(f.Window, notRespondingTitle)
	if !found {
		return ""
	}
	pkg, _, _ := strings.Cut(process, ":")
	return pkg
}

// systemParts are slow to answer while an emulator starts.
var systemParts = []string{"system", "android", "com.android.systemui", "com.android.phone", "com.android.launcher3",
	"com.google.android.apps.nexuslauncher", "com.google.android.gms", "com.google.android.gms.persistent"}

// ClearSystemDialog dismisses the dialog, if the frame shows it, that says a
// part of Android is not responding. It leaves the same dialog about an app alone.
func (d *Device) ClearSystemDialog(ctx context.Context, f *screen.Frame) (bool, error) {
	part := NotResponding(f)
	if !slices.Contains(systemParts, part) {
		return false, nil
	}
	gone := func() (bool, error) {
		windows, err := d.windows(ctx, d.currentDisplay().id)
		return windows.Focus != f.Window, err
	}
	views, err := d.viewsIfAny(ctx)
	if err != nil {
		return false, err
	}
	if i := slices.IndexFunc(views, func(v View) bool { return v.ID == "android:id/aerr_wait" }); i >= 0 {
		err = d.Tap(ctx, views[i].Bounds.Min.Add(views[i].Bounds.Max).Div(2))
	} else {
		_, err = d.ask(ctx, closeSystemDialogs)
	}
	if err != nil && !maybeDelivered(err) {
		return false, err
	}
	cleared, err := clock.Poll(ctx, 4*d.options.FocusTimeout, pollPause, gone)
	if err == nil && !cleared {
		err = unreachable("%s is not responding on %s, and its dialog does not close; restart the device", part, d.serial)
	}
	if err != nil {
		return false, err
	}
	d.options.Notice(fmt.Sprintf("Cleared the dialog that said %s is not responding.", part))
	return true, nil
}
