// Package looptest helps tests that run an agent in real time.
package looptest

import (
	"time"

	"droidscene/loop"
)

// Brisk suits a simulated phone that answers at once. Tests of waiting itself run in virtual time, at the shipped limits.
var Brisk = loop.Patience{
	Still: 20 * time.Millisecond, Hold: 60 * time.Millisecond, Reaction: 300 * time.Millisecond,
	Settle: time.Second, Motion: time.Second, Grace: 400 * time.Millisecond,
}
