package play

import (
	"context"

	"droidscene/adb"
)

// An appVersion asks for the version of the app under test while the steps go on.
type appVersion struct {
	app    string
	answer chan string
	cancel context.CancelFunc
}

// follow asks, unless it already has about this app and nothing has been installed since.
func (v *appVersion) follow(ctx context.Context, dev *adb.Device, app string, installed bool) {
	if app == "" || app == v.app && !installed {
		return
	}
	v.wait(true)
	ctx, cancel := context.WithTimeout(ctx, cleanupTime)
	answer := make(chan string, 1)
	*v = appVersion{app, answer, cancel}
	go func() {
		version, _ := dev.AppVersion(ctx, app) // a result is true without it
		answer <- version
	}()
}

// wait returns the version, or "" if it is not known. If noWait is set, it takes only what has already come.
func (v *appVersion) wait(noWait bool) string {
	if v.answer == nil {
		return ""
	}
	defer v.cancel()
	if noWait {
		v.cancel()
	}
	return <-v.answer
}
