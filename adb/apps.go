package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"droidscene/adb/internal/dump"
)

const (
	launcherCategory = "android.intent.category.LAUNCHER"
	launcherIntent   = "-a android.intent.action.MAIN -c " + launcherCategory
	// launcherFlags bring an app's task to the front as its icon does.
	launcherFlags = "-f 0x10200000"
)

var (
	startError     = regexp.MustCompile(`(?m)^(?:Error(?: type \d+\s+Error)?:|Error type|Exception|Security exception|java\.lang\.)(?s:.*)`)
	startedPackage = regexp.MustCompile(`(?m)^Activity: ([\w.]+)/`)
	componentLine  = regexp.MustCompile(`(?m)^\s*([\w.]+/\S+)\s*$`)
	opaqueURL      = regexp.MustCompile(`^(?:tel|sms|smsto|mailto|geo|intent|market):`)
	versionName    = regexp.MustCompile(`versionName=(.*\S)`)
	versionCode    = regexp.MustCompile(`versionCode=(\d+)`)
)

// Launch opens a URL, a "package/activity", a package or an app by name, and
// waits for its first frame. It returns the package, or "" if a URL's is unknown.
func (d *Device) Launch(ctx context.Context, uri string) (pkg string, err error) {
	uri = strings.TrimSpace(uri)
	if strings.Contains(uri, "://") || opaqueURL.MatchString(uri) {
		// A link may do anything, so it is not opened twice.
		out, err := d.start(ctx, "-a android.intent.action.VIEW -d "+Quote(uri), func(ctx context.Context, command string, limit time.Duration) (Output, error) {
			out, _, err := d.deliver(ctx, command, limit)
			return out, err
		})
		if pkg = group(startedPackage, out.Stdout); pkg == "android" { // the chooser
			pkg = ""
		}
		return pkg, cmp.Or(err, startFailure(uri, out))
	}
	if pkg, err = d.packageOf(uri); err != nil {
		return "", err
	}
	intent := "-n " + Quote(uri)
	if !strings.HasPrefix(uri, pkg+"/") {
		activity, err := d.launcherActivity(ctx, pkg)
		if err != nil {
			return "", err
		}
		if activity == "" {
			return pkg, d.launchWithMonkey(ctx, pkg)
		}
		intent = launcherIntent + " " + launcherFlags + " -n " + Quote(activity)
	}
	out, err := d.start(ctx, intent, d.askWithin)
	return pkg, cmp.Or(err, startFailure(uri, out))
}

var errNoFrame = errors.New("the activity has drawn nothing")

// start has run start an activity and wait for its first frame. For one that
// has no screen that wait may never end, whereas a refusal comes at once.
func (d *Device) start(ctx context.Context, intent string, run func(context.Context, string, time.Duration) (Output, error)) (Output, error) {
	if id := d.currentDisplay().id; id != 0 {
		intent = fmt.Sprintf("--display %d %s", id, intent)
	}
	patience := d.options.HangTimeout + d.options.DropTimeout
	waiting, cancel := context.WithTimeoutCause(ctx, patience, errNoFrame)
	defer cancel()
	out, err := run(waiting, "am start -W "+intent, patience+d.usualLimit())
	if !errors.Is(err, errNoFrame) {
		return out, err
	}
	if _, err = d.ask(ctx, "true"); err == nil {
		d.options.Notice(fmt.Sprintf("What was launched has drawn nothing after %v; going on.", patience))
	}
	return Output{}, err
}

// startFailure judges "am start" by its output too, since its errors may exit with 0.
func startFailure(what string, out Output) error {
	if reason := startError.FindString(out.Stdout + "\n" + out.Stderr); reason != "" {
		return fmt.Errorf("cannot launch %s: %s", what, excerpt(reason))
	}
	if out.Exit != 0 {
		return fmt.Errorf("cannot launch %s: %s", what, out.failureText())
	}
	return nil
}

func notLaunchable(pkg string) error {
	return fmt.Errorf(`cannot launch %s: it is not installed, or has no icon; "adb shell pm list packages" lists what is`, pkg)
}

// launcherActivity finds what an app's icon starts, or "" if the device does not tell.
func (d *Device) launcherActivity(ctx context.Context, pkg string) (string, error) {
	if d.props.API >= apiCmd {
		out, err := d.ask(ctx, "cmd package resolve-activity --brief "+launcherIntent+" "+pkg)
		if activity := group(componentLine, out.Stdout); err != nil || strings.HasPrefix(activity, pkg+"/") {
			return activity, err
		}
		if strings.Contains(out.text(), "No activity found") {
			return "", notLaunchable(pkg)
		}
	}
	out, err := d.ask(ctx, "dumpsys package "+pkg)
	return dump.Launcher(out.Stdout, pkg), err
}

// launchWithMonkey is the last resort, since monkey switches auto-rotate on.
func (d *Device) launchWithMonkey(ctx context.Context, pkg string) error {
	restore, err := d.keepSettings(ctx, "system accelerometer_rotation", "system user_rotation")
	if err != nil {
		return err
	}
	out, err := d.ask(ctx, "monkey -p "+pkg+" -c "+launcherCategory+" 1")
	if err == nil && !strings.Contains(out.text(), "Events injected") {
		if err = notLaunchable(pkg); !strings.Contains(out.text(), "monkey aborted") {
			err = fmt.Errorf("cannot launch %s: %s", pkg, out.failureText())
		}
	}
	return cmp.Or(err, d.runCleanup(ctx, restore))
}

// manage runs a command, safe to repeat, that must print success, or nothing if success is "".
func (d *Device) manage(ctx context.Context, task, command, success string) error {
	out, err := d.askWithin(ctx, command, untimed)
	switch text := out.text(); {
	case err != nil:
		return err
	case out.Exit != 0, !strings.Contains(text, success), success == "" && inputFailure(out) != nil:
		return fmt.Errorf("cannot %s: %s", task, out.failureText())
	}
	return nil
}

// Terminate stops an app, given as for Launch.
func (d *Device) Terminate(ctx context.Context, app string) error {
	pkg, err := d.packageOf(app)
	if err != nil {
		return err
	}
	return d.manage(ctx, "stop "+pkg, "am force-stop "+pkg, "")
}

// ClearData stops an app and deletes its data and permissions.
func (d *Device) ClearData(ctx context.Context, app string) error {
	pkg, err := d.packageOf(app)
	if err != nil {
		return err
	}
	return d.manage(ctx, "clear the data of "+pkg+" (is it installed?)", "pm clear "+pkg, "Success")
}

// Grant gives an app runtime permissions. "camera" stands for "android.permission.CAMERA".
func (d *Device) Grant(ctx context.Context, app string, permissions []string) error {
	pkg, err := d.packageOf(app)
	for i := 0; i < len(permissions) && err == nil; i++ {
		permission := strings.TrimSpace(permissions[i])
		if !strings.Contains(permission, ".") {
			permission = "android.permission." + strings.ToUpper(permission)
		}
		err = d.manage(ctx, "grant "+permission+" to "+pkg, "pm grant "+pkg+" "+Quote(permission), "")
	}
	return err
}

// AppVersion returns an installed package's version, such as "2.4.1 (241)".
func (d *Device) AppVersion(ctx context.Context, pkg string) (string, error) {
	out, err := d.ask(ctx, filtered("dumpsys package "+Quote(pkg), "versionName=|versionCode="))
	if err != nil {
		return "", err
	}
	name, code := group(versionName, out.Stdout), group(versionCode, out.Stdout)
	switch {
	case name == "" && code == "":
		return "", fmt.Errorf("%s is not installed", pkg)
	case name == "" || name == "null" || code == "":
		return cmp.Or(code, name), nil
	}
	return name + " (" + code + ")", nil
}
