package sim

import (
	"context"
	"io"
	"time"

	"droidscene/sim/internal/shell"
)

// around runs one program, as far as the hooks allow.
func (p *Phone) around(ctx context.Context, c *shell.Call, program shell.Program) int {
	return p.hookedOutput(ctx, &p.hooks, c.String(), c.Stdout, c.Stderr, func(stdout, stderr io.Writer) int {
		c.Stdout, c.Stderr = stdout, stderr
		return program(ctx, c)
	})
}

// hookedOutput is hooked for a command with output and an exit status.
func (p *Phone) hookedOutput(ctx context.Context, hooks *[]func(string) Fault, command string, stdout, stderr io.Writer, run func(stdout, stderr io.Writer) int) (status int) {
	fault := p.hooked(ctx, hooks, command, func(silent bool) {
		status = run(either(silent, io.Discard, stdout), either(silent, io.Discard, stderr))
	})
	if fault.replaces() {
		_, _ = io.WriteString(stdout, fault.Stdout)
		_, _ = io.WriteString(stderr, fault.Stderr)
		return fault.Exit
	}
	return status
}

func (f Fault) replaces() bool { return f.Stdout != "" || f.Stderr != "" || f.Exit != 0 }

// hooked asks the hooks about a command, and runs it with the first fault that they give.
// A command whose answer is to be lost is told to be silent.
func (p *Phone) hooked(ctx context.Context, hooks *[]func(string) Fault, command string, run func(silent bool)) Fault {
	var fault Fault
	for _, hook := range locked(&p.mu, func() []func(string) Fault { return *hooks }) {
		f := hook(command)
		if f.After != nil {
			defer f.After()
		}
		if fault.Delay == 0 && !fault.Hang && !fault.replaces() && !fault.DropBefore && !fault.DropAfter {
			fault = f
		}
	}
	if fault.Hang {
		<-ctx.Done()
	}
	if pause(ctx, fault.Delay) != nil || p.thawed(ctx) != nil {
		return Fault{}
	}
	if !fault.DropBefore && !fault.replaces() {
		run(fault.DropAfter)
	}
	if fault.DropBefore || fault.DropAfter {
		l := linkOf(ctx)
		if fault.DropBefore || fault.Kill {
			l.noHangup.Store(false)
		}
		if fault.Away > 0 {
			p.Unplug()
			time.AfterFunc(fault.Away, p.Replug)
		}
		l.drop()
	}
	return fault
}
