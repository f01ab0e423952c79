package dump

import (
	"regexp"
	"strings"
	"time"
)

// A Crash is an app's death, or its failure to respond.
type Crash struct {
	Package string
	Log     string // the stack, or the reason for the ANR
	ANR     bool
}

// A Report is a crash and the log line that began it.
type Report struct {
	Crash
	Heading string
	stamp   string
	source  string // process id and tag
	lines   int
}

const maxReportLines = 200

var (
	logLine     = regexp.MustCompile(`^(?:\d{4}-)?(\d\d-\d\d \d\d:\d\d:\d\d\.\d{3})\d*\s+(\d+)\s+\d+ [A-Z] (.*?)\s*: ?(.*)`)
	reportStart = regexp.MustCompile(`^(?:FATAL EXCEPTION|\*\*\* \*\*\* |ANR in )`)
	culprit     = regexp.MustCompile(`^Process: ([^\s,:]+)|>>> ([^\s:]+)\S* <<<|^ANR in ([^\s:]+)`)
)

// A CrashLog gathers the lines of "logcat -v threadtime" into reports.
type CrashLog struct{ open []*Report }

// Add takes one line, and reports whether it is part of a crash.
func (c *CrashLog) Add(line string) bool {
	m := logLine.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
	if m == nil {
		return false
	}
	source, message := m[2]+m[3], m[4]
	if reportStart.MatchString(message) {
		c.open = append(c.open, &Report{Crash: Crash{ANR: strings.HasPrefix(message, "ANR")}, Heading: m[0], stamp: m[1], source: source})
	}
	for i := len(c.open) - 1; i >= 0; i-- {
		if r := c.open[i]; r.source == source && r.lines < maxReportLines {
			if who := culprit.FindStringSubmatch(message); who != nil && r.Package == "" {
				r.Package = who[1] + who[2] + who[3]
			}
			r.Log += message + "\n"
			r.lines++
			return true
		}
	}
	return false
}

// Take removes and returns the reports that have named their app.
func (c *CrashLog) Take() []Report {
	var named []Report
	var unnamed []*Report
	for _, r := range c.open {
		if r.Package != "" {
			r.Log = strings.TrimSpace(r.Log)
			named = append(named, *r)
		} else {
			unnamed = append(unnamed, r)
		}
	}
	c.open = unnamed[max(0, len(unnamed)-8):]
	return named
}

// Time is when the report began. The log has no year or zone, so they are those that put it closest to near.
func (r Report) Time(near time.Time) time.Time { return parseStamp(r.stamp, near) }

// LogSince drops the lines of a log that come before the first one written at or after a time.
func LogSince(log string, since time.Time) string {
	var skipped int
	for line := range strings.Lines(log) {
		if m := logLine.FindStringSubmatch(line); m != nil && !parseStamp(m[1], since).Before(since) {
			break
		}
		skipped += len(line)
	}
	return log[skipped:]
}

func parseStamp(stamp string, near time.Time) time.Time {
	var best time.Time
	for year := near.Year() - 1; year <= near.Year()+1; year++ {
		yearText := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Format("2006-")
		t, err := time.ParseInLocation("2006-01-02 15:04:05.000", yearText+stamp, near.Location())
		if err == nil && t.Sub(near).Abs() < best.Sub(near).Abs() {
			best = t
		}
	}
	return best
}
