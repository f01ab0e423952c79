package mask

import (
	"image"
	"slices"

	"droidscene/internal/match"
	"droidscene/screen"
)

// A spot is a place that showed a secret. It is recognised by the pixels of its
// text, so that its blank moves with that text and goes when the text does.
type spot struct {
	from  *screen.Frame // not blanked
	cells []image.Rectangle
	ink   image.Rectangle // around the cells
	blank blank           // as it is on from

	password bool              // it shows dots, which the app may replace with the text
	hint     []image.Rectangle // the marks that the field showed before the typing, as on from

	shift   image.Point // where it was last seen
	showing bool        // on the last frame that Hide was given
	doubted bool        // other text has been typed there, so the views must decide
	covered bool        // the views have been read since it last showed whole
}

func newSpot(f *screen.Frame, marks []mark, b blank) *spot {
	if len(marks) == 0 {
		marks = marksIn(f, b.box, inkContrast)
	}
	return &spot{from: f, cells: cellsOf(f, marks), ink: extent(marks), blank: b}
}

// A placement is a spot on one frame.
type placement struct {
	*spot
	remainder
}

// whole overlooks what a caret may hide.
func (r remainder) whole(f *screen.Frame) bool {
	return r.share > 0.6 && r.lost.Dx() <= f.Px(2*cellDP)
}

func (p placement) box() image.Rectangle { return p.blank.box.Add(p.moved) }

func (p placement) visible() image.Rectangle { return p.shown.Add(p.moved) }

// find looks where the spot was last and, with search, everywhere.
func (s *spot) find(f *screen.Frame, search bool) (_ placement, found bool) {
	// A letter or two may be the same by chance.
	const leastInPlace, leastElsewhere = 0.15, 0.5
	if f == s.from {
		return placement{s, remainder{share: 1, shown: s.ink}}, true
	}
	if f.Size != s.from.Size {
		return placement{}, false
	}
	best := remainderOf(s.from, s.cells, f, s.shift)
	if search && !best.whole(f) {
		// Text that has moved sideways has done so within its field, or is part of another word.
		if shift, ok := match.Track(s.from, s.ink.Inset(-2), f); ok && shift.X == 0 {
			if moved := remainderOf(s.from, s.cells, f, shift); moved.share > max(best.share, leastElsewhere) {
				best = moved
			}
		}
	}
	return placement{s, best}, best.whole(f) || best.share >= leastInPlace && best.shown.Dx() > f.Px(cellDP)
}

// uncovered returns the blank, cut back from whatever has been drawn over its place, such as a menu.
func (p placement) uncovered(f *screen.Frame) blank {
	const lineDP = 3 // a caret may cross an edge
	shift := p.moved
	limit := p.blank.box.Intersect(f.Bounds().Sub(shift))
	// The last cell that shows may already be under the cover's edge.
	area := grow(p.shown, -min(f.Px(cellDP), p.shown.Dx()/3), -p.shown.Dy()/3).Intersect(limit)
	if p.whole(f) { // with room for a caret
		area = grow(p.ink, f.Px(cellDP), f.Px(cellDP/2)).Intersect(limit)
	}
	clear := func(line image.Rectangle) bool {
		return line.In(limit) && !line.Empty() && p.drawnOver(f, line) <= f.Px(lineDP)
	}
	for clear(image.Rect(area.Min.X, area.Min.Y-1, area.Max.X, area.Min.Y)) {
		area.Min.Y--
	}
	for clear(image.Rect(area.Min.X, area.Max.Y, area.Max.X, area.Max.Y+1)) {
		area.Max.Y++
	}
	for clear(image.Rect(area.Min.X-1, area.Min.Y, area.Min.X, area.Max.Y)) {
		area.Min.X--
	}
	for clear(image.Rect(area.Max.X, area.Min.Y, area.Max.X+1, area.Max.Y)) {
		area.Max.X++
	}
	if !p.whole(f) { // the text goes on under a menu's shadow
		area = area.Inset(-f.Px(lineDP)).Intersect(limit)
	}
	b := p.blank
	b.box, b.area = b.box.Add(shift), area.Add(shift)
	return b
}

// drawnOver counts the pixels of a column or row at which f has an edge along it that the spot had not.
func (p placement) drawnOver(f *screen.Frame, line image.Rectangle) (count int) {
	const faint = 6
	across := image.Pt(0, 1)
	if line.Dx() == 1 {
		across = image.Pt(1, 0)
	}
	step := func(f *screen.Frame, at image.Point) int {
		a, b := at.Sub(across), at.Add(across)
		if !a.In(f.Bounds()) || !b.In(f.Bounds()) {
			return 0
		}
		return distance(brightness(f, a.X, a.Y), brightness(f, b.X, b.Y))
	}
	for y := line.Min.Y; y < line.Max.Y; y++ {
		for x := line.Min.X; x < line.Max.X; x++ {
			if at := image.Pt(x, y); step(f, at.Add(p.moved)) >= faint+2*step(p.from, at) {
				count++
			}
		}
	}
	return count
}

// revealed returns a password's field if it now holds text that is neither dots nor its hint.
func (s *spot) revealed(f *screen.Frame) (box image.Rectangle, ok bool) {
	shift, ok := followField(s.from, s.blank.box, f, s.shift, s.showing)
	box = s.blank.box.Add(shift)
	if !ok || distance(brightnessOf(background(f, box)), brightnessOf(background(s.from, s.blank.box))) > inkContrast { // a dialog dims it
		return box, false
	}
	// Each mark is compared, since an icon or a round corner gives any text the same extent as the hint.
	fresh := slices.DeleteFunc(letters(f, box), func(m mark) bool {
		at := m.box.Sub(shift)
		return slices.ContainsFunc(s.hint, func(old image.Rectangle) bool { return at.In(old.Inset(-1)) && old.In(at.Inset(-1)) })
	})
	return box, len(fresh) > 0 && passwordDots(f, box, s.blank.dots-dotGroup) == nil
}
