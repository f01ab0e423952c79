package match

import (
	"encoding/json"
	"image"
	"slices"

	"droidscene/action"
	"droidscene/internal/match/format1"
	"droidscene/screen"
)

// A Target finds a spot again on another frame. The zero Target finds nothing.
type Target struct {
	Frame Fingerprint

	old    format1.Patch
	spot   action.Spot
	source *screen.Frame // not stored
}

// TargetOf describes the target at spot. The result keeps f alive, unlike its copy in a cache.
func TargetOf(f *screen.Frame, spot action.Spot) Target {
	return Target{FingerprintOf(f), format1.PatchOf(f, spot), spot, f}
}

// Find returns the target's box on f, or the reason for the miss.
func (t Target) Find(f *screen.Frame, live Areas) (image.Rectangle, error) {
	if t.source != nil && t.source.Window == f.Window {
		changes := Changes(t.source, f)
		touched := changes.Overlaps(t.spot.Box) || slices.ContainsFunc(t.spot.Anchors.Boxes, changes.Overlaps)
		if !touched && within(changes, live) == nil {
			return t.spot.Box, nil
		}
	}
	return t.old.Find(f, live...)
}

// MarshalJSON implements [json.Marshaler].
func (t Target) MarshalJSON() ([]byte, error) { return json.Marshal(t.old) }

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Target) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &t.old)
	t.Frame = Fingerprint{old: t.old.Frame}
	return err
}
