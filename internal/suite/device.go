package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/script"
)

// A Device is a phone or emulator as a run sees it at one moment.
type Device struct {
	event.Device
	Server string `json:"server"`           // the address of its adb server
	Worker string `json:"worker,omitempty"` // on a farm, the worker that offers it
	// AllowHost says that its worker allows steps that act from the worker's own computer.
	AllowHost bool `json:"allow_host,omitempty"`
	// Phone is the same for all the serials of one phone.
	Phone string `json:"phone"`
	// Problem says why it cannot be used now, and what to do about it.
	Problem string `json:"trouble,omitempty"`
	// Starting marks a problem that should pass by itself, such as a boot.
	Starting bool `json:"coming,omitempty"`
}

// Key tells devices apart: two servers may each have an emulator-5554.
func (d Device) Key() string { return d.Worker + "|" + d.Server + "|" + d.Serial }

// Kind is the same for devices that can usually replay each other's recordings.
func (d Device) Kind() string { return kindOf(d.Device) }

func kindOf(d event.Device) string { return fmt.Sprintf("%s, API %d", d.Model, d.API) }

// Ready reports whether the device can take a scenario.
func (d Device) Ready() bool { return d.Problem == "" }

func (d Device) String() string {
	if d.Host == "" {
		return d.Serial
	}
	return d.Serial + " on " + d.Host
}

// CompareDevices orders devices by name, but cables first: they are the better way to a phone that has two.
func CompareDevices(a, b Device) int {
	link := func(d Device) int {
		if adb.OverNetwork(d.Serial) {
			return 1
		}
		return 0
	}
	return cmp.Or(link(a)-link(b), cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Server, b.Server), cmp.Compare(a.Serial, b.Serial))
}

// A DeviceFilter says which devices can run a job. An empty field leaves it open.
type DeviceFilter struct {
	Key       string          `json:"key,omitempty"`
	Serials   []string        `json:"serials,omitempty"`
	Servers   []string        `json:"servers,omitempty"`
	Requires  script.Requires `json:"requires,omitzero"`
	AllowHost bool            `json:"allow_host,omitempty"`
}

// FilterOf combines a scenario's requirements with the serials chosen for the run. Its deviceId wins.
func FilterOf(sc *script.Scenario, serials []string) DeviceFilter {
	if sc.DeviceID != "" {
		serials = []string{sc.DeviceID}
	}
	return DeviceFilter{Serials: serials, Requires: sc.Requires}
}

// selects reports whether d is among those asked for, whatever its properties.
func (f DeviceFilter) selects(d Device) bool {
	return (f.Key == "" || f.Key == d.Key()) && (d.AllowHost || !f.AllowHost) &&
		(len(f.Serials) == 0 || slices.Contains(f.Serials, d.Serial)) &&
		(len(f.Servers) == 0 || slices.Contains(f.Servers, d.Server))
}

// Matches reports whether d can run the job now.
func (f DeviceFilter) Matches(d Device) bool {
	return d.Ready() && f.selects(d) && f.Requires.Matches(d.Device)
}

// mightMatch also allows a device that has a problem or has not yet said what it is.
func (f DeviceFilter) mightMatch(d Device) bool {
	return f.selects(d) && (d.API == 0 || f.Requires.Matches(d.Device))
}

// String describes the device: `device emulator-5554`, `device with API 30 or later`.
func (f DeviceFilter) String() string {
	text := strings.TrimSpace("device " + strings.Join(f.Serials, " or "))
	if !f.Requires.IsZero() {
		text += " with " + f.Requires.String()
	}
	if f.AllowHost {
		text += " that is offered with --allow-host, as http and runHost need"
	}
	return text
}

// DeviceList lists devices for a message.
func DeviceList(devices []Device) string {
	const most = 10
	var names []string
	for _, d := range devices[:min(most, len(devices))] {
		name := d.String()
		if d.API != 0 {
			name += fmt.Sprintf(" (%s, Android %s, API %d)", d.Model, d.Release, d.API)
		}
		names = append(names, name)
	}
	if len(devices) > most {
		names = append(names, fmt.Sprintf("and %d more", len(devices)-most))
	}
	return strings.Join(names, ", ")
}
