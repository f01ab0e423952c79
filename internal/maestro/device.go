package maestro

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

func shell(command string) steps { return steps{mapping("runAdbShell", command)} }

func device(setting string, value any) steps {
	return steps{mapping("setDevice", mapping(setting, value))}
}

func location(place string) steps { return device("location", place) }

var plainWord = regexp.MustCompile(`^[\w./:@-]+$`)

// word quotes text for the device's shell.
func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// app is the one that a command names, or else the flow's.
func (c *converter) app(o *options) string {
	app := o.get("appId")
	if app == nil {
		app = get(c.header, "appId")
	}
	if app == nil {
		c.fail(`the flow has no "appId"`)
	}
	return c.textOf(app)
}

func onApp(step string) func(*converter, *options) steps {
	return func(c *converter, o *options) steps { return steps{mapping(step, c.app(o))} }
}

func (c *converter) launchApp(o *options) (all steps) {
	app, restart := c.app(o), o.flag("stopApp", true)
	if o.flag("clearKeychain", false) {
		c.remark("clearKeychain is left out, since it does nothing on Android")
	}
	if o.flag("clearState", false) {
		all = steps{mapping("clearData", app)}
	}
	permissions := o.get("permissions")
	if permissions == nil {
		permissions = mapping("all", "allow")
	}
	all = append(all, c.permissions(app, permissions)...)
	if o.get("arguments") == nil {
		return append(all, mapping("launch", app, "restart", map[bool]plain{true: "true"}[restart]))
	}
	command := "am start -W" + map[bool]string{true: " -S"}[restart] +
		` -a android.intent.action.MAIN -c android.intent.category.LAUNCHER -n "$(cmd package resolve-activity --brief -c android.intent.category.LAUNCHER ` + word(app) + ` | tail -n 1)"`
	for name, value := range pairs(o.get("arguments")) {
		flag, known := map[string]string{"!!str": "--es", "!!bool": "--ez", "!!int": "--ei"}[value.ShortTag()]
		if !known {
			c.fail("the argument %.40q is not text, a whole number, true or false", name.Value)
		}
		command += " " + flag + " " + word(escape(name.Value)) + " " + word(c.textOf(value))
	}
	return append(all, shell(command)...)
}

// permissionGroups are Maestro's names for Android's permissions. Its other names are for iOS.
var permissionGroups = map[string]string{
	"bluetooth": "BLUETOOTH_CONNECT BLUETOOTH_SCAN", "calendar": "READ_CALENDAR WRITE_CALENDAR", "camera": "CAMERA",
	"contacts": "READ_CONTACTS WRITE_CONTACTS", "location": "ACCESS_FINE_LOCATION ACCESS_COARSE_LOCATION", "microphone": "RECORD_AUDIO",
	"medialibrary":  "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE READ_MEDIA_AUDIO READ_MEDIA_IMAGES READ_MEDIA_VIDEO",
	"notifications": "POST_NOTIFICATIONS", "phone": "CALL_PHONE ANSWER_PHONE_CALLS", "sms": "READ_SMS RECEIVE_SMS SEND_SMS",
	"storage": "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE",
}

func (c *converter) permissions(app string, given *yaml.Node) (all steps) {
	if given == nil || given.Kind != yaml.MappingNode {
		return c.fail(`"permissions" must be a mapping, such as {all: allow}`)
	}
	for name, value := range pairs(given) {
		names := strings.Fields(permissionGroups[strings.ToLower(name.Value)])
		if strings.Contains(name.Value, ".") {
			names = []string{escape(name.Value)}
		}
		step := map[string]string{"allow": "grantPermissions", "deny": "revokePermissions", "unset": "revokePermissions"}[strings.ToLower(value.Value)]
		switch {
		case name.Value != "all" && len(names) == 0:
			c.remark("the permission %q is left out, since Android has none of that name", name.Value)
		case step == "":
			c.fail("the permission %.40q must be allow, deny or unset", name.Value)
		case name.Value == "all":
			all = slices.Insert(all, 0, mapping(step, app, "permissions", []string{"all"}))
		}
		// Maestro passes over a permission that the app does not ask for.
		for _, permission := range names {
			all = append(all, mapping(step, app, "permissions", []string{permission}, "optional", true))
		}
	}
	return all
}

func (c *converter) openLink(o *options) steps {
	link := o.need("link")
	if o.flag("autoVerify", false) {
		c.note("autoVerify is left out: if Android asks which app should open the link, add steps that choose it")
	}
	if o.flag("browser", o.command == "openBrowser") {
		return shell("am start -W -a android.intent.action.VIEW -d " + word(link) + " com.android.chrome")
	}
	return steps{mapping("launch", link)}
}

var mediaFolders = map[string]string{".png": "Pictures", ".jpg": "Pictures", ".jpeg": "Pictures", ".gif": "Pictures", ".mp4": "Movies"}

func (c *converter) addMedia(o *options) (all steps) {
	for _, name := range texts(o.get("files")) {
		file, folder := c.beside(name), mediaFolders[strings.ToLower(filepath.Ext(name))]
		if _, err := os.Stat(file); err != nil || folder == "" {
			return c.fail("%.100s is missing, or is not a PNG, JPEG, GIF or MP4 file", name)
		}
		onDevice := "/sdcard/" + folder + "/" + escape(filepath.Base(file))
		all = append(all, mapping("pushFile", escape(filepath.ToSlash(shown(file))), "to", onDevice),
			mapping("runAdbShell", "am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d "+word("file://"+onDevice)))
	}
	if all == nil {
		c.fail("it names no file")
	}
	return all
}

func (c *converter) travel(o *options) (all steps) {
	for _, place := range items(o.get("points")) {
		all = append(all, location(c.textOf(place))...)
	}
	if all == nil {
		c.fail(`"points" is missing`)
	}
	o.ignore("speed")
	c.note("the location jumps from point to point, and takes no time on the way")
	return all
}

func (c *converter) setOrientation(o *options) steps {
	return device("orientation", o.choice("orientation", map[string]string{"portrait": "portrait", "upside_down": "reversePortrait", "upsidedown": "reversePortrait",
		"landscape_left": "landscape", "landscapeleft": "landscape", "landscape_right": "reverseLandscape", "landscaperight": "reverseLandscape"}))
}

func (c *converter) airplaneMode(on string) steps {
	c.airplane = on
	return device("network", map[string]string{"true": "off", "false": "on"}[on])
}

func (c *converter) toggleAirplaneMode(*options) steps {
	if c.airplane == "" {
		return c.fail("say whether the network is to be on or off, with setDevice")
	}
	return c.airplaneMode(map[string]string{"true": "false", "false": "true"}[c.airplane])
}
