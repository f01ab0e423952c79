package match

import (
	"image"
	"slices"

	"droidscene/action"
	"droidscene/screen"
)

const (
	looseDP     = 4  // how far off a side of a model's box may be
	smallChange = 50 // a small change is one part in this many of the app's area
)

// Find returns the target's box on f, or the reason for the miss. A change within
// live is overlooked, unless it is one of the target itself or of its anchors.
func (t Target) Find(f *screen.Frame, live Areas) (image.Rectangle, error) {
	dy, err := t.shift(f, live)
	if err != nil {
		return image.Rectangle{}, err
	}
	// A box may stick out of the frame, but must not be clipped: that would move its centre.
	return t.box.Add(image.Pt(0, dy)), nil
}

// A search looks for one target on one frame.
type search struct {
	Target
	f, clean    *screen.Frame
	changes     Areas // since the recorded frame
	unexplained Areas // by live areas and the keyboard
}

// shift says how far down the target has moved.
func (t Target) shift(f *screen.Frame, live Areas) (int, error) {
	if err := t.Frame.check(f); err != nil {
		return 0, err
	}
	if !agree(t.window, windowHash(f)) {
		return 0, errWindow
	}
	// A fingerprint says nothing about the system bars.
	if !centre(t.box).In(t.Frame.area) && (t.source == nil || len(changesIn(t.source, f, t.box)) > 0) {
		return 0, errInBars
	}
	s := search{Target: t, f: f}
	if t.Frame.IsFormat1() {
		return s.format1()
	}
	if s.clean = t.Frame.clean(f); t.source != nil {
		s.changes = Changes(t.source, f)
	} else {
		differences, _ := t.Frame.differences(f)
		s.changes = slices.Collect(differences)
	}
	// A keyboard may cast a shadow.
	excused := slices.Concat(live, slices.DeleteFunc(Areas{t.Frame.keyboard.box, f.Keyboard}, image.Rectangle.Empty).Grow(f.Px(looseDP)))
	s.unexplained = slices.DeleteFunc(slices.Clone(s.changes), excused.Covers)
	if len(s.unexplained) == 0 {
		return 0, s.unmoved()
	}
	dy, err := s.follow()
	if err != nil {
		return 0, err
	}
	return dy, s.reachable(dy, live)
}

// unmoved tests a frame on which every change is explained.
func (s search) unmoved() error {
	switch changed := len(s.changes) > 0; {
	case centre(s.box).In(s.f.Keyboard) && !centre(s.box).In(s.Frame.keyboard.box):
		return errKeyboard
	case len(s.parts) == 0 || !s.stands(s.parts[0], 0):
		return errGone
	case !s.anchorsStand(0):
		return errAnchor
	case changed && (s.whole || s.changes.Overlaps(s.ranked())):
		return errUnlabelled
	case changed && !s.identified():
		return errContext
	}
	return nil
}

// ranked is where a change may alter which thing has the target's rank.
func (s search) ranked() image.Rectangle {
	switch {
	case s.evidence == action.ByLabel, s.evidence != action.ByPosition && s.source != nil:
		return image.Rectangle{}
	case !s.peers.Empty() || s.source != nil:
		return s.peers
	}
	// Its peers look different and may be anywhere, except in a bar that it is not in.
	area, bar := s.Frame.area, s.f.Px(barHeight)
	return image.Rect(area.Min.X, area.Min.Y+bar, area.Max.X, area.Max.Y-bar).Union(image.Rect(area.Min.X, s.box.Min.Y, area.Max.X, s.box.Max.Y))
}

// identified reports whether what tells the target from its look-alikes is unchanged. That may be
// anything in its item, unless an anchor is there. Just before a tap, where a miss would come
// again and again beside a countdown, one unchanged line in the item has to be enough.
func (s search) identified() bool {
	if s.around == nil || s.peers.Empty() {
		return true
	}
	item := s.around.item
	return !s.changes.Overlaps(item.box) || item.on(s.clean, 0, s.Frame.inner()) ||
		slices.ContainsFunc(s.parts[1:], func(p part) bool { return p.core.box.Overlaps(item.box) }) ||
		s.source != nil && slices.ContainsFunc(s.Frame.tiles, func(t tile) bool {
			return t.box.In(item.box) && min(t.box.Dx(), t.box.Dy()) >= s.f.Px(rimDP) && !t.box.Overlaps(s.box) && !s.changes.Overlaps(t.box)
		})
}

// stands reports whether a part's pixels are on the frame, dy further down.
func (s search) stands(p part, dy int) bool {
	inner, box := s.Frame.inner(), p.whole.box
	if dy != 0 {
		return p.whole.on(s.clean, dy, inner)
	}
	same := func(t tile) bool {
		if s.source != nil {
			return len(changesIn(s.source, s.f, t.box)) == 0 && (!t.box.Overlaps(s.f.Keyboard) || t.on(s.clean, 0, inner))
		}
		return t.on(s.clean, 0, inner)
	}
	if same(p.whole) {
		return true
	}
	// What changes beside or behind it, such as a countdown or a video, may reach into the rim.
	near := box.Inset(-s.f.Px(looseDP))
	if !s.changes.Overlaps(box) || slices.ContainsFunc(s.changes, func(r image.Rectangle) bool { return r.Overlaps(box) && r.In(near) }) {
		return false
	}
	return same(p.core) || s.source != nil && sameLettering(s.source, s.f, p.core.box)
}

func (s search) anchorsStand(dy int) bool {
	return !slices.ContainsFunc(s.parts[1:], func(p part) bool { return !s.stands(p, dy) })
}

// unchanged reports whether a tile of the surroundings is on the frame, dy further down.
func (s search) unchanged(t tile, dy int) bool {
	return dy == 0 && len(s.changes) > 0 && !s.unexplained.Overlaps(t.box) || t.on(s.clean, dy, s.Frame.inner())
}

// places returns how far down from where it was the target's own pixels are found.
func (s search) places() (shifts []int) {
	box, inner := s.parts[0].whole.box, s.Frame.inner()
	for dy := inner.Min.Y - box.Min.Y; dy <= inner.Max.Y-box.Max.Y; dy++ {
		if (dy == 0 || len(s.around.probes) > 0 && probesMatch(s.around.probes, s.clean, dy)) && s.stands(s.parts[0], dy) {
			shifts = append(shifts, dy)
		}
	}
	return shifts
}

// identical returns the places that have the target's row and anchors too.
func (s search) identical() []int {
	return slices.DeleteFunc(s.places(), func(dy int) bool { return !s.unchanged(s.around.row, dy) || !s.anchorsStand(dy) })
}

// follow finds the target on a frame that has changed outside the live areas.
func (s search) follow() (int, error) {
	if err := s.followable(s.around != nil); err != nil {
		return 0, err
	}
	changed := 0
	for _, r := range s.unexplained {
		changed += size(r)
	}
	// What identifies a lone target may be anywhere, and as small as a digit.
	if !s.anchored && (s.peers.Empty() || changed*smallChange > size(s.Frame.area)) {
		return 0, errNoAnchors
	}
	places, identical := s.places(), s.identical()
	found := slices.DeleteFunc(slices.Clone(identical), func(dy int) bool {
		return (dy != 0 || !s.around.inBar) && !s.unchanged(s.around.item, dy)
	})
	switch {
	case len(places) == 0:
		return 0, errGone
	case len(places) > 1 && s.peers.Empty(), len(identical) > 1 && s.around.unique, len(found) > 1:
		return 0, errAlike
	case len(found) == 0 && !slices.ContainsFunc(places, s.anchorsStand):
		return 0, errAnchor
	case len(found) == 0:
		return 0, errContext
	// One activity may show many pages, each with the same button in the same place.
	case (found[0] != 0 || !s.around.inBar && s.peers.Empty()) && !s.unchanged(s.around.heading, 0):
		return 0, errHeading
	case found[0] == 0 && !s.identified():
		return 0, errContext
	}
	return found[0], nil
}

// followable returns nil if a target may be looked for on a changed frame.
func (s search) followable(labelled bool) error {
	switch {
	case !labelled:
		return errUnlabelled
	case s.Frame.activity == 0 || s.f.Activity == "":
		return errNoActivity
	case s.window != windowHash(s.f):
		return errWindow
	}
	return nil
}

// reachable returns nil if a tap on the target, dy further down, would get to it.
func (s search) reachable(dy int, live Areas) error {
	switch at := centre(s.box).Add(image.Pt(0, dy)); {
	case at.In(s.f.Keyboard):
		return errKeyboard
	case !at.In(s.f.App):
		return errInBars
	case hasNewPanel(s.f, uncovered(s.f, s.Frame.inner()), s.panels, live):
		return errPanel
	}
	return nil
}

// format1 applies the rule that a target of format 1 was recorded for.
func (s search) format1() (int, error) {
	if s.Frame.Check(s.f) == nil {
		return 0, nil
	}
	if err := s.followable(s.old != nil); err != nil {
		return 0, err
	}
	dy, ok := s.old.Find(s.f, s.Frame.area)
	if !ok {
		return 0, errContext
	}
	return dy, s.reachable(dy, nil)
}
