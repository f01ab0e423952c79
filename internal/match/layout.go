package match

import (
	"image"
	"slices"

	"droidscene/screen"
)

// Lengths of common Android layouts, in dp.
const (
	barHeight   = 56 // a title bar or a bottom bar
	labelAbove  = 26 // the line that labels a control
	titleReach  = 80 // how far from one of several buttons its title is looked for
	smallTarget = 24
	scrimSample = 48 // the top of the app, which a dialog or sheet leaves dimmed
)

// surroundings are what must be unchanged for a target to be followed. Each is as wide as the screen or its pane.
type surroundings struct {
	probes  []probe // the target's sharpest edges, to search for
	row     tile    // the middle of the target's rows
	item    tile    // and its label, card, dialog or list item
	heading tile    // the title bar
	inBar   bool    // it is in a top or bottom bar: while it has not moved, its row is enough
	unique  bool    // no other place had its row and anchors
}

// A layout is a frame seen as lines, cards and panes.
type layout struct {
	f     *screen.Frame
	area  image.Rectangle // the sketched part above the keyboard
	grid  *grid
	tiles []tile
}

func layoutOf(clean *screen.Frame, p Fingerprint) layout {
	return layout{clean, uncovered(clean, p.inner()), gridOf(clean, p.inner()), p.tiles}
}

// uncovered is the part of area above the keyboard.
func uncovered(f *screen.Frame, area image.Rectangle) image.Rectangle {
	if f.Keyboard.Overlaps(area) {
		area.Max.Y = max(area.Min.Y, f.Keyboard.Min.Y)
	}
	return area
}

// rows returns the area's rows from top to bottom.
func (l layout) rows(top, bottom int) image.Rectangle {
	return image.Rect(l.area.Min.X, top, l.area.Max.X, max(top, bottom)).Intersect(l.area)
}

// band returns the rows of box, extended to the whole of each thing that shares them and then to those that share these.
// What runs past several items of a list, such as the side of their card, belongs to none of them.
func (l layout) band(box image.Rectangle, items Areas) image.Rectangle {
	several := func(r image.Rectangle) bool {
		var passed image.Rectangle
		for _, item := range items {
			if y := centre(item).Y; y >= r.Min.Y && y < r.Max.Y {
				passed = passed.Union(l.rows(y, y+1))
			}
		}
		return passed.Dy() > box.Dy()/2
	}
	core := coreOf(l.f, box)
	band := l.rows(core.Min.Y, core.Max.Y)
	for grown := true; grown; {
		grown = false
		for _, t := range l.tiles {
			if r := t.box.Intersect(l.area); r.Overlaps(band) && !r.In(band) && !several(r) {
				band, grown = band.Union(r), true
			}
		}
	}
	return band
}

// twins returns the places, other than its own, that look like the target: the same button of other items.
func (l layout) twins(box image.Rectangle) (twins Areas) {
	pad := image.Pt(max(0, l.f.Px(smallTarget)-box.Dx())/2, max(0, l.f.Px(smallTarget)-box.Dy())/2)
	for _, shift := range lookAlikes(l.f, image.Rectangle{box.Min.Sub(pad), box.Max.Add(pad)}.Intersect(l.area), l.area) {
		twins = append(twins, box.Add(shift))
	}
	return twins
}

func (l layout) surroundings(box image.Rectangle, twins Areas) *surroundings {
	px := l.f.Px
	row := l.rows(coreOf(l.f, box).Min.Y, coreOf(l.f, box).Max.Y)
	item := l.rows(box.Min.Y-px(labelAbove), box.Max.Y)
	if len(twins) > 0 {
		item = l.listItem(box, twins).Union(l.rows(box.Min.Y, box.Max.Y))
	}
	card, pane := l.enclosures(box)
	dialog := l.undimmed(box)
	item = item.Union(card).Intersect(pane).Union(dialog)
	return &surroundings{
		probes:  sharpest(l.f, box),
		row:     tileOf(l.f, row.Intersect(pane)),
		item:    tileOf(l.f, item),
		heading: tileOf(l.f, l.rows(0, min(item.Min.Y, l.area.Min.Y+px(barHeight)))),
		inBar:   len(twins) == 0 && dialog.Empty() && l.inBar(box),
	}
}

// inBar reports whether box is in the title bar, or in a bottom bar of several things.
// A button or two at the bottom, such as Back and Next, belong to their page.
func (l layout) inBar(box image.Rectangle) bool {
	y, height, things := centre(box).Y, l.f.Px(barHeight), 0
	for _, t := range l.tiles {
		if t.box.Overlaps(l.rows(y-height/8, y+height/8)) {
			things++
		}
	}
	return y < l.area.Min.Y+height || y > l.area.Max.Y-height && things >= 3
}

// listItem returns the rows that hold the title of one of several buttons. That
// may be on either side, so they are all that lies between it and its neighbours.
func (l layout) listItem(box image.Rectangle, twins Areas) image.Rectangle {
	items := append(Areas{box}, twins...)
	own := l.band(box, items)
	up, down := -1, -1
	nearer := func(old, gap int) int {
		if old < 0 {
			return gap
		}
		return min(old, gap)
	}
	for _, twin := range twins {
		switch band := l.band(twin, items); {
		case band.Max.Y <= own.Min.Y:
			up = nearer(up, own.Min.Y-band.Max.Y)
		case band.Min.Y >= own.Max.Y:
			down = nearer(down, band.Min.Y-own.Max.Y)
		}
	}
	// A side without a neighbour is taken to be like the other one, and at least as roomy if that holds anything.
	mirror := func(gap int, between image.Rectangle) int {
		if gap < 0 || slices.ContainsFunc(l.tiles, func(t tile) bool { return t.box.Overlaps(between) && t.box.Dy() > l.f.Px(rimDP) }) {
			return max(gap, l.f.Px(titleReach))
		}
		return 0
	}
	above, below := up, down
	if up < 0 {
		above = mirror(down, l.rows(own.Max.Y, own.Max.Y+down))
	}
	if down < 0 {
		below = mirror(up, l.rows(own.Min.Y-up, own.Min.Y))
	}
	return l.rows(own.Min.Y-above, own.Max.Y+below)
}

// enclosures returns the card, bar or sheet that box is in, if any, and its pane or else the whole area.
// They are the stretches of blank space that edges close off from the rest.
func (l layout) enclosures(box image.Rectangle) (card, pane image.Rectangle) {
	blank := l.grid.marks(1)
	for i := range blank {
		blank[i] = !blank[i]
	}
	pane = l.area
	for _, r := range groups(blank, l.grid.columns) {
		r = l.grid.pixels(r).Intersect(l.area)
		switch left, right := r.Min.X == l.area.Min.X, r.Max.X == l.area.Max.X; {
		case !coreOf(l.f, box).In(r):
		case 10*r.Dy() < 6*l.area.Dy() || !left && !right:
			card = card.Union(r)
		case left != right:
			pane.Min.X, pane.Max.X = r.Min.X, r.Max.X
		}
	}
	return card, pane
}

// undimmed returns everything that stands out from a scrim, if box does. Unlike
// enclosures, it sees a sheet of any height, and a dialog with no visible sides.
func (l layout) undimmed(box image.Rectangle) (lit image.Rectangle) {
	const lightestScrim = 217 // white under 15% of black
	step := max(1, l.f.Px(1))
	brightest := func(rows image.Rectangle) (peak int) {
		for y := rows.Min.Y; y < rows.Max.Y && peak < 255; y += step {
			pix := l.f.Row(y).Pix()
			for i := 4 * rows.Min.X; i < 4*rows.Max.X; i += 4 {
				peak = max(peak, int(max(pix[i], pix[i+1], pix[i+2])))
			}
		}
		return peak
	}
	top := l.area.Min.Y
	if l.f.App.Min.Y == 0 {
		top = l.f.Px(scrimSample) // there may be a status bar, which is not dimmed
	}
	sample := l.rows(top, top+l.f.Px(scrimSample))
	scrim := brightest(sample)
	if box.Min.Y < sample.Max.Y || scrim > lightestScrim {
		return lit
	}
	// In a light theme every row of a dialog stands out. In a dark one only its text may.
	light := !sample.Empty() && brightness(pixel(l.f, sample.Min.X, sample.Max.Y-1)) > lightestScrim/3
	for y := sample.Max.Y; y < l.area.Max.Y; y += step {
		switch row := l.rows(y, y+1); {
		case brightest(row)*lightestScrim > scrim*255:
			lit = lit.Union(row)
		case light && y < box.Min.Y && y > lit.Max.Y+l.f.Px(looseDP):
			lit = image.Rectangle{}
		case light && y >= box.Max.Y && y > lit.Max.Y+l.f.Px(looseDP):
			return lit
		}
	}
	if lit.Min.Y >= box.Max.Y {
		return image.Rectangle{}
	}
	return lit
}
