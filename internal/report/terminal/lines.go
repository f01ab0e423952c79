package terminal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/report/text"
)

// What the terminal shows at most. The report has the rest.
const (
	labelWidth    = 48
	longestLabel  = 160
	longestLine   = 1000
	longestBlock  = 40 // lines of one failure
	mostRecaps    = 20 // failures repeated in the summary
	longestResult = 200
)

var verdictSteps = []string{action.Assert, action.AssertToast, action.Boolean, action.IsVisible}

// A formatter decides what to say about each event.
type formatter struct {
	jobs    map[int]*running
	total   int
	first   event.Device
	several bool       // devices, so that lines must say whose they are
	recaps  [][]string // the lines that the summary has for each failure
	advice  advisor
}

type running struct {
	title, serial, task, step string
	explained                 map[event.Failure]bool
}

func newFormatter() formatter { return formatter{jobs: map[int]*running{}} }

func (n *formatter) format(e event.Event) []string {
	job := cmp.Or(n.jobs[e.Job], &running{})
	n.advice.note(e)
	switch body := e.Body.(type) {
	case *event.RunStarted:
		if body.Simulated {
			return []string{faint("The phone and the model in this run are simulated.")}
		}
	case *event.JobQueued:
		n.total++
		n.jobs[body.ID] = &running{title: text.Line(text.Title(body.Job), longestLabel)}
	case *event.AttemptStarted:
		n.first = cmp.Or(n.first, body.Device)
		n.several = n.several || body.Device.Serial != n.first.Serial || body.Device.Host != n.first.Host
		*job = running{title: job.title, serial: text.Line(body.Device.Serial, longestLabel)}
		heading := bold(job.title) + " on " + text.Line(text.Device(body.Device), longestLabel)
		if e.Attempt > 1 {
			heading += yellow(fmt.Sprintf(", attempt %d", e.Attempt))
		}
		return []string{heading}
	case *event.StepEnded:
		return n.label(job, n.step(job, &body.Step))
	case *event.NamedResult:
		if slices.Contains(verdictSteps, job.step) {
			return nil // its line has already given the verdict
		}
		value, _ := json.Marshal(body.Value) // it came from JSON or a step, so it has a form in JSON
		return n.label(job, []string{"      " + faint(text.Line(body.Name+" = "+string(value), longestResult))})
	case *event.AttemptEnded:
		return n.label(job, job.explain(body.Status, text.Failures(body.Failure, body.Tasks)...))
	case *event.JobEnded:
		job = cmp.Or(n.jobs[body.Job.ID], job)
		delete(n.jobs, body.Job.ID)
		return n.result(job, &body.Result)
	case *event.Notice:
		if body.Warning {
			return n.label(job, block("", yellow, "warning: "+body.Text))
		}
		return n.label(job, block("", faint, body.Text))
	case *event.RunEnded:
		return n.summary(body.Summary)
	}
	return nil
}

func (n *formatter) label(job *running, lines []string) []string {
	if n.several && job.serial != "" {
		for i := range lines {
			lines[i] = cyan("["+job.serial+"]") + " " + lines[i]
		}
	}
	return lines
}

func (n *formatter) step(job *running, s *event.Step) []string {
	var lines []string
	job.step = s.Name
	if s.Task != job.task && s.Task != "" {
		job.task = s.Task
		lines = append(lines, "  "+text.Line(s.Task, longestLabel))
	}
	label := text.Line(cmp.Or(s.Label, s.Name), longestLabel)
	if answer, ok := s.Value.(bool); ok && slices.Contains(verdictSteps, s.Name) {
		label += fmt.Sprint(" → ", answer)
	}
	label += strings.Repeat(" ", max(0, labelWidth-ansi.StringWidth(label)))
	facts := text.Join("  ", fmt.Sprintf("%7s", text.Duration(s.Cost.Total)), origin(s))
	lines = append(lines, "    "+mark(s.Status)+" "+label+" "+faint(facts))
	for _, note := range s.Notes {
		lines = append(lines, block("      ", faint, note)...)
	}
	return append(lines, job.explain(s.Status, s.Failure)...)
}

// origin says where a step's answers came from.
func origin(s *event.Step) string {
	var replayed, calls, shared, why string
	switch r := s.Replay; {
	case r.Hits > 0 && r.Misses == 0:
		replayed = "replayed"
	case r.Hits > 0:
		replayed = fmt.Sprintf("replayed %d of %d", r.Hits, r.Hits+r.Misses)
	}
	if s.Cost.Calls > 0 {
		calls = text.Count(s.Cost.Calls, "call") + ", " + text.Count(s.Cost.InputTokens+s.Cost.OutputTokens, "token")
	}
	if slices.ContainsFunc(s.Calls, func(c event.Exchange) bool { return c.Shared && !c.Unused }) {
		shared = "answered by an identical call"
	}
	if s.Replay.Why != "" {
		why = "(not replayed: " + text.Line(s.Replay.Why, longestLabel) + ")"
	}
	return text.Join(" ", text.Join(", ", replayed, calls, shared), why)
}

// explain sets out the failures that have not been shown yet in this attempt.
func (job *running) explain(status event.Status, failures ...*event.Failure) (lines []string) {
	for _, f := range failures {
		if f == nil || job.explained[*f] {
			continue
		}
		if job.explained == nil {
			job.explained = map[event.Failure]bool{}
		}
		job.explained[*f] = true
		const indent = "      "
		lines = append(lines, block(indent, func(s string) string { return tint(status, s) }, text.Join(": ", f.Place.String(), text.Reason(f)))...)
		lines = append(lines, block(indent, bold, text.Source(f.Place))...)
		lines = append(lines, block(indent, faint, text.Callers(f.Place))...)
		lines = append(lines, block(indent, faint, f.Crash)...)
	}
	return lines
}

func block(indent string, style func(string) string, s string) (lines []string) {
	for line := range strings.Lines(s) {
		if len(lines) == longestBlock {
			return append(lines, indent+faint("… the report has the rest"))
		}
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		lines = append(lines, indent+style(text.Clean(text.Head(line, longestLine))))
	}
	return lines
}

func (n *formatter) result(job *running, r *event.Result) []string {
	title := text.Line(text.Title(r.Job), longestLabel)
	verdict := tint(r.Status, string(r.Status))
	if r.Flaky {
		verdict += yellow(fmt.Sprintf(" on attempt %d (flaky)", len(r.Attempts)))
	}
	line := mark(r.Status) + " " + bold(title) + " " + verdict
	if len(r.Attempts) > 0 {
		line += " in " + text.Duration(r.Cost.Total) + "  " + faint(text.Usage(r.Cost))
	}
	if r.Status == event.Passed || r.Failure == nil {
		return n.label(job, []string{line})
	}
	if r.Status == event.Skipped || len(r.Attempts) == 0 {
		line += ": " + text.Line(r.Failure.Message, longestLine)
	}
	if (r.Status == event.Failed || r.Status == event.Errored) && len(n.recaps) < mostRecaps {
		n.recaps = append(n.recaps, n.recap(r))
	}
	if len(r.Attempts) == 0 {
		return []string{line}
	}
	return n.label(job, append(job.explain(r.Status, r.Failure), line))
}

// recap names a scenario that did not pass, with its first failure and any other.
func (n *formatter) recap(r *event.Result) []string {
	lead, first := text.Lead(r), text.LeadFailure(r)
	heading := text.Title(r.Job)
	if n.several {
		heading = text.Join(" on ", heading, lead.Device.Serial)
	}
	describe := func(f *event.Failure) string { return cmp.Or(f.Place.String(), r.Job.File) + ": " + text.Reason(f) }
	lines := []string{mark(r.Status) + " " + bold(text.Line(heading, longestLabel)), "  " + text.Line(describe(first), 2*longestLabel)}
	if callers := text.Callers(first.Place); callers != "" {
		lines = append(lines, "  "+faint(text.Line(callers, 2*longestLabel)))
	}
	for _, a := range r.Attempts {
		if a.Number > lead.Number && a.Failure != nil && a.Failure.Place != first.Place {
			lines = append(lines, "  "+faint(text.Line(fmt.Sprintf("attempt %d: %s", a.Number, describe(a.Failure)), 2*longestLabel)))
		}
	}
	return lines
}

func (n *formatter) summary(s event.Summary) []string {
	lines := []string{""}
	if n.total > 1 && len(n.recaps) > 0 {
		lines = append(lines, slices.Concat(n.recaps...)...)
		if more := s.Failed + s.Errored - len(n.recaps); more > 0 {
			lines = append(lines, faint(fmt.Sprintf("… and %d more", more)))
		}
		lines = append(lines, "")
	}
	status := event.Passed
	if s.Failed > 0 {
		status = event.Failed
	} else if s.Errored+s.Interrupted > 0 {
		status = event.Errored
	}
	split := fmt.Sprintf("(model %s, device %s, waiting %s)", text.Duration(s.Cost.Model), text.Duration(s.Cost.Device), text.Duration(s.Cost.Waiting))
	lines = append(lines, bold(tint(status, text.Tally(s)))+" in "+text.Duration(s.Wall)+" "+faint(split), text.Usage(s.Cost))
	return append(lines, n.advice.lines(s)...)
}
