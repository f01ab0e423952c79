package match

import (
	"fmt"
	"image"
	"iter"
	"slices"

	"droidscene/action"
	"droidscene/internal/match/format1"
	"droidscene/screen"
)

// A Fingerprint is the stored form of a frame: a sketch of each thing that it
// shows. No picture can be made from it. The zero Fingerprint matches nothing.
type Fingerprint struct {
	setting
	keyboard tile
	carets   Areas  // the bars that may have been a lit caret; the tiles leave them out
	tiles    []tile // they cover every edge outside the keyboard
	shades   [shadeColumns * shadeRows]byte

	old *format1.Pixels // in place of the above, if it comes from a cache of format 1
}

// Tiles hold only edges. So that a change of a flat colour is noticed too, one channel of a few blank spots is kept.
const shadeColumns, shadeRows = 4, 8

// FingerprintOf describes a frame. The work is done once for each frame.
func FingerprintOf(f *screen.Frame) Fingerprint {
	type key struct{}
	return screen.Derive(f, key{}, func() Fingerprint {
		p := Fingerprint{setting: settingOf(f), carets: caretsOn(f)}
		clean, inner := p.clean(f), p.inner()
		p.keyboard = tileOf(f, f.Keyboard.Intersect(inner))
		g := gridOf(clean, inner)
		for _, r := range cut(g.marks(1, p.keyboard.box), g.columns, g.rows) {
			p.tiles = append(p.tiles, tileOf(clean, g.pixels(r)))
		}
		for i, at := range p.blankSpots() {
			p.shades[i] = pixel(clean, at.X, at.Y)[i%3]
		}
		return p
	})
}

// IsZero reports whether p is the zero Fingerprint.
func (p Fingerprint) IsZero() bool { return p.setting == setting{} }

// IsFormat1 reports whether p was stored by a cache of format 1. It then knows only whether a frame is the same.
func (p Fingerprint) IsFormat1() bool { return p.old != nil }

// boxes returns the boxes of the tiles and the keyboard.
func (p Fingerprint) boxes() Areas {
	boxes := append(make(Areas, 0, len(p.tiles)+1), p.keyboard.box)
	for _, t := range p.tiles {
		boxes = append(boxes, t.box)
	}
	return boxes
}

func (p Fingerprint) blankSpots() iter.Seq2[int, image.Point] {
	return func(yield func(int, image.Point) bool) {
		inner, boxes := p.inner(), p.boxes()
		for i := range p.shades {
			at := inner.Min.Add(image.Pt(inner.Dx()*(i%shadeColumns*2+1)/(2*shadeColumns), inner.Dy()*(i/shadeColumns*2+1)/(2*shadeRows)))
			if at.In(inner) && !slices.ContainsFunc(boxes, at.In) && !yield(i, at) {
				return
			}
		}
	}
}

// clean returns f without scroll bars and carets. Where the stored frame had a
// caret, what was under it is unknown, so that is left out on both.
func (p Fingerprint) clean(f *screen.Frame) *screen.Frame {
	lit := without(caretsOn(f), p.carets)
	blank := slices.DeleteFunc(slices.Clone(p.carets), func(bar image.Rectangle) bool {
		return !slices.Contains(caretsOn(f), bar) && !caretOff(f, bar)
	})
	type key string
	return screen.Derive(f, key(fmt.Sprint(blank)), func() *screen.Frame {
		repaints := slices.Clone(removeScrollBars(f))
		for _, bar := range lit {
			repaints = append(repaints, removeCaret(f, bar))
		}
		for _, bar := range blank {
			repaints = append(repaints, blankCaret(f, bar))
		}
		return repainted(f, repaints)
	})
}

// differences yields each tile that differs on f, and a box around whatever has appeared between the tiles.
func (p Fingerprint) differences(f *screen.Frame) (iter.Seq[image.Rectangle], error) {
	if err := p.check(f); err != nil {
		return nil, err
	}
	if p.old != nil {
		if !p.old.Matches(f, p.area) {
			return nil, errChanged
		}
		return slices.Values(Areas{}), nil
	}
	return func(yield func(image.Rectangle) bool) {
		clean, inner := p.clean(f), p.inner()
		for _, t := range p.tiles {
			if !t.on(clean, 0, inner) && !yield(t.box) {
				return
			}
		}
		for _, r := range p.betweenTiles(f, clean) {
			if !yield(r) {
				return
			}
		}
	}, nil
}

func (p Fingerprint) betweenTiles(f, clean *screen.Frame) (changes Areas) {
	inner := p.inner()
	g := gridOf(clean, inner)
	boxes := p.boxes()
	for _, r := range groups(g.marks(clearEdge, boxes...), g.columns) {
		changes = append(changes, boxes.outside(g.pixels(r))...)
	}
	for i, at := range p.blankSpots() {
		if abs(int(p.shades[i])-int(pixel(clean, at.X, at.Y)[i%3])) > noise {
			changes = append(changes, image.Rectangle{at, at.Add(image.Pt(1, 1))})
		}
	}
	if !p.keyboard.box.In(f.Keyboard) && !p.keyboard.on(f, 0, inner) {
		changes = append(changes, p.keyboard.box)
	}
	if bars := append(without(p.carets, caretsOn(f)), without(caretsOn(f), p.carets)...); len(bars) > 1 { // the caret or the focus has moved
		changes = append(changes, bars...)
	}
	return changes
}

// Check returns nil if f is the same frame, or else the reason.
func (p Fingerprint) Check(f *screen.Frame) error { return p.Within(f, nil) }

// Within returns nil if f differs from the stored frame only in live areas.
func (p Fingerprint) Within(f *screen.Frame, live Areas) error {
	changes, err := p.differences(f)
	if err != nil {
		return err
	}
	for change := range changes {
		if covered := live.Covers(change); !covered && f.P3 {
			return errWideColour
		} else if !covered {
			return errChanged
		}
	}
	return nil
}

// Holds returns nil if an answer about the stored frame, with these anchors, is also one
// about f: f is the same frame, or every change lies in live and outside the anchors.
func (p Fingerprint) Holds(f *screen.Frame, anchors action.Anchors, live Areas) error {
	changes, err := p.differences(f)
	if err != nil {
		return err
	}
	return holds(changes, anchors, live, func(image.Rectangle) bool { return true })
}

// Changes returns where f differs from the stored frame, or an error if the two
// cannot be compared. The areas are meant to become live ones: each has room for
// another value, such as a longer text, but stops short of what is unchanged.
func (p Fingerprint) Changes(f *screen.Frame) (Areas, error) {
	differences, err := p.differences(f)
	if err != nil {
		return nil, err
	}
	changes := slices.Collect(differences)
	return widen(f, changes, without(p.boxes(), changes)), nil
}
