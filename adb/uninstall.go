package adb

import (
	"context"
	"fmt"
	"strings"
)

// Uninstall removes an app and its data. One that is not installed is no error.
func (d *Device) Uninstall(ctx context.Context, app string) error {
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	out, err := d.ask(ctx, "pm path "+pkg)
	if err != nil || strings.TrimSpace(out.text()) == "" {
		return err
	}
	return d.manage(ctx, "uninstall "+pkg, "pm uninstall "+pkg, "Success")
}

// Revoke takes runtime permissions from an app until Close, named as for Grant. Android stops an app that loses one.
func (d *Device) Revoke(ctx context.Context, app string, permissions []string) error {
	pkg, err := d.installedPackage(ctx, app)
	if err != nil {
		return err
	}
	out, err := d.ask(ctx, filtered("dumpsys package "+pkg, `versionCode=|granted=true`))
	if err != nil {
		return err
	}
	if !strings.Contains(out.Stdout, "versionCode=") {
		return fmt.Errorf("cannot revoke the permissions of %s: it is not installed", pkg)
	}
	for _, name := range permissions {
		permission := permissionName(name)
		arguments := pkg + " " + Quote(permission)
		if strings.Contains(out.Stdout, " "+permission+": granted=true") {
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
