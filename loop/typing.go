package loop

import (
	"context"
	"errors"
	"time"

	"droidscene/adb"
	"droidscene/internal/gesture"
	"droidscene/internal/match"
	"droidscene/screen"
)

func (c *commands) clearText(ctx context.Context, m *move) error {
	return c.edit(ctx, m, adb.Typing{Clear: true})
}

func (c *commands) typeText(ctx context.Context, m *move) error {
	call, mode := m.call, m.call.Text("mode")
	if mode == "clear" {
		return c.clearText(ctx, m)
	}
	typing := adb.Typing{
		// With no target, text is added at the focus unless replacing was asked for by name.
		Clear:      mode == "replace" && (call.Has("locate") || call.Has("mode")),
		Append:     mode == "typeOnly" && call.Has("locate"),
		Delay:      call.Duration("keyboardTypeDelay"),
		Sequential: call.Text("inputStrategy") == "sequential",
		Bulk:       call.Text("inputStrategy") == "bulk",
	}
	typing.Text, typing.Secret = c.secrets.Reveal(call.Text("value"), nil)
	return c.edit(ctx, m, typing)
}

// edit sends typing to the move's field, or to the one that has the focus.
func (c *commands) edit(ctx context.Context, m *move, typing adb.Typing) error {
	if m.call.Has("autoDismissKeyboard") {
		typing.KeepKeyboard = new(!m.call.Flag("autoDismissKeyboard"))
	}
	if m.call.Has("locate") {
		typing.At = new(m.touch("locate"))
		typing.Focused = c.caretIn(m)
	}
	typing.Note = func(note string) { c.log.Note("%s", note) }
	if typing.Secret {
		c.masks.Typing(m.at.Raw, m.at.Box(), c.secrets.In(m.call.Text("value")))
		typing.InPassword = c.masks.InPassword
	} else {
		c.masks.TypingPlain(m.at.Raw, m.at.Box(), typing.Text)
	}
	return c.dev.Type(ctx, typing)
}

// caretMarginDP is how far outside a field's box its caret may be, since a model may box only the hint.
const caretMarginDP = 8

// caretIn makes a test, one capture at a time, of whether a caret blinks in the move's field.
// Any other change there, such as a ripple, would also come from a field that takes no focus.
func (c *commands) caretIn(m *move) func(context.Context) (bool, error) {
	previous := m.at.Raw
	field := m.at.Box().Inset(-previous.Px(caretMarginDP))
	return func(ctx context.Context) (bool, error) {
		f, err := c.dev.Capture(ctx)
		if err != nil {
			return false, err
		}
		caret, blinked := match.Caret(previous, f)
		blinked = blinked && gesture.Middle(caret).In(field) && !match.Changes(previous, f).Overlaps(m.at.Box())
		previous = f
		return blinked, nil
	}
}

// focus taps the target of a key press, and lets it react. One that already has the focus will not.
func (c *commands) focus(ctx context.Context, m *move) error {
	if err := c.tap(ctx, m); err != nil {
		return err
	}
	for deadline := time.Now().Add(c.hold); time.Now().Before(deadline); {
		if changed, err := c.fieldChanged(ctx, m); changed || err != nil {
			return err
		}
	}
	return nil
}

// fieldChanged reports whether a tapped field looks different from before the tap.
func (c *commands) fieldChanged(ctx context.Context, m *move) (bool, error) {
	f, err := c.dev.Capture(ctx)
	if errors.Is(err, adb.ErrBlack) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return len(screen.Changes(m.at.Raw, f, m.at.Box())) > 0, nil
}
