package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"droidscene/sim/internal/shell"
)

// State is the part of a phone's configuration that "settings" does not show. None of it changes what is drawn.
type State struct {
	NightMode   string            // as "cmd uimode night" names it; empty for "no"
	Locales     map[string]string // by package
	Permissions []string          // those that are granted now, as "package permission"
	MockAllowed bool              // the shell may mock the location
	Providers   map[string]string // the test providers, each with its last "LAT,LON"
	Fixes       int               // locations reported so far
	Network     string            // what apps are using: "WIFI", "MOBILE" or empty
}

const (
	wifiOn       = "global/wifi_on"
	mobileData   = "global/mobile_data"
	locationMode = "secure/location_mode"
	// connectTime is how long apps go on seeing the old network after a switch.
	connectTime = 300 * time.Millisecond
)

// State returns a copy of the phone's state.
func (p *Phone) State() State {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.config
	s.Locales, s.Providers, s.Permissions, s.Network = maps.Clone(s.Locales), maps.Clone(s.Providers), slices.Clone(s.Permissions), p.network()
	return s
}

// stateServices are the services of "cmd" that change the state, as far as this release has them.
func (p *Phone) stateServices() map[string]shell.Program {
	services := map[string]shell.Program{}
	for name, service := range map[string]struct {
		since int
		run   tool
	}{"uimode": {26, p.uimode}, "locale": {33, p.locale}, "location": {31, p.location}, "appops": {24, p.appops}} {
		if p.options.API >= service.since {
			services[name] = p.service(name, p.options.Costs.Tool, p.atOnce(service.run))
		}
	}
	return services
}

func (p *Phone) uimode(c *shell.Call) int {
	switch mode := c.Arg(1); {
	case c.Arg(0) != "night":
		return p.unsupported(c)
	case mode == "no":
		p.config.NightMode = ""
	case slices.Contains([]string{"yes", "auto", "custom_schedule", "custom_bedtime"}, mode):
		p.config.NightMode = mode
	case mode != "":
		return c.Fail(255, "Error: mode must be 'yes', 'no', or 'auto', or 'custom_schedule', or 'custom_bedtime'")
	}
	return c.Say("Night mode: %s", cmp.Or(p.config.NightMode, "no"))
}

func (p *Phone) locale(c *shell.Call) int {
	switch verb, pkg, tags := c.Arg(0), c.Arg(1), c.Option("--locales"); {
	case verb != "get-app-locales" && verb != "set-app-locales":
		return p.unsupported(c)
	case !p.installed(pkg):
		return c.Say("Unknown package %s for userId 0", pkg)
	case verb == "get-app-locales":
		return c.Say("Locales for %s for user 0 are [%s]", pkg, p.config.Locales[pkg])
	case tags == "":
		delete(p.config.Locales, pkg)
	default:
		put(&p.config.Locales, pkg, either(strings.Contains(tags, "_"), "und", tags))
	}
	return 0
}

func put(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = value
}

func (p *Phone) appops(c *shell.Call) int {
	switch {
	case c.Arg(1) != "com.android.shell" || c.Arg(2) != "android:mock_location":
		return p.unsupported(c)
	case c.Arg(0) == "set":
		p.config.MockAllowed = c.Arg(3) == "allow"
		return 0
	case p.config.MockAllowed:
		return c.Say("MOCK_LOCATION: allow; time=+1s ago")
	}
	return c.Say("No operations.\nDefault mode: deny")
}

func exception(c *shell.Call, format string, args ...any) int {
	return c.Fail(255, "\nException occurred while executing '%s':\njava.lang.%s", c.Arg(0), fmt.Sprintf(format, args...))
}

func (p *Phone) location(c *shell.Call) int {
	verb, provider := c.Arg(1), c.Arg(2)
	_, added := p.config.Providers[provider]
	switch {
	case c.Arg(0) == "is-location-enabled":
		return c.Say("%t", p.settings[locationMode] != "0")
	case c.Arg(0) == "set-location-enabled":
		p.settings[locationMode] = either(verb == "true", "3", "0")
	case c.Arg(0) != "providers":
		return p.unsupported(c)
	case !p.config.MockAllowed:
		return exception(c, "SecurityException: android from uid 2000 not allowed to perform MOCK_LOCATION")
	case verb == "add-test-provider":
		put(&p.config.Providers, provider, "")
	case verb == "remove-test-provider":
		delete(p.config.Providers, provider)
	case !added:
		return exception(c, "IllegalArgumentException: %s provider is not a test provider", provider)
	case verb == "set-test-provider-location":
		if p.settings[locationMode] != "0" {
			p.config.Providers[provider] = c.Option("--location")
			p.config.Fixes++
		}
	case verb != "set-test-provider-enabled":
		return p.unsupported(c)
	}
	return 0
}

func (p *Phone) network() string {
	switch {
	case time.Since(p.switched) < connectTime:
		return p.config.Network
	case p.settings[wifiOn] == "1":
		return "WIFI"
	}
	return either(p.settings[mobileData] == "1", "MOBILE", "")
}

// switchRadio is "svc wifi" and "svc data". A phone that adb reaches over Wi-Fi goes offline with it.
func (p *Phone) switchRadio(c *shell.Call) int {
	if c.Arg(1) != "enable" && c.Arg(1) != "disable" {
		return c.Fail(1, "usage: svc %s [enable|disable]", c.Arg(0))
	}
	p.config.Network, p.switched = p.network(), time.Now()
	p.settings[either(c.Arg(0) == "wifi", wifiOn, mobileData)] = either(c.Arg(1) == "enable", "1", "0")
	if p.settings[wifiOn] == "0" && strings.Contains(p.serial, ":") && !p.options.Emulator {
		go p.SetState("offline")
	}
	return 0
}

func (p *Phone) dumpConnectivity(c *shell.Call) {
	kind := p.network()
	c.Say("Active default network: %s\n\nCurrent Networks:", either(kind == "", "none", "101"))
	// Calls have a mobile network of their own, which stays when data is off.
	for i, kind := range slices.DeleteFunc([]string{"MOBILE", kind}, func(kind string) bool { return kind == "" }) {
		if p.options.API >= 30 {
			c.Say("  NetworkAgentInfo{network{%d}  handle{432902426637}  ni{%s CONNECTED extra: }}", 100+i, kind)
		} else {
			c.Say("  NetworkAgentInfo{ ni{[type: %s[], state: CONNECTED/CONNECTED, reason: (unspecified)]}  network{%d}}", kind, 100+i)
		}
	}
}

func (p *Phone) grant(pkg, permission string) {
	if granted := pkg + " " + permission; !slices.Contains(p.config.Permissions, granted) {
		p.config.Permissions = append(p.config.Permissions, granted)
	}
}

func (p *Phone) dumpPermissions(c *shell.Call, pkg string) {
	c.Say("      runtime permissions:")
	for _, name := range permissions {
		name = "android.permission." + name
		c.Say("        %s: granted=%t, flags=[ USER_SENSITIVE_WHEN_GRANTED]", name, slices.Contains(p.config.Permissions, pkg+" "+name))
	}
}

func (p *Phone) revoke(c *shell.Call) int {
	pkg, permission := c.Arg(len(c.Args)-2), lastArg(c)
	if name, ok := strings.CutPrefix(permission, "android.permission."); !ok || !slices.Contains(permissions, name) {
		return exception(c, "IllegalArgumentException: Unknown permission %s", permission)
	}
	if i := slices.Index(p.config.Permissions, pkg+" "+permission); i >= 0 {
		p.config.Permissions = slices.Delete(p.config.Permissions, i, i+1)
		p.stop(pkg)
	}
	return 0
}

// forgetApp drops what Android keeps with an app's data.
func (p *Phone) forgetApp(pkg string) {
	delete(p.config.Locales, pkg)
	p.config.Permissions = slices.DeleteFunc(p.config.Permissions, func(granted string) bool { return strings.HasPrefix(granted, pkg+" ") })
}

func (p *Phone) uninstall(c *shell.Call) int {
	pkg := lastArg(c)
	if !p.installed(pkg) || slices.Contains([]string{SettingsApp, LauncherApp, systemUI}, pkg) {
		c.Say("Failure [DELETE_FAILED_INTERNAL_ERROR]")
		return 1
	}
	if p.stop(pkg); pkg == App {
		p.clearData()
	}
	p.forgetApp(pkg)
	p.packages = slices.DeleteFunc(p.packages, func(name string) bool { return name == pkg })
	return c.Say("Success")
}
