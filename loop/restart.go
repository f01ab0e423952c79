package loop

import (
	"context"
	"strings"

	"droidscene/action"
)

// launching makes the handler of a launch, which may stop the app first.
func launching(act *actor, device *commands) performFunc {
	return func(ctx context.Context, m *move) error {
		if m.call.Flag("restart") {
			app, _, _ := strings.Cut(m.call.Text("uri"), "/")
			stop, err := action.New(action.Terminate, action.Args{"uri": app})
			if err == nil {
				err = act.deliver(ctx, &move{call: stop}, device.terminate)
			}
			if err != nil {
				return err
			}
		}
		return act.deliver(ctx, m, device.launch)
	}
}
