package mask

import (
	"image"
	"slices"

	"droidscene/adb"
	"droidscene/internal/match"
	"droidscene/screen"
)

// guessedAlready reports whether the views of this very screen could not be read a moment ago.
func (s *state) guessedAlready(raw *screen.Frame) bool {
	return s.unreadable != nil && s.last != nil && match.Same(s.unreadable, raw)
}

func (s *state) lookup() lookup {
	l := lookup{values: slices.Clone(s.values), plain: s.plain, shapes: s.earlier.Shapes, places: s.earlier.Places}
	for _, shape := range s.earlier.Shapes {
		values := s.redactor.Shaped(shape)
		if l.values = appendNew(l.values, values...); len(values) == 0 && shape.Rare() {
			l.rare = append(l.rare, shape)
		}
	}
	return l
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
	s.dropReplaced(&r, l, found)
	for _, f := range found {
		if !r.blanks(f.blank.box) && (!l.underOthers(f.index) || !s.hasSpotIn(f.blank.box)) {
			r.put(newSpot(r.raw, letters(r.raw, f.blank.box), f.blank))
		}
	}
	r.unplaced = slices.DeleteFunc(r.unplaced, func(t typing) bool {
		spot := l.focusedPassword(t.length())
		if spot == nil || l.shows(t.values...) {
			return false
		}
		r.put(spot)
		return true
	})
	// A password or a command's argument that has turned up is searched for from now on.
	for _, value := range s.values {
		if l.shows(value) {
			s.shown = appendNew(s.shown, value)
		}
	}
	s.earlier.Shown = s.earlier.Shown || len(found) > 0 && len(s.values) == 0
	r.doubts, s.unreadable = nil, nil
	r.paint(nil)
	return r
}

// dropReplaced forgets the spots where the views have another text.
func (s *state) dropReplaced(r *reading, l lookup, found []finding) {
	r.placements = slices.DeleteFunc(r.placements, func(p placement) bool {
		if slices.ContainsFunc(found, func(f finding) bool { return f.blank.box.Overlaps(p.box()) }) || !l.contradicts(p) {
			return false
		}
		s.forget(p.spot)
		return true
	})
}

// blanks reports whether the pixels have left no doubt about a view's box.
func (r *reading) blanks(box image.Rectangle) bool {
	return !slices.ContainsFunc(r.doubts, box.Overlaps) && slices.ContainsFunc(r.placements, func(p placement) bool {
		return p.box().Overlaps(box) && p.whole(r.raw) && !p.doubted
	})
}

// hasSpotIn reports whether the pixels can tell how much of a view's text is in sight.
func (s *state) hasSpotIn(box image.Rectangle) bool {
	return slices.ContainsFunc(s.spots, func(spot *spot) bool { return !spot.doubted && middle(spot.ink.Add(spot.shift)).In(box) })
}
