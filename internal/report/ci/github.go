package ci

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"droidscene/event"
	"droidscene/internal/report/text"
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
)

// Annotations are the workflow commands that mark a job's failures on its YAML
// lines. Paths are made relative to workspace, the root of the checkout.
func Annotations(r *event.Result, workspace string) (commands []string) {
	level, lead := "error", text.Lead(r)
	failures := text.Failures(text.LeadFailure(r), lead.Tasks)
	if r.Flaky {
		level = "warning"
	} else if r.Status != event.Failed && r.Status != event.Errored {
		return nil
	}
	title := text.Join(" on ", text.Title(r.Job)+" "+verdict(r), lead.Device.Serial)
	for _, f := range failures {
		place := "file=" + escapeProperty(text.Line(within(workspace, cmp.Or(f.Place.File, r.Job.File)), 1000))
		if f.Place.Line > 0 {
			place += fmt.Sprintf(",line=%d,col=%d", f.Place.Line, max(1, f.Place.Column))
		}
		message := text.Clean(text.Head(text.Join("\n", text.Reason(f), text.Callers(f.Place), f.Crash), 4000))
		commands = append(commands, fmt.Sprintf("::%s %s,title=%s::%s", level, place, escapeProperty(text.Line(title, 200)), escapeMessage(message)))
	}
	return commands
}

func verdict(r *event.Result) string {
	if r.Flaky {
		return "flaky"
	}
	return string(r.Status)
}

func within(workspace, file string) string {
	if relative := text.Link(workspace, file); filepath.IsLocal(relative) {
		return relative
	}
	return filepath.ToSlash(file)
}

// mostRows of each kind keep a summary well under GitHub's limit of 1 MiB.
const mostRows = 100

// WriteJobSummary writes Markdown with the failures first and the passes folded away.
func WriteJobSummary(w io.Writer, results Results, wall time.Duration) error {
	var sum event.Summary
	var bad, good table
	err := results(func(r *event.Result) error {
		sum.Count(*r)
		failure := text.LeadFailure(r)
		why, rows := "", &bad
		if failure != nil {
			why = text.Join(": ", failure.Place.String(), text.Reason(failure))
		}
		if r.Status == event.Skipped || r.Status == event.Passed && !r.Flaky {
			rows = &good
		}
		rows.add(verdict(r), cell(text.Title(r.Job)), cell(text.Device(text.Last(r).Device)), text.Duration(r.Cost.Total), cell(why))
		return nil
	})
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("### droidscene: %s\n\n%s, %s\n\n%s", text.Tally(sum), text.Duration(event.Millis(wall)), text.Usage(sum.Cost), bad)
	if good.count > 0 {
		summary += fmt.Sprintf("<details><summary>%s with no failure</summary>\n\n%s</details>\n\n", text.Count(good.count, "scenario"), good)
	}
	_, err = io.WriteString(w, summary)
	return err
}

type table struct {
	rows  []string
	count int
}

func (t *table) add(cells ...string) {
	if t.count++; t.count <= mostRows {
		t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |\n")
	}
}

func (t table) String() string {
	if t.count == 0 {
		return ""
	}
	s := "| Result | Scenario | Device | Time | Why |\n|---|---|---|---|---|\n" + strings.Join(t.rows, "") + "\n"
	if t.count > mostRows {
		s += fmt.Sprintf("… and %d more.\n\n", t.count-mostRows)
	}
	return s
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~!#$@:]")

func cell(s string) string { return markup.ReplaceAllString(text.Line(s, 300), `\$0`) }
