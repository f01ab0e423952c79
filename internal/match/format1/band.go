// Package format1 matches frames to what a cache of format 1 stored. Nothing is
// recorded this way any more, and none of its arithmetic may change.
package format1

import (
	"image"
	"slices"

	"droidscene/screen"
)

// Pixels are the hashes of a frame without its caret, and of the caret (0 for none).
type Pixels struct {
	Hash  uint64
	Caret uint32
}

// Matches reports whether an area of f has these pixels.
func (p *Pixels) Matches(f *screen.Frame, area image.Rectangle) bool {
	s := scanOf(f, area)
	return s.pixels == p.Hash && (s.caret == p.Caret || s.caret == 0 || p.Caret == 0)
}

// A Band is the full-width rows that identify a target.
type Band struct {
	Top    int     `json:"top"`
	Own    stretch `json:"own"`              // the target's row, card or dialog: every row from Top on
	Copies int     `json:"copies,omitempty"` // how often Own was on the frame besides
	Pinned bool    `json:"pinned,omitempty"` // a title bar, which does not move

	// These count only inked rows, so the blank space between them may grow or shrink.
	Above   stretch `json:"above,omitzero"`
	Below   stretch `json:"below,omitzero"`
	Heading stretch `json:"heading,omitzero"` // from the top of the app

	Unique uint16   `json:"unique,omitempty"` // which of the blocks among these rows had no copy
	Edges  [][2]int `json:"edges,omitempty"`  // of the frame's panels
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

// Find says how far down the band has moved within an area of f.
func (b *Band) Find(f *screen.Frame, area image.Rectangle) (dy int, ok bool) {
	s := scanOf(f, area)
	places := s.places(b.Own)
	if len(places) > b.Copies+1 || !b.Heading.startsAt(s.content, 0) {
		return 0, false
	}
	places = slices.DeleteFunc(places, func(y int) bool {
		return !b.Above.startsAt(s.content, s.inkedAbove(y)-b.Above.Rows) || !b.Below.startsAt(s.content, s.inkedAbove(y+b.Own.Rows))
	})
	if len(places) != 1 {
		return 0, false
	}
	top, bottom := places[0], s.inner.Max.Y
	if f.Keyboard.Overlaps(s.inner) {
		bottom = max(s.inner.Min.Y, f.Keyboard.Min.Y)
	}
	return top - b.Top, (!b.Pinned || top == b.Top) && top+b.Own.Rows <= bottom && b.Unique&^s.unique(f, top, bottom) == 0
}

// unique has a bit for each block, a run of inked rows between gaps of 4 dp, that has no
// copy above the row bottom. The block at y has the middle bit, and its neighbours those around it.
func (s *scan) unique(f *screen.Frame, y, bottom int) (bits uint16) {
	var blocks [][2]int
	for _, row := range s.inked[:s.inkedAbove(bottom)] {
		if last := len(blocks) - 1; last >= 0 && row-blocks[last][1] < f.Px(4) {
			blocks[last][1] = row + 1
		} else {
			blocks = append(blocks, [2]int{row, row + 1})
		}
	}
	rowsOf := func(block [2]int) stretch { return stretchOf(s.rows, block[0]-s.inner.Min.Y, block[1]-s.inner.Min.Y) }
	count := map[stretch]int{}
	for _, block := range blocks {
		count[rowsOf(block)]++
	}
	middle := slices.IndexFunc(blocks, func(block [2]int) bool { return block[1] > y })
	for i, block := range blocks {
		if bit := 8 + i - middle; bit >= 0 && count[rowsOf(block)] == 1 {
			bits |= 1 << bit
		}
	}
	return bits
}
