package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"droidscene/adb"
	"droidscene/internal/clip"
)

// text is an argument with its secrets' values put in.
func (c *commands) text(m *move, name string) string {
	revealed, _ := c.secrets.Reveal(m.call.Text(name), nil)
	return revealed
}

func (c *commands) launch(ctx context.Context, m *move) error {
	c.sending(ctx, m.call.Text("uri"))
	c.masks.Launched()
	pkg, err := c.dev.Launch(ctx, c.text(m, "uri"))
	c.crashes.Launched(pkg)
	return err
}

func (c *commands) terminate(ctx context.Context, m *move) error {
	return c.dev.Terminate(ctx, c.text(m, "uri"))
}

func (c *commands) clearData(ctx context.Context, m *move) error {
	return c.dev.ClearData(ctx, c.text(m, "app"))
}

func (c *commands) grant(ctx context.Context, m *move) error {
	return c.dev.Grant(ctx, c.text(m, "app"), m.call.List("permissions"))
}

func (c *commands) install(ctx context.Context, m *move) error {
	return c.dev.Install(ctx, m.call.List("apk"), m.call.Flag("grantAll"))
}

func (c *commands) push(ctx context.Context, m *move) error {
	return c.dev.Push(ctx, m.call.Text("from"), c.text(m, "to"))
}

func (c *commands) shell(ctx context.Context, m *move) error {
	command, _ := c.secrets.Reveal(m.call.Text("command"), adb.Quote)
	c.sending(ctx, m.call.Text("command"))
	limited, timeout := ctx, m.call.Duration("timeout")
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	out, err := c.dev.Shell(limited, command)
	complaint := cut(c.redactor.Text(strings.TrimSpace(out.Stderr)))
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil && !errors.Is(err, adb.ErrUnreachable):
		return &timeoutError{what: "the command to end", after: timeout}
	case err != nil:
		return err
	case out.Exit != 0 && complaint == "":
		return errors.New(withReason(fmt.Sprint("the command exited with status ", out.Exit), cut(c.redactor.Text(strings.TrimSpace(out.Stdout)))))
	case out.Exit != 0:
		return fmt.Errorf("the command exited with status %d: %s", out.Exit, complaint)
	case complaint != "":
		return fmt.Errorf("the command wrote to stderr (add 2>&1 if that is harmless): %s", complaint)
	}
	m.value = out.Stdout
	return nil
}

// cut shortens a command's output for a message.
func cut(text string) string { return clip.Bytes(text, 500) }
