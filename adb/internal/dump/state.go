package dump

import (
	"regexp"
	"strings"
	"time"
)

const (
	// PowerLines filters "dumpsys power".
	PowerLines = `mWakefulness=|getWakefulnessLocked|mStayOn=|Screen off timeout:`
	// LockLines filters "dumpsys window displays" and "dumpsys window policy".
	LockLines = `isKeyguardShowing|mIsShowing|Lockscreen=|mFocusedApp|mCurrentFocus`
	// ViewportLines filters "dumpsys display".
	ViewportLines = `mViewports=`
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
type Power struct {
	Asleep   bool // also when Dreaming
	Dreaming bool // a screen saver shows
	StaysOn  bool
	Timeout  time.Duration // how long the screen stays on without input; 0 if unknown
}

var (
	// The second spelling is Samsung's.
	wakefulness   = regexp.MustCompile(`(?:mWakefulness|getWakefulnessLocked\(\))=([A-Za-z]+)`)
	screenTimeout = regexp.MustCompile(`Screen off timeout: (\d+) ms`)
)

// ParsePower reads "dumpsys power". A dump that does not tell counts as awake.
func ParsePower(text string) Power {
	state, known := first(wakefulness, text)
	timeout, _ := first(screenTimeout, text)
	return Power{Asleep: known && state != "Awake", Dreaming: state == "Dreaming", StaysOn: strings.Contains(text, "mStayOn=true"),
		Timeout: time.Duration(number(timeout)) * time.Millisecond}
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

var resolverEntry = regexp.MustCompile(`^[0-9a-f]+ (\S+/\S+)`)

// Activities lists the activities of pkg that have an intent category, from "dumpsys package PKG".
func Activities(text, pkg, category string) []string {
	var activity string
	var all []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if name, found := first(resolverEntry, line); found {
			activity = name
		} else if line == `Category: "`+category+`"` && strings.HasPrefix(activity, pkg+"/") {
			all = append(all, activity)
		}
	}
	return all
}
