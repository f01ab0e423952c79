package script

import (
	"slices"
	"strings"

	"droidscene/action"
)

// An option is a setting of a scenario or a batch file. The tables here drive
// reading, flags, suggestions, the schema and the manual.
type option struct {
	action.Param
	// into points at where the value goes. A *map[string]string takes a mapping of any
	// keys, and a func takes the converted value. Nil is for options that mean nothing here.
	into   any
	fields []option // of its mapping form
	env    string   // a variable that gives its default
	secret bool     // it needs the values of secrets, so no message may show it
}

func opt(name string, kind action.Kind, into any, help string, choices ...string) option {
	return option{Param: action.Param{Name: name, Kind: kind, Help: help, Choices: choices}, into: into}
}

func inert(name string, kind action.Kind, choices ...string) option {
	return opt(name, kind, nil, "accepted for Midscene's sake; it has no effect", choices...)
}

// forEveryInput is a parameter of aiInput, given for the whole scenario.
func forEveryInput(name string, into any) option {
	p, _ := action.Builtin.Find(action.Input).Param(name)
	return option{Param: p, into: into}
}

func group(name, help string, fields ...option) option {
	return option{Param: action.Param{Name: name, Help: help}, fields: fields}
}

func (o option) with(change func(*option)) option {
	change(&o)
	return o
}

func findOption(options []option, name string) (option, bool) {
	i := slices.IndexFunc(options, func(o option) bool { return o.Name == name || slices.Contains(o.Aliases, name) })
	if i < 0 {
		return option{}, false
	}
	return options[i], true
}

func optionNames(options []option) []string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = o.Name
	}
	return names
}

func negated(into *bool) func(any) { return func(v any) { *into = !v.(bool) } }

// fileOptions stand at the top of a scenario, beside its blocks.
func fileOptions(s *Scenario) []option {
	return []option{
		opt("name", action.Text, &s.Job.Name, "the scenario's name in results; without it, the file's"),
		opt("tags", action.List, &s.Tags, "words by which a run can choose scenarios"),
		group("requires", "what the device must be",
			opt("api", action.Count, &s.Requires.API, "its API level"),
			opt("minApi", action.Count, &s.Requires.MinAPI, "its lowest API level"),
			opt("maxApi", action.Count, &s.Requires.MaxAPI, "its highest API level"),
			opt("model", action.Text, &s.Requires.Model, "its model, in any letter case; * stands for any text"),
			opt("release", action.Text, &s.Requires.Release, "its Android release, such as 14")),
		opt("timeout", action.Millis, &s.Timeout, "how long one attempt may take, its after hook apart"),
		opt(stepTimeout.Name, stepTimeout.Kind, &s.StepTimeout, stepTimeout.Help+", beyond any wait that it asks for"),
		opt("restartOnAnotherDevice", action.Flag, negated(&s.NoRestart), "false keeps the scenario from starting over when its device is lost"),
	}
}

// blockOptions are those of the android and agent blocks, each of which takes both kinds.
func blockOptions(s *Scenario, launch **node) []option {
	return slices.Concat(androidOptions(s, launch), agentOptions(s))
}

func androidOptions(s *Scenario, launch **node) []option {
	d := &s.Device
	return []option{
		opt("deviceId", action.Text, &s.DeviceID, "the serial of the one device to run on"),
		opt("launch", action.Name, launch, "an app or link to open before the first task"),
		opt("output", action.Text, &s.Job.Report.Output, "the JSON file for the steps' results"),
		opt("unstableLogContent", action.Text, func(v any) { s.Job.Report.LogFile = logFile(v.(string)) }, "true, or a path, writes every step's record as JSON"),
		opt("androidAdbPath", action.Text, &s.ADB.Path, "the adb program"),
		opt("remoteAdbHost", action.Text, &s.ADB.Host, "the adb server's host"),
		opt("remoteAdbPort", action.Count, &s.ADB.Port, "the adb server's port").with(func(o *option) { o.Max = 65535 }),
		opt("unlockPin", action.Text, &d.PIN, "the PIN that unlocks the screen").with(func(o *option) { o.secret = true }),
		opt("disableAnimations", action.Flag, &d.NoAnimations, "switch the system's animations off, and back afterwards"),
		opt("disableAutofill", action.Flag, &d.NoAutofill, "switch the password manager's suggestions off, and back afterwards"),
		opt("displayId", action.Count, &d.DisplayID, "the display to capture and touch"),
		opt("appNameMapping", action.Text, &d.AppNames, "more app names, each with its package"),
		opt("autoDismissKeyboard", action.Flag, &d.DismissKeyboard, "false leaves the keyboard up after typing"),
		opt("keyboardDismissStrategy", action.Choice, &d.DismissStrategy, "how to hide the keyboard: with Back alone, as by default, or with Escape first, which also closes dialogs", "back-first", "esc-first"),
		opt("imeStrategy", action.Choice, &d.IMEStrategy, "always-yadb sends even plain text the way other text goes", "yadb-for-non-ascii", "always-yadb").
			with(func(o *option) { o.env = "MIDSCENE_ANDROID_IME_STRATEGY" }),
		forEveryInput("keyboardTypeDelay", &d.TypeDelay),
		forEveryInput("inputStrategy", &d.InputStrategy),
		opt("exposeRunAdbShellAction", action.Flag, &d.ExposeShellAction, "true lets the model run shell commands; false forbids runAdbShell steps too"),
		inert("screenshotStrategy", action.Choice, "auto", "always-yadb"),
		inert("scrcpyConfig", action.Flag).with(func(o *option) {
			o.fields = []option{inert("enabled", action.Flag), inert("maxSize", action.Count), inert("videoBitRate", action.Text), inert("idleTimeoutMs", action.Millis)}
		}),
		inert("minScreenshotBufferSize", action.Text),
		inert("usePhysicalDisplayIdForScreenshot", action.Flag),
		inert("usePhysicalDisplayIdForDisplayLookup", action.Flag),
		inert("alwaysRefreshScreenInfo", action.Flag),
		inert("screenshotResizeScale", action.Number),
	}
}

func logFile(text string) string {
	switch lower := strings.ToLower(text); lower {
	case "true":
		return lower
	case "false":
		return ""
	}
	return text
}

func agentOptions(s *Scenario) []option {
	a, report := &s.Agent, &s.Job.Report
	return []option{
		opt("aiActContext", action.Text, func(v any) { put(&a.Contexts, "aiAct", v.(string)) }, "background for ai steps").
			with(func(o *option) { o.Aliases = []string{"aiActionContext"} }),
		opt("aiContexts", action.Text, &a.Contexts, "background by kind of step, such as aiTap, or for all under default"),
		opt("replanningCycleLimit", action.Count, &a.ReplanLimit, "the most rounds that an ai step may take"),
		opt("waitAfterAction", action.Millis, &a.WaitAfterAction, "a fixed pause after each action"),
		opt("watchAfterAction", action.Millis, &a.WatchAfterAction, "how long the app may take to show what an action leads to, such as an error").
			with(func(o *option) { o.Default, o.Max = float64(DefaultWatchTime.Milliseconds()), 600_000 }),
		opt("viewTimeout", action.Millis, &s.views.timeout, "the timeout of tapOn, assertVisible, assertNotVisible and readText"),
		opt("firstMatch", action.Flag, &s.views.firstMatch, "the firstMatch of tapOn and readText"),
		opt("screenshotShrinkFactor", action.Number, &a.Shrink, "divides the size of the picture that the model gets").with(func(o *option) { o.Min, o.Max = 1, 100 }),
		opt("useDeviceTime", action.Flag, &a.UseDeviceTime, "tell the model the device's time, not this computer's"),
		opt("modelConfig", action.Text, &s.ModelConfig, "the model's variables, in place of the environment's").with(func(o *option) { o.secret = true }),
		opt("cache", action.Flag, negated(&s.Cache.Off), "false switches replay off").with(func(o *option) {
			o.env = "MIDSCENE_CACHE"
			o.fields = []option{
				opt("id", action.Text, &s.Cache.ID, "the name of the scenario's cache; without it, the file's path"),
				opt("strategy", action.Choice, &s.Cache.Strategy, "whether to read the cache, write it or both", "read-write", "read-only", "write-only"),
				opt("cacheDir", action.Text, &s.Cache.Dir, "the folder that holds it"),
			}
		}),
		opt("generateReport", action.Flag, negated(&report.Omit), "false leaves the scenario out of the HTML report"),
		opt("autoPrintReportMsg", action.Flag, negated(&report.Quiet), "false does not print the report's path"),
		opt("reportFileName", action.Text, &report.FileName, "the report's exact name"),
		opt("testId", action.Text, &report.TestID, "the start of a generated report name"),
		opt("groupName", action.Text, &report.Group, "a heading in the report"),
		opt("groupDescription", action.Text, &report.Description, "a description in the report"),
		opt("outputFormat", action.Choice, func(v any) { report.ExternalAssets = v != "single-html" }, "one file, or a folder with the pictures apart",
			"single-html", "html-and-external-assets"),
		opt("persistExecutionDump", action.Flag, &report.Dump, "keep the steps' records as JSON too"),
	}
}
