package ground

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"
)

// The ways in which a model's numbers can be unusable.
var (
	ErrMalformed = errors.New("the coordinates are malformed")
	ErrRange     = errors.New("the coordinates lie outside the picture")
	ErrOrder     = errors.New("the box ends before it begins")
)

// A Convention is how a model writes a position.
type Convention struct {
	Point  bool // two numbers for the middle, not four for the edges
	YFirst bool
	Scale  float64 // the value at the far edge, such as 1 or 1000; 0 means pixels of the picture
}

// ParseConvention reads a shape, an order and a scale, as String writes them: "box,xy,1000" or "point,yx,pixels".
func ParseConvention(text string) (Convention, error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " "))
	if len(words) == 3 {
		point, shapeOK := map[string]bool{"box": false, "bbox": false, "point": true}[words[0]]
		yFirst, orderOK := map[string]bool{"xy": false, "yx": true}[words[1]]
		scale, err := strconv.ParseUint(words[2], 10, 16)
		if shapeOK && orderOK && (words[2] == "pixels" || err == nil && scale > 0) {
			return Convention{Point: point, YFirst: yFirst, Scale: float64(scale)}, nil
		}
	}
	return Convention{}, fmt.Errorf(`want box or point, xy or yx, and pixels or a scale, as in "box,xy,1000", not %.60q`, text)
}

func (c Convention) String() string {
	shape, order, scale := "box", "xy", "pixels"
	if c.Point {
		shape = "point"
	}
	if c.YFirst {
		order = "yx"
	}
	if c.Scale > 0 {
		scale = fmt.Sprint(c.Scale)
	}
	return shape + "," + order + "," + scale
}

// Count is how many numbers make a position.
func (c Convention) Count() int {
	if c.Point {
		return 2
	}
	return 4
}

// Box maps a position to pixels of the layout's content. A point grows by a
// hundredth of the scale, or ten pixels, each way.
func (c Convention) Box(numbers []float64, l Layout) (image.Rectangle, error) {
	edges, err := c.edges(numbers, l)
	if err != nil {
		return image.Rectangle{}, err
	}
	if c.Point {
		reach := 10.0
		if c.Scale > 0 {
			reach = c.Scale / 100
		}
		edges = [4]float64{edges[0] - reach, edges[1] - reach, edges[2] + reach, edges[3] + reach}
	}
	return between(c.pixel(edges[0], edges[1], l), c.pixel(edges[2], edges[3], l)), nil
}

// Middle maps a position to the frame's pixel at its middle.
func (c Convention) Middle(numbers []float64, l Layout) (image.Point, error) {
	edges, err := c.edges(numbers, l)
	if err != nil {
		return image.Point{}, err
	}
	p := c.pixel((edges[0]+edges[2])/2, (edges[1]+edges[3])/2, l)
	return l.ToFrame(between(p, p)).Min, nil
}

// edges checks a position and returns its left, top, right and bottom, in the model's units.
func (c Convention) edges(numbers []float64, l Layout) (edges [4]float64, err error) {
	if len(numbers) != c.Count() {
		return edges, fmt.Errorf("%w: want %d numbers, not %d", ErrMalformed, c.Count(), len(numbers))
	}
	copy(edges[:], numbers)
	copy(edges[2:], numbers[len(numbers)-2:])
	if c.YFirst {
		edges = [4]float64{edges[1], edges[0], edges[3], edges[2]}
	}
	limits := [4]float64{c.Scale, c.Scale, c.Scale, c.Scale}
	if c.Scale == 0 {
		// A full-width row invites a right edge of the picture's very width.
		w, h := float64(l.Prepared.X), float64(l.Prepared.Y)
		limits = [4]float64{w - 1, h - 1, w, h}
	}
	for i, v := range edges {
		if inside := v >= 0 && v <= limits[i]; !inside { // NaN is not inside
			return edges, fmt.Errorf("%w: %v, where x runs from 0 to %v and y to %v", ErrRange, numbers, limits[0], limits[1])
		}
	}
	if edges[2] < edges[0] || edges[3] < edges[1] {
		return edges, fmt.Errorf("%w: %v", ErrOrder, numbers)
	}
	return edges, nil
}

func (c Convention) pixel(x, y float64, l Layout) image.Point {
	if c.Scale > 0 {
		x, y = x*float64(l.Prepared.X-1)/c.Scale, y*float64(l.Prepared.Y-1)/c.Scale
	}
	return clamp(image.Pt(round(x), round(y)), l.Content)
}
