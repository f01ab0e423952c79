package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

// The releases whose shell can change each part of a device's state.
const (
	apiDarkMode     = 29
	apiTestLocation = 31
	apiAppLocale    = 33
)

// deviceState is what has been set and that Android may undo by itself.
type deviceState struct {
	mu         sync.Mutex
	rotation   string            // the command that turns the screen
	locales    map[string]string // by package
	nextLocale string            // for the next app that is launched
	location   string            // the command that reports it
	networkSet bool
}

// needsAPI says that a release is too old for something.
func (d *Device) needsAPI(api int, release, task string) error {
	if d.props.API >= api {
		return nil
	}
	return fmt.Errorf(`cannot %s: that needs Android %s or later, and %s has Android %s; "requires: {minApi: %d}" keeps a scenario off such devices`,
		task, release, d.serial, d.props.Release, api)
}

// read runs a command that only reads, and returns the first group of pattern in what it printed.
func (d *Device) read(ctx context.Context, task, command string, pattern *regexp.Regexp) (string, error) {
	out, err := d.ask(ctx, command)
	if err != nil {
		return "", err
	}
	match := pattern.FindStringSubmatch(out.Stdout)
	if match == nil {
		return "", fmt.Errorf("cannot %s: %s", task, out.failureText())
	}
	return match[1], nil
}

// An Orientation is how the screen is turned.
type Orientation string

// The orientations.
const (
	Portrait         Orientation = "portrait"
	Landscape        Orientation = "landscape"
	ReversePortrait  Orientation = "reversePortrait"
	ReverseLandscape Orientation = "reverseLandscape"
)

// quarterTurns are Android's rotations on a panel that is taller than wide, and on one that is not.
var quarterTurns = map[Orientation]struct{ tall, wide int }{
	Portrait: {0, 3}, Landscape: {1, 0}, ReversePortrait: {2, 1}, ReverseLandscape: {3, 2},
}

var lastSize = regexp.MustCompile(`(?s).*size: (\d+x\d+)`) // an override follows the physical size

// SetOrientation switches auto-rotate off and turns the screen, until Close. An app that fixes its own orientation keeps it.
func (d *Device) SetOrientation(ctx context.Context, o Orientation) error {
	const task = "turn the screen"
	turns, known := quarterTurns[o]
	if !known {
		return fmt.Errorf("cannot %s to %q: use portrait, landscape, reversePortrait or reverseLandscape", task, o)
	}
	if id := d.currentDisplay().id; id != 0 {
		return fmt.Errorf("cannot %s: only the default display can be turned, and display %d is in use", task, id)
	}
	size, err := d.read(ctx, task, "wm size", lastSize)
	if err != nil {
		return err
	}
	var width, height int
	rotation := turns.tall
	if _, _ = fmt.Sscanf(size, "%dx%d", &width, &height); width > height {
		rotation = turns.wide
	}
	err = d.putSettings(ctx, "0", "system accelerometer_rotation")
	if err == nil {
		err = d.putSettings(ctx, strconv.Itoa(rotation), "system user_rotation")
	}
	if err != nil {
		return fmt.Errorf("cannot %s: %w", task, err)
	}
	d.state.mu.Lock()
	defer d.state.mu.Unlock()
	d.state.rotation = fmt.Sprint("settings put system user_rotation ", rotation)
	return nil
}

var nightMode = regexp.MustCompile(`Night mode: (yes|no|auto|custom\w*)`)

// SetDarkMode switches the system's dark theme on or off, until Close.
func (d *Device) SetDarkMode(ctx context.Context, on bool) error {
	const task, command = "set dark mode", "cmd uimode night"
	if err := d.needsAPI(apiDarkMode, "10", task); err != nil {
		return err
	}
	wanted := "no"
	if on {
		wanted = "yes"
	}
	before, err := d.read(ctx, task, command, nightMode)
	if err != nil || before == wanted {
		return err
	}
	d.addCleanup(command + " " + before)
	after, err := d.read(ctx, task, command+" "+wanted, nightMode)
	if err == nil && after != wanted {
		return errors.New("cannot " + task + ": this device's maker has locked it") // Android only logs the refusal
	}
	return err
}

// SetFontScale sets the size of text, where 1 is the usual one, until Close.
func (d *Device) SetFontScale(ctx context.Context, scale float64) error {
	if !(scale > 0) {
		return fmt.Errorf("cannot set the font scale to %v: it must be over 0", scale)
	}
	if err := d.putSettings(ctx, strconv.FormatFloat(scale, 'f', -1, 64), "system font_scale"); err != nil {
		return fmt.Errorf("cannot set the font scale: %w", err)
	}
	return nil
}

// prepareLaunch readies what has been set for an app that is about to start. pkg is empty for a link.
func (d *Device) prepareLaunch(ctx context.Context, pkg string) error {
	d.state.mu.Lock()
	rotation := d.state.rotation
	d.state.mu.Unlock()
	// Android drops a locked rotation whenever a screen that is always upright shows, such as the launcher.
	if rotation != "" {
		if err := d.manage(ctx, "turn the screen", rotation, ""); err != nil {
			return err
		}
	}
	return d.useNextLocale(ctx, pkg)
}
