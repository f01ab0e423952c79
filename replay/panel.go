package replay

import (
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

// edgesOf returns the sorted x of each upright edge that is at least this tall.
func edgesOf(f *screen.Frame, s *scan, height float64) []int {
	type key struct{ *scan }
	tallest := screen.Derive(f, key{s}, func() map[int]int { return measureEdges(f, s) })
	var edges []int
	for x, h := range tallest {
		if h >= f.Px(height) {
			edges = append(edges, x)
		}
	}
	slices.Sort(edges)
	return edges
}

// measureEdges returns the height of the tallest edge at each x that has one worth knowing.
func measureEdges(f *screen.Frame, s *scan) map[int]int {
	area, step := uncovered(f, s), max(1, f.Px(edgeStep))
	padding, margin, least := f.Px(panelPadding), f.Px(pageMargin-scrollStrip), f.Px(knownEdge)
	seen := make([]span, area.Max.X+1) // the latest edge at each x
	tallest := map[int]int{}
	for y := area.Min.Y; y < area.Max.Y; y += step {
		for left, right := range runs(f.Row(y).Pix(), area.Min.X, area.Max.X) {
			if right-left < padding {
				continue
			}
			for _, x := range [...]int{left, right} {
				if x <= area.Min.X+margin || x >= area.Max.X-margin {
					continue
				}
				// One row may be missing, where a divider crosses the panel.
				if edge := &seen[x]; edge.bottom == 0 || y-edge.bottom > step {
					edge.top = y
				}
				seen[x].bottom = y + step
				if h := seen[x].height(); h >= least {
					tallest[x] = max(tallest[x], h)
				}
			}
		}
	}
	return tallest
}

func hasNewPanel(f *screen.Frame, s *scan, known []int) bool {
	play := f.Px(edgeStep)
	return slices.ContainsFunc(edgesOf(f, s, panelEdge), func(x int) bool {
		return !slices.ContainsFunc(known, func(k int) bool { return x-play <= k && k <= x+play })
	})
}
