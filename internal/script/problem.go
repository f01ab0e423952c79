package script

import (
	"cmp"
	"errors"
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

	unset string // the variable that is missing, if that is the mistake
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
	if p := (Problem{Place: place, Message: fmt.Sprintf(format, args...)}); !slices.Contains(*ps, p) {
		*ps = append(*ps, p)
	}
}

func (ps Problems) sorted() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line), cmp.Compare(a.Place.Column, b.Place.Column))
	})
	return ps
}

// Join joins the errors of several files. A variable that many of them miss is reported once.
func Join(errs ...error) error {
	reported := map[string]bool{}
	var joined []error
	for _, err := range errs {
		if problems, ok := errors.AsType[Problems](err); ok {
			problems = slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool {
				repeated := p.unset != "" && reported[p.unset]
				reported[p.unset] = true
				return repeated
			})
			if err = problems; len(problems) == 0 {
				continue
			}
		}
		joined = append(joined, err)
	}
	return errors.Join(joined...)
}
