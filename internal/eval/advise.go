package eval

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"droidscene/adapters"
	"droidscene/ground"
)

// advise finds the setting under which the same answers would all hit.
func advise(probes []targetProbe) string {
	var names []string
	var coords ground.Convention
	// Most families read several forms of reply, so the first that fits the answers' own form names the convention.
	families := adapters.Families()
	slices.SortStableFunc(families, func(a, b adapters.Family) int { return likelihood(probes[0], b) - likelihood(probes[0], a) })
	for _, f := range families {
		if hits(probes, f) == len(probes) && (names == nil || f.Coords == coords) {
			names, coords = append(names, f.Name), f.Coords
		}
	}
	if names != nil {
		return fmt.Sprintf("its answers fit %s, so set MIDSCENE_MODEL_FAMILY to its own among those, or MIDSCENE_MODEL_COORDINATES=%v", strings.Join(names, ", "), coords)
	}
	for _, c := range conventions(1000, 0, 1, 100) {
		if hits(probes, adapters.Family{Coords: c}) == len(probes) {
			return fmt.Sprintf("its answers fit no family, but do fit MIDSCENE_MODEL_COORDINATES=%v", c)
		}
	}
	for _, c := range conventions(0) {
		if size, ok := rescaledSize(probes, adapters.Family{Coords: c}); ok {
			sent := probes[0].Layout.Prepared
			// The estimate is rough, and a picture a little smaller is left alone as well.
			return fmt.Sprintf("the server seems to shrink the %dx%d picture to about %dx%d and answer in those pixels, so set MIDSCENE_MODEL_MAX_PIXELS=%d and MIDSCENE_MODEL_COORDINATES=%v",
				sent.X, sent.Y, size.X, size.Y, size.X*size.Y*95/100, c)
		}
	}
	return "no other convention fits its answers, so it may be unable to locate things; `droidscene eval` measures how well it does"
}

// likelihood ranks a family that is asked in the reply's own shape, box or point, above one that only tolerates it.
func likelihood(s targetProbe, f adapters.Family) int {
	return count(f.Coords.Point != strings.Contains(s.Reply, "box"))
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

func hits(probes []targetProbe, f adapters.Family) int {
	n := 0
	for _, s := range probes {
		spot, err := s.ReadAs(f)
		n += count(err == nil && spot.Center().In(s.want.box))
	}
	return n
}

// rescaledSize looks for one smaller picture in whose pixels every answer is right.
func rescaledSize(probes []targetProbe, f adapters.Family) (image.Point, bool) {
	var product, square int
	for _, s := range probes {
		spot, err := s.ReadAs(f)
		if err != nil {
			return image.Point{}, false
		}
		got, want := spot.Center(), middle(s.want.box)
		product, square = product+got.X*want.X+got.Y*want.Y, square+want.X*want.X+want.Y*want.Y
	}
	size := probes[0].Layout.Prepared.Mul(product).Div(square) // by least squares
	if product >= square || size.X == 0 || size.Y == 0 {
		return image.Point{}, false
	}
	var rescaled []targetProbe
	for _, s := range probes {
		s.Layout.Prepared, s.Layout.Content = size, size
		rescaled = append(rescaled, s)
	}
	return size, hits(rescaled, f) == len(probes)
}
