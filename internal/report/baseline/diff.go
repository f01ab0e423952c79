package baseline

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"

	"github.com/disintegration/imaging"

	"droidscene/event"
)

const (
	cell = 8 // pixels; JPEG's own blocks, so that its noise stays within the cells that changed
	// A smaller difference in a channel is taken for noise from compression.
	threshold = 24
	// Changes this many cells apart, like the words of a line, get one box.
	reachX, reachY = 3, 1
	mostBoxes      = 40
)

// changes finds where two pictures differ, as inclusive boxes on the frame that a shows.
// It leaves out the system bars, whose clock always differs.
func changes(a, b []byte, frame event.Frame) ([][4]int, error) {
	size := image.Pt(frame.Width, frame.Height)
	first, err := jpeg.Decode(bytes.NewReader(a))
	if err != nil {
		return nil, err
	}
	second, err := jpeg.Decode(bytes.NewReader(b))
	if err != nil {
		return nil, err
	}
	bounds := first.Bounds()
	if bounds != second.Bounds() {
		return [][4]int{{0, 0, size.X - 1, size.Y - 1}}, nil
	}
	cells := changedCells(imaging.Clone(first), imaging.Clone(second))
	if app := frame.App; app != [4]int{} {
		cells = slices.DeleteFunc(cells, func(c image.Point) bool {
			x, y := (c.X*cell+cell/2)*size.X/bounds.Dx(), (c.Y*cell+cell/2)*size.Y/bounds.Dy()
			return x < app[0] || y < app[1] || x > app[2] || y > app[3]
		})
	}
	var boxes [][4]int
	for _, area := range clusters(cells) {
		r := image.Rectangle{area.Min.Mul(cell), area.Max.Mul(cell)}.Intersect(bounds)
		boxes = append(boxes, [4]int{r.Min.X * size.X / bounds.Dx(), r.Min.Y * size.Y / bounds.Dy(),
			r.Max.X*size.X/bounds.Dx() - 1, r.Max.Y*size.Y/bounds.Dy() - 1})
	}
	return boxes, nil
}

// changedCells lists cells row by row.
func changedCells(a, b *image.NRGBA) (cells []image.Point) {
	size := a.Rect.Size()
	for top := 0; top < size.Y; top += cell {
		changed := make([]bool, size.X/cell+1)
		for at := top * a.Stride; at < min(top+cell, size.Y)*a.Stride; at++ {
			if d := int(a.Pix[at]) - int(b.Pix[at]); d > threshold || d < -threshold {
				changed[at%a.Stride/4/cell] = true
			}
		}
		for x, is := range changed {
			if is {
				cells = append(cells, image.Pt(x, top/cell))
			}
		}
	}
	return cells
}

func clusters(cells []image.Point) (areas []image.Rectangle) {
	for _, c := range cells {
		area := image.Rect(c.X, c.Y, c.X+1, c.Y+1)
		near := func(other image.Rectangle) bool {
			return other.Overlaps(image.Rect(area.Min.X-reachX, area.Min.Y-reachY, area.Max.X+reachX, area.Max.Y+reachY))
		}
		for at := slices.IndexFunc(areas, near); at >= 0; at = slices.IndexFunc(areas, near) {
			area = area.Union(areas[at])
			areas = slices.Delete(areas, at, at+1)
		}
		areas = append(areas, area)
	}
	for len(areas) > mostBoxes {
		last := len(areas) - 1
		areas = append(areas[:last-1], areas[last-1].Union(areas[last]))
	}
	return areas
}
