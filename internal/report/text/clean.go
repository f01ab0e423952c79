// Package text words a run's facts in one way for all outputs, and keeps text
// from screens, models and files from acting on whatever displays it.
package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// GitHub's runner obeys "::name::" at the start of a line, and "##[name]" anywhere; Azure's obeys "##vso[".
	leadingCommand = regexp.MustCompile(`(?m)^([\t\p{Z}]*):(:)`)
	inlineCommand  = regexp.MustCompile(`##(vso)?\[`)
)

// Clean makes s safe for a terminal or a CI log. Line breaks and tabs stay;
// other control characters are spelled out.
func Clean(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && IsControl(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return inlineCommand.ReplaceAllString(leadingCommand.ReplaceAllString(out.String(), "$1: $2"), `##$1\[`)
}

// CleanJSON makes JSON as harmless in a terminal or CI log as Clean makes text, and keeps its meaning.
func CleanJSON(data []byte) string {
	var out strings.Builder
	previous := rune(0)
	for _, r := range string(data) {
		// These occur only within strings, where an escape means the same.
		if IsControl(r) && r != '\n' || r == '#' && previous == '#' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// IsControl reports whether r moves the cursor, starts an escape sequence or reorders the text around it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line is s, cleaned, on one line of at most limit characters and an ellipsis.
func Line(s string, limit int) string {
	return Clean(Head(strings.Join(strings.Fields(s), " "), limit))
}

// Head is the first limit characters of s, with an ellipsis if there were more.
func Head(s string, limit int) string {
	for at := range s {
		if limit == 0 {
			return s[:at] + "…"
		}
		limit--
	}
	return s
}
