package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

const (
	mainAction = "-a android.intent.action.MAIN"
	// launcherFlags bring an app's task to the front as its icon does.
	launcherFlags = "-f 0x10200000"
)

// iconCategories mark the activity behind an icon: on a phone, on a TV, and of a TV's Settings.
var iconCategories = []string{"android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER", "android.intent.category.LEANBACK_SETTINGS"}

var (
	startError     = regexp.MustCompile(`(?m)^(?:Error(?: type \d+\s+Error)?:|Error type|Exception|Security exception|java\.lang\.)(?s:.*)`)
	startedPackage = regexp.MustCompile(`(?m)^Activity: ([\w.]+)/`)
	componentLine  = regexp.MustCompile(`(?m)^\s*([\w.]+/\S+)\s*$`)
	noActivity     = regexp.MustCompile(`No (?:activity|activities) found`)
	opaqueURL      = regexp.MustCompile(`^(?:tel|sms|smsto|mailto|geo|intent|market):`)
	// debugTool matches the activities with which libraries add an icon to a debug build.
	debugTool = regexp.MustCompile(`(?i)leakcanary|blockcanary|chuck|hyperion|dbinspector|flipper|showkase|debug|devtools|devsettings`)
)

// Launch opens a URL, a "package/activity", a package or an app by name, and
// waits for its first frame. It returns the package, or "" if a URL's is unknown.
func (d *Device) Launch(ctx context.Context, uri string) (pkg string, err error) {
	uri = strings.TrimSpace(uri)
	if strings.Contains(uri, "://") || opaqueURL.MatchString(uri) {
		if err := d.prepareLaunch(ctx, ""); err != nil {
			return "", err
		}
		// A link may do anything, so it is not opened twice.
		out, err := d.start(ctx, uri, "", "-a android.intent.action.VIEW -d "+Quote(uri), func(ctx context.Context, command string, limit time.Duration) (Output, error) {
			out, _, err := d.deliver(ctx, command, limit)
			return out, err
		})
		if pkg = group(startedPackage, out.Stdout); pkg == "android" { // the chooser
			pkg = ""
		}
		if err != nil {
			return pkg, err
		}
		return pkg, d.useNextLocale(ctx, pkg)
	}
	if pkg, err = d.installedPackage(ctx, uri); err != nil {
		return "", err
	}
	if err := d.prepareLaunch(ctx, pkg); err != nil {
		return "", err
	}
	intent := "-n " + Quote(uri)
	if !strings.HasPrefix(uri, pkg+"/") {
		if intent, err = d.iconIntent(ctx, pkg); err != nil {
			return "", err
		}
		if intent == "" {
			return pkg, d.launchWithMonkey(ctx, pkg)
		}
	}
	_, err = d.start(ctx, uri, pkg, intent, d.askWithin)
	return pkg, err
}

var errNoFrame = errors.New("it has drawn nothing")

// start has run start an activity, and waits for its first frame. pkg is empty for a link.
func (d *Device) start(ctx context.Context, what, pkg, intent string, run func(context.Context, string, time.Duration) (Output, error)) (Output, error) {
	display := d.currentDisplay().id
	if display != 0 {
		intent = fmt.Sprintf("--display %d %s", display, intent)
	}
	// The wait may never end, whereas a refusal comes at once.
	limit := d.options.HangTimeout + d.options.DropTimeout
	deadline := time.Now().Add(limit)
	waiting, cancel := context.WithDeadlineCause(ctx, deadline, errNoFrame)
	defer cancel()
	out, err := run(waiting, "am start -W "+intent, limit+d.usualLimit())
	unanswered := errors.Is(err, errNoFrame)
	if !unanswered {
		// After about 10 s without a frame, am says "Status: timeout" and exits with 0.
		if err = cmp.Or(err, startFailure(what, out)); err != nil || !strings.Contains(out.Stdout, "Status: timeout") {
			return out, err
		}
	}
	// A window gets the focus once it can be drawn.
	drawn, err := clock.Poll(ctx, time.Until(deadline), 10*pollPause, func() (bool, error) {
		w, err := d.windows(ctx, display)
		return w.Focus != "" && parseDialog(w.Focus).pkg == "" && (!unanswered || strings.HasPrefix(w.Activity, pkg+"/")), err
	})
	if err == nil && !drawn {
		err = fmt.Errorf(`cannot launch %s: %w after %v; if it has no screen, start it with runAdbShell and "am start"`, what, errNoFrame, limit)
	}
	return out, err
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

// iconIntent returns the arguments of "am start" that do what the app's icon does, or "" if the device does not tell.
func (d *Device) iconIntent(ctx context.Context, pkg string) (string, error) {
	certain := true
	for _, category := range iconCategories {
		activities, none, err := d.activitiesIn(ctx, pkg, category)
		if err != nil {
			return "", err
		}
		if len(activities) > 0 {
			return fmt.Sprintf("%s -c %s %s -n %s", mainAction, category, launcherFlags, Quote(d.ownActivity(pkg, activities))), nil
		}
		certain = certain && none
	}
	if certain {
		return "", notLaunchable(pkg)
	}
	return "", nil
}

// activitiesIn lists an app's main activities of a category. none means that the device said that there are none.
func (d *Device) activitiesIn(ctx context.Context, pkg, category string) (activities []string, none bool, err error) {
	// With several, the first verb gives Android's chooser. The second leaves out disabled ones, as the dump does not.
	for _, verb := range []string{"resolve-activity", "query-activities"} {
		if d.props.API < apiCmd {
			break
		}
		out, err := d.ask(ctx, fmt.Sprintf("cmd package %s --brief %s -c %s %s", verb, mainAction, category, pkg))
		for _, m := range componentLine.FindAllStringSubmatch(out.Stdout, -1) {
			if strings.HasPrefix(m[1], pkg+"/") {
				activities = append(activities, m[1])
			}
		}
		if none = noActivity.MatchString(out.text()); err != nil || none || len(activities) > 0 {
			return activities, none, err
		}
	}
	out, err := d.ask(ctx, "dumpsys package "+pkg)
	return dump.Activities(out.Stdout, pkg, category), false, err
}

// ownActivity picks, among an app's icons, the one that is neither a debugging tool nor from a library.
func (d *Device) ownActivity(pkg string, activities []string) string {
	// A debug build's package has a suffix that its classes lack, so only the first two parts must agree.
	parts := strings.Split(pkg, ".")
	maker := strings.Join(parts[:min(2, len(parts))], ".") + "."
	rank := func(activity string) (rank int) {
		class := strings.TrimPrefix(strings.TrimPrefix(activity, pkg+"/"), pkg+".")
		if debugTool.MatchString(class) {
			rank += 2
		}
		if !strings.HasPrefix(activity, pkg+"/.") && !strings.HasPrefix(activity, pkg+"/"+maker) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(activities, func(a, b string) int { return rank(a) - rank(b) })
	if activities = slices.Compact(activities); len(activities) > 1 && rank(activities[0]) == rank(activities[1]) {
		d.options.Notice(fmt.Sprintf("%s has several icons, and %s was opened. For another, launch it by name, such as %s.", pkg, activities[0], activities[1]))
	}
	return activities[0]
}

// launchWithMonkey is the last resort, since monkey switches auto-rotate on.
func (d *Device) launchWithMonkey(ctx context.Context, pkg string) error {
	restore, err := d.keepSettings(ctx, "system accelerometer_rotation", "system user_rotation")
	if err != nil {
		return err
	}
	out, err := d.ask(ctx, "monkey -p "+pkg+" -c "+iconCategories[0]+" 1")
	if err == nil && !strings.Contains(out.text(), "Events injected") {
		if err = notLaunchable(pkg); !strings.Contains(out.text(), "monkey aborted") {
			err = fmt.Errorf("cannot launch %s: %s", pkg, out.failureText())
		}
	}
	return cmp.Or(err, d.runCleanup(ctx, restore))
}
