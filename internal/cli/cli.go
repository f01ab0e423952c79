// Package cli is droidscene's command line: it reads flags and settings, and
// wires the other packages together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/internal/env"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	"droidscene/loop"
)

// An exit is an error that chooses its exit status. Any other error means bad usage.
type exit struct {
	status int
	err    error // nil if the output has already said why
}

func (e exit) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func (e exit) Unwrap() error { return e.err }

// A system is the terminal and the environment that commands run in.
type system struct {
	person         *person // nil if no one can be asked
	stdout, stderr io.Writer
	getenv         func(string) string
	simulated      bool // the phones and the model are the simulator's

	// Limits on waiting. Zero means the usual ones; tests have shorter.
	patience loop.Patience
	grace    time.Duration
}

// Main runs the command line, given without the program's name, and returns the exit status.
func Main(args []string) int { return thisProcess().main(args) }

func thisProcess() *system {
	return &system{person: personAt(os.Stdin, os.Stderr), stdout: os.Stdout, stderr: os.Stderr, getenv: env.Getenv}
}

func (s *system) main(args []string) int {
	ctx := interruptible()
	app := s.app()
	ordered, err := commandFirst(app.Commands, args)
	if err = errors.Join(err, s.joinSimulator()); err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, ordered...))
	}
	if len(args) == 0 {
		return suite.ExitUsage // a script whose list of files came out empty must not pass
	}
	return s.finish(ctx, err)
}

func (s *system) app() *cli.App {
	return &cli.App{
		Name: "droidscene", HelpName: "droidscene", Version: versionLine(),
		Usage:     "run scenarios, written in plain words, on Android devices",
		UsageText: "droidscene [run] [flags] PATH...\ndroidscene COMMAND [flags] [arguments]",
		Description: `Start with "droidscene demo", which needs no phone and no model.` + "\n" +
			"Exit status: 0 passed, 1 failed, 2 bad usage or file, 3 device or model out of reach, 130 interrupted.",
		Commands: s.commands(),
		Writer:   s.stdout, ErrWriter: s.stderr,
		DisableSliceFlagSeparator: true, // globs have commas
		ExitErrHandler:            func(*cli.Context, error) {},
	}
}

// finish prints a command's error and returns the exit status.
func (s *system) finish(ctx context.Context, err error) int {
	if err == nil {
		return suite.ExitPassed
	}
	chosen, ok := errors.AsType[exit](err)
	if !ok {
		chosen = exit{suite.ExitUsage, err}
	}
	if ctx.Err() != nil {
		chosen.status = suite.ExitInterrupted
	}
	_, hasPlaces := errors.AsType[script.Problems](err)
	switch {
	case chosen.err == nil:
	case chosen.status == suite.ExitInterrupted && errors.Is(err, context.Canceled):
		s.printErr("droidscene: interrupted")
	case hasPlaces: // editors and CI read file:line:column at the start of a line
		s.printErr("%v", err)
	default:
		s.printErr("droidscene: %v", err)
	}
	return chosen.status
}

// printOut prints a line of a command's output.
func (s *system) printOut(format string, args ...any) { printClean(s.stdout, format, args...) }

// printErr prints a line that is not the output: a warning, an error or progress.
func (s *system) printErr(format string, args ...any) { printClean(s.stderr, format, args...) }

func printClean(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, text.Clean(fmt.Sprintf(format, args...)))
}

func (s *system) warn(problems script.Problems) {
	for _, p := range problems {
		p.Message = "warning: " + p.Message
		s.printErr("%s", p)
	}
}

// withFlags reads the command line before it calls run.
func withFlags(run cli.ActionFunc) cli.ActionFunc {
	return func(words *cli.Context) error {
		c, err := parseFlags(words)
		switch {
		case c.Bool("help"):
			return cli.ShowCommandHelp(words.Lineage()[1], c.Command.Name)
		case err == nil && c.Command.ArgsUsage == "" && c.NArg() > 0:
			return fmt.Errorf("%s takes no arguments, but got %q", c.Command.Name, c.Args().First())
		case err == nil:
			return run(c)
		case c.Command.OnUsageError != nil:
			return c.Command.OnUsageError(c, err, true)
		}
		return err
	}
}
