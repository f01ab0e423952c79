package loop

import (
	"context"
	"errors"
	"slices"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// A move is one action being carried out.
type move struct {
	aim
	call   action.Call
	record event.Move
	last   bool // the step ends with it, so the next steps are about its result

	value   any
	changed bool
}

// unseen lists the actions that work without a look at the screen.
var unseen = []string{
	action.Sleep, action.Launch, action.Terminate, action.RunAdbShell, action.Install, action.ClearData, action.Grant, action.Push,
}

// immediate lists the actions whose effect, if they have one, shows at once.
var immediate = []string{action.Input, action.ClearInput, action.CursorMove, action.Scroll}

// inexact lists the actions that never leave quite the same screen twice.
var inexact = []string{action.Scroll, action.Swipe, action.Pinch, action.PullGesture, action.DragAndDrop}

// act runs a step that is a single action.
func (r *run) act(ctx context.Context, call action.Call) (any, error) {
	m := &move{call: call, last: true}
	var key string
	var entry *replay.Entry
	var err error
	if len(call.Targets()) > 0 {
		m.aim, key, entry, err = r.find(ctx, call)
	} else if m.aim, err = r.glance(ctx, call); err == nil && (m.frame != nil || call.Name() == action.Launch) && !slices.Contains(inexact, call.Name()) {
		key = r.keyOf(call, m.frame)
		entry = r.recordedEffect(key, m)
	}
	if err != nil {
		return nil, err
	}
	memory, storable := r.memorable(call, m.aim)
	if err := r.perform(ctx, m); err != nil {
		return m.value, err
	}
	switch {
	case entry != nil && !r.outdated(m):
		r.memory.use(entry)
	case entry != nil:
		r.memory.record(key, &replay.Entry{Moves: []replay.Move{r.withEffect(*m.recorded, m)}})
	case storable:
		r.memory.record(key, &replay.Entry{Moves: []replay.Move{r.withEffect(memory, m)}})
	}
	return m.value, nil
}

// glance aims an action that has no target. It can do without a frame if the screen is secure.
func (r *run) glance(ctx context.Context, call action.Call) (aim, error) {
	if slices.Contains(unseen, call.Name()) {
		return aim{}, nil
	}
	s, err := r.eye.look(ctx)
	if err != nil {
		if errors.Is(err, adb.ErrSecure) && !slices.Contains(inexact, call.Name()) {
			err = nil
		}
		return aim{}, err
	}
	return aim{scene: s, frame: s.frame}, nil
}

// recordedEffect finds what an action with no target did last time. That can only shorten the wait for its effect.
func (r *run) recordedEffect(key string, m *move) *replay.Entry {
	entries, _ := r.memory.entries(key)
	for _, entry := range entries {
		if len(entry.Moves) == 1 && (m.frame == nil || entry.Moves[0].Frame.Check(m.frame) == nil) {
			r.memory.spend(entry)
			m.recorded = &entry.Moves[0]
			return entry
		}
	}
	return nil
}

// outdated reports whether a recorded move, made on the same frame, now leads somewhere else.
func (r *run) outdated(m *move) bool {
	s := r.eye.scene
	return s != nil && !s.restless && !slices.Contains(inexact, m.call.Name()) &&
		(m.frame == nil || m.recorded.Frame.Check(m.frame) == nil) && !r.eye.shows(m.recorded.After)
}

func (r *run) withEffect(recorded replay.Move, m *move) replay.Move {
	recorded.Changed, recorded.After = m.changed, match.Fingerprint{}
	if s := r.eye.scene; s != nil {
		recorded.After = match.FingerprintOf(s.frame)
	}
	return recorded
}

// perform sends an aimed move to the device and waits for its effect.
func (r *run) perform(ctx context.Context, m *move) error {
	thought := m.record.Thought
	m.record = r.describeMove(m.call, m.aim)
	m.record.Thought = r.Redact(thought)
	defer func() { r.record.Moves = append(r.record.Moves, m.record) }()
	if m.call.Name() == action.Sleep {
		return clock.Sleep(ctx, m.call.Duration("timeMs"))
	}
	if m.frame != nil {
		r.saw(m.frame)
		r.crashes.actedIn(m.frame)
	}
	if m.last && !m.replayed && m.frame != nil {
		r.askAhead(ctx, m.frame, &m.call)
	}
	if m.call.Name() == action.Scroll && m.call.Text("scrollType") != "singleAction" {
		return r.scrollToEnd(ctx, m)
	}
	return r.deliver(ctx, m, r.send)
}

// deliver runs one batch of device commands and waits until the screen has settled.
func (r *run) deliver(ctx context.Context, m *move, send func(context.Context, *move) error) error {
	r.eye.camera.stop()
	stop := timed(&r.record.Cost.Device)
	sendErr := send(ctx, m)
	stop()
	r.eye.didAct()
	r.ineffective = ""
	// Whether a touch or key got through a dropped link shows on the screen, but half a text would look the same.
	doubtful := errors.Is(sendErr, adb.ErrMaybeDelivered) && m.frame != nil && m.call.Name() != action.Input
	if sendErr != nil && !doubtful {
		return sendErr
	}
	if err := clock.Sleep(ctx, r.options.WaitAfterAction); err != nil {
		return err
	}
	if slices.Contains(unseen, m.call.Name()) && m.call.Name() != action.Launch && r.eye.typed == nil {
		r.eye.untracked = true
		return nil // the next step that looks will wait for the screen
	}

	x := expectation{before: m.frame, reaction: r.options.Patience.Reaction, recorded: m.recorded}
	if slices.Contains(immediate, m.call.Name()) {
		x.reaction = r.options.Patience.Hold
	}
	if m.call.Name() == action.Launch {
		x.before = nil // an app that is already in front stays as it is
	}
	// In an app with ripples, a small change is rarely the result, so one lost guess is enough.
	if m.last && r.eye.typed == nil && r.ahead.wasted == 0 && r.ahead.affords(1) {
		x.likely = func(f *screen.Frame) { r.askAhead(ctx, f, nil) }
	}
	var err error
	if m.changed, err = r.eye.settle(ctx, x); err != nil {
		return err
	}
	if s := r.eye.scene; s != nil {
		m.record.After = r.album.keep(s.frame)
		r.record.After = m.record.After
		if s.restless {
			r.note("part of the screen never stopped moving")
		}
	}
	switch {
	case doubtful && !m.changed:
		return sendErr
	case doubtful:
		r.note("the link dropped during the action; the screen changed, so it was not sent again")
	case !m.changed && m.frame != nil && !slices.Contains(immediate, m.call.Name()):
		r.ineffective = m.call.String()
		r.note("the screen did not change after %s", m.call)
	}
	return nil
}

func (r *run) describeMove(call action.Call, at aim) event.Move {
	record := event.Move{Name: call.Name(), Label: r.Redact(call.String()), Before: r.album.keep(at.frame), Replayed: at.replayed}
	record.Args, _ = r.secrets.redactValue(plainArgs(call)).(map[string]any)
	for _, name := range call.Targets() {
		box := at.spots[name].Box
		record.Boxes = append(record.Boxes, [4]int{box.Min.X, box.Min.Y, box.Max.X - 1, box.Max.Y - 1})
	}
	return record
}

// plainArgs returns a call's arguments with each prompt as its words alone.
func plainArgs(call action.Call) map[string]any {
	args := map[string]any{}
	for name, value := range call.Args {
		if prompt, ok := value.(action.Prompt); ok {
			value = prompt.Text
		}
		args[name] = value
	}
	return args
}
