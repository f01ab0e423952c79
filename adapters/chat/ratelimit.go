package chat

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"droidscene/internal/clock"
)

// A limit by the minute ends at a moment that we cannot know, so the pauses stay short.
const longestRatePause = 8 * time.Second

// A rateLimit pauses all the callers of one server together, and holds the time that they may wait in all.
type rateLimit struct {
	mu          sync.Mutex
	first, last time.Time // the refusals since the last reply; zero if there are none
	until       time.Time // no call starts before this
	pause       time.Duration
	reported    bool
}

// wait returns once calls may start.
func (l *rateLimit) wait(ctx context.Context) error {
	for {
		l.mu.Lock()
		left := time.Until(l.until)
		l.mu.Unlock()
		if left <= 0 {
			return nil
		}
		if err := clock.Sleep(ctx, spread(left)); err != nil {
			return err
		}
	}
}

// spread keeps a farm's devices from all coming back at once.
func spread(pause time.Duration) time.Duration { return pause + rand.N(min(pause/4, time.Second)+1) }

// refused starts a pause, and reports whether there is time left for another try.
// The call was first refused at since: it has no more time for itself than all have together.
func (l *rateLimit) refused(e Endpoint, asked time.Duration, since time.Time) (again bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.first.IsZero() || now.After(l.until) && now.Sub(l.last) > e.RateLimitWait {
		l.first, l.pause = now, 0
	}
	l.last = now
	left := e.RateLimitWait - max(now.Sub(l.first), now.Sub(since))
	if left <= 0 || asked > left {
		return false
	}
	// Calls that were under way when the pause began do not lengthen it.
	if !now.Before(l.until) {
		l.pause = min(max(2*l.pause, e.RetryInterval, time.Millisecond), longestRatePause)
		l.until = now.Add(min(l.pause, left))
	}
	if end := now.Add(asked); end.After(l.until) {
		l.until = end
	}
	return true
}

// answered gives the callers their whole time back.
func (l *rateLimit) answered() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.first = time.Time{}
}

// firstReport is true once.
func (l *rateLimit) firstReport() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := !l.reported
	l.reported = true
	return first
}
