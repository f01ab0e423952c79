package adb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

const installTimeout = 10 * time.Minute

var installSession = regexp.MustCompile(`Success.*\[(\d+)\]`)

// Install installs one app, from one APK or from its split APKs, keeping the
// data of an earlier version. grantAll gives it every runtime permission that it asks for.
func (d *Device) Install(ctx context.Context, apks []string, grantAll bool) error {
	if err := d.install(ctx, apks, grantAll); err != nil {
		return err
	}
	return d.renewLocales(ctx)
}

func (d *Device) install(ctx context.Context, apks []string, grantAll bool) error {
	if len(apks) == 0 {
		return errors.New("cannot install: no APK was given")
	}
	sizes, remotes := make([]int64, len(apks)), make([]string, len(apks))
	for i, apk := range apks {
		info, err := os.Stat(apk)
		if err != nil {
			return fmt.Errorf("cannot install: %w", err)
		}
		sizes[i], remotes[i] = info.Size(), d.tempFile(fmt.Sprint(i, ".apk"))
	}
	// Close removes them if this does not.
	defer func() { _, _ = d.ask(ctx, "rm -f "+d.tempFile("*.apk")) }()
	for i, apk := range apks {
		if err := d.pushFile(ctx, apk, remotes[i]); err != nil {
			return err
		}
	}
	task, flags := "install "+strings.Join(apks, ", "), "-r -t"
	if grantAll {
		flags += " -g"
	}
	if len(apks) == 1 {
		return d.finishInstall(ctx, task, "pm install "+flags+" "+remotes[0])
	}

	out, err := d.ask(ctx, "pm install-create "+flags)
	if err != nil {
		return err
	}
	session := group(installSession, out.Stdout)
	if session == "" {
		return fmt.Errorf("cannot %s: %s", task, out.failureText())
	}
	for i := 0; i < len(apks) && err == nil; i++ {
		err = d.manage(ctx, task, fmt.Sprintf("pm install-write -S %d %s split%d.apk %s", sizes[i], session, i, remotes[i]), "Success")
	}
	if err != nil {
		d.addCleanup("pm install-abandon " + session + "; true")
		return err
	}
	return d.finishInstall(ctx, task, "pm install-commit "+session)
}

// finishInstall runs the command that installs, which may wait for a person.
func (d *Device) finishInstall(ctx context.Context, task, command string) error {
	const prompt = "Play Protect or the phone's maker may be asking for a confirmation on the screen"
	defer time.AfterFunc(d.options.HangTimeout, func() { d.options.Notice("The install is taking long. " + prompt + ".") }).Stop()
	ctx, cancel := context.WithTimeoutCause(ctx, installTimeout, fmt.Errorf("cannot %s: it has not ended after %v; %s", task, installTimeout, prompt))
	defer cancel()
	err := d.manage(ctx, task, command, "Success")
	if err != nil && strings.Contains(err.Error(), "INSTALL_FAILED_USER_RESTRICTED") {
		return fmt.Errorf(`%w; in Developer options switch on "Install via USB", and confirm the install on the screen`, err)
	}
	return err
}
