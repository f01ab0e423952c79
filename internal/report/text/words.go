package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/event"
)

// Duration writes a time as precisely as a reader cares about.
func Duration(m event.Millis) string {
	switch d := m.Duration(); {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		d = d.Round(time.Second)
		return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
	}
}

// Count writes "1 call" or "12,000 calls".
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// Title names a job.
func Title(j event.Job) string {
	if j.Repeat > 0 {
		return fmt.Sprintf("%s (run %d)", cmp.Or(j.Name, j.File), j.Repeat)
	}
	return cmp.Or(j.Name, j.File)
}

// Device describes a device: "emulator-5554 (Pixel 8, Android 15)".
func Device(d event.Device) string {
	if d.Release != "" {
		d.Release = "Android " + d.Release
	}
	if about := Join(", ", d.Model, d.Release, d.Host); about != "" {
		return d.Serial + " (" + about + ")"
	}
	return d.Serial
}

// Usage says what was asked of the model, and what replay saved.
func Usage(c event.Cost) string {
	usage := Count(c.Calls, "model call") + ", " + Count(c.InputTokens+c.OutputTokens, "token")
	if c.CachedTokens > 0 {
		usage += " (" + Count(c.CachedTokens, "cached token") + ")"
	}
	if asked := c.Hits + c.Misses; asked > 0 {
		usage += fmt.Sprintf(", %d of %s replayed", c.Hits, Count(asked, "answer"))
	}
	return usage
}

// Tally counts a run's results, the worst first.
func Tally(s event.Summary) string {
	some := func(n int, status event.Status) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf("%d %s", n, status)
	}
	passed := some(s.Passed, event.Passed)
	if s.Flaky > 0 {
		passed += fmt.Sprintf(" (%d flaky)", s.Flaky)
	}
	return cmp.Or(Join(", ", some(s.Failed, event.Failed), some(s.Errored, event.Errored),
		some(s.Interrupted, event.Interrupted), some(s.Skipped, event.Skipped), passed), "nothing ran")
}

var causes = map[event.Cause]string{
	event.CauseAssertion: "assertion failed", event.CauseNotFound: "target not found",
	event.CauseCrash: "app crashed", event.CauseTimeout: "timed out", event.CauseStep: "step failed",
	event.CauseDevice: "device error", event.CauseModel: "model error", event.CauseInterrupted: "interrupted",
	event.CauseNotReplayed: "not replayed",
}

// Cause names the kind of a failure.
func Cause(c event.Cause) string { return cmp.Or(causes[c], string(c)) }

// Reason is a failure's kind and message. The kind is left out if the message begins with it.
func Reason(f *event.Failure) string {
	if strings.HasPrefix(strings.ToLower(f.Message), Cause(f.Cause)) {
		return f.Message
	}
	return Join(": ", Cause(f.Cause), f.Message)
}

// Source numbers the lines of the step at a place.
func Source(p event.Place) string {
	if p.Source == "" {
		return ""
	}
	lines := strings.Split(strings.TrimRight(p.Source, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%*d | %s", len(strconv.Itoa(p.Line+len(lines)-1)), p.Line+i, strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// Callers says through which runFlow steps a place was reached.
func Callers(p event.Place) string {
	if p.CalledFrom == "" {
		return ""
	}
	return "called from " + p.CalledFrom
}

// Explain gives all of a failure: place, reason, the step as written, and the crash log.
func Explain(f *event.Failure) string {
	return Join("\n", Join(": ", f.Place.String(), Reason(f)), Source(f.Place), Callers(f.Place), strings.TrimRight(f.Crash, "\r\n"))
}

// Last is a job's last attempt; zero if it never got a device.
func Last(r *event.Result) event.Attempt {
	if len(r.Attempts) == 0 {
		return event.Attempt{}
	}
	return r.Attempts[len(r.Attempts)-1]
}

// Lead is the attempt that explains a result: the first that failed, since a
// retry may fail only on the screen that it left behind. If none failed, it is the last.
func Lead(r *event.Result) event.Attempt {
	if at := slices.IndexFunc(r.Attempts, func(a event.Attempt) bool { return a.Status == event.Failed }); at >= 0 {
		return r.Attempts[at]
	}
	return Last(r)
}

// LeadFailure is why a job did not pass, or was flaky; nil for a plain pass.
func LeadFailure(r *event.Result) *event.Failure {
	if r.Status == event.Skipped && r.Failure != nil {
		return &event.Failure{Message: r.Failure.Message} // no step of it failed
	}
	if lead := Lead(r); lead.Status == event.Failed {
		return cmp.Or(lead.Failure, r.Failure)
	}
	return r.Failure
}

// Failures lists all that went wrong in an attempt: with continueOnError, several tasks can fail.
func Failures(first *event.Failure, tasks []event.Task) []*event.Failure {
	var all []*event.Failure
	if first != nil {
		all = append(all, first)
	}
	for _, task := range tasks {
		if f := task.Failure; f != nil && (first == nil || *f != *first) {
			all = append(all, f)
		}
	}
	return all
}
