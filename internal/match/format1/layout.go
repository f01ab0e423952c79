package format1

import (
	"image"
	"slices"

	"droidscene/action"
	"droidscene/screen"
)

// Lengths of common Android layouts, in dp.
const (
	naturalGap  = 4   // blank space that parts two things
	divider     = 2   // the thickest line that does not end a surface
	titleBar    = 72  // the tallest plain title bar
	tabbedBar   = 128 // and one with a colour of its own, which may hold tabs
	reach       = 80  // how far from a target its title is looked for
	leastInk    = 24  // two lines of text, taken on each side however far away they are
	tallRow     = 56  // a row with a picture or several lines
	smallTarget = 24
	scrimSample = 48 // the top of the app, which a dialog or sheet leaves dimmed
)

// A span is the rows [top, bottom).
type span struct{ top, bottom int }

func (a span) height() int       { return a.bottom - a.top }
func (a span) union(b span) span { return span{min(a.top, b.top), max(a.bottom, b.bottom)} }

// A layout is a frame seen as blocks: runs of inked rows between natural gaps.
// A card or dialog is one block, because its sides ink every row of it.
type layout struct {
	*scan
	f      *screen.Frame
	area   image.Rectangle
	blocks []span
}

func layoutOf(f *screen.Frame, s *scan) layout {
	l := layout{scan: s, f: f, area: uncovered(f, s)}
	for _, y := range s.inked[:s.inkedAbove(l.area.Max.Y)] {
		if last := len(l.blocks) - 1; last >= 0 && y-l.blocks[last].bottom < f.Px(naturalGap) {
			l.blocks[last].bottom = y + 1
		} else {
			l.blocks = append(l.blocks, span{y, y + 1})
		}
	}
	return l
}

// bandOf decides which rows identify the target. It returns nil if none do.
func bandOf(f *screen.Frame, s *scan, spot action.Spot) *band {
	l := layoutOf(f, s)
	if !spot.Center().In(l.area) {
		return nil
	}
	if f.Lossy {
		// JPEG blurs the gaps and makes copies differ, so no part can be told from the rest.
		return l.bandOver(span{l.area.Min.Y, l.area.Max.Y})
	}
	box := spot.Box.Intersect(l.area)
	middle := core(spot.Box).Intersect(l.area)
	row := l.grow(span{middle.Min.Y, middle.Max.Y})
	if s.inkedAbove(row.top) == s.inkedAbove(row.bottom) {
		return nil
	}
	surface := l.surface(spot.Center().Y)
	own := l.grow(row.union(surface).union(l.undimmed(row)))

	b := l.bandOver(own)
	twins, copies := l.twins(box, own), slices.DeleteFunc(s.places(b.Own), func(y int) bool { return y == own.top })
	for i := range copies {
		copies[i] -= own.top
	}
	b.Copies = len(copies)
	first, last := s.inkedAbove(own.top), s.inkedAbove(own.bottom)
	depth := own.bottom - l.area.Min.Y
	alone := len(twins)+len(copies) == 0

	switch {
	case alone && first == 0 && (depth <= f.Px(titleBar) || depth <= f.Px(tabbedBar) && surface.bottom == own.bottom):
		b.Pinned = true
	case len(copies) == 0 && l.wholeItem(box, own, twins):
	default:
		// The title may be on either side, so take all that lies between this item and the next.
		up, down := nearest(twins)
		copyUp, copyDown := nearest(copies)
		up = max(f.Px(reach), max(up, copyUp)-own.height())
		down = max(f.Px(reach), max(down, copyDown)-own.height())
		if alone {
			up += l.pictureAbove(own, box)
			b.Heading = stretchOf(s.content, 0, s.inkedAbove(min(l.blocks[0].bottom, l.blocks[0].top+f.Px(titleBar), own.top)))
		}
		ink := f.Px(leastInk)
		b.Above = stretchOf(s.content, max(0, min(s.inkedAbove(own.top-up), first-ink)), first)
		b.Below = stretchOf(s.content, last, min(s.inkedAbove(l.area.Max.Y), max(s.inkedAbove(own.bottom+down), last+ink)))
		b.Unique = l.unique(own.top, b.extent(s, own.top))
	}
	if _, err := b.find(f, s); err != nil {
		return nil // these rows do not even tell the target apart on its own frame
	}
	return b
}

func (l layout) bandOver(own span) *band {
	return &band{Top: own.top, Own: l.stretchAt(own), Edges: edgesOf(l.f, l.scan, knownEdge)}
}

// grow extends rows to the whole of each block that they touch.
func (l layout) grow(rows span) span {
	for _, block := range l.blocks {
		if block.top < rows.bottom && rows.top < block.bottom {
			rows = rows.union(block)
		}
	}
	return rows
}

// unique has a bit for each block within rows that has no copy on the frame.
// The block at y has the middle bit, and its neighbours those around it.
func (l layout) unique(y int, rows span) (bits uint16) {
	count := map[stretch]int{}
	for _, block := range l.blocks {
		count[l.stretchAt(block)]++
	}
	middle := slices.IndexFunc(l.blocks, func(block span) bool { return block.bottom > y })
	for i, block := range l.blocks {
		if bit := 8 + i - middle; bit >= 0 && block.union(rows) == rows && count[l.stretchAt(block)] == 1 {
			bits |= 1 << bit
		}
	}
	return bits
}

// surface returns the full-width sheet, bar or card at y, known by the colour of
// its margin. The page itself does not count, and yields only the row y.
func (l layout) surface(y int) span {
	x := l.area.Min.X
	end := func(step int) int {
		last := y
		for at := y; at >= l.area.Min.Y && at < l.area.Max.Y && (at-last)*step <= l.f.Px(divider)+1; at += step {
			if pixel(l.f, x, at) == pixel(l.f, x, y) {
				last = at
			}
		}
		return last
	}
	if rows := (span{end(-1), end(1) + 1}); rows.height() < l.area.Dy()*6/10 {
		return rows
	}
	return span{y, y + 1}
}

// undimmed returns everything that stands out from a scrim, if row does; or else row.
// Unlike surface, it sees a sheet of any height and colours, and a dialog with no visible sides.
func (l layout) undimmed(row span) span {
	step := max(1, l.f.Px(1))
	brightest := func(rows span) (peak byte) {
		for y := rows.top; y < rows.bottom && peak < 255; y += step {
			pix := l.f.Row(y).Pix()
			for i := 4 * l.area.Min.X; i < 4*l.area.Max.X; i += 4 {
				peak = max(peak, pix[i], pix[i+1], pix[i+2])
			}
		}
		return peak
	}
	const lightestScrim = 217 // white under 15% of black
	top := l.area.Min.Y
	if top == 0 {
		top = l.f.Px(scrimSample) // there may be a status bar, which is not dimmed
	}
	sample := span{top, top + l.f.Px(scrimSample)}
	if row.top < sample.bottom {
		return row
	}
	scrim := int(brightest(sample))
	if scrim > lightestScrim {
		return row
	}
	bright := func(y int) bool { return int(brightest(span{y, y + 1}))*lightestScrim > scrim*255 }
	for y := sample.bottom; y < row.bottom; y += step {
		if bright(y) {
			return row.union(span{y, l.area.Max.Y})
		}
	}
	return row
}

// roomy reports whether own has room for a picture or a title as well as the target.
func (l layout) roomy(own span, box image.Rectangle) bool {
	return own.height() >= max(l.f.Px(tallRow), box.Dy()+l.f.Px(16))
}

// wholeItem reports whether own is all of a list's item: it is roomy, and each
// twin next to it is in the very next block, so no title stands between them.
func (l layout) wholeItem(box image.Rectangle, own span, twins []int) bool {
	y := (box.Min.Y + box.Max.Y) / 2
	return l.roomy(own, box) && slices.ContainsFunc(twins, func(shift int) bool {
		next := l.grow(span{y + shift, y + shift + 1})
		return l.inkedAbove(next.bottom) == l.inkedAbove(own.top) || l.inkedAbove(next.top) == l.inkedAbove(own.bottom)
	})
}

// pictureAbove returns the height of a picture within reach above a bare target.
// It may be a placeholder that every item has, with the title beyond it.
func (l layout) pictureAbove(own span, box image.Rectangle) int {
	if l.roomy(own, box) {
		return 0
	}
	for _, block := range slices.Backward(l.blocks) {
		if block.bottom <= own.top && own.top-block.bottom < l.f.Px(reach) && block.height() >= l.f.Px(tallRow) {
			return block.height()
		}
	}
	return 0
}
