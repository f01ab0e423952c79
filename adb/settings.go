package adb

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// keepSettings reads settings such as "global window_animation_scale", and adds as a cleanup
// the command, which it returns, that puts their values back.
func (d *Device) keepSettings(ctx context.Context, names ...string) (string, error) {
	commands := make([]string, len(names))
	for i, name := range names {
		commands[i] = "settings get " + name
	}
	answers, err := d.askAll(ctx, commands...)
	if err != nil {
		return "", err
	}
	for i, answer := range answers {
		switch value := strings.TrimSpace(answer.Stdout); {
		case answer.Exit != 0:
			return "", fmt.Errorf("cannot read the setting %s: %s", names[i], answer.failureText())
		case value == "null" && strings.HasSuffix(names[i], "_scale"):
			// The window manager keeps the last value of a deleted scale, so it must first see the default.
			commands[i] = fmt.Sprintf("settings put %[1]s 1 && sleep 0.1 && settings delete %[1]s", names[i])
		case value == "null":
			commands[i] = "settings delete " + names[i]
		default:
			commands[i] = "settings put " + names[i] + " " + Quote(value)
		}
	}
	restore := strings.Join(commands, " && ")
	d.addCleanup(restore)
	return restore, nil
}

// errSetting means that the device is there, and will not change a setting.
var errSetting = errors.New("the device refuses to change a setting")

// putSettings gives settings a value until Close.
func (d *Device) putSettings(ctx context.Context, value string, names ...string) error {
	restore, err := d.keepSettings(ctx, names...)
	if err != nil {
		return err
	}
	commands := make([]string, len(names))
	for i, name := range names {
		commands[i] = "settings put " + name + " " + Quote(value)
	}
	out, err := d.ask(ctx, strings.Join(commands, " && "))
	switch {
	case err != nil:
		return err
	case strings.Contains(out.text(), "WRITE_SECURE_SETTINGS"), strings.Contains(out.text(), "WRITE_SETTINGS"):
		d.dropCleanup(restore) // nothing has changed, and it would be refused too
		return fmt.Errorf("%w: %s", errSetting, allowSecuritySettings)
	case out.Exit != 0, strings.Contains(out.text(), "Exception"):
		return fmt.Errorf("%w: %s", errSetting, out.failureText())
	}
	return nil
}

// switchOffIfAllowed is for a setting that only gets in the way, so that a refusal is no error.
func (d *Device) switchOffIfAllowed(ctx context.Context, name string) error {
	if err := d.putSettings(ctx, "0", name); !errors.Is(err, errSetting) {
		return err
	}
	return nil
}

// applyOptions changes the settings that the Options ask for.
func (d *Device) applyOptions(ctx context.Context) error {
	if d.options.NoAnimations {
		err := d.putSettings(ctx, "0", "global window_animation_scale", "global transition_animation_scale", "global animator_duration_scale")
		if err != nil {
			return fmt.Errorf("cannot switch animations off: %w", err)
		}
	}
	if d.options.NoAutofill {
		if err := d.putSettings(ctx, "", "secure autofill_service"); err != nil {
			return fmt.Errorf("cannot switch autofill off: %w", err)
		}
	}
	return nil
}
