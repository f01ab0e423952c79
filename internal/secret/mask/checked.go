package mask

import (
	"image"
	"slices"

	"github.com/cespare/xxhash/v2"

	"droidscene/internal/gesture"
	"droidscene/screen"
)

// checked remembers pictures that show no secret. A frame that adds no text to
// them needs no look at its view hierarchy, which takes two seconds.
type checked struct {
	rows   map[uint64]bool // they are recognised wherever a scroll has put them
	recent []*screen.Frame
}

const (
	maxCheckedRows   = 1 << 17
	maxCheckedFrames = 4
	// longLength is as many characters as a line is sure to hold of a longer text, which may wrap.
	longLength  = 12
	scrollBarDP = 8
)

// rowHashes leaves out the right edge, where a scroll bar comes and goes.
func rowHashes(f *screen.Frame) []uint64 {
	type key struct{}
	return screen.Derive(f, key{}, func() []uint64 {
		hashes, width := make([]uint64, f.Size.Y), max(0, f.Size.X-f.Px(scrollBarDP))
		for y := range hashes {
			if y > 0 && f.Row(y) == f.Row(y-1) {
				hashes[y] = hashes[y-1]
			} else {
				hashes[y] = xxhash.Sum64String(f.Row(y).Pix()[:4*width])
			}
		}
		return hashes
	})
}

func (c *checked) add(f *screen.Frame) {
	if slices.Contains(c.recent, f) {
		return
	}
	if c.rows == nil || len(c.rows) > maxCheckedRows {
		c.rows = map[uint64]bool{}
	}
	for _, hash := range rowHashes(f) {
		c.rows[hash] = true
	}
	c.recent = append(c.recent[max(0, len(c.recent)+1-maxCheckedFrames):], f)
}

// closest returns the recent frame that shares most rows with f, or nil.
func (c *checked) closest(f *screen.Frame) (closest *screen.Frame) {
	most := 0
	for _, old := range c.recent {
		shared := 0
		for y := 0; old.Size == f.Size && y < f.Size.Y; y++ {
			if old.Row(y) == f.Row(y) {
				shared++
			}
		}
		if old.Size == f.Size && shared >= most {
			closest, most = old, shared
		}
	}
	return closest
}

// newText returns the lines of f, outside the boxes given, in which enough is new to be a text of some length.
// A caret, a switch, a field's outline or a countdown's last digit is not.
func (c *checked) newText(f *screen.Frame, length int, except []image.Rectangle) (lines []image.Rectangle) {
	// Each character has two edges or more in most of its rows. Some may fall on old ones.
	const leastHeightDP, gapDP = 2.5, 2
	needed := min(length, longLength)*5/4 + 2
	area, old, hashes := gesture.Reach(f), c.closest(f), rowHashes(f)
	except = append(except, toastOn(old, f))
	var line image.Rectangle
	full := 0
	finish := func() {
		if full >= f.Px(leastHeightDP) {
			lines = append(lines, line)
		}
		line, full = image.Rectangle{}, 0
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		if !c.rows[hashes[y]] {
			edges, span := newEdges(old, f, y, except)
			if edges > 0 {
				line = line.Union(span)
			}
			if edges >= needed {
				full++
			}
		}
		if !line.Empty() && y >= line.Max.Y+f.Px(gapDP) {
			finish()
		}
	}
	finish()
	return lines
}

// toastOn returns the box of a toast that f has and old, which may be nil, has not. The view
// hierarchy never has a toast, and by the time that it is read, a step could no longer see one.
func toastOn(old, f *screen.Frame) image.Rectangle {
	const lowestDP, highestDP, marginDP = 28, 88, 24
	if old == nil {
		return image.Rectangle{}
	}
	area := gesture.Reach(f)
	area.Min.Y = area.Max.Y - f.App.Dy()/3
	for _, box := range screen.Changes(old, f, area) {
		if box.Dy() >= f.Px(lowestDP) && box.Dy() <= f.Px(highestDP) && box.In(grow(area, -f.Px(marginDP), -1)) && distance(middle(box).X, middle(area).X) <= f.Px(2) {
			return box.Inset(-2)
		}
	}
	return image.Rectangle{}
}

// newEdges counts the places in row y where brightness steps up or down on f and did not on old, which may be nil.
func newEdges(old, f *screen.Frame, y int, except []image.Rectangle) (count int, span image.Rectangle) {
	const noise = 4
	row, oldRow, direction := f.Row(y).Pix(), "", 0
	if old != nil {
		if oldRow = old.Row(y).Pix(); old.Row(y) == f.Row(y) {
			return 0, span
		}
	}
	for x := f.App.Min.X + 1; x < f.App.Max.X-1; x++ {
		left, right := brightnessIn(row, x-1), brightnessIn(row, x+1)
		if distance(left, right) < inkContrast {
			direction = 0
			continue
		}
		now := min(max(right-left, -1), 1)
		if now == direction || old != nil && distance(brightnessIn(oldRow, x-1), left) <= noise && distance(brightnessIn(oldRow, x+1), right) <= noise ||
			slices.ContainsFunc(except, image.Pt(x, y).In) {
			continue
		}
		direction, count, span = now, count+1, span.Union(image.Rect(x-1, y, x+2, y+1))
	}
	return count, span
}
