package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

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
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		first := time.Now()
		cancel()
		for range signals {
			if time.Since(first) > signalEcho {
				os.Exit(suite.ExitInterrupted)
			}
		}
	}()
	return ctx
}
