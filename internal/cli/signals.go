package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"droidscene/internal/suite"
)

// Wrappers such as timeout and npm pass on a signal that the process group has
// had already. One that comes this soon after the first is the same request.
const signalEcho = 300 * time.Millisecond

// interruptible returns a context that the first Ctrl-C, SIGTERM or hang-up
// cancels, so that results are written and phones restored. The second exits at once.
func interruptible() context.Context {
	// A reader that has gone, as with "| head", must not end the process half-way either.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cancel(stopped{<-signals})
		first := time.Now()
		for range signals {
			if time.Since(first) > signalEcho {
				restoreTerminal()
				os.Exit(suite.ExitInterrupted)
			}
		}
	}()
	return ctx
}

// stopped is context.Canceled, in words for people.
type stopped struct{ signal os.Signal }

func (s stopped) Error() string {
	if s.signal == os.Interrupt {
		return "stopped by Ctrl-C"
	}
	return "stopped by a signal (" + s.signal.String() + ")"
}

func (stopped) Unwrap() error { return context.Canceled }

// restoreTerminal undoes what the live display has had no time to.
func restoreTerminal() {
	for _, out := range []*os.File{os.Stdout, os.Stderr} {
		if term.IsTerminal(int(out.Fd())) {
			fmt.Fprintln(out, ansi.ShowCursor+ansi.ResetModeBracketedPaste)
			return
		}
	}
}
