// Package report turns a run's events into everything that people and CI read:
// the terminal, a JSON stream, the run's record, HTML, JUnit, GitHub's
// annotations and the result files. Start with Open.
package report

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"

	"droidscene/event"
	"droidscene/internal/report/ci"
	"droidscene/internal/report/terminal"
	"droidscene/internal/report/text"
)

// Options choose a run's outputs. Each is off when its field is zero.
type Options struct {
	Terminal io.Writer // lines for people, with live progress if it is a terminal
	JSON     io.Writer // the events, one a line
	RunDir   string    // holds report/, output/ and log/; without it no file is written
	Summary  string    // the summary's name, relative to RunDir/output; empty for the default
	JUnit    string    // the JUnit file's path
	// Getenv is asked for MIDSCENE_REPORT_TAG_NAME, MIDSCENE_REPORT_QUIET, NO_COLOR, TERM, CI and GITHUB_….
	Getenv func(string) string
}

func (o Options) isSet(name string) bool {
	value := strings.ToLower(o.Getenv(name))
	return value == "1" || value == "true"
}

// Files are the paths of what a run wrote; empty for what it did not.
type Files struct{ Report, Summary, Record, JUnit string }

// A Reporter writes the outputs of one run.
type Reporter struct {
	options  Options
	printer  *terminal.Printer
	disk     *disk // nil without a run directory
	screen   *eventQueue
	files    *eventQueue
	jsonErr  error
	question sync.Mutex

	mu     sync.Mutex // gives all outputs the same order of events
	closed bool
	close  func() (Files, error)
}

// Open prepares the outputs, and fails now if one of them cannot be written.
func Open(o Options) (*Reporter, error) {
	if o.Getenv == nil {
		o.Getenv = func(string) string { return "" }
	}
	r := &Reporter{options: o, printer: terminal.New(cmp.Or(o.Terminal, io.Discard), o.Getenv)}
	r.close = sync.OnceValues(r.finish)
	if o.RunDir != "" {
		var err error
		if r.disk, err = openDisk(o, func(warning string) {
			r.printer.Handle(event.Event{Body: &event.Notice{Warning: true, Text: warning}})
		}); err != nil {
			return nil, err
		}
		r.files = startQueue(diskBacklog, r.disk.handle, r.disk.flush)
	}
	r.screen = startQueue(screenBacklog, r.show, func() {})
	return r, nil
}

// Sink receives the run's events. It only queues them, so writing costs the run no time.
func (r *Reporter) Sink() event.Sink { return r.receive }

func (r *Reporter) receive(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	if r.files != nil {
		r.files.add(e)
	}
	if frame, ok := e.Body.(*event.Frame); ok {
		bare := *frame
		bare.JPEG = nil // a slow reader must not pin pictures in memory
		e.Body = &bare
	}
	r.screen.add(e)
}

func (r *Reporter) show(e event.Event) {
	if reached, ok := e.Body.(chan struct{}); ok {
		close(reached)
		return
	}
	if r.options.JSON != nil {
		r.jsonErr = cmp.Or(r.jsonErr, terminal.WriteJSON(r.options.JSON, e))
	}
	r.printer.Handle(e)
	if ended, ok := e.Body.(*event.JobEnded); ok && r.options.isSet("GITHUB_ACTIONS") {
		r.printer.Print(ci.Annotations(&ended.Result, r.options.Getenv("GITHUB_WORKSPACE"))...)
	}
}

// Suspend gives the terminal to ask, as for a question to a person. Earlier
// lines come out first, later ones are held back, and questions take turns.
func (r *Reporter) Suspend(ask func()) {
	r.question.Lock()
	defer r.question.Unlock()
	reached := make(chan struct{})
	r.mu.Lock()
	if r.closed {
		close(reached)
	} else {
		r.screen.add(event.Event{Body: reached})
	}
	r.mu.Unlock()
	<-reached
	r.printer.Suspend(ask)
}

// Close finishes every output and prints the report's path. Call it after
// RunEnded. An error means that some output is missing or incomplete.
func (r *Reporter) Close() (Files, error) { return r.close() }

func (r *Reporter) finish() (files Files, err error) {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	// Files come first: they must not wait for a terminal that nobody reads.
	var announce []string
	if r.disk != nil {
		r.files.drain()
		files, announce, err = r.disk.close()
	}
	r.screen.drain()
	if !r.options.isSet("MIDSCENE_REPORT_QUIET") {
		for _, path := range announce {
			r.printer.Print(text.Clean("Report: " + path))
		}
	}
	if r.disk != nil && r.disk.large {
		r.printer.Print(text.Clean(r.options.RunDir + ` holds more than 1 GB. "droidscene clean --older-than 30d" removes old records and reports.`))
	}
	r.printer.Close()
	return files, errors.Join(err, r.jsonErr)
}
