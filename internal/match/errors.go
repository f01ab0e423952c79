package match

import "errors"

// The reasons for a miss, in words for users.
var (
	errEmpty      = errors.New("no screen was recorded")
	errGeometry   = errors.New("the screen has another size or density")
	errBars       = errors.New("the system bars have moved")
	errFormat     = errors.New("the screen was captured in another format")
	errActivity   = errors.New("another activity is in front")
	errWindow     = errors.New("another window has the focus")
	errChanged    = errors.New("the screen has changed")
	errWideColour = errors.New("the screen has changed, perhaps only in its colours: the display is in Display P3")
	errAnchor     = errors.New("what the answer rests on has changed")
	errUnlabelled = errors.New("the screen has changed, and the target is not known by a label of its own")
	errNoAnchors  = errors.New("the screen has changed, and the model did not say what identifies the target")
	errNoActivity = errors.New("the screen has changed, and the device did not say which activity is in front")
	errGone       = errors.New("the target has changed, is covered or is gone")
	errContext    = errors.New("what is around the target has changed")
	errHeading    = errors.New("the top of the screen has changed")
	errAlike      = errors.New("a look-alike of the target has appeared")
	errKeyboard   = errors.New("the keyboard covers the target")
	errInBars     = errors.New("the target is in a system bar")
	errPanel      = errors.New("a menu, dialog or other panel has appeared")
)
