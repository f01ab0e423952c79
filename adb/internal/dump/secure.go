package dump

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// FlagLines filters "dumpsys window windows".
const FlagLines = `Window #| fl=`

var (
	windowTitle = regexp.MustCompile(`Window #\d+ Window\{\S+ u\d+ (.*?)(?: type=\d+ )?\}`)
	// Flags are a number up to Android 8.0, and names from then on.
	windowFlags = regexp.MustCompile(` fl=(?:(?:#|0x)([0-9a-f]+)|([A-Z_ ]*))`)
)

// SecureWindows returns the titles of the windows that have FLAG_SECURE, and whether the dump tells.
func SecureWindows(text string) (titles []string, known bool) {
	const flagSecure = 0x2000
	var title string
	for line := range strings.Lines(text) {
		if name, found := first(windowTitle, line); found {
			title = name
		} else if m := windowFlags.FindStringSubmatch(line); m != nil {
			bits, _ := strconv.ParseUint(m[1], 16, 32)
			if known = true; bits&flagSecure != 0 || slices.Contains(strings.Fields(m[2]), "SECURE") {
				titles = append(titles, title)
			}
		}
	}
	return titles, known
}
