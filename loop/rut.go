package loop

import (
	"fmt"
	"image"

	"droidscene/action"
	"droidscene/internal/match"
)

const (
	maxRepeats = 3 // of one move on one screen
	maxIdle    = 6 // moves in a row that change nothing
)

// A rut notices a planner that is getting nowhere: it repeats a move on a
// screen that it has been on before, or nothing that it does has an effect.
type rut struct {
	tried   []attempt
	repeats int // how often the last move has now been made
	idle    int // moves since the screen last changed
	scene   *scene
	visits  int // counts the changes
}

type attempt struct {
	what   string
	at     image.Rectangle
	screen match.Fingerprint
	visit  int
}

// admit fails a move that would go on with what the model has been warned of.
func (r *rut) admit(m *move, moving *ambient) error {
	// A screen can change while the planner sleeps or thinks, too.
	if r.scene != nil && m.frame != nil && !moving.same(r.scene.frame, m.frame) {
		r.idle, r.visits = 0, r.visits+1
	}
	if r.idle >= maxIdle {
		return fmt.Errorf("%w: %d actions in a row left the screen as it was", ErrStuck, r.idle)
	}
	r.scene, r.repeats = m.scene, 1
	if m.frame == nil || m.call.Name() == action.Sleep {
		return nil
	}
	// The words for a target vary from one reply to the next, and so do the edges of its box.
	args, spot := plainArgs(m.call), action.Spot{}
	for _, name := range m.call.Targets() {
		delete(args, name)
		spot = m.spots[name]
	}
	now := attempt{fmt.Sprint(m.call.Name(), args), spot.Box, match.FingerprintOf(m.frame), r.visits}
	for _, before := range r.tried {
		sameScreen := before.visit == now.visit || before.screen.Check(m.frame) == nil
		if sameScreen && before.what == now.what && (now.at.Empty() || spot.Center().In(before.at)) {
			r.repeats++
		}
	}
	if r.repeats > maxRepeats {
		return fmt.Errorf("%w: the model keeps choosing %s on the same screen", ErrStuck, m.call)
	}
	r.tried = append(r.tried, now)
	return nil
}

// assess returns a warning for the model, if a move that it has just made calls for one.
func (r *rut) assess(m *move, restless bool) string {
	switch {
	case m.changed || m.value != nil:
		r.idle = 0
	case m.call.Name() != action.Sleep || !restless:
		r.idle++
	}
	if r.repeats < maxRepeats-1 && r.idle < maxIdle/2 {
		return ""
	}
	return "You are getting nowhere: this has been tried on this screen before, or has no effect. Do something different, or give up and say why."
}
