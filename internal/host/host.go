// Package host carries out the runHost step.
package host

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"droidscene/action"
	"droidscene/internal/data"
	"droidscene/internal/secret"
)

const (
	largestOutput = 8 << 20
	// pipeWait is how long a process that the program left behind may hold its output open.
	pipeWait = time.Second
)

// An ExitError reports a program that failed.
type ExitError struct {
	Err    error
	Stderr string // as it came, so it may hold a secret
}

func (e *ExitError) Error() string { return "the program ended with " + e.Err.Error() }

// Run runs the program of a runHost call, with its secrets filled in. It
// returns the program's output, parsed if that is a JSON list or mapping.
func Run(ctx context.Context, call action.Call, secrets *secret.Values) (any, error) {
	var argv []string
	for _, written := range call.List("command") {
		word, _ := secrets.Reveal(written, nil)
		argv = append(argv, word)
	}
	timeout := call.Duration("timeout")
	limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf(`the program did not end within %v; raise "timeout" if it needs longer`, timeout))
	defer cancel()
	limited, stop := context.WithCancelCause(limited)
	defer stop(nil)

	stdout, stderr := output{overflow: stop}, output{overflow: stop}
	command := exec.CommandContext(limited, argv[0], argv[1:]...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, pipeWait
	stopChildrenToo(command)
	err := command.Run()
	if limited.Err() != nil {
		return nil, context.Cause(limited)
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, &ExitError{err, string(stderr.text)}
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("the program cannot be started: %w", err)
	}
	return data.Structured(stdout.text), nil
}

// An output collects text up to a limit.
type output struct {
	text     []byte
	overflow func(error)
}

func (o *output) Write(p []byte) (int, error) {
	if len(o.text)+len(p) > largestOutput {
		o.overflow(fmt.Errorf("the program wrote more than %d MiB; have it write less", largestOutput>>20))
	} else {
		o.text = append(o.text, p...)
	}
	return len(p), nil
}
