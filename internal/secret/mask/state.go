package mask

import (
	"image"
	"slices"

	"droidscene/internal/secret"
	"droidscene/screen"
)

const (
	maxSpots = 12
	maxPlain = 64
	// maxMisses is how many pages without a secret end the search for it, once the agent that typed it is gone.
	maxMisses = 3
)

// state is what is known of the secrets on a screen. It never calls the device.
type state struct {
	redactor *secret.Redactor
	earlier  note // what the device's last user left
	launched bool

	values  []string // the secrets typed so far
	shown   []string // those of them that a field has shown, or may have
	plain   []string
	pending []typing // of secrets
	edited  []typing // of plain text

	overwritten bool // a secret's field is among those edited

	spots      []*spot
	checked    checked
	last       *screen.Frame // what Hide was last given, if nothing has been typed since
	unreadable *screen.Frame // the last frame that had no views
	misses     int
	places     []place
	page       uint64
}

func (s *state) idle() bool { return len(s.values) == 0 && len(s.earlier.Shapes) == 0 }

// searching reports whether new text has to be looked up.
func (s *state) searching() bool { return len(s.shown) > 0 || s.earlier.Shown }

func (s *state) expect(t typing) {
	if t.before != nil && t.before.Black() {
		t.before = nil
	}
	if t.before != nil && !s.searching() && len(s.pending) == 0 {
		s.checked.add(s.read(t.before).hidden.Frame)
	}
	s.values, s.pending = appendNew(s.values, t.values...), append(s.pending, t)
	s.last, s.misses = nil, 0
}

func (s *state) expectPlain(t typing, text string) {
	s.plain = newest(appendNew(s.plain, text), maxPlain)
	if s.idle() {
		return
	}
	s.last = nil
	for _, spot := range s.spots {
		if spot.showing && (t.field.Empty() || spot.ink.Add(spot.shift).Overlaps(t.field)) && !spot.password {
			spot.doubted, s.overwritten = true, true
			t.field = image.Rectangle{} // the secret may still be among the new text
		}
	}
	s.edited = newest(append(s.edited, t), maxSpots)
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// shortest is the length of the shortest secret that may show.
func (s *state) shortest(more []typing) int {
	length := longLength
	values := slices.Clone(s.shown)
	for _, t := range more {
		values = append(values, t.values...)
	}
	for _, value := range values {
		length = min(length, secret.ShapeOf(value).Length)
	}
	for _, shape := range s.earlier.Shapes {
		length = min(length, shape.Length)
	}
	return length
}

// accept takes in a reading of the current frame that has no doubts left.
func (s *state) accept(r reading) {
	s.last = r.raw
	if r.raw.Black() {
		return
	}
	for _, t := range r.placed {
		s.shown = appendNew(s.shown, t.values...)
	}
	for _, t := range r.unplaced {
		// A field that is gone before it could be seen may have shown its text.
		if r.hidden.Guessed || !t.command && !t.password {
			s.shown = appendNew(s.shown, t.values...)
		}
	}
	s.pending, s.edited = nil, nil
	for _, spot := range s.spots {
		spot.showing, spot.doubted, spot.covered = false, false, spot.covered || r.searched && len(r.doubts) == 0
	}
	seen := r.hidden.Guessed
	for _, p := range r.placements {
		p.shift, p.showing, p.doubted = p.moved, true, false
		p.covered = !p.whole(r.raw) && (p.covered || r.searched)
		s.forget(p.spot)
		s.spots = append(s.spots, p.spot)
		seen = seen || !p.password
	}
	s.spots = newest(s.spots, max(maxSpots, len(r.placements)))
	if len(r.doubts) == 0 {
		s.checked.add(r.hidden.Frame)
	}
	s.count(r, seen)
	s.overwritten = false
}

func (s *state) forget(gone *spot) {
	s.spots = slices.DeleteFunc(s.spots, func(spot *spot) bool { return spot == gone })
}

// count keeps what the device's note needs.
func (s *state) count(r reading, seen bool) {
	switch {
	case seen && (len(s.shown) > 0 || !r.hidden.Guessed):
		s.misses = 0
	case s.overwritten:
		s.misses = maxMisses
	case r.searched:
		s.misses++
	}
	// A field that has gone out of sight may come back, but a password's dots are not worth a later run's time.
	gone := func(p place) bool { return p.Password || s.misses >= maxMisses || r.covers(p.Box) }
	s.earlier.Places = slices.DeleteFunc(s.earlier.Places, gone)
	s.places = slices.DeleteFunc(s.places, gone)
	for _, p := range r.placements {
		s.places = append(s.places, placeOf(p, r.raw, r.hidden.Frame))
	}
	s.places, s.page = newest(s.places, maxSpots), 0
	if s.searching() && len(r.doubts) == 0 {
		s.page = hashPage(r.hidden.Frame)
	}
	if s.misses >= maxMisses || !s.earlier.Shown && len(s.places) == 0 {
		s.earlier = note{}
	}
}

// note is what the device's next user has to know.
func (s *state) note() note {
	n := note{Shapes: slices.Clone(s.earlier.Shapes), Misses: s.misses, Places: newest(slices.Concat(s.earlier.Places, s.places), maxSpots)}
	n.Shown = s.searching() && s.misses < maxMisses || slices.ContainsFunc(s.pending, func(t typing) bool { return !t.password })
	if !n.Shown && len(n.Places) == 0 {
		return note{}
	}
	if len(s.pending) == 0 {
		n.Page = s.page
	} else if !s.searching() && !slices.ContainsFunc(s.pending, func(t typing) bool { return !t.command }) {
		n.Misses = maxMisses - 1 // a command's argument shows at once or never
	}
	for _, value := range s.values {
		n.Shapes = appendNew(n.Shapes, secret.ShapeOf(value))
	}
	n.Shapes = newest(n.Shapes, maxShapes)
	// Each is recognised by the rows above it, with the secrets there blanked.
	slices.SortStableFunc(n.Places, func(a, b place) int { return a.Box.Min.Y - b.Box.Min.Y })
	return n
}
