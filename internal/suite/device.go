package suite

import (
	"fmt"
	"slices"
	"strings"

	"droidscene/event"
	"droidscene/internal/script"
)

// A Device is a phone or emulator as a run sees it at one moment.
type Device struct {
	event.Device
	Server string `json:"server"`           // the address of its adb server
	Worker string `json:"worker,omitempty"` // on a farm, the worker that offers it
	// Trouble says why it cannot be used now, and what to do about it.
	Trouble string `json:"trouble,omitempty"`
	// Coming marks trouble that should pass by itself, such as a boot.
	Coming bool `json:"coming,omitempty"`
}

// Key tells devices apart: two servers may each have an emulator-5554.
func (d Device) Key() string { return d.Worker + "|" + d.Server + "|" + d.Serial }

// Ready reports whether the device can take a scenario.
func (d Device) Ready() bool { return d.Trouble == "" }

func (d Device) String() string {
	if d.Host == "" {
		return d.Serial
	}
	return d.Serial + " on " + d.Host
}

// A Want says which devices can run a job. An empty field leaves it open.
type Want struct {
	Key      string          `json:"key,omitempty"`
	Serials  []string        `json:"serials,omitempty"`
	Servers  []string        `json:"servers,omitempty"`
	Requires script.Requires `json:"requires,omitzero"`
}

// WantOf combines a scenario's wishes with the serials chosen for the run. A pin wins.
func WantOf(sc *script.Scenario, serials []string) Want {
	if sc.DeviceID != "" {
		serials = []string{sc.DeviceID}
	}
	return Want{Serials: serials, Requires: sc.Requires}
}

// names reports whether d is among those asked for, whatever its properties.
func (w Want) names(d Device) bool {
	return (w.Key == "" || w.Key == d.Key()) &&
		(len(w.Serials) == 0 || slices.Contains(w.Serials, d.Serial)) &&
		(len(w.Servers) == 0 || slices.Contains(w.Servers, d.Server))
}

// Takes reports whether d can run the job now.
func (w Want) Takes(d Device) bool {
	return d.Ready() && w.names(d) && w.Requires.Matches(d.Device)
}

// mightTake also allows a device that is in trouble or has not yet said what it is.
func (w Want) mightTake(d Device) bool {
	return w.names(d) && (d.API == 0 || w.Requires.Matches(d.Device))
}

// String describes the device: `device emulator-5554`, `device with API 30 or later`.
func (w Want) String() string {
	text := strings.TrimSpace("device " + strings.Join(w.Serials, " or "))
	if !w.Requires.IsZero() {
		text += " with " + w.Requires.String()
	}
	return text
}

// Inventory lists devices for a message.
func Inventory(devices []Device) string {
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
