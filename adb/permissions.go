package adb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var permissionLine = regexp.MustCompile(`([\w.]+): granted=(true|false)`)

const permissionLines = `versionCode=|runtime permissions:|granted=`

func isAll(permission string) bool { return strings.EqualFold(strings.TrimSpace(permission), "all") }

// runtimePermissions lists those that the first user has granted an app, or has not, from "dumpsys package".
func runtimePermissions(dump string, granted bool) (names []string) {
	if sections := strings.Split(dump, "runtime permissions:"); len(sections) > 1 {
		// An app that has been updated from the system image is listed twice.
		first, _, _ := strings.Cut(sections[1], "versionCode=")
		for _, m := range permissionLine.FindAllStringSubmatch(first, -1) {
			if m[2] == fmt.Sprint(granted) {
				names = append(names, m[1])
			}
		}
	}
	return names
}

// forEach is one command that grants or revokes permissions. It passes over those that a policy has fixed.
func forEach(verb, pkg string, permissions []string) string {
	return fmt.Sprintf("for p in %s; do pm %s %s $p; done; true", strings.Join(permissions, " "), verb, pkg)
}

func (d *Device) changeAll(ctx context.Context, verb, pkg string, permissions []string) error {
	if len(permissions) == 0 {
		return nil
	}
	out, err := d.askWithin(ctx, forEach(verb, pkg, permissions), untimed)
	if err == nil && strings.Contains(out.text(), "_RUNTIME_PERMISSIONS") { // adb itself may not
		return fmt.Errorf("cannot %s permissions: %s", verb, allowSecuritySettings)
	}
	return err
}

// readPermissions returns the lines about an installed app's permissions.
func (d *Device) readPermissions(ctx context.Context, verb, pkg string) (string, error) {
	out, err := d.ask(ctx, filtered("dumpsys package "+pkg, permissionLines))
	if err == nil && !strings.Contains(out.Stdout, "versionCode=") {
		err = fmt.Errorf("cannot %s the permissions of %s: it is not installed", verb, pkg)
	}
	return out.Stdout, err
}

// Grant gives an app runtime permissions. "camera" stands for "android.permission.CAMERA", and "all" for every one that it asks for.
func (d *Device) Grant(ctx context.Context, app string, permissions []string) error {
	pkg, err := d.installedPackage(ctx, app)
	if err == nil && slices.ContainsFunc(permissions, isAll) {
		listed, err := d.readPermissions(ctx, "grant", pkg)
		if err != nil {
			return err
		}
		return d.changeAll(ctx, "grant", pkg, runtimePermissions(listed, false))
	}
	for i := 0; i < len(permissions) && err == nil; i++ {
		permission := permissionName(permissions[i])
		err = d.manage(ctx, "grant "+permission+" to "+pkg, "pm grant "+pkg+" "+Quote(permission), "")
	}
	return err
}

// Revoke takes runtime permissions from an app until Close, named as for Grant. Android stops an app that loses one.
func (d *Device) Revoke(ctx context.Context, app string, permissions []string) error {
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	listed, err := d.readPermissions(ctx, "revoke", pkg)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(permissions, isAll) {
		held := runtimePermissions(listed, true)
		if len(held) > 0 {
			d.addCleanup("if pm path " + pkg + " | grep -q package:; then " + forEach("grant", pkg, held) + "; fi")
		}
		return d.changeAll(ctx, "revoke", pkg, held)
	}
	for _, name := range permissions {
		permission := permissionName(name)
		arguments := pkg + " " + Quote(permission)
		if strings.Contains(listed, " "+permission+": granted=true") {
			// The scenario may go on to uninstall the app.
			d.addCleanup("if pm path " + pkg + " | grep -q package:; then pm grant " + arguments + "; fi")
		}
		if err := d.manage(ctx, "revoke "+permission+" from "+pkg, "pm revoke "+arguments, ""); err != nil {
			return err
		}
	}
	return nil
}

func permissionName(name string) string {
	if name = strings.TrimSpace(name); !strings.Contains(name, ".") {
		return "android.permission." + strings.ToUpper(name)
	}
	return name
}
