package format1

import (
	"image"
	"regexp"

	"droidscene/action"
	"droidscene/screen"
)

// A Patch finds a target again: on the same frame and, if the target is known
// by its label, on a changed one. The zero Patch finds nothing.
type Patch struct {
	Frame  Print  `json:"frame"`
	Window uint32 `json:"window,omitempty"` // a hash of the focused window's title
	Box    [4]int `json:"box"`              // left, top, right, bottom
	Band   *band  `json:"band,omitempty"`   // nil if the target needs the same frame

	source *screen.Frame // not stored
}

// PatchOf describes the target at spot. The patch keeps f alive, unlike its copy in a Book.
func PatchOf(f *screen.Frame, spot action.Spot) Patch {
	box := spot.Box
	p := Patch{Frame: PrintOf(f), Window: windowHash(f), Box: [4]int{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y}, source: f}
	if spot.Evidence == action.ByLabel && spot.Center().In(f.Bounds()) {
		p.Band = bandOf(f, scanOf(f, p.Frame.area), spot)
	}
	return p
}

// instance is the part of a title such as "PopupWindow:5f3a9c1" that differs each time.
var instance = regexp.MustCompile(`[:@][0-9a-f]{4,8}$`)

func windowHash(f *screen.Frame) uint32 { return nameHash(instance.ReplaceAllString(f.Window, "")) }

// Find returns the target's box on f, or the reason for the miss.
//
// edited are the boxes of fields that were typed into since the patch was made.
// An unmoved target's surroundings, but never its own row, may differ there.
// That takes the first frame's pixels, so a patch from a Book ignores edited.
func (p Patch) Find(f *screen.Frame, edited ...image.Rectangle) (image.Rectangle, error) {
	box := image.Rect(p.Box[0], p.Box[1], p.Box[2], p.Box[3])
	shift, err := p.shift(f, box, edited)
	if err != nil {
		return image.Rectangle{}, err
	}
	// A box may stick out of the frame, but must not be clipped: that would move its centre.
	return box.Add(image.Pt(0, shift)), nil
}

// shift says how far down the target has moved.
func (p Patch) shift(f *screen.Frame, box image.Rectangle, edited []image.Rectangle) (int, error) {
	if err := p.Frame.checkSetting(f); err != nil {
		return 0, err
	}
	centre := action.Spot{Box: box}.Center()
	switch {
	case !agree(p.Window, windowHash(f)):
		return 0, missWindow
	case !centre.In(p.Frame.area):
		// A print says nothing about the system bars.
		return 0, missInBars
	case p.Frame.Matches(f) || p.source != nil && Same(p.source, f):
		return 0, nil
	case p.Band == nil:
		return 0, missUnlabelled
	case p.Frame.activity == 0 || f.Activity == "":
		return 0, missNoActivity
	case p.Window != windowHash(f):
		return 0, missWindow
	}
	s := scanOf(f, p.Frame.area)
	shift, err := p.Band.find(f, s)
	if err != nil && p.source != nil && len(edited) > 0 && p.Band.survives(p.source, f, s, box, edited) {
		shift, err = 0, nil
	}
	switch centre.Y += shift; {
	case err != nil:
		return 0, err
	case centre.In(f.Keyboard):
		return 0, missKeyboard
	case !centre.In(f.App):
		return 0, missInBars
	case hasNewPanel(f, s, p.Band.Edges):
		return 0, missPanel
	}
	return shift, nil
}
