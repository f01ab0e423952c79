package adb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
)

var (
	versionName = regexp.MustCompile(`versionName=(.*\S)`)
	versionCode = regexp.MustCompile(`versionCode=(\d+)`)
)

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
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	return d.manage(ctx, "stop "+pkg, "am force-stop "+pkg, "")
}

// ClearData stops an app and deletes its data and permissions.
func (d *Device) ClearData(ctx context.Context, app string) error {
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	if err := d.manage(ctx, "clear the data of "+pkg+" (is it installed?)", "pm clear "+pkg, "Success"); err != nil {
		return err
	}
	return d.renewLocales(ctx)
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
