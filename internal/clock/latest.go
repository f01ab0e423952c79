package clock

import (
	"slices"
	"time"
)

// Latest returns the last of some moments.
func Latest(moments ...time.Time) time.Time { return slices.MaxFunc(moments, time.Time.Compare) }
