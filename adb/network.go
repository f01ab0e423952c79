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

	"droidscene/internal/clock"
)

const (
	defaultNetworkLabel = "Active default network: "
	// networkTimeout is how long a device may take to lose its connection or find one.
	networkTimeout = 30 * time.Second
	// awaitNetwork gives the next scenario a device that is online, without using up the time for the other cleanups.
	awaitNetwork = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do dumpsys connectivity | grep -q '" + defaultNetworkLabel + "[0-9]' && break; sleep 0.5; done"
)

var (
	defaultNetwork = regexp.MustCompile(defaultNetworkLabel + `(\w+)`)
	networkType    = regexp.MustCompile(`ni\{(?:\[type: )?(\w+)`) // the brackets went with Android 11
)

// parseConnection returns the type of the network that apps use, such as "WIFI",
// "MOBILE" or "ETHERNET": "" if there is none, and "OTHER" if it does not say.
func parseConnection(dump string) (kind string, ok bool) {
	id := group(defaultNetwork, dump)
	if id == "" || id == "none" {
		return "", id != ""
	}
	for line := range strings.Lines(dump) {
		if kind := group(networkType, line); kind != "" && strings.Contains(line, "network{"+id+"}") {
			return strings.ToUpper(kind), true
		}
	}
	return "OTHER", true
}

func (d *Device) connection(ctx context.Context) (string, error) {
	out, err := d.ask(ctx, filtered("dumpsys connectivity", defaultNetworkLabel+"|NetworkAgentInfo[{]"))
	kind, ok := parseConnection(out.Stdout)
	if err == nil && !ok {
		err = fmt.Errorf("cannot tell whether the device is online: %s", out.failureText())
	}
	return kind, err
}

// A radio is Wi-Fi or mobile data.
type radio struct {
	name       string // to svc
	on, wanted bool
	unknown    bool // it has no setting, as mobile data on a tablet
}

func (r radio) command(on bool) string {
	command := "svc " + r.name + " disable"
	if on {
		command = "svc " + r.name + " enable"
	}
	if r.unknown {
		command += " >/dev/null 2>&1; true" // the connection shows whether it mattered
	}
	return command
}

func (d *Device) radios(ctx context.Context, wifi, mobile bool) ([]radio, error) {
	// With two SIM slots, each subscription has a setting of its own.
	answers, err := d.askAll(ctx, "settings get global wifi_on", "settings get global mobile_data",
		"settings get global mobile_data$(settings get global multi_sim_data_call)")
	if err != nil {
		return nil, err
	}
	var values []string
	for _, answer := range answers {
		if answer.Exit != 0 {
			return nil, fmt.Errorf("cannot read the network settings: %s", answer.failureText())
		}
		values = append(values, strings.TrimPrefix(strings.TrimSpace(answer.Stdout), "null"))
	}
	data := cmp.Or(values[2], values[1])
	return []radio{
		{name: "wifi", on: values[0] == "1" || values[0] == "2", wanted: wifi}, // 2 is on in airplane mode
		{name: "data", on: data != "0", wanted: mobile, unknown: data == ""},
	}, nil
}

// SetNetwork switches Wi-Fi and mobile data on or off until Close, and waits until
// apps see the change. It refuses to switch off what may be carrying adb.
func (d *Device) SetNetwork(ctx context.Context, wifi, mobile bool) error {
	radios, err := d.radios(ctx, wifi, mobile)
	if err != nil {
		return err
	}
	radios = slices.DeleteFunc(radios, func(r radio) bool { return r.on == r.wanted })
	// An emulator's adb does not go through its simulated radios.
	if !onCable(d.serial) && !d.props.Emulator && slices.ContainsFunc(radios, func(r radio) bool { return r.on }) {
		return fmt.Errorf("cannot switch a network off: adb reaches %s over the network, and would lose it; connect it with a cable", d.serial)
	}
	kind, err := d.connection(ctx)
	if err != nil {
		return err
	}
	d.state.mu.Lock()
	wasOnline := kind != "" && !d.state.networkSet
	d.state.networkSet = true
	d.state.mu.Unlock()
	if wasOnline {
		d.mu.Lock()
		d.cleanups = slices.Insert(d.cleanups, 0, awaitNetwork) // it runs last
		d.mu.Unlock()
	}
	for _, r := range radios {
		d.addCleanup(r.command(r.on))
		if err := d.manage(ctx, "switch "+r.name, r.command(r.wanted), ""); err != nil {
			return err
		}
	}
	return d.awaitConnection(ctx, wifi, mobile)
}

func (d *Device) awaitConnection(ctx context.Context, wifi, mobile bool) error {
	var kind string
	changed, err := clock.Poll(ctx, networkTimeout, 200*time.Millisecond, func() (_ bool, err error) {
		switch kind, err = d.connection(ctx); kind {
		case "":
			return !wifi && !mobile, err
		case "WIFI":
			return wifi, err
		case "MOBILE":
			return mobile, err
		case "ETHERNET":
			if !wifi || !mobile {
				return false, errors.New("cannot set the network: the device is online through Ethernet, which cannot be switched off")
			}
		}
		return wifi && mobile, err
	})
	switch {
	case err != nil || changed:
		return err
	case kind == "":
		return fmt.Errorf("cannot set the network: the device is still offline after %v; it needs a saved Wi-Fi network in reach, or a SIM card with airplane mode off", networkTimeout)
	}
	return fmt.Errorf("cannot set the network: the device is still online through %s after %v", kind, networkTimeout)
}
