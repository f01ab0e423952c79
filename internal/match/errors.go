package match

import "errors"

// The reasons for a miss, in words for users.
var (
	errChanged = errors.New("the screen has changed")
	errAnchor  = errors.New("what the answer rests on has changed")
)
