// Package steplog keeps the record of the step that is running, and emits it with its pictures.
package steplog

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"droidscene/event"
	"droidscene/ground"
	"droidscene/screen"
)

// A Log records one step after another. Its sink takes out the secrets.
type Log struct {
	Step event.Step // the one that is running
	// InPopupRule is set while a pop-up rule runs, whose pictures and reasons are not the step's own.
	InPopupRule bool

	events   event.Sink
	pictures bool
	began    time.Time
	total    event.Cost
	warned   []string
	emitted  map[string]bool // frames, by id
	encoding sync.WaitGroup
}

// New makes a log. With pictures, it emits each frame that a step refers to.
func New(events event.Sink, pictures bool) *Log {
	return &Log{events: events, pictures: pictures, emitted: map[string]bool{}}
}

// Begin starts the next step.
func (l *Log) Begin(info event.StepInfo) {
	info.Index = l.Step.Index + 1
	l.Step, l.began = event.Step{StepInfo: info}, time.Now()
	l.events.Emit(&event.StepStarted{StepInfo: info})
}

// End emits the step.
func (l *Log) End(value any, failure *event.Failure) {
	step, cost := &l.Step, &l.Step.Cost
	step.Status, step.Value, step.Failure = event.Passed, value, failure
	if failure != nil {
		step.Status = failure.Cause.Status()
	}
	cost.Total = event.Millis(time.Since(l.began))
	cost.Waiting = cost.Total - cost.Model - cost.Device
	cost.Hits, cost.Misses = step.Replay.Hits, step.Replay.Misses
	l.total.Add(*cost)
	l.events.Emit(&event.StepEnded{Step: *step})
	l.Step = event.Step{StepInfo: event.StepInfo{Index: step.Index}}
}

// Elapsed is how long the step has run.
func (l *Log) Elapsed() time.Duration { return time.Since(l.began) }

// Waited adds time that belongs to no step to the total.
func (l *Log) Waited(d time.Duration) {
	l.total.Add(event.Cost{Total: event.Millis(d), Waiting: event.Millis(d)})
}

// Total sums the steps so far, and any calls that were charged after the last.
func (l *Log) Total() event.Cost {
	total := l.total
	total.Add(l.Step.Cost)
	return total
}

// Time adds the time from now until its result is called to one part of the step's cost.
func Time(part *event.Millis) func() {
	began := time.Now()
	return func() { *part += event.Millis(time.Since(began)) }
}

// Charge adds requests to a model to the step.
func (l *Log) Charge(calls []event.Exchange) {
	l.Step.Calls = append(l.Step.Calls, calls...)
	for _, call := range calls {
		if !call.Shared {
			l.Step.Cost.Add(event.Cost{Calls: 1, InputTokens: call.InputTokens, OutputTokens: call.OutputTokens, CachedTokens: call.CachedTokens})
		}
	}
}

// Note adds a remark to the step, once.
func (l *Log) Note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.Step.Notes, text) {
		l.Step.Notes = append(l.Step.Notes, text)
	}
}

// Warn is Note for a remark that the user is also shown, the first time.
func (l *Log) Warn(text string) {
	l.Note("%s", text)
	if !slices.Contains(l.warned, text) {
		l.warned = append(l.warned, text)
		l.events.Warn("%s", text)
	}
}

// Hit counts an answer from the cache.
func (l *Log) Hit() { l.Step.Replay.Hits++ }

// Miss counts an answer that the cache did not have. A nil reason means that there is no cache.
func (l *Log) Miss(why error) {
	if why != nil {
		l.Step.Replay.Misses++
		l.Step.Replay.Why = cmp.Or(l.Step.Replay.Why, why.Error())
	}
}

// Saw records the frame that the step judged or first acted on.
func (l *Log) Saw(shown *screen.Frame) {
	if l.Step.Before == "" && !l.InPopupRule {
		l.Step.Before = l.Picture(shown)
	}
}

// Small enough for hundreds in one report, and still legible.
const (
	pictureShortSide = 540
	pictureQuality   = 65
)

// Picture returns the id by which events refer to a frame, which may be nil. It is emitted once, off the step's path.
func (l *Log) Picture(shown *screen.Frame) string {
	if !l.pictures || shown == nil {
		return ""
	}
	id := shown.ID()
	if !l.emitted[id] {
		l.emitted[id] = true
		l.encoding.Go(func() {
			jpeg := shown.JPEG(ground.ImageRule{MaxShort: pictureShortSide}.Fit(shown.Bounds(), 1), pictureQuality)
			l.events.Emit(&event.Frame{ID: id, Width: shown.Size.X, Height: shown.Size.Y, App: Box(shown.App), JPEG: jpeg})
		})
	}
	return id
}

// Flush waits until every picture has been emitted.
func (l *Log) Flush() { l.encoding.Wait() }

// Box writes a rectangle as events do: left, top, right and bottom, inclusive.
func Box(r image.Rectangle) [4]int { return [4]int{r.Min.X, r.Min.Y, r.Max.X - 1, r.Max.Y - 1} }
