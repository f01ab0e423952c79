package eval

import (
	"fmt"
	"image"
	"strings"

	"droidscene/adapters"
	"droidscene/ground"
)

// advise finds the setting under which the same answers would all hit.
func advise(shots []shot) string {
	var names []string
	var coords ground.Convention
	for _, f := range adapters.Families() {
		if hits(shots, f) == len(shots) && (names == nil || f.Coords == coords) {
			names, coords = append(names, f.Name), f.Coords
		}
	}
	if names != nil {
		return fmt.Sprintf("its answers fit %s, so set MIDSCENE_MODEL_FAMILY to its own among those, or MIDSCENE_MODEL_COORDINATES=%v", strings.Join(names, ", "), coords)
	}
	for _, c := range conventions(1000, 0, 1, 100) {
		if hits(shots, adapters.Family{Coords: c}) == len(shots) {
			return fmt.Sprintf("its answers fit no family, but do fit MIDSCENE_MODEL_COORDINATES=%v", c)
		}
	}
	for _, c := range conventions(0) {
		if size, ok := rescaledSize(shots, adapters.Family{Coords: c}); ok {
			sent := shots[0].Layout.Prepared
			// The estimate is rough, and a picture a little smaller is left alone as well.
			return fmt.Sprintf("the server seems to shrink the %dx%d picture to about %dx%d and answer in those pixels, so set MIDSCENE_MODEL_MAX_PIXELS=%d and MIDSCENE_MODEL_COORDINATES=%v",
				sent.X, sent.Y, size.X, size.Y, size.X*size.Y*95/100, c)
		}
	}
	return "no other convention fits its answers, so it may be unable to locate things; `droidscene eval` measures how well it does"
}

func conventions(scales ...float64) []ground.Convention {
	var all []ground.Convention
	for _, scale := range scales {
		for i := range 4 {
			all = append(all, ground.Convention{Scale: scale, Point: i&1 != 0, YFirst: i&2 != 0})
		}
	}
	return all
}

func hits(shots []shot, f adapters.Family) int {
	n := 0
	for _, s := range shots {
		box, err := s.ReadAs(f)
		n += count(err == nil && middle(box).In(s.want))
	}
	return n
}

// rescaledSize looks for one smaller picture in whose pixels every answer is right.
func rescaledSize(shots []shot, f adapters.Family) (image.Point, bool) {
	var product, square int
	for _, s := range shots {
		box, err := s.ReadAs(f)
		if err != nil {
			return image.Point{}, false
		}
		got, want := middle(box), middle(s.want)
		product, square = product+got.X*want.X+got.Y*want.Y, square+want.X*want.X+want.Y*want.Y
	}
	size := shots[0].Layout.Prepared.Mul(product).Div(square) // by least squares
	if product >= square || size.X == 0 || size.Y == 0 {
		return image.Point{}, false
	}
	var rescaled []shot
	for _, s := range shots {
		s.Layout.Prepared, s.Layout.Content = size, size
		rescaled = append(rescaled, s)
	}
	return size, hits(rescaled, f) == len(shots)
}
