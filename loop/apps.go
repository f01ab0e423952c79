package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/clip"
)

// manageApps carries out the actions that do not go through the screen.
func (r *run) manageApps(ctx context.Context, call action.Call) (any, error) {
	text := func(name string) string {
		revealed, _ := r.secrets.reveal(call.Text(name), nil)
		return revealed
	}
	switch call.Name() {
	case action.Launch:
		pkg, err := r.dev.Launch(ctx, text("uri"))
		r.crashes.launched(pkg)
		return nil, err
	case action.Terminate:
		return nil, r.dev.Terminate(ctx, text("uri"))
	case action.ClearData:
		return nil, r.dev.ClearData(ctx, text("app"))
	case action.Grant:
		return nil, r.dev.Grant(ctx, text("app"), call.List("permissions"))
	case action.Install:
		return nil, r.dev.Install(ctx, call.List("apk"), call.Flag("grantAll"))
	case action.Push:
		return nil, r.dev.Push(ctx, call.Text("from"), text("to"))
	case action.RunAdbShell:
		return r.shell(ctx, call)
	}
	return nil, fmt.Errorf("the step %q is not one of this agent's: add it to Options.Custom", call.Name())
}

func (r *run) shell(ctx context.Context, call action.Call) (any, error) {
	command, secret := r.secrets.reveal(call.Text("command"), adb.Quote)
	if secret && strings.Contains(command, "input ") { // it types the secret into the field that has the focus
		if s, err := r.eye.look(ctx); err == nil {
			r.eye.typed = &typedSecret{before: s.frame, values: r.secrets.valuesIn(call.Text("command"))}
		}
	}
	limited := ctx
	timeout := call.Duration("timeout")
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	out, err := r.dev.Shell(limited, command)
	complaint := cut(r.Redact(strings.TrimSpace(out.Stderr)))
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil && !errors.Is(err, adb.ErrUnreachable):
		return nil, &TimeoutError{What: "the command to end", After: timeout}
	case err != nil:
		return nil, err
	case out.Exit != 0 && complaint == "":
		return nil, errors.New(withReason(fmt.Sprint("the command exited with status ", out.Exit), cut(r.Redact(strings.TrimSpace(out.Stdout)))))
	case out.Exit != 0:
		return nil, fmt.Errorf("the command exited with status %d: %s", out.Exit, complaint)
	case complaint != "":
		return nil, fmt.Errorf("the command wrote to stderr (add 2>&1 if that is harmless): %s", complaint)
	}
	return out.Stdout, nil
}

// cut shortens a command's output for a message or a model.
func cut(text string) string { return clip.Bytes(text, 500) }
