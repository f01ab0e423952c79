package action

import (
	"errors"
	"slices"
	"strings"
)

// The names of the built-in steps.
const (
	Tap           = "Tap"
	DoubleClick   = "DoubleClick"
	LongPress     = "LongPress"
	Input         = "Input"
	ClearInput    = "ClearInput"
	KeyboardPress = "KeyboardPress"
	CursorMove    = "CursorMove"
	Scroll        = "Scroll"
	Swipe         = "Swipe"
	DragAndDrop   = "DragAndDrop"
	Pinch         = "Pinch"
	PullGesture   = "PullGesture"
	Back          = "AndroidBackButton"
	Home          = "AndroidHomeButton"
	RecentApps    = "AndroidRecentAppsButton"
	Sleep         = "Sleep"

	Launch      = "Launch"
	Terminate   = "Terminate"
	RunAdbShell = "RunAdbShell"
	Install     = "install"
	ClearData   = "clearData"
	Grant       = "grantPermissions"
	Push        = "pushFile"
	Uninstall   = "uninstall"
	Revoke      = "revokePermissions"
	Pull        = "pullFile"
	SetDevice   = "setDevice"

	HTTP      = "http"
	RunHost   = "runHost"
	Compute   = "assert"
	Calculate = "calculate"
	Assign    = "set"

	Act         = "ai"
	Assert      = "aiAssert"
	AssertToast = "aiAssertToast"
	WaitFor     = "aiWaitFor"
	Query       = "aiQuery"
	Boolean     = "aiBoolean"
	NumberQuery = "aiNumber"
	String      = "aiString"
	Locate      = "aiLocate"

	TapOn            = "tapOn"
	AssertVisible    = "assertVisible"
	AssertNotVisible = "assertNotVisible"
	IsVisible        = "isVisible"
	ReadText         = "readText"
	Record           = "recordToReport"
)

// Builtin is the table of the steps that droidscene comes with.
var Builtin = Set(slices.Concat(touchSteps, appSteps, modelSteps, viewSteps, dataSteps))

const longestGesture = 60_000

var (
	sides = []string{"down", "up", "left", "right"}

	popups    = Param{Name: "popups", Kind: Flag, Default: true, Option: true, Help: "false keeps the pop-up rules out of this step"}
	cacheable = Param{Name: "cacheable", Kind: Flag, Default: true, Option: true, Help: "false keeps the step from being replayed"}
	options   = []Param{
		{Name: "context", Kind: Text, Option: true, Help: "background for the model"},
		cacheable,
		popups,
	}
	deepLocate = Param{Name: "deepLocate", Aliases: []string{"deepThink"}, Kind: Flag, Option: true, Help: "take a second, closer look"}
	screenshot = Param{Name: "screenshotIncluded", Kind: Flag, Default: true, Option: true, Help: "false sends the model no screenshot"}
	failure    = Param{Name: "errorMessage", Kind: Text, Option: true, Help: "what to say if it does not hold"}
	scroll     = Param{Name: "scroll", Kind: Choice, Choices: sides, Option: true, Help: "scroll this way until it is found or the list ends"}
	dismiss    = Param{Name: "autoDismissKeyboard", Kind: Flag, Option: true, Help: "hide the keyboard afterwards"}
)

func locating(params ...Param) []Param {
	return slices.Concat(params, []Param{scroll, deepLocate}, options)
}
func asking(params ...Param) []Param { return slices.Concat(params, []Param{screenshot}, options) }

func target(help string) Param {
	return Param{Name: "locate", Aliases: []string{"prompt"}, Kind: Target, Help: help}
}

func words(help string) Param { return Param{Name: "prompt", Kind: Words, Required: true, Help: help} }

func required(p Param) Param {
	p.Required = true
	return p
}

func distance(help string) Param {
	return Param{Name: "distance", Kind: Number, Distance: true, Help: help}
}

func duration(millis any, help string) Param {
	return Param{Name: "duration", Kind: Millis, Default: millis, Max: longestGesture, Help: help}
}

func direction(help string, choices ...string) Param {
	return Param{Name: "direction", Kind: Choice, Choices: choices, Help: help}
}

var touchSteps = []*Def{
	{Name: Tap, Aliases: []string{"aiTap"}, Main: "locate", Effect: ExactEffect, Planner: true, Help: "Tap an element.",
		Params: locating(required(target("the element to tap")))},
	{Name: DoubleClick, Aliases: []string{"aiDoubleClick"}, Main: "locate", Effect: ExactEffect, Planner: true, Help: "Tap an element twice, quickly.",
		Params: locating(required(target("the element to tap")))},
	{Name: LongPress, Aliases: []string{"aiLongPress"}, Main: "locate", Effect: ExactEffect, Planner: true, Help: "Press an element and hold it.",
		Params: locating(required(target("the element to press")), duration(2000.0, "how long to hold"))},
	{Name: Input, Aliases: []string{"aiInput"}, Main: "locate", Effect: EditEffect, Planner: true, Help: "Put text in a field. It taps the field itself.",
		Params: locating(
			target("the field; without it, the text is added to the field that has the focus"),
			Param{Name: "value", Kind: Text, Help: "the exact text"},
			Param{Name: "mode", Kind: Choice, Choices: []string{"replace", "typeOnly", "clear"}, Default: "replace",
				Renamed: map[string]string{"append": "typeOnly"}, Help: "replace the field's text, add to its end, or only clear"},
			dismiss,
			Param{Name: "keyboardTypeDelay", Kind: Millis, Max: longestGesture, Option: true, Help: "a pause after each character"},
			Param{Name: "inputStrategy", Kind: Choice, Choices: []string{"legacy", "sequential", "bulk"}, Option: true,
				Help: "sequential types one character at a time, bulk all at once"}),
		Check: func(c Call) error {
			if !c.Has("value") && c.Text("mode") != "clear" {
				return errors.New(`"value" is missing: the text to type`)
			}
			if c.Text("inputStrategy") == "bulk" && c.Number("keyboardTypeDelay") > 0 {
				return errors.New(`"inputStrategy: bulk" cannot have a "keyboardTypeDelay"; keep one`)
			}
			return nil
		}},
	{Name: ClearInput, Aliases: []string{"aiClearInput"}, Main: "locate", Effect: EditEffect, Planner: true, Help: "Empty a field.",
		Params: locating(target("the field; without it, the one that has the focus"), dismiss)},
	{Name: KeyboardPress, Aliases: []string{"aiKeyboardPress"}, Main: "locate", Effect: ExactEffect, Planner: true, Help: "Press a key or a key combination.",
		Params: locating(target("an element to tap first"),
			Param{Name: "keyName", Kind: Keys, Required: true, Help: "a key such as Enter, Backspace or Control+A"})},
	{Name: CursorMove, Main: "direction", Effect: EditEffect, Planner: true, Help: "Move the text cursor.",
		Params: []Param{required(direction("which way", "left", "right")),
			{Name: "times", Kind: Count, Default: 1.0, Max: 10_000, Help: "by how many characters"}}},
	{Name: Scroll, Aliases: []string{"aiScroll"}, Main: "locate", Effect: InexactEffect, Planner: true, Help: "Scroll the screen or a list on it.",
		Params: locating(target("the area to scroll; without it, the screen"),
			Param{Name: "direction", Kind: Choice, Choices: sides, Default: "down", Help: "the side to reveal: down shows what is below"},
			distance("how far; without it, most of a screen"),
			Param{Name: "scrollType", Kind: Choice, Default: "singleAction", Help: "scroll once, or all the way to one end",
				Choices: []string{"singleAction", "scrollToBottom", "scrollToTop", "scrollToLeft", "scrollToRight"},
				Renamed: map[string]string{"once": "singleAction", "untilBottom": "scrollToBottom", "untilTop": "scrollToTop",
					"untilLeft": "scrollToLeft", "untilRight": "scrollToRight"}})},
	{Name: Swipe, Aliases: []string{"aiSwipe"}, Main: "start", Effect: InexactEffect, Planner: true, Help: "Flick a finger, to turn a page, dismiss an item or move a slider.",
		Params: locating(
			Param{Name: "start", Aliases: []string{"locate", "prompt"}, Kind: Target, Help: "where the finger lands; without it, the middle of the screen"},
			Param{Name: "end", Kind: Target, Help: "where it lifts"},
			direction("the way the finger moves, if there is no end", sides...),
			distance("how far it moves that way"),
			duration(300.0, "how long it takes"),
			Param{Name: "repeat", Kind: Count, Default: 1.0, Max: 1000, Help: "how many times; 0 means 10"}),
		Check: func(c Call) error {
			if !c.Has("end") && !c.Has("direction") {
				return errors.New(`needs an "end" or a "direction"`)
			}
			return nil
		}},
	{Name: DragAndDrop, Aliases: []string{"aiDragAndDrop"}, Effect: InexactEffect, Planner: true, Help: "Pick an element up and drop it elsewhere.",
		Params: locating(
			Param{Name: "from", Kind: Target, Required: true, Help: "the element to pick up"},
			Param{Name: "to", Kind: Target, Required: true, Help: "where to drop it"})},
	{Name: Pinch, Aliases: []string{"aiPinch"}, Main: "locate", Effect: InexactEffect, Planner: true, Help: "Zoom with two fingers.",
		Params: locating(target("the middle of the pinch; without it, that of the screen"),
			required(direction("in: the fingers move together, which zooms out; out: apart", "in", "out")),
			distance("how far each finger moves; without it, a quarter of the screen's short side"),
			duration(500.0, "how long it takes"))},
	{Name: PullGesture, Main: "locate", Effect: InexactEffect, Planner: true, Help: "Pull down to refresh, or up to load more.",
		Params: locating(target("where the pull begins"), required(direction("the way the finger moves", "down", "up")),
			distance("how far"), duration(nil, "how long it takes"))},
	{Name: Back, Effect: ExactEffect, Planner: true, Help: "Press the system's Back button."},
	{Name: Home, Effect: ExactEffect, Planner: true, Help: "Press the system's Home button."},
	{Name: RecentApps, Effect: ExactEffect, Planner: true, Help: "Show the recent apps."},
	{Name: Sleep, Aliases: []string{"sleep"}, Main: "timeMs", Blind: true, Planner: true, Help: "Wait for a time.",
		Params: []Param{{Name: "timeMs", Kind: Millis, Default: 1000.0, Help: "how long"}}},
}

func app(name, help string) Param { return Param{Name: name, Kind: Name, Required: true, Help: help} }

var permissions = []Param{app("app", "an app's name or package"),
	{Name: "permissions", Kind: List, Required: true, Help: "such as CAMERA or android.permission.CAMERA"}}

var appSteps = []*Def{
	{Name: Launch, Aliases: []string{"launch"}, Main: "uri", Effect: ExactEffect, Blind: true, Planner: true, Help: "Open an app or a link.",
		Params: []Param{app("uri", "an app's name, a package, a package/activity or a URL"),
			{Name: "restart", Kind: Flag, Option: true, Help: "stop the app first"}},
		Check: func(c Call) error {
			if c.Flag("restart") && strings.Contains(c.Text("uri"), ":") {
				return errors.New(`"restart" needs an app, and this is a link; put a "terminate" step before it`)
			}
			return nil
		}},
	{Name: Terminate, Aliases: []string{"terminate"}, Main: "uri", Effect: UnknownEffect, Blind: true, Planner: true, Help: "Stop an app.",
		Params: []Param{app("uri", "an app's name or package")}},
	{Name: RunAdbShell, Aliases: []string{"runAdbShell"}, Main: "command", Effect: UnknownEffect, Blind: true, Planner: true, Result: true,
		Help: "Run a command in the device's shell and return its output.",
		Params: []Param{{Name: "command", Kind: Name, Required: true, Help: `the command, without "adb shell"`},
			{Name: "timeout", Kind: Millis, Default: 60_000.0, Help: "how long it may take"}}},
	{Name: Install, Main: "apk", Effect: UnknownEffect, Blind: true, Help: "Install an app, replacing an older build.",
		Params: []Param{{Name: "apk", Kind: FileList, Required: true, Help: "an APK file, or a list of one app's split APKs"},
			{Name: "grantAll", Kind: Flag, Help: "grant every permission that the app asks for"}}},
	{Name: Uninstall, Main: "app", Effect: UnknownEffect, Blind: true, Strict: true, Help: "Remove an app.",
		Params: []Param{app("app", "an app's name or package")}},
	{Name: ClearData, Main: "app", Effect: UnknownEffect, Blind: true, Help: "Stop an app and erase its data.",
		Params: []Param{app("app", "an app's name or package")}},
	{Name: Grant, Main: "app", Effect: UnknownEffect, Blind: true, Help: "Grant runtime permissions to an app.",
		Params: permissions},
	{Name: Revoke, Main: "app", Effect: UnknownEffect, Blind: true, Strict: true, Help: "Take runtime permissions from an app, which stops it.",
		Params: permissions},
	{Name: Push, Main: "from", Effect: UnknownEffect, Blind: true, Help: "Copy a file to the device.",
		Params: []Param{{Name: "from", Kind: File, Required: true, Help: "a file on this computer"},
			{Name: "to", Kind: Name, Required: true, Help: "its path on the device, or a folder that ends in /"}}},
	{Name: Pull, Main: "from", Effect: UnknownEffect, Blind: true, Strict: true, Result: true, Check: checkPull, Help: "Copy a file from the device, and return its path.",
		Params: []Param{{Name: "from", Kind: Name, Required: true, Help: "its path on the device"},
			{Name: "to", Kind: Name, Help: "its name in the run's output folder; without it, the file's own"}}},
	setDevice,
}

var modelSteps = []*Def{
	{Name: Act, Aliases: []string{"ai", "aiAct", "aiAction"}, Main: "prompt", Effect: ExactEffect, Model: true, Help: "Reach a goal: the model plans and acts until it is done.",
		Params: slices.Concat([]Param{words("the goal"),
			{Name: "deepThink", Kind: Flag, Option: true, Help: "plan with sub-goals, and locate separately"},
			{Name: "effort", Kind: Choice, Choices: []string{"fast", "balance", "deepThink"}, Option: true,
				Help: "fast plans with no written reasoning, and deepThink as that option does; it beats deepThink"},
			{Name: "deepLocate", Kind: Flag, Option: true, Help: deepLocate.Help}}, options)},
	{Name: Assert, Main: "prompt", Judges: true, Asserts: true, Model: true, Result: true, Help: "Fail unless a statement about the screen is true.",
		Params: asking(words("the statement"), failure,
			Param{Name: "timeout", Kind: Millis, Default: 5000.0, Option: true, Help: "how long it may take to come true"})},
	{Name: AssertToast, Main: "prompt", Judges: true, Asserts: true, Model: true, Result: true, Help: "Fail unless a statement was true at some moment just after the last action.",
		Params: slices.Concat([]Param{words("the statement, such as what a toast says"), failure}, options)},
	{Name: WaitFor, Main: "prompt", Judges: true, Asserts: true, Model: true, Help: "Wait until a statement about the screen is true.",
		Params: asking(words("the statement"),
			Param{Name: "timeout", Aliases: []string{"timeoutMs"}, Kind: Millis, Default: 15_000.0, Option: true, Help: "how long to wait"},
			Param{Name: "checkIntervalMs", Kind: Millis, Default: 3000.0, Option: true, Help: "how often to ask about a screen that keeps moving"})},
	{Name: Query, Main: "demand", Judges: true, Model: true, Result: true, Help: "Read any data off the screen.",
		Params: asking(Param{Name: "demand", Aliases: []string{"prompt"}, Kind: Demand, Required: true, Help: "what to read, or a mapping of fields to descriptions"})},
	{Name: Boolean, Main: "prompt", Judges: true, Model: true, Result: true, Help: "Answer a question about the screen with true or false.",
		Params: asking(words("the question"))},
	{Name: NumberQuery, Main: "prompt", Judges: true, Model: true, Result: true, Help: "Read a number off the screen.",
		Params: asking(words("the question"))},
	{Name: String, Aliases: []string{"aiString", "aiAsk"}, Main: "prompt", Judges: true, Model: true, Result: true, Help: "Read text off the screen.",
		Params: asking(words("the question"))},
	{Name: Locate, Main: "locate", Result: true, Help: "Find an element and return where it is.",
		Params: locating(required(target("the element")))},
}
