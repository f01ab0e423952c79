package loop

import (
	"context"
	"errors"
	"time"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/clock"
)

// waitFor asks about each new scene until a statement is true of one.
func (r *run) waitFor(ctx context.Context, call action.Call) error {
	timeout, interval := call.Duration("timeout"), call.Duration("checkIntervalMs")
	deadline := time.Now().Add(timeout)
	r.waitEnds = deadline
	defer func() { r.waitEnds = time.Time{} }()
	for asks := 1; ; asks++ {
		asked := time.Now()
		read, err := r.read(ctx, call)
		if errors.Is(err, adb.ErrSecure) && asked.Before(deadline) {
			continue
		}
		if err != nil {
			return err
		}
		if read.Value == true {
			r.conclude(read)
			return nil
		}
		r.paid(r.ahead.dropExcept(nil))
		again, err := r.clearPopups(ctx, call)
		if err == nil && !again && asked.Before(deadline) {
			again, err = r.awaitNews(ctx, read.scene, asked, min(interval, time.Duration(asks-1)*r.options.Patience.Hold), interval, deadline)
		}
		if err != nil {
			return err
		}
		if !again {
			r.conclude(read)
			return &TimeoutError{What: "“" + call.Prompt("prompt").Text + "”", After: timeout, Reason: read.Thought}
		}
	}
}

// awaitNews reports whether there is something new to ask about by the deadline:
// another scene after at least pause, or a restless one after interval.
func (r *run) awaitNews(ctx context.Context, s *scene, asked time.Time, pause, interval time.Duration, deadline time.Time) (bool, error) {
	if err := clock.Sleep(ctx, min(time.Until(asked.Add(pause)), time.Until(deadline))); err != nil {
		return false, err
	}
	if next := asked.Add(interval); s.restless && next.Before(deadline) {
		deadline = next
	}
	changed, err := r.eye.awaitChange(ctx, s, deadline)
	return changed || s.restless, err
}
