package match

import (
	"cmp"
	"image"
	"slices"

	"droidscene/screen"
)

// A menu or dialog may come with no scrim and no window of its own, far from the
// target, and still swallow the tap. What gives it away is its sides: tall upright
// edges where the frame had none. Lengths are in dp.
const (
	panelHeight  = 52 // the side of a menu with one item
	knownHeight  = 24 // less, as a picture that was cut off may scroll into view
	panelPadding = 6  // the plain colour inside an edge
	pageMargin   = 20 // edges nearer to the side belong to banners and cards
	panelStep    = 2  // between the rows that are looked at, and the play in an edge's place
)

// A panelEdge is an upright border of a plain area: its x, and a byte that stands for the area's colour and side.
type panelEdge [2]int

// An upright is one stretch of a panelEdge.
type upright struct {
	panelEdge
	top, bottom int
}

// knownPanelEdges returns the edges to store, from the left.
func knownPanelEdges(f *screen.Frame, area image.Rectangle) (edges []panelEdge) {
	for _, u := range uprights(f, area) {
		edges = append(edges, u.panelEdge)
	}
	slices.SortFunc(edges, func(a, b panelEdge) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	return slices.Compact(edges)
}

func uprights(f *screen.Frame, area image.Rectangle) []upright {
	type key image.Rectangle
	return screen.Derive(f, key(area), func() (all []upright) {
		step, padding, margin := max(1, f.Px(panelStep)), f.Px(panelPadding), f.Px(pageMargin)
		latest := map[panelEdge]int{} // indices into all
		for y := area.Min.Y; y < area.Max.Y; y += step {
			for left, right := range f.Row(y).Runs(area.Min.X, area.Max.X) {
				if right-left < padding {
					continue
				}
				for side, x := range [...]int{left, right} {
					if x <= f.App.Min.X+margin || x >= f.App.Max.X-margin {
						continue
					}
					e := panelEdge{x, 2*int(nameHash(pixel(f, left, y))>>25) + side}
					// One row may be missing, where a divider crosses the panel.
					if i, seen := latest[e]; seen && y-all[i].bottom <= step {
						all[i].bottom = y + step
					} else {
						latest[e], all = len(all), append(all, upright{e, y, y + step})
					}
				}
			}
		}
		return slices.Clone(slices.DeleteFunc(all, func(u upright) bool { return u.bottom-u.top < f.Px(knownHeight) }))
	})
}

func hasNewPanel(f *screen.Frame, area image.Rectangle, known []panelEdge, live Areas) bool {
	play := f.Px(panelStep)
	live = live.Grow(play)
	return slices.ContainsFunc(uprights(f, area), func(u upright) bool {
		x, kind := u.panelEdge[0], u.panelEdge[1]
		return u.bottom-u.top >= f.Px(panelHeight) && !live.Covers(image.Rect(x, u.top, x+1, u.bottom)) &&
			!slices.ContainsFunc(known, func(k panelEdge) bool { return k[1] == kind && abs(k[0]-x) <= play })
	})
}
