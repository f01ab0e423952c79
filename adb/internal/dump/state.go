package dump

import (
	"regexp"
	"strings"
)

const (
	// PowerLines filters "dumpsys power".
	PowerLines = `mWakefulness=|getWakefulnessLocked|mStayOn=`
	// LockLines filters "dumpsys window displays" and "dumpsys window policy".
	LockLines = `isKeyguardShowing|mIsShowing|Lockscreen=|mFocusedApp`
	// ViewportLines filters "dumpsys display".
	ViewportLines = `mViewports=`
	// EditorLines filters "dumpsys input_method".
	EditorLines = `mInputShown|mIsInputViewShown|mServedView=|mServedInputConnection|mCursorSelStart|mCurId=`
)

// first returns the first group of pattern's first match, and whether there is one.
func first(pattern *regexp.Regexp, text string) (string, bool) {
	m := pattern.FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	return m[1], true
}

// Power is the state of the screen.
type Power struct{ Asleep, StaysOn bool }

// The second spelling is Samsung's.
var wakefulness = regexp.MustCompile(`(?:mWakefulness|getWakefulnessLocked\(\))=([A-Za-z]+)`)

// ParsePower reads "dumpsys power". A dump that does not tell counts as awake.
func ParsePower(text string) Power {
	state, known := first(wakefulness, text)
	return Power{Asleep: known && state != "Awake", StaysOn: strings.Contains(text, "mStayOn=true")}
}

// Locked reports whether the lock screen shows, by the most trustworthy flag that the release has.
func Locked(text string) bool {
	for _, flag := range []string{"isKeyguardShowing=", "mIsShowing="} {
		if strings.Contains(text, flag) {
			return strings.Contains(text, flag+"true")
		}
	}
	return strings.Contains(text, "mShowingLockscreen=true") || strings.Contains(text, "mDreamingLockscreen=true")
}

// A Viewport ties a logical display, which input takes, to a panel, which screencap takes.
type Viewport struct {
	Display int
	Panel   string // empty for a virtual display
	Dark    bool
}

var viewport = regexp.MustCompile(`DisplayViewport\{[^}]*?valid=true,( isActive=false,)?[^}]*?displayId=(\d+), uniqueId='(?:local:(\d+))?`)

// ParseViewports reads "dumpsys display".
func ParseViewports(text string) []Viewport {
	var all []Viewport
	for _, m := range viewport.FindAllStringSubmatch(text, -1) {
		all = append(all, Viewport{Display: number(m[2]), Panel: m[3], Dark: m[1] != ""})
	}
	return all
}

// Editor is the state of the keyboard and of the field that it serves.
type Editor struct {
	Asked   bool   // an app has asked for the keyboard
	Visible bool   // and it has keys on screen, so it will take a Back for itself
	View    string // identifies the view with the focus; empty if none or unknown
	Service string // the keyboard in use; empty if unknown

	Field, FieldKnown bool // whether the view with the focus takes text

	Caret      int // -1 until it has moved
	CaretKnown bool
}

var (
	inputShown = regexp.MustCompile(`mInputShown=(\w+)`)
	servedView = regexp.MustCompile(`mServedView=(\S*[{@][0-9a-f]+)`)
	connection = regexp.MustCompile(`mServedInputConnection(?:Wrapper)?=(.*)`)
	caret      = regexp.MustCompile(`mCursorSelStart=(-?\d+)`)
	service    = regexp.MustCompile(`mCurId=(\S+)`)
)

// ParseEditor reads "dumpsys input_method".
func ParseEditor(text string) Editor {
	shown, _ := first(inputShown, text)
	e := Editor{Asked: shown == "true"}
	e.Visible = e.Asked && !strings.Contains(text, "mIsInputViewShown=false")
	e.View, _ = first(servedView, text)
	e.Service, _ = first(service, text)
	link, known := first(connection, text)
	e.Field = e.Asked || known && !strings.HasPrefix(link, "null") && !strings.Contains(strings.ToLower(link), "finished=true")
	e.FieldKnown = known || e.Asked
	position, known := first(caret, text)
	e.Caret, e.CaretKnown = number(position), known
	return e
}

var resolverEntry = regexp.MustCompile(`^[0-9a-f]+ (\S+/\S+)`)

// Launcher finds the first activity of pkg with the LAUNCHER category in "dumpsys package PKG".
func Launcher(text, pkg string) string {
	var activity string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if name, found := first(resolverEntry, line); found {
			activity = name
		} else if line == `Category: "android.intent.category.LAUNCHER"` && strings.HasPrefix(activity, pkg+"/") {
			return activity
		}
	}
	return ""
}
