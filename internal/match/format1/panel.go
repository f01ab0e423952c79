package format1

import (
	"cmp"
	"slices"

	"droidscene/screen"
)

// A menu or dialog may come with no scrim and no window of its own, far from the
// target, and still swallow the tap. What gives it away is its sides: tall upright
// edges where the frame had none. Lengths are in dp.
const (
	panelEdge    = 52 // the side of a menu with one item
	knownEdge    = 24 // less, as a picture that was cut off may scroll into view
	panelPadding = 6  // the plain colour inside an edge
	pageMargin   = 20 // edges nearer to the side belong to banners and cards
	edgeStep     = 2  // between the rows that are looked at, and the play in an edge's place
)

// An edge is an upright border of a plain area: its x, and a byte that stands for the area's colour and side.
type edge [2]int

// edgesOf returns the edges that are at least this tall, from the left.
func edgesOf(f *screen.Frame, s *scan, height float64) []edge {
	type key struct{ *scan }
	tallest := screen.Derive(f, key{s}, func() map[edge]int { return measureEdges(f, s) })
	var edges []edge
	for e, h := range tallest {
		if h >= f.Px(height) {
			edges = append(edges, e)
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	return edges
}

// measureEdges returns the greatest height of each edge that is worth knowing.
func measureEdges(f *screen.Frame, s *scan) map[edge]int {
	area, step := uncovered(f, s), max(1, f.Px(edgeStep))
	padding, margin, least := f.Px(panelPadding), f.Px(pageMargin-scrollStrip), f.Px(knownEdge)
	latest, tallest := map[edge]span{}, map[edge]int{}
	for y := area.Min.Y; y < area.Max.Y; y += step {
		for left, right := range runs(f.Row(y).Pix(), area.Min.X, area.Max.X) {
			if right-left < padding {
				continue
			}
			colour := int(nameHash(pixel(f, left, y)) >> 25)
			for side, x := range [...]int{left, right} {
				if x <= area.Min.X+margin || x >= area.Max.X-margin {
					continue
				}
				e := edge{x, 2*colour + side}
				// One row may be missing, where a divider crosses the panel.
				rows, seen := latest[e]
				if !seen || y-rows.bottom > step {
					rows.top = y
				}
				rows.bottom = y + step
				if latest[e] = rows; rows.height() >= least {
					tallest[e] = max(tallest[e], rows.height())
				}
			}
		}
	}
	return tallest
}

func hasNewPanel(f *screen.Frame, s *scan, known []edge) bool {
	play := f.Px(edgeStep)
	return slices.ContainsFunc(edgesOf(f, s, panelEdge), func(e edge) bool {
		return !slices.ContainsFunc(known, func(k edge) bool { return k[1] == e[1] && e[0]-play <= k[0] && k[0] <= e[0]+play })
	})
}
