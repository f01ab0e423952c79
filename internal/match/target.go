package match

import (
	"fmt"
	"image"
	"regexp"

	"droidscene/action"
	"droidscene/internal/match/format1"
	"droidscene/screen"
)

// A Target finds a spot again on another frame. The zero Target finds nothing.
type Target struct {
	Frame Fingerprint // that it was located on

	box      image.Rectangle
	window   uint32 // a hash of the focused window's title
	evidence action.Evidence
	anchored bool            // the model gave anchors, if only an empty list
	whole    bool            // it rests on the whole screen
	parts    []part          // the target itself, then its anchors
	peers    image.Rectangle // the rows from its first look-alike to its last; empty if it has none
	around   *surroundings   // nil if it cannot be followed
	panels   []panelEdge     // that the frame had

	old    *format1.Band // in place of parts and around, if it comes from a cache of format 1
	source *screen.Frame // not stored
}

// A part is a box that a model drew. That is loose, so its rim may show something else.
type part struct{ whole, core tile }

const rimDP = 8

func coreOf(f *screen.Frame, box image.Rectangle) image.Rectangle {
	rim := image.Pt(min(f.Px(rimDP), box.Dx()/6), min(f.Px(rimDP), box.Dy()/4))
	return image.Rectangle{box.Min.Add(rim), box.Max.Sub(rim)}
}

// TargetOf describes the target at spot. The result keeps f alive, unlike its copy in a cache.
func TargetOf(f *screen.Frame, spot action.Spot) Target {
	type key string
	return screen.Derive(f, key(fmt.Sprint(spot)), func() Target {
		t := Target{Frame: FingerprintOf(f), box: spot.Box, window: windowHash(f), evidence: spot.Evidence,
			anchored: spot.Anchors.Given || len(spot.Anchors.Boxes) > 0, whole: spot.Anchors.All, source: f}
		clean, inner := t.Frame.clean(f), t.Frame.inner()
		for _, box := range append(Areas{spot.Box}, spot.Anchors.Boxes...) {
			box = box.Intersect(inner)
			t.parts = append(t.parts, part{tileOf(clean, box), tileOf(clean, coreOf(f, box))})
		}
		l := layoutOf(clean, t.Frame)
		if !spot.Center().In(l.area) {
			return t
		}
		box := spot.Box.Intersect(l.area)
		twins := l.twins(box)
		for _, twin := range twins {
			t.peers = t.peers.Union(l.band(twin, nil)).Union(l.band(box, nil))
		}
		if spot.Evidence == action.ByLabel && !t.whole {
			t.around, t.panels = l.surroundings(box, twins), knownPanelEdges(f, l.area)
			t.around.unique = len(search{Target: t, f: f, clean: clean}.identical()) == 1
		}
		return t
	})
}

// Box is where the target was on its own frame.
func (t Target) Box() image.Rectangle { return t.box }

// instance is the part of a title such as "PopupWindow:5f3a9c1" that differs each time.
var instance = regexp.MustCompile(`[:@][0-9a-f]{4,8}$`)

func windowHash(f *screen.Frame) uint32 { return nameHash(instance.ReplaceAllString(f.Window, "")) }

func centre(box image.Rectangle) image.Point { return action.Spot{Box: box}.Center() }
