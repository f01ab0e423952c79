package eval

import (
	"image"
	"slices"

	"droidscene/action"
)

// anchorsFit reports whether a model's anchors let replay do its work: each
// labelled place has its middle in one of them, and only an absence rests on the whole screen.
func anchorsFit(got, want action.Anchors) bool {
	if !got.Given || got.All != want.All {
		return false
	}
	for _, place := range want.Boxes {
		if !slices.ContainsFunc(got.Boxes, func(box image.Rectangle) bool { return middle(place).In(box) }) {
			return false
		}
	}
	return true
}

// scoreBasis counts what an answer says that it rests on.
func (t *Tally) scoreBasis(evidence action.Evidence, got, want action.Anchors) {
	t.Answers++
	t.WithEvidence += count(evidence != "")
	t.WithAnchors += count(got.Given)
	t.AnchorsLabelled += count(want.Given)
	t.AnchorsRight += count(want.Given && anchorsFit(got, want))
}
