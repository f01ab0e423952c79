package adb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"droidscene/internal/clock"
	"droidscene/screen"
)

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
