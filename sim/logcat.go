package sim

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/sim/internal/shell"
)

const (
	keptLogLines = 2000
	logTime      = "01-02 15:04:05.000"
	priorities   = "VDIWEFS"
)

type logLine struct {
	number       int
	at           time.Time
	buffer       string
	priority     byte
	tag, message string
}

func (p *Phone) log(buffer string, priority byte, tag, message string) {
	now := time.Now().UTC().Truncate(time.Millisecond)
	for line := range strings.SplitSeq(message, "\n") {
		p.logged++
		p.logs = append(p.logs, logLine{p.logged, now, buffer, priority, tag, line})
	}
	p.logs = p.logs[max(len(p.logs)-keptLogLines, 0):]
}

func (p *Phone) logTool(c *shell.Call) int {
	priority := strings.ToUpper(c.Option("-p")) + "I"
	p.log("main", priority[0], either(c.Has("-t"), c.Option("-t"), "log"), lastArg(c))
	return 0
}

// A logQuery is logcat's command line.
type logQuery struct {
	buffers []string
	least   map[string]byte // the lowest priority for each tag, and for "*"
	since   time.Time
	last    int
	follow  bool
}

func readLogQuery(c *shell.Call) (q logQuery, ok bool) {
	q = logQuery{least: map[string]byte{"*": 'V'}, follow: true, last: keptLogLines}
	for i := 0; i < len(c.Args); i++ {
		switch arg, value := c.Args[i], c.Arg(i+1); arg {
		case "-d":
			q.follow = false
		case "-s":
			q.least["*"] = 'S'
		case "-v":
			if i++; value != "threadtime" {
				return q, false
			}
		case "-b":
			i++
			q.buffers = append(q.buffers, strings.Split(value, ",")...)
		case "-t", "-T":
			i++
			q.follow = q.follow && arg == "-T"
			if count, err := strconv.Atoi(value); err == nil {
				q.last = count
			} else if q.since, ok = readLogTime(value); !ok {
				return q, false
			}
		default:
			if strings.HasPrefix(arg, "-") {
				return q, false
			}
			tag, priority, _ := strings.Cut(arg, ":")
			q.least[tag] = (priority + "V")[0]
		}
	}
	if q.buffers == nil || slices.Contains(q.buffers, "all") {
		q.buffers = []string{"main", "system", "crash"}
	}
	return q, true
}

func readLogTime(text string) (time.Time, bool) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.UnixMilli(int64(seconds * 1000)), true
	}
	if strings.Count(text, "-") == 1 {
		text = time.Now().UTC().Format("2006-") + text
	}
	at, err := time.Parse(time.DateTime, text)
	return at, err == nil
}

func (q logQuery) wants(l logLine) bool {
	least, ok := q.least[l.tag]
	if !ok {
		least = q.least["*"]
	}
	return slices.Contains(q.buffers, l.buffer) && !l.at.Before(q.since) && strings.IndexByte(priorities, l.priority) >= strings.IndexByte(priorities, least)
}

func (p *Phone) logcat(ctx context.Context, c *shell.Call) int {
	if c.Has("-c") {
		p.change(func() { p.logs = nil })
		return 0
	}
	q, ok := readLogQuery(c)
	if !ok {
		return c.Unsupported()
	}
	read := 0
	for {
		p.mu.Lock()
		lines := slices.DeleteFunc(slices.Clone(p.logs), func(l logLine) bool { return l.number <= read || !slices.Contains(q.buffers, l.buffer) })
		read = p.logged
		p.mu.Unlock()
		var text strings.Builder
		for _, l := range lines[max(len(lines)-q.last, 0):] {
			if q.wants(l) {
				fmt.Fprintf(&text, "%s %5d %5[2]d %c %s: %s\n", l.at.Format(logTime), appPID, l.priority, l.tag, l.message)
			}
		}
		q.last = keptLogLines
		if _, err := io.WriteString(c.Stdout, text.String()); err != nil || !q.follow || p.until(ctx, func() bool { return p.logged > read }) != nil {
			return 0
		}
	}
}
