package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"droidscene/event"
)

// syntaxMessages reword the parser's messages, by a phrase that they contain.
var syntaxMessages = []struct{ phrase, message string }{
	{"UTF", "the file is not UTF-8 text; save it as UTF-8"},
	{"Unicode character", "the file is not UTF-8 text; save it as UTF-8"},
	{"control characters", "the file holds a control character; remove it, and save the file as UTF-8 text"},
	{"mapping values are not allowed", `a ": " is not expected here; put text that holds one in quotes, and line keys up with the key above`},
	{"block sequence entries are not allowed", `a "- " is not expected here; begin a list on a new line, and put text that begins with one in quotes`},
	{"cannot start any token", "a value cannot begin with this character; put it in quotes"},
	{"escape", `a "\" in double quotes begins an escape; write "\\", or use single quotes`},
	{"hexdecimal", `a "\" in double quotes begins an escape; write "\\", or use single quotes`},
	{"unexpected end of stream", "this quote is never closed; close it"},
	{"could not find expected ':'", `this line is not "key: value"; add the colon and a space after it, or indent the line to go on with the text above`},
	{"did not find expected key", "this does not line up with the keys above, or follows a closed quote; mend the indentation, or put the whole value in quotes"},
	{"expected '-' indicator", `this does not line up with the list above; begin an item with "- ", or indent it under the item's first key`},
	{"expected ',' or", "this bracket is never closed; close it, or put text that begins with { or [ in quotes"},
	{"unknown anchor", `a value that begins with "*" is an alias, and there is no such anchor; put it in quotes`},
	{"depth", fmt.Sprintf("this is nested more than %d deep; flatten it", deepest)},
}

// typos are what typing and pasting do to a line, and the parser cannot name.
var typos = []struct {
	shape   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^ *\t`), "this line is indented with a tab; use spaces"},
	{regexp.MustCompile("^```"), "this line is a Markdown fence; remove it, and the one at the end"},
	{regexp.MustCompile(`^[ -]*(\w+:?)?[\x{a0}\x{3000}]`), "this line has a no-break or wide space, which YAML takes for text; type a plain space in its place"},
	{regexp.MustCompile(`^[ -]*\w+：`), `this line has the wide colon "："; type ": " in its place`},
}

// typoOn names the typo on a line, counted from 1, if it has one.
func typoOn(lines []string, at int) string {
	for _, typo := range typos {
		if at > 0 && at <= len(lines) && typo.shape.MatchString(lines[at-1]) {
			return typo.message
		}
	}
	return ""
}

func syntaxProblem(name string, lines []string, err error) Problem {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Problem{Place: event.Place{File: name}, Message: "not valid YAML: " + err.Error()}
	}
	mark, message := e.Mark, "not valid YAML: "+e.Message
	for _, cure := range syntaxMessages {
		if strings.Contains(e.Message, cure.phrase) {
			message = cure.message
			break
		}
	}
	if e.ContextMark.Line > 0 && (strings.Contains(message, "never closed") || strings.HasPrefix(message, "this line")) {
		mark = e.ContextMark
	}
	if mark.Line == 0 { // the parser knows no line for a bad byte
		mark.Line, mark.Column = 1+slices.IndexFunc(lines, hasBadByte), 1
	}
	// The parser may notice a look-alike character only on the next line.
	for _, at := range []int{mark.Line, e.ContextMark.Line, mark.Line - 1} {
		if typo := typoOn(lines, at); typo != "" {
			return Problem{Place: event.Place{File: name, Line: at, Column: 1}, Message: typo}
		}
	}
	return Problem{Place: event.Place{File: name, Line: mark.Line, Column: mark.Column}, Message: message}
}

func hasBadByte(line string) bool {
	return strings.ContainsFunc(line, func(r rune) bool { return r == '\ufffd' || r < ' ' && r != '\t' })
}
