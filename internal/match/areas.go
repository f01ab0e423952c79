package match

import (
	"encoding/json"
	"image"
	"slices"
)

// Areas are parts of a frame, in its pixels. They may overlap.
type Areas []image.Rectangle

// maxAreas bounds the result of Union.
const maxAreas = 32

// Overlaps reports whether any pixel of box is in an area.
func (a Areas) Overlaps(box image.Rectangle) bool { return slices.ContainsFunc(a, box.Overlaps) }

// Covers reports whether every pixel of box is in an area.
func (a Areas) Covers(box image.Rectangle) bool { return len(a.outside(box)) == 0 }

// outside returns the parts of box that no area covers.
func (a Areas) outside(box image.Rectangle) Areas {
	if box.Empty() {
		return nil
	}
	i := slices.IndexFunc(a, box.Overlaps)
	if i < 0 {
		return Areas{box}
	}
	hole := a[i].Intersect(box)
	var parts Areas
	for _, part := range [...]image.Rectangle{
		image.Rect(box.Min.X, box.Min.Y, box.Max.X, hole.Min.Y),
		image.Rect(box.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y),
		image.Rect(hole.Max.X, hole.Min.Y, box.Max.X, hole.Max.Y),
		image.Rect(box.Min.X, hole.Max.Y, box.Max.X, box.Max.Y),
	} {
		parts = append(parts, a[i+1:].outside(part)...)
	}
	return parts
}

// Union returns at most 32 areas that cover both sets. Two are joined where that
// takes in next to nothing else, and past the limit where it takes in least.
// If a is the result of a Union and covers other, it is returned as it is.
func (a Areas) Union(other Areas) Areas {
	var all Areas
	if len(a) <= maxAreas {
		all = slices.Clone(a)
	} else {
		other = slices.Concat(a, other)
	}
	for _, box := range other {
		if !all.Covers(box) {
			all = all.with(box)
		}
	}
	return all
}

// with adds a box, and may change a in place.
func (a Areas) with(box image.Rectangle) Areas {
	for {
		i := slices.IndexFunc(a, func(r image.Rectangle) bool { return waste(r, box)*20 <= size(r.Union(box)) })
		if i < 0 {
			break
		}
		box = box.Union(a[i])
		a = slices.Delete(a, i, i+1)
	}
	if a = append(a, box); len(a) <= maxAreas {
		return a
	}
	first, second := 0, 1
	for i := range a {
		for j := i + 1; j < len(a); j++ {
			if waste(a[i], a[j]) < waste(a[first], a[second]) {
				first, second = i, j
			}
		}
	}
	a[first] = a[first].Union(a[second])
	return slices.Delete(a, second, second+1)
}

func size(r image.Rectangle) int { return r.Dx() * r.Dy() }

// waste counts the pixels of the box around a and b that are in neither.
func waste(a, b image.Rectangle) int {
	return size(a.Union(b)) - size(a) - size(b) + size(a.Intersect(b))
}

// Grow returns the areas with px more pixels on each side.
func (a Areas) Grow(px int) Areas {
	grown := slices.Clone(a)
	for i, box := range grown {
		grown[i] = box.Inset(-px)
	}
	return grown
}

// Bounds is the smallest box that holds every area.
func (a Areas) Bounds() (bounds image.Rectangle) {
	for _, box := range a {
		bounds = bounds.Union(box)
	}
	return bounds
}

// MarshalJSON writes each area as left, top, right and bottom.
func (a Areas) MarshalJSON() ([]byte, error) {
	boxes := make([][4]int, len(a))
	for i, r := range a {
		boxes[i] = sidesOf(r)
	}
	return json.Marshal(boxes)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Areas) UnmarshalJSON(data []byte) error {
	var boxes [][4]int
	err := json.Unmarshal(data, &boxes)
	*a = nil
	for _, b := range boxes {
		*a = append(*a, boxOf(b))
	}
	return err
}
