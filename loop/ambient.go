package loop

import (
	"image"
	"slices"
	"time"

	"droidscene/internal/match"
	"droidscene/screen"
)

// ambient tracks the parts of a screen that never stop moving, such as a video
// or a ticker. Once a wait has run out on them, later waits look past them.
type ambient struct {
	regions []motion
	recent  []motion
}

type motion struct {
	box   image.Rectangle
	at    time.Time
	quiet int // frames since then
}

const (
	ambientMarginDP = 12
	caretWidthDP    = 4
	recentMotions   = 64
)

// track notes what moved between two successive frames, and forgets regions that have come to rest.
// It reports whether any has.
func (a *ambient) track(from, to *screen.Frame, rest time.Duration) bool {
	changes := screen.Changes(from, to, to.App)
	age := func(motions []motion) {
		for i := range motions {
			motions[i].quiet++
		}
	}
	age(a.recent)
	age(a.regions)
	for _, box := range changes {
		a.recent = append(a.recent, motion{box: box, at: to.Taken})
		for i, region := range a.regions {
			if box.Overlaps(region.box) {
				a.regions[i] = motion{box: region.box, at: to.Taken}
			}
		}
	}
	a.recent = a.recent[max(0, len(a.recent)-recentMotions):]
	moving := len(a.regions)
	a.regions = slices.DeleteFunc(a.regions, func(m motion) bool { return m.quiet >= 3 && to.Taken.Sub(m.at) > rest })
	return len(a.regions) < moving
}

// learn takes what has moved lately to be ambient.
func (a *ambient) learn(f *screen.Frame, lately time.Duration) {
	for _, m := range a.recent {
		if m.quiet > 1 && f.Taken.Sub(m.at) > lately {
			continue
		}
		box := m.box.Inset(-f.Px(ambientMarginDP))
		a.regions = slices.DeleteFunc(a.regions, func(region motion) bool {
			touching := region.box.Overlaps(box)
			if touching {
				box = box.Union(region.box)
			}
			return touching
		})
		a.regions = append(a.regions, motion{box: box, at: m.at})
	}
	a.recent = nil
}

func (a *ambient) any() bool { return len(a.regions) > 0 }

func (a *ambient) overlaps(box image.Rectangle) bool {
	return slices.ContainsFunc(a.regions, func(region motion) bool { return region.box.Overlaps(box) })
}

// changes returns what differs between two frames within area, apart from ambient motion.
func (a *ambient) changes(from, to *screen.Frame, area image.Rectangle) []image.Rectangle {
	if from.Size != to.Size || from.Activity != to.Activity {
		return []image.Rectangle{area}
	}
	if from == to || match.Same(from, to) {
		return nil
	}
	return slices.DeleteFunc(screen.Changes(from, to, area), func(box image.Rectangle) bool {
		// Beside ambient motion, the exact test for a caret cannot be made.
		return a.any() && box.Dx() <= to.Px(caretWidthDP) ||
			slices.ContainsFunc(a.regions, func(region motion) bool { return box.In(region.box) })
	})
}

// same reports whether two frames show one state of the app.
func (a *ambient) same(from, to *screen.Frame) bool { return len(a.changes(from, to, to.App)) == 0 }

// changedShare is the part of the app's height that differs between two frames.
func (a *ambient) changedShare(from, to *screen.Frame) float64 {
	rows := 0
	for _, box := range a.changes(from, to, to.App) {
		rows += box.Dy()
	}
	return float64(rows) / float64(to.App.Dy())
}
