// Package ci writes what continuous-integration servers read: JUnit XML, and
// GitHub's annotations and job summary.
package ci

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"

	"droidscene/event"
	"droidscene/internal/report/text"
)

// Results calls each for every job of a run. It may be called more than once.
type Results func(each func(*event.Result) error) error

// longestLog keeps a file with hundreds of failures within what servers accept.
const longestLog = 64 << 10

type testCase struct {
	XMLName    xml.Name    `xml:"testcase"`
	Class      string      `xml:"classname,attr"`
	Name       string      `xml:"name,attr"`
	File       string      `xml:"file,attr"`
	Line       int         `xml:"line,attr,omitempty"`
	Time       string      `xml:"time,attr"`
	Properties *properties `xml:"properties"`
	Outcomes   []outcome
	Out        string `xml:"system-out,omitempty"`
	Err        string `xml:"system-err,omitempty"`
}

type properties struct {
	List []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type outcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
	Stack   string `xml:"stackTrace,omitempty"`
}

// WriteJUnit writes one test case for each job. The encoder replaces characters that XML cannot hold.
func WriteJUnit(w io.Writer, results Results, started time.Time, wall time.Duration) error {
	var sum event.Summary
	total := 0
	if err := results(func(r *event.Result) error { sum.Count(*r); total++; return nil }); err != nil {
		return err
	}
	counts := fmt.Sprintf(`name="droidscene" tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`,
		total, sum.Failed, sum.Errored+sum.Interrupted, sum.Skipped, wall.Seconds())
	fmt.Fprintf(w, "%s<testsuites %s>\n  <testsuite %[2]s timestamp=\"%s\">\n", xml.Header, counts, started.UTC().Format("2006-01-02T15:04:05"))
	encoder := xml.NewEncoder(w)
	encoder.Indent("    ", "  ")
	seen := map[string]int{}
	err := results(func(r *event.Result) error {
		c := newTestCase(r)
		// GitLab drops all but the first of the cases with one name.
		key := c.Class + "\n" + c.Name
		if seen[key]++; seen[key] > 1 {
			c.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		return encoder.Encode(c)
	})
	if err == nil {
		_, err = io.WriteString(w, "\n  </testsuite>\n</testsuites>\n")
	}
	return err
}

func newTestCase(r *event.Result) testCase {
	// A checkout's folder differs from one build to the next, and would break the test's history and GitLab's link.
	lead, file := text.Lead(r), within(".", r.Job.File)
	if r.Status == event.Passed {
		lead = text.Last(r)
	}
	c := testCase{
		// Jenkins shows what precedes the last dot as a package.
		Class: strings.Trim(strings.NewReplacer(".", "_", "/", ".").Replace(strings.TrimSuffix(path.Clean(file), path.Ext(file))), "."),
		Name:  text.Title(r.Job), File: file, Time: fmt.Sprintf("%.3f", r.Cost.Total.Duration().Seconds()),
		Properties: describe(r, lead), Out: attemptLog(r),
	}
	// A device that the queue happened to pick stays out of the name, by which servers follow a test's history.
	if r.Job.Serial != "" {
		c.Name += " [" + r.Job.Serial + "]"
	}
	if r.Status != event.Passed {
		element := "error"
		switch r.Status {
		case event.Failed:
			element = "failure"
		case event.Skipped:
			element = "skipped"
		}
		failure := text.LeadFailure(r)
		c.Outcomes = []outcome{newOutcome(element, text.Failures(failure, lead.Tasks))}
		c.Err = tail(lead.Logcat)
		if failure != nil && failure.Place.File == r.Job.File {
			c.Line = failure.Place.Line
		}
	}
	// The other attempts take Maven Surefire's elements, which readers do not count as failures.
	for _, a := range r.Attempts {
		if a.Status != event.Failed || r.Status != event.Passed && a.Number == lead.Number {
			continue
		}
		element := "rerunFailure"
		if r.Status == event.Passed {
			element = "flakyFailure"
		}
		o := newOutcome(element, text.Failures(a.Failure, a.Tasks))
		o.Stack, o.Text = o.Text, ""
		c.Outcomes = append(c.Outcomes, o)
	}
	return c
}

// newOutcome repeats the message in the element's text, which is all that GitLab shows.
func newOutcome(element string, failures []*event.Failure) outcome {
	o := outcome{XMLName: xml.Name{Local: element}}
	for i, f := range failures {
		if i == 0 {
			o.Message, o.Type = text.Line(text.Reason(f), 500), string(f.Cause)
		}
		o.Text = text.Join("\n\n", o.Text, text.Explain(f))
	}
	o.Text = text.Head(o.Text, longestLog)
	return o
}

func describe(r *event.Result, last event.Attempt) *properties {
	var p properties
	add := func(name, value string) {
		if value != "" && value != "0" {
			p.List = append(p.List, property{name, value})
		}
	}
	add("device.serial", last.Device.Serial)
	add("device.host", last.Device.Host)
	add("device.model", last.Device.Model)
	add("android.release", last.Device.Release)
	add("android.api", strconv.Itoa(last.Device.API))
	add("app.package", last.App)
	add("app.version", last.AppVersion)
	add("tags", strings.Join(r.Job.Tags, ","))
	add("attempts", strconv.Itoa(len(r.Attempts)))
	if r.Flaky {
		add("flaky", "true")
	}
	if p.List == nil {
		return nil
	}
	return &p
}

// attemptLog repeats the properties in words, since many readers ignore them.
func attemptLog(r *event.Result) string {
	var lines []string
	for i, a := range r.Attempts {
		lines = append(lines, text.Join(", ", fmt.Sprintf("attempt %d %s on %s", i+1, a.Status, text.Device(a.Device)),
			text.Join(" ", a.App, a.AppVersion), text.Usage(a.Cost)))
		for _, task := range a.Tasks {
			lines = append(lines, fmt.Sprintf("  %s: %s (%s)", task.Status, task.Name, text.Duration(task.Took)))
		}
		if a.Failure != nil {
			lines = append(lines, "  "+text.Line(text.Reason(a.Failure), 500))
		}
	}
	return inert(strings.Join(lines, "\n"))
}

func tail(log string) string {
	if len(log) > longestLog {
		log = "…" + strings.ToValidUTF8(log[len(log)-longestLog:], "")
	}
	return inert(log)
}

// inert keeps an app's text from asking Jenkins or GitLab to publish a file.
func inert(s string) string { return strings.ReplaceAll(s, "[[ATTACHMENT|", "[[ATTACHMENT |") }
