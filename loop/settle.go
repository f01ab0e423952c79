package loop

import (
	"context"
	"errors"
	"time"

	"droidscene/adb"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// An expectation is what is known of an action's effect before it shows.
type expectation struct {
	before   *screen.Frame // nil if any still screen will do
	reaction time.Duration // how long the first effect may take
	recorded *replay.Move
	// likely is told of a frame that will probably turn out to be the result.
	likely func(*screen.Frame)
}

// smallChange is the share of the screen below which a change is taken to be
// complete at first sight: pages slide and fade, but a row just switches.
const smallChange = 0.15

// settle waits for the effect of the action that has just ended, and reports whether there was one.
func (e *eye) settle(ctx context.Context, x expectation) (changed bool, err error) {
	began := time.Now()
	expected := x.recorded != nil && x.recorded.Changed
	if expected {
		x.reaction *= 2
	}
	for frames := 1; ; frames++ {
		if _, err := e.see(ctx, e.paceSince(began), nil); err != nil {
			if errors.Is(err, adb.ErrSecure) {
				return x.before != nil, nil // the action worked; a step that must see will say why it cannot
			}
			return false, err
		}
		s := e.scene
		changed = x.before == nil || !e.ambient.same(x.before, s.frame)
		if changed && expected && e.shows(x.recorded.After) {
			e.accept(s)
		}
		if s.settled && (changed || s.last.Sub(began) >= x.reaction) || e.outwaited(began, frames) {
			if !changed {
				e.unmoved, e.overdue = s, expected
			}
			e.slight = x.before != nil && e.ambient.changedShare(x.before, s.frame) < smallChange
			return changed, e.placeSecret(ctx)
		}
		if x.likely != nil && x.before != nil && changed && e.ambient.changedShare(x.before, s.frame) < smallChange {
			x.likely(s.frame)
			x.likely = nil
		}
	}
}

// shows reports whether the scene is a remembered one. A caret that has been
// through JPEG matches in only one of its phases, so the newest frame is tried too.
func (e *eye) shows(remembered match.Fingerprint) bool {
	if remembered.Check(e.scene.frame) == nil {
		return true
	}
	if remembered.Check(e.newest) != nil {
		return false
	}
	e.scene.frame = e.newest
	return true
}

// pending reports whether the last action has yet to show any effect.
func (e *eye) pending() bool { return e.unmoved != nil && e.unmoved == e.scene }

// delay is how long after the last action a scene came.
func (e *eye) delay(s *scene) time.Duration {
	if e.acted.IsZero() {
		return 0
	}
	return max(0, s.first.Sub(e.acted)).Truncate(100 * time.Millisecond)
}
