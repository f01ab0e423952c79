package devicetest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"droidscene/adb"
)

// Status is "ok", "skip" or "FAIL".
func Status(check Check) string {
	if _, skipped := errors.AsType[Skipped](check.Err); skipped {
		return "skip"
	} else if check.Err != nil {
		return "FAIL"
	}
	return "ok"
}

// A Report is the file for a bug report.
type Report struct {
	Version string
	Props   adb.Props
	Checks  []Check
	Notices []string
	// Private holds what must not be in the file, such as the device's serial and the user's home folder.
	Private []string
}

var (
	// The dumps name every window that is open, and so tell which apps the owner uses.
	windowTitle = regexp.MustCompile(`(Window\{\S+ u\d+ )([^}\n]*)`)
	systemTitle = regexp.MustCompile(`^(?:StatusBar|NavigationBar|NotificationShade|InputMethod|Taskbar|ScreenDecor\w*)\w*$`)
	component   = regexp.MustCompile(`[A-Za-z]\w*(?:\.\w+)+/[\w.$]+`)
	dottedName  = regexp.MustCompile(`\b[a-z]\w*(?:\.[a-z]\w*)+`)
	// kept are the packages that say something about the device and nothing about its owner.
	kept = regexp.MustCompile(`^(?:android|androidx|com\.android\.systemui|com\.google\.android\.material)\b|settings|inputmethod|honeyboard|keyboard`)
	// A cast or a screen recording is a display whose name the owner or an app chose.
	displayName = regexp.MustCompile(`uniqueId='(?:virtual|wifi|network)[^']*'`)
)

func anonymize(text string, private []string) string {
	text = windowTitle.ReplaceAllStringFunc(text, func(window string) string {
		if m := windowTitle.FindStringSubmatch(window); !systemTitle.MatchString(m[2]) && !kept.MatchString(component.FindString(m[2])) {
			return m[1] + "OTHER"
		}
		return window
	})
	text = component.ReplaceAllStringFunc(text, func(name string) string {
		if pkg, _, _ := strings.Cut(name, "/"); !kept.MatchString(pkg) {
			return "other.app/.Other"
		}
		return name
	})
	text = displayName.ReplaceAllString(text, "uniqueId='virtual:'")
	for _, word := range private {
		if len(word) > 1 {
			text = strings.ReplaceAll(text, word, "PRIVATE")
		}
	}
	return text
}

// String is the file's text. It holds no picture, no text from the screen, and no name of another app.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "droidscene %s\n%+v\n\n", r.Version, r.Props)
	for _, check := range r.Checks {
		fmt.Fprintf(&text, "%-4s %7v  %s\n", Status(check), check.Took.Round(time.Millisecond), check.Name)
	}
	for _, notice := range r.Notices {
		fmt.Fprintf(&text, "\nnotice: %s\n", dottedName.ReplaceAllString(notice, "NAME"))
	}
	for _, check := range r.Checks {
		fmt.Fprintf(&text, "\n== %s: %s\n", check.Name, Status(check))
		if check.Err != nil {
			fmt.Fprintf(&text, "reason: %v\n", check.Err)
		}
		for _, part := range [][2]string{{"result: ", check.Result}, {"$ ", check.Command}, {"", check.Output}} {
			if part[1] != "" {
				fmt.Fprintf(&text, "%s%s\n", part[0], strings.TrimRight(part[1], " \n"))
			}
		}
	}
	return anonymize(text.String(), r.Private)
}
