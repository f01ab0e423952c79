package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/term"

	"droidscene/event"
	"droidscene/internal/report"
	"droidscene/internal/script"
)

// A person is whoever sits at the terminal. A model may ask them to approve a tap or to take over, and a run may pause for them.
type person struct {
	keyboard io.Reader
	screen   io.Writer

	asking *semaphore.Weighted // devices ask one at a time
	listen sync.Once
	lines  chan string
}

// personAt returns nil unless both ends are terminals: a pipe's "yes" approves nothing.
func personAt(keyboard, screen *os.File) *person {
	if !term.IsTerminal(int(keyboard.Fd())) || !term.IsTerminal(int(screen.Fd())) {
		return nil
	}
	return newPerson(keyboard, screen)
}

func newPerson(keyboard io.Reader, screen io.Writer) *person {
	return &person{keyboard: keyboard, screen: screen, asking: semaphore.NewWeighted(1), lines: make(chan string, 1)}
}

// confirm returns the function that the agent asks through, or nil if there is no one.
func (p *person) confirm(reporter *report.Reporter) func(context.Context, string) error {
	if p == nil {
		return nil
	}
	return func(ctx context.Context, message string) (err error) {
		if busy := p.exclusively(ctx, reporter, func() { err = p.ask(ctx, message) }); busy != nil {
			return busy
		}
		return err
	}
}

// pause returns play.Stage.Pause.
func (p *person) pause(reporter *report.Reporter, reload func(*script.Scenario) (*script.Scenario, error)) func(context.Context, *script.Scenario, *event.Failure) *script.Scenario {
	return func(ctx context.Context, scenario *script.Scenario, failure *event.Failure) (edited *script.Scenario) {
		// It fails only after Ctrl-C, and then the failure stands.
		_ = p.exclusively(ctx, reporter, func() {
			printClean(p.screen, "\nPaused at %s. The phone is as the step left it.", cmp.Or(failure.Place.String(), scenario.Job.File))
			for edited == nil {
				answer, err := p.answer(ctx, "Edit the file and press Enter to try the step again, or type q to end the scenario: ")
				if err != nil || answer == "q" || answer == "quit" {
					return
				}
				if edited, err = reload(scenario); err != nil {
					printClean(p.screen, "%v", err)
				}
			}
			printClean(p.screen, "Going on. This run still counts as failed; run the scenario again to confirm your edit.\n")
		})
		return edited
	}
}

// exclusively gives the terminal to one device's question at a time.
func (p *person) exclusively(ctx context.Context, reporter *report.Reporter, ask func()) error {
	if err := p.asking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.asking.Release(1)
	reporter.Suspend(ask)
	return nil
}

func (p *person) ask(ctx context.Context, message string) error {
	printClean(p.screen, "\nThe model asks for you: %s", message)
	answer, err := p.answer(ctx, "Go on? [y/N] ")
	if errors.Is(err, io.EOF) || err == nil && answer != "y" && answer != "yes" {
		return errors.New("you declined: " + message)
	}
	return err
}

// answer returns the next line, trimmed and in lower case.
func (p *person) answer(ctx context.Context, prompt string) (string, error) {
	select {
	case <-p.lines: // a late answer to an earlier question
	default:
	}
	p.listen.Do(func() { go p.read() })
	fmt.Fprint(p.screen, prompt)
	select {
	case line, open := <-p.lines:
		if !open {
			return "", io.EOF
		}
		return strings.ToLower(strings.TrimSpace(line)), nil
	case <-ctx.Done():
		fmt.Fprintln(p.screen)
		return "", context.Cause(ctx)
	}
}

// read runs for the rest of the process, because a read of a terminal cannot be cancelled.
func (p *person) read() {
	defer close(p.lines)
	for scanner := bufio.NewScanner(p.keyboard); scanner.Scan(); {
		select {
		case p.lines <- scanner.Text():
		default:
		}
	}
}
