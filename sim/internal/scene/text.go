package scene

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// BoxesOf lists the boxes of the legible texts that contain words.
func (s *Scene) BoxesOf(words string) []Rect {
	var boxes []Rect
	for _, sh := range s.shapes {
		if sh.kind != text || !strings.Contains(sh.text, words) || !slices.Contains(s.Texts, sh.text) {
			continue
		}
		box := Rect{sh.at.X, sh.at.Y - sh.size*0.96, Width(sh.text, Font{Size: sh.size, Bold: sh.bold}), sh.size * 1.2}
		if box = box.Within(sh.clip).Within(s.Size); !box.Empty() {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// Near is the one of BoxesOf that is closest to the row of r, or nothing.
func (s *Scene) Near(words string, r Rect) []Rect {
	boxes := s.BoxesOf(words)
	slices.SortFunc(boxes, func(a, b Rect) int { return cmp.Compare(math.Abs(a.Y-r.Y), math.Abs(b.Y-r.Y)) })
	return boxes[:min(1, len(boxes))]
}
