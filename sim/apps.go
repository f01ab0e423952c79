package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"

	"droidscene/sim/internal/shell"
)

// AppVersion is the version name of every package.
const AppVersion = "2.4.1"

var permissions = []string{"CAMERA", "ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION", "POST_NOTIFICATIONS", "RECORD_AUDIO", "READ_CONTACTS"}

func (p *Phone) installed(pkg string) bool { return slices.Contains(p.packages, pkg) }

func (p *Phone) launchable(pkg string) bool {
	return p.installed(pkg) && pkg != systemUI && pkg != adbKeyboardApp
}

const leakActivity = "/leakcanary.internal.activity.LeakLauncherActivity"

func (p *Phone) iconCategory() string {
	return "android.intent.category." + either(p.options.TV, "LEANBACK_LAUNCHER", "LAUNCHER")
}

// icons lists a package's main activities of a category.
func (p *Phone) icons(pkg, category string) []string {
	switch {
	case !p.launchable(pkg) || category != p.iconCategory():
		return nil
	case pkg == App && p.options.DebugIcon:
		return []string{App + leakActivity, mainActivity(pkg)}
	}
	return []string{mainActivity(pkg)}
}

func (p *Phone) findActivities(c *shell.Call) int {
	const match = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"
	found := p.icons(lastArg(c), cmp.Or(c.Option("-c"), p.iconCategory()))
	switch resolve := c.Arg(0) == "resolve-activity"; {
	case len(found) == 0:
		return c.Say("No %s found", either(resolve, "activity", "activities"))
	case resolve:
		return c.Say("%s\n%s", match, either(len(found) == 1, found[0], "android/com.android.internal.app.ResolverActivity"))
	}
	c.Say("%d activities found:", len(found))
	for i, activity := range found {
		c.Say("  Activity #%d:\n    %s\n    %s", i, match, activity)
	}
	return 0
}

func lastArg(c *shell.Call) string { return c.Arg(len(c.Args) - 1) }

func (p *Phone) am(ctx context.Context, c *shell.Call) int {
	status := p.atOnce(func(c *shell.Call) int {
		switch c.Arg(0) {
		case "start", "start-activity":
			return p.start(c)
		case "force-stop":
			p.stop(lastArg(c))
			return 0
		case "kill":
			if p.front != lastArg(c) {
				p.stop(lastArg(c))
			}
			return 0
		case "broadcast":
			return p.broadcast(c)
		}
		return p.unsupported(c)
	})(ctx, c)
	if c.Has("-W") { // until the first frame is drawn
		_ = pause(ctx, p.options.Costs.Animation)
	}
	return status
}

// start opens a component, a link such as railhop://trains, or Settings by its action.
func (p *Phone) start(c *shell.Call) int {
	component, link := c.Option("-n"), c.Option("-d")
	if last := lastArg(c); component == "" && link == "" && strings.Contains(last, "/") {
		component = last
	}
	c.Say("Starting: Intent { %s }", strings.Join(c.Args[1:], " "))
	pkg, class, _ := strings.Cut(component, "/")
	var screen Screen
	switch {
	case component != "":
		for s, name := range activities {
			if name == strings.TrimPrefix(class, pkg) {
				screen = s
			}
		}
		if !p.launchable(pkg) || screen == "" || pkg != App && screen != firstScreen(pkg) {
			return c.Fail(0, "Error type 3\nError: Activity class {%s} does not exist.", component)
		}
	case strings.HasPrefix(link, "railhop://"), strings.HasPrefix(link, "https://railhop.example/"):
		pkg, screen = App, Screen(link[strings.LastIndex(link, "/")+1:])
	case strings.HasPrefix(c.Option("-a"), "android.settings."):
		pkg = SettingsApp
	default:
		return c.Fail(0, "Error: Activity not started, unable to resolve Intent { %s }", strings.Join(c.Args[1:], " "))
	}
	if c.Has("-S") {
		p.stop(pkg)
	}
	state := "COLD"
	if !p.launch(pkg) {
		state = "HOT"
		c.Fail(0, "Warning: Activity not started, its current task has been brought to the front")
	}
	if slices.Contains([]Screen{Home, Trains, Tickets, Profile, Map, Wallet}, screen) {
		p.show(screen)
	}
	if c.Has("-W") {
		if c.Say("Status: %s", either(p.starting, "timeout", "ok")); p.options.API >= 29 {
			c.Say("LaunchState: %s", state)
		}
		c.Say("Activity: %s\nTotalTime: %[2]d\nWaitTime: %[2]d\nComplete", p.activity(), p.options.Costs.Animation.Milliseconds())
	}
	return 0
}

// broadcast reaches ADBKeyBoard, if that is the keyboard in use. Nothing says whether it did.
func (p *Phone) broadcast(c *shell.Call) int {
	if action := c.Option("-a"); action == "android.intent.action.CLOSE_SYSTEM_DIALOGS" {
		p.clipPreview = false
	} else if p.usingADBKeyboard() && p.focus != nil {
		switch action {
		case "ADB_INPUT_B64":
			text, _ := base64.StdEncoding.DecodeString(c.Option("msg"))
			p.insert(p.focus, string(text))
		case "ADB_INPUT_TEXT":
			p.insert(p.focus, c.Option("msg"))
		case "ADB_CLEAR_TEXT":
			p.focus.set("")
		case "ADB_INPUT_CODE":
			p.press(keyCode(c.Option("code")), 0)
		}
	}
	return c.Say("Broadcasting: Intent { act=%s flg=0x400000 }\nBroadcast completed: result=0", c.Option("-a"))
}

func (p *Phone) monkey(c *shell.Call) int {
	if !p.launchable(c.Option("-p")) {
		c.Say("** No activities found to run, monkey aborted.")
		return 252
	}
	p.launch(c.Option("-p"))
	p.settings["system/accelerometer_rotation"] = "1"
	return c.Say("Events injected: 1")
}

func (p *Phone) pidof(c *shell.Call) int {
	if p.tasks[lastArg(c)] == nil {
		return 1
	}
	return c.Say("%d", appPID)
}

func (p *Phone) pm(ctx context.Context, c *shell.Call) int {
	// An APK comes on standard input, or else as the file that the last argument names.
	var apk []byte
	if c.Arg(0) == "install" || c.Arg(0) == "install-write" {
		var isFile bool
		if apk, isFile = p.files.Read(lastArg(c)); !isFile {
			size, _ := strconv.ParseInt(c.Option("-S"), 10, 64)
			apk, _ = io.ReadAll(io.LimitReader(c.Stdin, size))
		}
	}
	return p.atOnce(func(c *shell.Call) int {
		if strings.HasPrefix(c.Arg(0), "install") {
			return p.install(c, apk)
		}
		return p.packageTool(c)
	})(ctx, c)
}

func (p *Phone) packageTool(c *shell.Call) int {
	switch verb, pkg := c.Arg(0), lastArg(c); {
	case verb == "list" && c.Arg(1) == "packages":
		for _, name := range p.packages {
			if len(c.Args) == 2 || pkg[0] == '-' || strings.Contains(name, pkg) {
				c.Say("package:%s", name)
			}
		}
		return 0
	case (verb == "resolve-activity" || verb == "query-activities") && p.options.API >= 24:
		return p.findActivities(c)
	case verb == "grant":
		pkg, permission := c.Arg(len(c.Args)-2), pkg
		if name, ok := strings.CutPrefix(permission, "android.permission."); !ok || !p.installed(pkg) || !slices.Contains(permissions, name) {
			return c.Fail(255, "\nException occurred while executing 'grant':\njava.lang.SecurityException: Package %s has not requested permission %s", pkg, permission)
		}
		p.facts.Grants = append(p.facts.Grants, pkg+" "+permission)
		p.grant(pkg, permission)
		return 0
	case verb == "revoke":
		return p.revoke(c)
	case verb == "uninstall":
		return p.uninstall(c)
	case verb == "path" && !p.installed(pkg):
		return 1
	case verb == "path":
		return c.Say("package:/data/app/%s/base.apk", pkg)
	case verb == "clear" && !p.installed(pkg):
		return c.Fail(1, "Failed")
	case verb == "clear":
		p.forgetApp(pkg)
		if p.stop(pkg); pkg == App {
			p.clearData()
		}
		return c.Say("Success")
	}
	return p.unsupported(c)
}

// install handles a whole APK, and the steps of a session that gathers several.
func (p *Phone) install(c *shell.Call, apk []byte) int {
	const session = "1234567"
	switch verb := c.Arg(0); {
	case verb == "install":
		return p.commit(c, Install{[][]byte{apk}, c.Has("-g")})
	case verb == "install-create":
		p.session = &Install{GrantAll: c.Has("-g")}
		return c.Say("Success: created install session [%s]", session)
	case p.session == nil || !c.Has(session):
		return c.Fail(255, "java.lang.SecurityException: Caller has no access to that session")
	case verb == "install-write":
		p.session.APKs = append(p.session.APKs, apk)
		return c.Say("Success: streamed %d bytes", len(apk))
	case verb == "install-commit":
		gathered := *p.session
		p.session = nil
		return p.commit(c, gathered)
	case verb == "install-abandon":
		p.session = nil
		return c.Say("Success")
	}
	return p.unsupported(c)
}

func (p *Phone) commit(c *shell.Call, install Install) int {
	if len(install.APKs) == 0 || slices.ContainsFunc(install.APKs, func(apk []byte) bool { return !bytes.HasPrefix(apk, []byte("PK")) }) {
		c.Say("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]")
		return 1
	}
	p.facts.Installs = append(p.facts.Installs, install)
	if !p.installed(App) { // every APK is the app's
		p.packages = append(p.packages, App)
	}
	return c.Say("Success")
}
