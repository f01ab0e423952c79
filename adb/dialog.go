package adb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"droidscene/internal/clock"
	"droidscene/screen"
)

const closeSystemDialogs = "am broadcast -a android.intent.action.CLOSE_SYSTEM_DIALOGS"

// An errorDialog is Android's dialog about an app that has crashed or is not responding.
type errorDialog struct {
	title, pkg string // pkg is empty if the window is no such dialog
	crashed    bool
}

func parseDialog(title string) errorDialog {
	process, hung := strings.CutPrefix(title, "Application Not Responding: ")
	process, crashed := strings.CutPrefix(process, "Application Error: ")
	if !hung && !crashed {
		return errorDialog{}
	}
	pkg, _, _ := strings.Cut(process, ":")
	return errorDialog{title, pkg, crashed}
}

// NotResponding returns the package that a not-responding dialog in the frame is about, or "".
func NotResponding(f *screen.Frame) string {
	if dialog := parseDialog(f.Window); !dialog.crashed {
		return dialog.pkg
	}
	return ""
}

// systemPackage matches the home screens of the common makers, and the parts of Android that come to the front by themselves.
var systemPackage = regexp.MustCompile(`^(?:android|system|com\.android\.(?:systemui|phone|intentresolver)|com\.(?:miui|sonymobile|sonyericsson)\.home|` +
	`com\.(?:google\.)?android\.(?:permissioncontroller|packageinstaller|gms)|` +
	`(?:com\.(?:android|google|sec|huawei|hihonor|mi|oppo|bbk|motorola|nothing|amazon|asus|transsion)|net\.oneplus)\.[\w.]*launcher\w*)$`)

// IsSystem reports whether a package is a home screen or a part of Android, and so not under test merely for being in the foreground.
func IsSystem(pkg string) bool { return systemPackage.MatchString(pkg) }

// ClearDialog dismisses the dialog, if the frame shows it, that says that an app
// has crashed or is not responding. It leaves it if the app is under test or in the foreground.
func (d *Device) ClearDialog(ctx context.Context, f *screen.Frame, underTest func(pkg string) bool) (bool, error) {
	dialog := parseDialog(f.Window)
	inFront := strings.HasPrefix(f.Activity, dialog.pkg+"/") && !IsSystem(dialog.pkg)
	if dialog.pkg == "" || inFront || underTest(dialog.pkg) {
		return false, nil
	}
	err := d.closeDialog(ctx, dialog)
	return err == nil, err
}

func (d *Device) closeDialog(ctx context.Context, dialog errorDialog) error {
	button, trouble := "android:id/aerr_wait", "is not responding"
	if dialog.crashed {
		button, trouble = "android:id/aerr_close", "has crashed"
	}
	views, err := d.viewsIfAny(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(views, func(v View) bool { return v.ID == button }); i >= 0 {
		err = d.Tap(ctx, views[i].Bounds.Min.Add(views[i].Bounds.Max).Div(2))
	} else {
		_, err = d.ask(ctx, closeSystemDialogs)
	}
	if err != nil && !maybeDelivered(err) {
		return err
	}
	closed, err := clock.Poll(ctx, 4*d.options.FocusTimeout, pollPause, func() (bool, error) {
		windows, err := d.windows(ctx, d.currentDisplay().id)
		return windows.Focus != dialog.title, err
	})
	if err != nil {
		return err
	}
	if !closed {
		return unreachable("%s %s on %s, and its dialog does not close; restart the device", dialog.pkg, trouble, d.serial)
	}
	d.options.Notice(fmt.Sprintf("Cleared the dialog that said %s %s.", dialog.pkg, trouble))
	return nil
}
