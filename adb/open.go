package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"droidscene/adb/internal/dump"
	"droidscene/internal/clock"
)

// Props describe a device.
type Props struct {
	Model, Manufacturer string
	Release             string // such as "14"
	API                 int    // such as 34
	Emulator, TV        bool
}

var (
	propsCommand = filtered("getprop", `ro.build.version.(sdk|release)|ro.product.(model|manufacturer)|qemu|sys.boot_completed|ro.build.characteristics|`+drawingProp)
	propLine     = regexp.MustCompile(`\[(.+?)\]: \[(.*)\]`)
)

// properties are the output of getprop, by name.
type properties map[string]string

func parseProperties(text string) properties {
	values := properties{}
	for _, m := range propLine.FindAllStringSubmatch(text, -1) {
		values[m[1]] = m[2]
	}
	return values
}

func (values properties) props() Props {
	api, _ := strconv.Atoi(values["ro.build.version.sdk"])
	return Props{Model: values["ro.product.model"], Manufacturer: values["ro.product.manufacturer"], Release: values["ro.build.version.release"], API: api,
		Emulator: values["ro.kernel.qemu"] == "1" || values["ro.boot.qemu"] == "1",
		TV:       slices.Contains(strings.Split(values["ro.build.characteristics"], ","), "tv")}
}

// Props describes a device without opening it, so it changes nothing and waits for nothing.
func (s *Server) Props(ctx context.Context, serial string) (Props, error) {
	d := s.newDevice(ctx, serial, Options{})
	defer d.end(errClosed)
	if err := d.readFeatures(ctx); err != nil {
		return Props{}, err
	}
	out, err := d.runOnce(ctx, propsCommand, d.options.HangTimeout)
	if err != nil {
		return Props{}, err
	}
	props := parseProperties(out.Stdout).props()
	if props.API == 0 {
		return props, unreachable("device %s does not tell its Android release: %s", serial, out.failureText())
	}
	return props, nil
}

// Open makes a device ready: started, awake and unlocked. On one that already
// is, it takes one round trip. Call Close when done.
func (s *Server) Open(ctx context.Context, serial string, o Options) (*Device, error) {
	if !slices.Contains([]Format{"", Raw, Gzip, PNG, JPEG}, o.Format) {
		return nil, fmt.Errorf("unknown capture format %q; use raw, gzip, png or jpeg", o.Format)
	}
	d := s.newDevice(ctx, serial, o)
	if err := d.prepare(ctx); err != nil {
		_ = d.Close(context.WithoutCancel(ctx)) // err says more
		return nil, err
	}
	return d, nil
}

func (d *Device) prepare(ctx context.Context) error {
	if err := d.reach(ctx); err != nil {
		return err
	}
	state, err := d.awaitBoot(ctx)
	if err != nil {
		return err
	}
	if err := d.useDisplay(state.viewports, !state.power.Asleep); err != nil {
		return err
	}
	if d.props.API < apiMetaKeys {
		d.startScrcpy()
	}
	if state.power.Asleep || state.locked {
		if err := d.wake(ctx, true); err != nil {
			return err
		}
	}
	d.prepareCaptures()
	if !state.power.StaysOn {
		d.inBackground(func(ctx context.Context) { d.keepAwake(ctx, state.power.Timeout) })
	}
	if err := d.prepareEmulator(ctx, state); err != nil {
		return err
	}
	if err := d.applyOptions(ctx); err != nil {
		return err
	}
	// The dialog of an earlier crash would cover this scenario's app.
	if dialog := parseDialog(state.focus); dialog.crashed {
		return d.closeDialog(ctx, dialog)
	}
	return nil
}

// reach waits until the server has the device, and learns which shell it offers.
func (d *Device) reach(ctx context.Context) error {
	for began := time.Now(); ; {
		err := d.readFeatures(ctx)
		if !dropped(err) {
			return err
		}
		list, listErr := d.server.Devices(ctx)
		if listErr != nil && !d.server.seen.Load() {
			return listErr
		}
		listing, unusable := Choose(list, d.serial)
		limit := d.options.DropTimeout
		switch {
		case listing.State == "unauthorized", listing.State == "no permissions":
			return unusable
		case listing.State == "offline" && strings.HasPrefix(d.serial, "emulator-"):
			limit = max(limit, d.options.BootTimeout)
		case listErr == nil && listing.State == "" && IsNetworkSerial(d.serial):
			unusable = d.server.Connect(ctx, d.serial)
		}
		if listErr == nil && unusable != nil {
			err = unusable
		}
		if time.Since(began) > limit {
			return err
		}
		if err := clock.Sleep(ctx, retryPause); err != nil {
			return err
		}
	}
}

func (d *Device) readFeatures(ctx context.Context) error {
	features, err := d.server.query(ctx, "host-serial:"+d.serial+":features")
	d.shellV2 = slices.Contains(strings.Split(features, ","), "shell_v2")
	return err
}

// askAll runs commands that are safe to repeat side by side.
func (d *Device) askAll(ctx context.Context, commands ...string) ([]Output, error) {
	answers := make([]Output, len(commands))
	tasks, ctx := errgroup.WithContext(ctx)
	for i, command := range commands {
		tasks.Go(func() (err error) {
			answers[i], err = d.ask(ctx, command)
			return err
		})
	}
	return answers, tasks.Wait()
}

// A startState is the state in which a device was found.
type startState struct {
	missing      string // what has yet to start, if anything
	power        dump.Power
	locked       bool
	viewports    []dump.Viewport
	focus        string // the title of the window that has it
	drawsNothing bool
}

var missingService = regexp.MustCompile(`Service (\w+): not found|Can't find service: (\w+)`)

func (d *Device) readStartState(ctx context.Context) (startState, error) {
	answers, err := d.askAll(ctx, clockCommand+"; "+propsCommand, powerCommand, viewportsCommand,
		"service check input; service check package", lockCommands[0], lockCommands[1])
	if err != nil {
		return startState{}, err
	}
	windows := answers[4].text() + answers[5].text()
	s := startState{power: dump.ParsePower(answers[1].Stdout), viewports: dump.ParseViewports(answers[2].Stdout), locked: dump.Locked(windows)}
	values := parseProperties(answers[0].Stdout)
	d.props, d.opened = values.props(), readClock(answers[0].Stdout)
	s.focus = dump.ParseWindows(answers[4].Stdout, 0).Focus
	s.drawsNothing = values[drawingProp] == "0" || values[drawingProp] == "false"
	if m := missingService.FindStringSubmatch(answers[3].text() + windows); values["sys.boot_completed"] != "1" || d.props.API == 0 {
		s.missing = "Android has not finished starting"
	} else if m != nil {
		s.missing = "its " + m[1] + m[2] + " service is missing"
	} else if strings.Contains(windows, "FallbackHome") && !s.locked && !s.power.Asleep {
		s.missing = "its home screen has not started"
	}
	return s, nil
}

func (d *Device) awaitBoot(ctx context.Context) (startState, error) {
	state, err := d.readStartState(ctx)
	if err != nil || state.missing == "" {
		return state, err
	}
	d.options.Notice(fmt.Sprintf("Waiting for %s: %s.", d.serial, state.missing))
	ready, err := clock.Poll(ctx, d.options.BootTimeout, min(500*time.Millisecond, d.options.BootTimeout/100), func() (bool, error) {
		if state, err = d.readStartState(ctx); err != nil || state.missing != "" {
			return false, err
		}
		out, err := d.ask(ctx, noOpKey)
		if refused := inputFailure(out); errors.Is(refused, errInjectDenied) {
			return false, refused
		} else if refused != nil {
			state.missing = refused.Error()
		}
		return state.missing == "", err
	})
	if err == nil && !ready {
		err = unreachable("device %s is not ready after %v: %s", d.serial, d.options.BootTimeout, state.missing)
	}
	return state, err
}
