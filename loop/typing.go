package loop

import (
	"context"
	"errors"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/screen"
)

// typeText carries out Input and ClearInput.
func (r *run) typeText(ctx context.Context, m *move) error {
	call, mode := m.call, m.call.Text("mode")
	typing := adb.Typing{
		// With no target, text is added at the focus unless replacing was asked for by name.
		Clear:      call.Name() == action.ClearInput || mode == "clear" || mode == "replace" && (call.Has("locate") || call.Has("mode")),
		Delay:      call.Duration("keyboardTypeDelay"),
		Sequential: call.Text("inputStrategy") == "sequential",
		Bulk:       call.Text("inputStrategy") == "bulk",
	}
	if mode != "clear" {
		typing.Text, typing.Secret = r.secrets.reveal(call.Text("value"), nil)
	}
	if call.Has("autoDismissKeyboard") {
		typing.KeepKeyboard = new(!call.Flag("autoDismissKeyboard"))
	}
	field := m.spots["locate"].Box
	if call.Has("locate") {
		typing.At = new(m.touch("locate"))
		typing.Focused = func(ctx context.Context) (bool, error) { return r.fieldChanged(ctx, m) }
		r.ahead.edited(field)
	}
	if typing.Secret && m.frame != nil && !m.frame.Black() {
		r.eye.typed = &typedSecret{before: m.frame, field: field, values: r.secrets.valuesIn(call.Text("value"))}
	}
	return r.dev.Type(ctx, typing)
}

// fieldChanged reports whether a tapped field looks different from before the tap.
func (r *run) fieldChanged(ctx context.Context, m *move) (bool, error) {
	f, err := r.dev.Capture(ctx)
	if errors.Is(err, adb.ErrSecure) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return len(screen.Changes(m.frame, r.eye.masks.apply(f), m.spots["locate"].Box)) > 0, nil
}
