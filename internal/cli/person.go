package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/term"

	"droidscene/internal/report"
)

// A person is whoever sits at the terminal. A model may ask them to approve a tap or to take over.
type person struct {
	keyboard io.Reader
	screen   io.Writer

	turn   *semaphore.Weighted // devices ask one at a time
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
	return &person{keyboard: keyboard, screen: screen, turn: semaphore.NewWeighted(1), lines: make(chan string, 1)}
}

// confirm returns the function that the agent asks through, or nil if there is no one.
func (p *person) confirm(reporter *report.Reporter) func(context.Context, string) error {
	if p == nil {
		return nil
	}
	return func(ctx context.Context, message string) (err error) {
		if err := p.turn.Acquire(ctx, 1); err != nil {
			return err
		}
		defer p.turn.Release(1)
		reporter.Suspend(func() { err = p.ask(ctx, message) })
		return err
	}
}

func (p *person) ask(ctx context.Context, message string) error {
	select {
	case <-p.lines: // a late answer to an earlier question
	default:
	}
	p.listen.Do(func() { go p.read() })
	printClean(p.screen, "\nThe model asks for you: %s", message)
	fmt.Fprint(p.screen, "Go on? [y/N] ")
	select {
	case line := <-p.lines:
		if answer := strings.ToLower(strings.TrimSpace(line)); answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("you declined: " + message)
	case <-ctx.Done():
		fmt.Fprintln(p.screen)
		return context.Cause(ctx)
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
