package goal

import (
	"errors"
	"fmt"
	"image"

	"droidscene/action"
	"droidscene/internal/match"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/screen"
)

const (
	maxRepeats = 3 // of one move on one screen
	maxIdle    = 6 // moves in a row that change nothing
)

// ErrStuck reports a planner that was getting nowhere, and went on after it was told so.
var ErrStuck = errors.New("stuck")

// A stuckDetector notices a planner that is getting nowhere: it repeats a move
// on a screen that it has been on before, or nothing that it does has an effect.
type stuckDetector struct {
	tried   []attempt
	repeats int           // how often the last move has now been made
	idle    int           // moves since the screen last changed
	frame   *screen.Frame // of the last move
	visits  int           // counts the changes
}

type attempt struct {
	what   string
	at     image.Rectangle
	screen match.Fingerprint
	visit  int
}

// admit fails a move that would go on with what the model has been warned of.
func (d *stuckDetector) admit(call action.Call, at target.Located, w *watch.Watcher) error {
	// A screen can change while the planner sleeps or thinks, too. A progress figure counts while it only waits.
	waits := call.Def.Effect == action.NoEffect
	if d.frame != nil && (w.ChangedShare(d.frame, at.Raw) > 0 || waits && !match.Same(d.frame, at.Raw)) {
		d.idle, d.visits = 0, d.visits+1
	}
	if d.idle >= maxIdle {
		return fmt.Errorf("%w: %d actions in a row left the screen as it was", ErrStuck, d.idle)
	}
	if d.frame, d.repeats = at.Raw, 1; waits {
		return nil
	}
	// The words for a target vary from one reply to the next, and so do the edges of its box.
	args, spot := call.PlainArgs(), action.Spot{}
	for _, name := range call.Targets() {
		delete(args, name)
		spot = at.Spots[name]
	}
	now := attempt{fmt.Sprint(call.Name(), args), spot.Box, match.FingerprintOf(at.Shown), d.visits}
	for _, before := range d.tried {
		sameScreen := before.visit == now.visit || before.screen.Check(at.Shown) == nil
		if sameScreen && before.what == now.what && (now.at.Empty() || spot.Center().In(before.at)) {
			d.repeats++
		}
	}
	if d.repeats > maxRepeats {
		return fmt.Errorf("%w: the model keeps choosing %s on the same screen", ErrStuck, call)
	}
	d.tried = append(d.tried, now)
	return nil
}

// assess returns a warning for the model, if the move that it has just made calls for one.
func (d *stuckDetector) assess(call action.Call, hadEffect bool, w *watch.Watcher) string {
	switch {
	case hadEffect:
		d.idle = 0
	case call.Def.Effect != action.NoEffect || len(w.Animated()) == 0:
		d.idle++
	}
	if d.repeats < maxRepeats-1 && d.idle < maxIdle/2 {
		return ""
	}
	return "You are getting nowhere: this has been tried on this screen before, or has no effect. Do something different, or give up and say why."
}
