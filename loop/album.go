package loop

import (
	"sync"

	"droidscene/event"
	"droidscene/ground"
	"droidscene/screen"
)

// An album emits each distinct frame that a step refers to, once, off the step's path.
type album struct {
	events  event.Sink
	enabled bool
	kept    map[string]bool
	pending sync.WaitGroup
}

// Small enough for hundreds in one report, and still legible.
const (
	albumShortSide = 540
	albumQuality   = 65
)

// keep returns the id by which events refer to f.
func (a *album) keep(f *screen.Frame) string {
	if !a.enabled || f == nil {
		return ""
	}
	id := f.ID()
	if a.kept[id] {
		return id
	}
	if a.kept == nil {
		a.kept = map[string]bool{}
	}
	a.kept[id] = true
	a.pending.Go(func() {
		picture := f.JPEG(ground.ImageRule{MaxShort: albumShortSide}.Fit(f.Bounds(), 1), albumQuality)
		a.events.Emit(&event.Frame{ID: id, Width: f.Size.X, Height: f.Size.Y, JPEG: picture})
	})
	return id
}

func (a *album) wait() { a.pending.Wait() }
