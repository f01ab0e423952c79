package format1

import (
	"image"

	"droidscene/screen"
)

// A band is the full-width rows that identify a target.
type band struct {
	Top    int     `json:"top"`
	Own    stretch `json:"own"`              // the target's row, card or dialog: every row from Top on
	Copies int     `json:"copies,omitempty"` // how often Own was on the frame besides
	Pinned bool    `json:"pinned,omitempty"` // a title bar, which does not move

	// These count only inked rows, so the blank space between them may grow or shrink.
	Above   stretch `json:"above,omitzero"`
	Below   stretch `json:"below,omitzero"`
	Heading stretch `json:"heading,omitzero"` // from the top of the app

	Unique uint16 `json:"unique,omitempty"` // which of the blocks among these rows had no copy
	Edges  []edge `json:"edges,omitempty"`  // of the frame's panels
}

// A stretch is a number of rows and their hash.
type stretch struct {
	Rows int    `json:"rows"`
	Hash uint64 `json:"hash,string"`
}

func stretchOf(s sequence, from, to int) stretch {
	if from >= to {
		return stretch{}
	}
	return stretch{to - from, s.hashes(to - from)(from)}
}

// startsAt reports whether the stretch is in s from this index on.
func (t stretch) startsAt(s sequence, from int) bool {
	return t.Rows == 0 || t.Rows > 0 && from >= 0 && t.Rows < len(s)-from && stretchOf(s, from, from+t.Rows) == t
}

func (s *scan) stretchAt(rows span) stretch {
	return stretchOf(s.rows, rows.top-s.inner.Min.Y, rows.bottom-s.inner.Min.Y)
}

// places returns the y of each occurrence of a stretch of rows.
func (s *scan) places(t stretch) []int {
	if t.Rows <= 0 || t.Rows >= len(s.rows) {
		return nil
	}
	var found []int
	hash := s.rows.hashes(t.Rows)
	for i := range len(s.rows) - t.Rows {
		if hash(i) == t.Hash {
			found = append(found, s.inner.Min.Y+i)
		}
	}
	return found
}

// find says how far down the band has moved.
func (b *band) find(f *screen.Frame, s *scan) (int, error) {
	places := s.places(b.Own)
	switch {
	case len(places) == 0 && f.Lossy:
		return 0, missLossy
	case len(places) == 0:
		return 0, missRow
	case len(places) > b.Copies+1:
		return 0, missAlike
	case !b.Heading.startsAt(s.content, 0):
		return 0, missHeading
	}
	var whole []int
	for _, y := range places {
		if b.Above.startsAt(s.content, s.inkedAbove(y)-b.Above.Rows) && b.Below.startsAt(s.content, s.inkedAbove(y+b.Own.Rows)) {
			whole = append(whole, y)
		}
	}
	switch {
	case len(whole) > 1:
		return 0, missAlike
	case len(whole) == 0 || b.Pinned && whole[0] != b.Top:
		return 0, missContext
	case whole[0]+b.Own.Rows > uncovered(f, s).Max.Y:
		return 0, missKeyboard
	case b.Unique != 0 && b.Unique&^layoutOf(f, s).unique(whole[0], span{0, f.Size.Y}) != 0:
		return 0, missAlike // the title may be among what is now there twice
	}
	return whole[0] - b.Top, nil
}

// extent returns the band's rows, surroundings included, where it was found with Own at top.
func (b *band) extent(s *scan, top int) span {
	rows := span{top, top + b.Own.Rows}
	if b.Above.Rows > 0 {
		rows.top = s.inked[s.inkedAbove(rows.top)-b.Above.Rows]
	}
	if b.Below.Rows > 0 {
		rows.bottom = s.inked[s.inkedAbove(rows.bottom)+b.Below.Rows-1] + 1
	}
	return rows
}

// uncovered is the part of the scan above the keyboard.
func uncovered(f *screen.Frame, s *scan) image.Rectangle {
	area := s.inner
	if f.Keyboard.Overlaps(area) {
		area.Max.Y = max(area.Min.Y, f.Keyboard.Min.Y)
	}
	return area
}

// A field's box comes from a model, and typing also moves the field's label and thickens its outline.
const (
	editedSlackX = 16 // dp
	editedSlackY = 12
)

// survives reports whether the band is on f where it was on source, apart from
// what typing into the edited fields and showing the keyboard explain.
func (b *band) survives(source, f *screen.Frame, s *scan, box image.Rectangle, edited []image.Rectangle) bool {
	was := scanOf(source, source.App.Intersect(source.Bounds()))
	row := core(box).Intersect(s.inner)
	if rows := (span{row.Min.Y, row.Max.Y}); was.stretchAt(rows) != s.stretchAt(rows) || len(s.places(b.Own)) > b.Copies+1 {
		return false
	}
	around, heading := b.extent(was, b.Top), s.inner.Min.Y
	if b.Heading.Rows > 0 {
		heading = was.inked[b.Heading.Rows-1] + 1
	}
	excused := []image.Rectangle{source.Keyboard, f.Keyboard}
	for _, field := range edited {
		if row.Overlaps(field) {
			return false
		}
		slack := image.Pt(f.Px(editedSlackX), f.Px(editedSlackY))
		if field.Dx() > s.inner.Dx()/2 {
			slack.X = f.Size.X // nothing else fits beside it
		}
		excused = append(excused, image.Rectangle{field.Min.Sub(slack), field.Max.Add(slack)})
	}
	// The caret of the field that had the focus before goes out.
	if bars := caretsIn(source, was.inner); len(bars) == 1 {
		excused = append(excused, bars[0])
	}
	return equalOutside(source, f, image.Rect(s.inner.Min.X, around.top, s.inner.Max.X, around.bottom), excused) &&
		equalOutside(source, f, image.Rect(s.inner.Min.X, s.inner.Min.Y, s.inner.Max.X, heading), excused)
}

// equalOutside reports whether two frames are equal in the part of area that no hole covers.
func equalOutside(a, b *screen.Frame, area image.Rectangle, holes []image.Rectangle) bool {
	if area.Empty() {
		return true
	}
	if len(holes) == 0 {
		return len(screen.Changes(a, b, area)) == 0
	}
	hole := holes[0].Intersect(area)
	if hole.Empty() {
		return equalOutside(a, b, area, holes[1:])
	}
	for _, part := range [...]image.Rectangle{
		image.Rect(area.Min.X, area.Min.Y, area.Max.X, hole.Min.Y),
		image.Rect(area.Min.X, hole.Max.Y, area.Max.X, area.Max.Y),
		image.Rect(area.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y),
		image.Rect(hole.Max.X, hole.Min.Y, area.Max.X, hole.Max.Y),
	} {
		if !equalOutside(a, b, part, holes[1:]) {
			return false
		}
	}
	return true
}

// core is the middle half of a box's rows, which is on the target even if the box is loose.
func core(box image.Rectangle) image.Rectangle {
	return image.Rect(box.Min.X, box.Min.Y+box.Dy()/4, box.Max.X, box.Max.Y-box.Dy()/4)
}
