// Package format1 matches frames to what cache format 1 stored.
package format1

// A Miss is the reason why an answer is not reused, in words for users.
type Miss string

func (m Miss) Error() string { return string(m) }

const (
	missEmpty      Miss = "no screen was recorded"
	missGeometry   Miss = "the screen has another size or density"
	missBars       Miss = "the system bars have moved"
	missFormat     Miss = "the screen was captured in another format"
	missActivity   Miss = "another activity is in front"
	missWindow     Miss = "another window has the focus"
	missChanged    Miss = "the screen has changed"
	missUnlabelled Miss = "the screen has changed, and the target is not known by a label of its own"
	missNoActivity Miss = "the screen has changed, and the device did not say which activity is in front"
	missLossy      Miss = "the screen has changed, and JPEG captures are too inexact to follow a target"
	missRow        Miss = "the target's row has changed, is covered or is gone"
	missContext    Miss = "what is around the target has changed"
	missHeading    Miss = "the top of the screen has changed"
	missAlike      Miss = "a look-alike of the target has appeared"
	missKeyboard   Miss = "the keyboard covers the target"
	missInBars     Miss = "the target is in a system bar"
	missPanel      Miss = "a menu, dialog or other panel has appeared"
)
