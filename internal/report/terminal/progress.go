package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"droidscene/event"
	"droidscene/internal/report/text"
)

// progress is the state of a run as the live display shows it.
type progress struct {
	mu      sync.Mutex
	started time.Time
	total   int
	done    int
	counts  event.Summary
	titles  map[int]string // of the jobs still to end
	devices []*activity
	over    bool
}

type activity struct {
	device event.Device
	job    int // 0 while idle
	step   string
	since  time.Time
}

func (p *progress) begun() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total > 0
}

func (p *progress) note(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now() // not e.Time, which may come from another host's clock
	switch body := e.Body.(type) {
	case *event.JobQueued:
		if p.total++; p.titles == nil {
			p.started, p.titles = now, map[int]string{}
		}
		p.titles[body.ID] = text.Line(text.Title(body.Job), labelWidth)
	case *event.AttemptStarted:
		p.free(e.Job)
		at := slices.IndexFunc(p.devices, func(a *activity) bool {
			return a.device.Serial == body.Device.Serial && a.device.Host == body.Device.Host
		})
		if at < 0 {
			at, p.devices = len(p.devices), append(p.devices, nil)
		}
		p.devices[at] = &activity{device: body.Device, job: e.Job, step: "starting", since: now}
	case *event.StepStarted:
		for _, a := range p.devices {
			if a.job == e.Job {
				a.step, a.since = fmt.Sprintf("%d. %s", body.Index, text.Line(body.Label, longestLabel)), now
			}
		}
	case *event.AttemptEnded:
		p.free(e.Job)
	case *event.JobEnded:
		p.free(body.Job.ID)
		delete(p.titles, body.Job.ID)
		p.done++
		p.counts.Count(body.Result)
	case *event.RunEnded:
		p.over = true
	}
}

func (p *progress) free(job int) {
	for _, a := range p.devices {
		if a.job == job {
			a.job = 0
		}
	}
}

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// draw fits the state into half of a terminal of the given size.
func (p *progress) draw(now time.Time, width, height int) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.over {
		return ""
	}
	shown, room := p.devices, max(1, height/2-3)
	if len(shown) > room {
		// Those stuck longest on one step are the ones worth a row.
		shown = slices.SortedStableFunc(slices.Values(shown), func(a, b *activity) int {
			return cmp.Or(min(b.job, 1)-min(a.job, 1), a.since.Compare(b.since))
		})[:room]
	}
	serialWidth := 0
	for _, a := range shown {
		serialWidth = max(serialWidth, len(a.device.Serial))
	}
	rows := []string{""}
	for _, a := range shown {
		serial := fmt.Sprintf("%-*s", serialWidth, text.Line(a.device.Serial, labelWidth))
		if a.job == 0 {
			rows = append(rows, faint("  "+serial+"  idle"))
			continue
		}
		spin := string(spinner[now.UnixMilli()/tick.Milliseconds()%int64(len(spinner))])
		took := fmt.Sprintf(" %d s", int(now.Sub(a.since).Seconds()))
		row := cyan(spin+" "+serial) + "  " + bold(p.titles[a.job]) + "  " + a.step
		rows = append(rows, ansi.Truncate(row, width-len(took)-1, "…")+faint(took))
	}
	if more := len(p.devices) - len(shown); more > 0 {
		rows = append(rows, faint("  and "+text.Count(more, "more device")))
	}
	cells := min(30, width/3)
	filled := min(cells, cells*p.done/max(1, p.total))
	bar := green(strings.Repeat("█", filled)) + faint(strings.Repeat("░", cells-filled))
	bar += fmt.Sprintf(" %d/%d  %s", p.done, p.total, faint(now.Sub(p.started).Truncate(time.Second).String()))
	if p.done > 0 {
		bar += "  " + text.Tally(p.counts)
	}
	return strings.Join(append(rows, ansi.Truncate(bar, width-1, "…")), "\n")
}
