package secret

import (
	"image"
	"slices"

	"droidscene/adb"
	"droidscene/internal/match"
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
	redactor *Redactor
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
	length := anywhereLength
	values := slices.Clone(s.shown)
	for _, t := range more {
		values = append(values, t.values...)
	}
	for _, value := range values {
		length = min(length, shapeOf(value).Length)
	}
	for _, shape := range s.earlier.Shapes {
		length = min(length, shape.Length)
	}
	return length
}

// A reading is what the pixels of one frame tell.
type reading struct {
	raw        *screen.Frame
	hidden     Hidden
	placements []placement
	placed     []typing // the pending typings that show their text
	unplaced   []typing
	length     int               // of the shortest secret that may show
	doubts     []image.Rectangle // where one may be showing
	confirm    bool              // a blank may be over something else
	searched   bool
}

func (r reading) unsure() bool { return len(r.doubts) > 0 || r.confirm }

// put adds a placement in place of those under it.
func (r *reading) put(s *spot) {
	p, _ := s.find(r.raw, false)
	r.placements = append(slices.DeleteFunc(r.placements, func(old placement) bool {
		return middle(old.shown.Add(old.remainder.shift)).In(p.box())
	}), p)
}

func (r *reading) has(s *spot) bool {
	return slices.ContainsFunc(r.placements, func(p placement) bool { return p.spot == s })
}

// paint sets hidden, with the guesses blanked as well.
func (r *reading) paint(guesses []image.Rectangle) {
	var blanks []blank
	r.hidden.Guessed = len(guesses) > 0
	for _, p := range r.placements {
		blanks, r.hidden.Guessed = append(blanks, p.uncovered(r.raw)), r.hidden.Guessed || p.blank.guessed
	}
	for _, box := range guesses {
		blanks = append(blanks, blank{area: snap(box.Inset(-2), r.raw.Px(cellDP)).Intersect(r.raw.App)})
	}
	if keys := r.raw.Keyboard; !keys.Empty() && len(blanks) > 0 {
		keys.Max.Y = keys.Min.Y + r.raw.Px(suggestionsDP)
		blanks = append(blanks, blank{area: keys})
	}
	r.hidden.Frame = paint(r.raw, blanks)
}

// read blanks what the pixels show to be a secret, and says where they leave a doubt. It changes nothing.
func (s *state) read(raw *screen.Frame) reading {
	r := reading{raw: raw, hidden: Hidden{Frame: raw}}
	if raw.Black() {
		r.unplaced = s.pending
		return r
	}
	s.follow(&r, func(spot *spot) bool { return spot.showing })
	s.restore(&r)
	for _, t := range s.pending {
		if spot := t.spotOn(raw); spot != nil {
			if r.put(spot); !spot.password {
				r.placed = append(r.placed, t)
			}
		} else if field, _, there := t.fieldOn(raw); there || !t.password {
			r.unplaced = append(r.unplaced, t)
			if there && len(letters(raw, field)) > 0 { // it may have held the same text already
				r.doubts = append(r.doubts, field)
			}
		}
	}
	r.length = s.shortest(slices.Concat(r.placed, r.unplaced))
	r.paint(nil)
	if s.searching() || len(r.placed)+len(r.unplaced) > 0 {
		if len(s.newText(r)) > 0 {
			s.follow(&r, func(spot *spot) bool { return !spot.showing && !spot.password })
			r.paint(nil)
			r.doubts = append(r.doubts, s.newText(r)...)
		}
	}
	for _, spot := range s.spots {
		if spot.password && !spot.covered && !r.has(spot) {
			if box, ok := spot.revealed(raw); ok && !r.covers(box) {
				r.doubts = append(r.doubts, box)
			}
		}
	}
	for _, p := range r.placements {
		r.confirm = r.confirm || !p.password && (p.doubted || !p.whole(raw) && !p.covered)
	}
	return r
}

func (r *reading) covers(box image.Rectangle) bool {
	return slices.ContainsFunc(r.placements, func(p placement) bool { return middle(box).In(p.box()) })
}

// follow finds the spots, and searches the whole frame for those that search picks.
func (s *state) follow(r *reading, search func(*spot) bool) {
	// Of two spots in one place, the newer counts.
	for _, spot := range slices.Backward(s.spots) {
		if r.has(spot) {
			continue
		}
		if p, found := spot.find(r.raw, search(spot)); found && !r.covers(p.shown.Add(p.remainder.shift)) {
			r.placements = append(r.placements, p)
		}
	}
}

// restore finds the fields that an earlier user of the device left filled.
func (s *state) restore(r *reading) {
	for _, p := range s.earlier.Places {
		if r.paint(nil); p.Dots == 0 || !p.onPage(r.hidden.Frame) || r.covers(p.Box) {
			continue
		}
		marks, b := letters(r.raw, p.Box), blank{box: p.Box, dots: p.Dots}
		switch dots := passwordDots(r.raw, p.Box, p.Dots-dotGroup+1); {
		case len(marks) == 0:
		case p.Password && dots != nil:
			spot := newSpot(r.raw, dots, b)
			spot.password = true
			r.put(spot)
		case p.Password:
			r.doubts = append(r.doubts, p.Box)
		case distance(widthInCells(r.raw, p.Box), p.Width) <= p.Width/8:
			spot := newSpot(r.raw, marks, b)
			spot.doubted = p.Width < anywhereLength // so short a text may be the field's hint
			r.put(spot)
		}
	}
}

func (s *state) newText(r reading) []image.Rectangle {
	if s.earlier.Page != 0 && len(r.placed)+len(r.unplaced) == 0 && hashPage(r.hidden.Frame) == s.earlier.Page {
		return nil
	}
	var except []image.Rectangle
	for _, p := range r.placements {
		except = append(except, p.uncovered(r.raw).area.Inset(-2))
	}
	for _, t := range s.edited {
		if field, _, ok := t.fieldOn(r.raw); ok {
			except = append(except, grow(field, 0, r.raw.Px(cellDP))) // its label may have moved onto its outline
		}
	}
	return s.checked.newText(r.hidden.Frame, r.length, except)
}

// guessedAlready reports whether the views of this very screen could not be read a moment ago.
func (s *state) guessedAlready(raw *screen.Frame) bool {
	return s.unreadable != nil && s.last != nil && match.Same(s.unreadable, raw)
}

// learn settles the doubts of a reading by the frame's views. With none, whatever is in doubt is blanked.
func (s *state) learn(r reading, views []adb.View) reading {
	r.searched = true
	if len(views) == 0 {
		s.unreadable = r.raw
		// An app that has been launched since is not held up by a secret that it is unlikely to show.
		if s.launched && len(s.values) == 0 {
			r.doubts = nil
		}
		r.paint(r.doubts)
		return r
	}
	l := s.lookup()
	l.frame, l.views = r.raw, onFrame(views, r.raw)
	found := l.findings()
	r.placements = slices.DeleteFunc(r.placements, func(p placement) bool {
		confirmed := slices.ContainsFunc(found, func(f finding) bool { return f.blank.box.Overlaps(p.box()) })
		gone := !confirmed && l.contradicts(p)
		if gone {
			s.forget(p)
		}
		return gone
	})
	for _, f := range found {
		known := slices.IndexFunc(r.placements, func(p placement) bool { return p.box().Overlaps(f.blank.box) })
		switch {
		case known >= 0 && r.placements[known].whole(r.raw) && !r.placements[known].doubted && !slices.ContainsFunc(r.doubts, f.blank.box.Overlaps):
		case l.underOthers(f.index) && slices.ContainsFunc(s.spots, func(spot *spot) bool { return !spot.doubted && middle(spot.ink.Add(spot.shift)).In(f.blank.box) }):
		default:
			r.put(newSpot(r.raw, letters(r.raw, f.blank.box), f.blank))
		}
	}
	r.unplaced = slices.DeleteFunc(slices.Clone(r.unplaced), func(t typing) bool {
		i := slices.IndexFunc(l.views, func(v adb.View) bool { return v.Focused && showsDots(v) })
		if i < 0 || len((lookup{frame: r.raw, views: l.views, values: t.values}).findings()) > 0 {
			return false
		}
		b := fieldBlank(r.raw, l.views[i].Bounds, t.length())
		spot := newSpot(r.raw, letters(r.raw, b.box), b)
		spot.password = true
		r.put(spot)
		return true
	})
	// A password or a command's argument that has turned up is searched for from now on.
	for _, value := range s.values {
		if len((lookup{frame: r.raw, views: l.views, values: []string{value}}).findings()) > 0 {
			s.shown = appendNew(s.shown, value)
		}
	}
	s.earlier.Shown = s.earlier.Shown || len(found) > 0 && len(s.values) == 0
	r.doubts, s.unreadable = nil, nil
	r.paint(nil)
	return r
}

// forget drops a spot whose text has been replaced.
func (s *state) forget(p placement) {
	s.spots = slices.DeleteFunc(s.spots, func(spot *spot) bool { return spot == p.spot })
}

func (s *state) lookup() lookup {
	l := lookup{values: slices.Clone(s.values), plain: s.plain, shapes: s.earlier.Shapes, places: s.earlier.Places}
	for _, shape := range s.earlier.Shapes {
		values := s.redactor.shaped(shape)
		if l.values = appendNew(l.values, values...); len(values) == 0 && shape.rare() {
			l.rare = append(l.rare, shape)
		}
	}
	return l
}

// accept takes in a reading of the current frame that has no doubts left.
func (s *state) accept(r reading) {
	s.last = r.raw
	if r.raw.Black() {
		return
	}
	for _, t := range slices.Concat(r.placed, r.unplaced) {
		if !t.command && !t.password || r.hidden.Guessed || slices.ContainsFunc(r.placed, func(placed typing) bool { return slices.Equal(placed.values, t.values) }) {
			s.shown = appendNew(s.shown, t.values...)
		}
	}
	s.pending, s.edited = nil, nil
	for _, spot := range s.spots {
		spot.showing, spot.doubted, spot.covered = false, false, spot.covered || r.searched && len(r.doubts) == 0
	}
	seen := r.hidden.Guessed
	for _, p := range r.placements {
		p.spot.shift, p.showing, p.doubted = p.remainder.shift, true, false
		p.covered = !p.whole(r.raw) && (p.covered || r.searched)
		s.spots = append(slices.DeleteFunc(s.spots, func(spot *spot) bool { return spot == p.spot }), p.spot)
		seen = seen || !p.password
	}
	s.spots = newest(s.spots, max(maxSpots, len(r.placements)))
	if len(r.doubts) == 0 {
		s.checked.add(r.hidden.Frame)
	}
	s.count(r, seen)
	s.overwritten = false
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
	}
	for _, value := range s.values {
		n.Shapes = appendNew(n.Shapes, shapeOf(value))
	}
	n.Shapes = newest(n.Shapes, maxShapes)
	// Each is recognised by the rows above it, with the secrets there blanked.
	slices.SortStableFunc(n.Places, func(a, b place) int { return a.Box.Min.Y - b.Box.Min.Y })
	return n
}
