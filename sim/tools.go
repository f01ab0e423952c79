package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/sim/internal/shell"
)

var releases = map[int]string{23: "6.0", 24: "7.0", 25: "7.1", 26: "8.0.0", 27: "8.1.0", 28: "9", 29: "10", 30: "11",
	31: "12", 32: "12", 33: "13", 34: "14", 35: "15", 36: "16"}

const (
	usualKeyboard  = "com.android.inputmethod.latin/.LatinIME"
	adbKeyboardApp = "com.android.adbkeyboard"
	adbKeyboard    = adbKeyboardApp + "/.AdbIME"

	animatorScale    = "global/animator_duration_scale"
	currentKeyboard  = "secure/default_input_method"
	enabledKeyboards = "secure/enabled_input_methods"
)

var factorySettings = map[string]string{
	"global/window_animation_scale": "1.0", "global/transition_animation_scale": "1.0", "global/stay_on_while_plugged_in": "0",
	"system/accelerometer_rotation": "0", "system/user_rotation": "0", "system/screen_off_timeout": "30000",
	wifiOn: "1", mobileData: "1", locationMode: "3",
	"secure/autofill_service": "com.example.passwords/.FillService",
	currentKeyboard:           usualKeyboard, enabledKeyboards: usualKeyboard,
}

// A tool is a program that reads or changes the phone's state in one go.
type tool func(c *shell.Call) int

// programs are Android's tools, as this phone's release has them.
func (p *Phone) programs() map[string]shell.Program {
	costs, api := p.options.Costs, p.options.API
	// javaUntil is the cost of a tool that started a VM until it became a call to "cmd".
	javaUntil := func(level int) time.Duration {
		if api < level {
			return costs.VM
		}
		return costs.Tool
	}
	all := map[string]shell.Program{
		"screencap": p.screencap, "gzip": p.gzip, "logcat": p.logcat, "app_process": p.service("", costs.VM, p.scrcpyServer), "uiautomator": p.uiautomator,
		"input":    p.service("input", javaUntil(31), p.input),
		"am":       p.service("activity", javaUntil(26), p.am),
		"pm":       p.service("package", javaUntil(28), p.pm),
		"wm":       p.service("window", javaUntil(28), p.atOnce(p.wm)),
		"settings": p.service("settings", javaUntil(26), p.atOnce(p.settingsTool)),
		"ime":      p.service("input_method", javaUntil(28), p.atOnce(p.ime)),
		"svc":      p.service("power", costs.VM, p.atOnce(p.svc)),
		"monkey":   p.service("activity", costs.VM, p.atOnce(p.monkey)),
		"dumpsys":  p.service("", costs.Tool, p.atOnce(p.dumpsys)),
		"service":  p.service("", costs.Tool/4, p.atOnce(p.serviceTool)),
		"getprop":  p.atOnce(p.getprop), "setprop": p.atOnce(p.setprop), "pidof": p.atOnce(p.pidof), "log": p.atOnce(p.logTool), "date": date,
	}
	services := map[string]shell.Program{"package": p.service("package", costs.Tool, p.pm), "activity": all["am"], "window": all["wm"],
		"settings": all["settings"], "input_method": all["ime"]}
	if api >= 31 {
		services["input"] = all["input"]
	}
	maps.Copy(services, p.stateServices())
	all["appops"] = services["appops"]
	all["cmd"] = func(ctx context.Context, c *shell.Call) int {
		service := services[c.Arg(0)]
		if service == nil {
			return c.Unsupported()
		}
		c.Args = c.Args[1:]
		return service(ctx, c)
	}
	for name, since := range map[string]int{"cmd": 24, "gzip": 26} {
		if api < since {
			all[name] = nil
		}
	}
	for _, name := range p.options.Without {
		all[name] = nil
	}
	return all
}

// atOnce runs a tool with the phone locked. Its output waits until afterwards,
// so that a slow reader cannot hold the phone.
func (p *Phone) atOnce(run tool) shell.Program {
	return func(_ context.Context, c *shell.Call) (status int) {
		var stdout, stderr strings.Builder
		held := *c
		held.Stdout, held.Stderr = &stdout, &stderr
		p.change(func() { status = run(&held) })
		fmt.Fprint(c.Stdout, stdout.String())
		fmt.Fprint(c.Stderr, stderr.String())
		return status
	}
}

// unsupported is Call.Unsupported for a tool, which holds the lock.
func (p *Phone) unsupported(c *shell.Call) int {
	p.facts.Unknown = append(p.facts.Unknown, c.String())
	return c.Fail(1, "%s: not simulated", c)
}

func (p *Phone) hasService(name string) bool {
	return p.boot == Booted || p.boot == InputMissing && name != "input"
}

// service makes a program take its time, and fail while the service that it needs is not up.
func (p *Phone) service(name string, cost time.Duration, run shell.Program) shell.Program {
	return func(ctx context.Context, c *shell.Call) int {
		if pause(ctx, cost) != nil {
			return 1
		}
		if name != "" && !locked(&p.mu, func() bool { return p.hasService(name) }) {
			return c.Fail(20, "cmd: Can't find service: %s", name)
		}
		return run(ctx, c)
	}
}

func (p *Phone) serviceTool(c *shell.Call) int {
	switch {
	case c.Arg(0) != "check":
		return p.unsupported(c)
	case p.hasService(c.Arg(1)):
		return c.Say("Service %s: found", c.Arg(1))
	}
	return c.Say("Service %s: not found", c.Arg(1))
}

func (p *Phone) getprop(c *shell.Call) int {
	props := map[string]string{
		"ro.build.version.sdk": strconv.Itoa(p.options.API), "ro.build.version.release": releases[p.options.API],
		"ro.product.model": p.options.Model, "ro.product.manufacturer": "droidscene", "ro.product.brand": "droidscene",
		"ro.product.cpu.abi": "arm64-v8a", "ro.serialno": p.serial, "ro.sf.lcd_density": strconv.Itoa(p.options.Density),
		"persist.sys.locale": "en-US", "persist.sys.timezone": "UTC", "init.svc.bootanim": "running",
	}
	props["ro.build.characteristics"] = either(p.options.TV, "tv", "default")
	if p.options.Emulator {
		props["ro.boot.qemu"] = "1"
	}
	if p.options.ATD {
		props[drawingProp] = either(p.drawing, "1", "0")
	}
	if p.boot != Booting {
		props["sys.boot_completed"], props["init.svc.bootanim"] = "1", "stopped"
	}
	if len(c.Args) > 0 {
		return c.Say("%s", cmp.Or(props[c.Arg(0)], c.Arg(1)))
	}
	for _, name := range slices.Sorted(maps.Keys(props)) {
		c.Say("[%s]: [%s]", name, props[name])
	}
	return 0
}

const drawingProp = "debug.hwui.drawing_enabled"

func (p *Phone) setprop(c *shell.Call) int {
	if c.Arg(0) != drawingProp {
		return p.unsupported(c)
	}
	p.drawing = c.Arg(1) != "0"
	return 0
}

func (p *Phone) setting(key string) string {
	if value, ok := p.settings[key]; ok {
		return value
	}
	return "null"
}

func (p *Phone) settingsTool(c *shell.Call) int {
	switch key := c.Arg(1) + "/" + c.Arg(2); {
	case c.Arg(0) == "get" && len(c.Args) == 3:
		return c.Say("%s", p.setting(key))
	case p.options.DenyInput && c.Arg(1) != "system":
		return c.Fail(255, "\nException occurred while executing '%s':\njava.lang.SecurityException: Permission denial: "+
			"writing to settings requires:android.permission.WRITE_SECURE_SETTINGS", c.Arg(0))
	case c.Arg(0) == "put" && len(c.Args) == 4:
		if p.settings[key] = c.Arg(3); key == "system/user_rotation" && !p.rotationHeld {
			turns, _ := strconv.Atoi(c.Arg(3))
			p.rotation = turns & 3
		} else if key == animatorScale {
			p.animatorScale = c.Arg(3)
		}
		return 0
	case c.Arg(0) == "delete" && len(c.Args) == 3:
		delete(p.settings, key)
		return c.Say("Deleted 1 rows")
	}
	return p.unsupported(c)
}

func (p *Phone) svc(c *shell.Call) int {
	if c.Arg(0) == "wifi" || c.Arg(0) == "data" {
		return p.switchRadio(c)
	}
	value, ok := map[string]string{"true": "7", "false": "0", "ac": "1", "usb": "2"}[c.Option("stayon")]
	if !ok {
		return p.unsupported(c)
	}
	p.settings["global/stay_on_while_plugged_in"] = value
	return 0
}

func (p *Phone) wm(c *shell.Call) int {
	switch strings.Join(c.Args, " ") {
	case "size":
		if c.Say("Physical size: %dx%d", p.options.Size.X, p.options.Size.Y); p.override.X > 0 {
			c.Say("Override size: %dx%d", p.override.X, p.override.Y)
		}
	case "density":
		c.Say("Physical density: %d", p.options.Density)
	case "dismiss-keyguard":
		p.dismissLock()
	default:
		return p.unsupported(c)
	}
	return 0
}

func (p *Phone) usingADBKeyboard() bool { return p.settings[currentKeyboard] == adbKeyboard }

func (p *Phone) ime(c *shell.Call) int {
	installed, enabled, id := []string{usualKeyboard}, strings.Split(p.settings[enabledKeyboards], ":"), c.Arg(1)
	if slices.Contains(p.packages, adbKeyboardApp) {
		installed = append(installed, adbKeyboard)
	}
	switch verb, was := c.Arg(0), slices.Contains(enabled, id); {
	case verb == "list" && c.Has("-a"):
		return c.Say("%s", strings.Join(installed, "\n"))
	case verb == "list":
		return c.Say("%s", strings.Join(enabled, "\n"))
	case verb == "set" && was:
		p.settings[currentKeyboard] = id
		return c.Say("Input method %s selected for user #0", id)
	case verb == "set", verb == "enable" && !slices.Contains(installed, id):
		return c.Fail(255, "Unknown input method %s cannot be selected for user #0", id)
	case verb == "enable" && was:
		return c.Say("Input method %s: already enabled for user #0", id)
	case verb == "enable":
		p.settings[enabledKeyboards] += ":" + id
		return c.Say("Input method %s: now enabled for user #0", id)
	case verb == "disable":
		p.settings[enabledKeyboards] = strings.Join(slices.DeleteFunc(enabled, func(other string) bool { return other == id }), ":")
		if p.settings[currentKeyboard] == id {
			p.settings[currentKeyboard] = usualKeyboard
		}
		return c.Say("Input method %s: now disabled for user #0", id)
	}
	return p.unsupported(c)
}

// date tells the time of a phone that is set to UTC.
func date(_ context.Context, c *shell.Call) int {
	now, format := time.Now().UTC(), "%a %b %d %T %Z %Y"
	if given, ok := strings.CutPrefix(c.Arg(len(c.Args)-1), "+"); ok {
		format = given
	}
	pairs := []string{"%s", strconv.FormatInt(now.Unix(), 10), "%N", fmt.Sprintf("%09d", now.Nanosecond()), "%3N", now.Format(".000")[1:], "%%", "%"}
	for verb, layout := range map[string]string{"Y": "2006", "m": "01", "d": "02", "H": "15", "M": "04", "S": "05",
		"z": "-0700", "Z": "MST", "a": "Mon", "b": "Jan", "F": time.DateOnly, "T": time.TimeOnly} {
		pairs = append(pairs, "%"+verb, now.Format(layout))
	}
	return c.Say("%s", strings.NewReplacer(pairs...).Replace(format))
}
