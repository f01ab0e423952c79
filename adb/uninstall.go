package adb

import (
	"context"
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
