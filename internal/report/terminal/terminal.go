// Package terminal prints a run for people: a line for each step, and on a
// real terminal the live state of each device beneath those lines.
package terminal

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"droidscene/event"
)

// A Printer writes events as lines. It is safe for concurrent use.
type Printer struct {
	mu        sync.Mutex
	out       io.Writer
	colour    bool
	animate   bool
	lines     formatter
	progress  *progress
	live      *live // nil unless it is on the screen
	suspended bool
	held      []string
}

// New returns a Printer that animates and colours only if out is a terminal.
func New(out io.Writer, getenv func(string) string) *Printer {
	file, isFile := out.(*os.File)
	capable := isFile && term.IsTerminal(int(file.Fd())) && getenv("TERM") != "dumb"
	return &Printer{
		out:      out,
		colour:   capable && getenv("NO_COLOR") == "",
		animate:  capable && getenv("CI") == "",
		lines:    newFormatter(),
		progress: &progress{},
	}
}

// Handle prints what there is to say about e. It is an event.Sink.
func (p *Printer) Handle(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.animate {
		p.progress.note(e)
		p.showProgress()
	}
	p.print(p.lines.format(e))
}

// Print prints lines as they are, so they must be clean.
func (p *Printer) Print(lines ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(lines)
}

// Suspend clears the live display and holds lines back until ask returns.
// The caller sees to it that only one question is asked at a time.
func (p *Printer) Suspend(ask func()) {
	p.mu.Lock()
	p.suspended = true
	p.hideProgress()
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.suspended = false
		p.showProgress()
		p.release()
	}()
	ask()
}

// Close removes the live display, and prints what an unanswered question held back.
func (p *Printer) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.suspended, p.animate = false, false
	p.hideProgress()
	p.release()
}

func (p *Printer) release() {
	p.print(p.held)
	p.held = nil
}

func (p *Printer) showProgress() {
	if p.animate && p.live == nil && !p.suspended && p.progress.begun() {
		p.live = startLive(p.out, p.progress, p.colour)
	}
}

func (p *Printer) hideProgress() {
	if p.live != nil {
		p.live.stop()
		p.live = nil
	}
}

func (p *Printer) print(lines []string) {
	if p.suspended {
		p.held = append(p.held, lines...)
		return
	}
	var plain strings.Builder
	for _, line := range lines {
		if !p.colour {
			line = ansi.Strip(line)
		}
		if p.live == nil || !p.live.println(line) {
			plain.WriteString(line + "\n")
		}
	}
	if plain.Len() > 0 {
		// A reader that has gone away is no reason to stop a run or lose its files.
		_, _ = io.WriteString(p.out, plain.String())
	}
}
