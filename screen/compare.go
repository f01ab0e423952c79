package screen

import "image"

// Changes returns one box for each run of rows in which a and b differ within
// area, from the top. Frames of different sizes differ everywhere.
func Changes(a, b *Frame, area image.Rectangle) []image.Rectangle {
	if a.Size != b.Size {
		return []image.Rectangle{b.Bounds()}
	}
	area = area.Intersect(b.Bounds())
	var boxes []image.Rectangle
	for y := area.Min.Y; y < area.Max.Y; y++ {
		if a.rows[y] == b.rows[y] {
			continue
		}
		left, right := differingSpan(a.rows[y].Pix(), b.rows[y].Pix(), area.Min.X, area.Max.X)
		if left == right {
			continue
		}
		line := image.Rect(left, y, right, y+1)
		if last := len(boxes) - 1; last >= 0 && boxes[last].Max.Y == y {
			boxes[last] = boxes[last].Union(line)
		} else {
			boxes = append(boxes, line)
		}
	}
	return boxes
}

// differingSpan narrows the pixel columns [left, right) to those that differ at both ends.
func differingSpan(a, b string, left, right int) (int, int) {
	for _, step := range [...]int{64, 1} {
		for left+step <= right && a[4*left:4*(left+step)] == b[4*left:4*(left+step)] {
			left += step
		}
		for right-step >= left && a[4*(right-step):4*right] == b[4*(right-step):4*right] {
			right -= step
		}
	}
	return left, right
}
