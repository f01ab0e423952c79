package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"droidscene/event"
)

// mostProblems is how many errors, and how many warnings, one file reports.
const mostProblems = 100

// A Problem is one mistake in a file or flag.
type Problem struct {
	Place   event.Place
	Message string // the cause, then the cure
}

// String gives "file:line:column: message".
func (p Problem) String() string { return fmt.Sprintf("%s: %s", p.Place, p.Message) }

// Problems are listed in the order of the file. As an error, they take a line each.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// add leaves out repeats, which come from reading a flow or an alias once for each use.
func (ps *Problems) add(place event.Place, format string, args ...any) {
	if len(*ps) >= mostProblems {
		return
	}
	if p := (Problem{place, fmt.Sprintf(format, args...)}); !slices.Contains(*ps, p) {
		*ps = append(*ps, p)
	}
}

func (ps Problems) sorted() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line), cmp.Compare(a.Place.Column, b.Place.Column))
	})
	return ps
}
