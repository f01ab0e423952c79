package mask

import (
	"image"
	"slices"

	"droidscene/screen"
)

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
		return middle(old.visible()).In(p.box())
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
	// A keyboard suggests nothing for a password.
	inClear := r.hidden.Guessed || slices.ContainsFunc(r.placements, func(p placement) bool { return !p.password })
	if keys := r.raw.Keyboard; !keys.Empty() && inClear {
		keys.Max.Y = keys.Min.Y + r.raw.Px(suggestionsDP)
		blanks = append(blanks, blank{area: keys})
	}
	r.hidden.Frame = paint(r.raw, blanks)
}

// read blanks what the pixels show to be a secret, and says where they leave a doubt. It changes nothing.
func (s *state) read(raw *screen.Frame) reading {
	r := reading{raw: raw, hidden: Hidden{Frame: raw}}
	if raw.Black() {
		return r
	}
	s.follow(&r, func(spot *spot) bool { return spot.showing })
	s.restore(&r)
	s.placePending(&r)
	r.length = s.shortest(slices.Concat(r.placed, r.unplaced))
	r.paint(nil)
	if (s.searching() || len(r.placed)+len(r.unplaced) > 0) && len(s.newText(r)) > 0 {
		s.follow(&r, func(spot *spot) bool { return !spot.showing && !spot.password })
		r.paint(nil)
		r.doubts = append(r.doubts, s.newText(r)...)
	}
	for _, spot := range s.spots {
		if spot.password && !spot.covered && !r.has(spot) {
			if box, ok := spot.revealed(raw); ok && !r.covers(box) {
				r.doubts = append(r.doubts, box)
			}
		}
	}
	r.confirm = slices.ContainsFunc(r.placements, func(p placement) bool {
		return !p.password && (p.doubted || !p.whole(raw) && !p.covered)
	})
	return r
}

// placePending finds the secrets that have just been typed.
func (s *state) placePending(r *reading) {
	for _, t := range s.pending {
		if spot := t.spotOn(r.raw); spot != nil {
			if r.put(spot); !spot.password {
				r.placed = append(r.placed, t)
			}
			continue
		}
		field, _, there := t.fieldOn(r.raw)
		if there || !t.password {
			r.unplaced = append(r.unplaced, t)
		}
		if there && len(letters(r.raw, field)) > 0 { // it may have held the same text already
			r.doubts = append(r.doubts, field)
		}
	}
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
		if p, found := spot.find(r.raw, search(spot)); found && !r.covers(p.visible()) {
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
			spot.doubted = p.Width < longLength // so short a text may be the field's hint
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
