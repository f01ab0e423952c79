package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/event"
	"droidscene/screen"
)

// A question is one thing to ask a model about a frame: where a target is, or else a query.
type question struct {
	context string
	target  *action.Prompt
	query   adapters.Query
}

var queryTypes = map[string]adapters.QueryType{
	action.Assert: adapters.Statement, action.AssertToast: adapters.Statement, action.WaitFor: adapters.Statement,
	action.Boolean: adapters.Boolean, action.NumberQuery: adapters.Number, action.String: adapters.String, action.Query: adapters.Data,
}

// questionsOf lists what the calls ask: each one's query, or its targets in the table's order.
func (a *Agent) questionsOf(calls ...action.Call) []question {
	var questions []question
	for _, call := range calls {
		for _, name := range call.Targets() {
			target := call.Prompt(name)
			target.DeepLocate = target.DeepLocate || call.Flag("deepLocate")
			questions = append(questions, question{context: a.contextFor(call), target: &target})
		}
		if kind, asks := queryTypes[call.Name()]; asks {
			query := adapters.Query{Type: kind, Prompt: call.Prompt("prompt"), NoScreenshot: call.Has("screenshotIncluded") && !call.Flag("screenshotIncluded")}
			if kind == adapters.Data {
				query.Prompt.Text = call.Text("demand")
				query.Fields, _ = call.Args["demand"].(map[string]any)
			}
			questions = append(questions, question{context: a.contextFor(call), query: query})
		}
	}
	return questions
}

// words is what the question asks, without its background.
func (q question) words() string {
	if q.target != nil {
		return q.target.Text
	}
	return fmt.Sprint(q.query.Prompt.Text, q.query.Fields)
}

func (q question) id() string {
	id, _ := json.Marshal([]any{q.context, q.target, q.query})
	return string(id)
}

// An inquiry is a request to a model, under way or answered.
type inquiry struct {
	frame  *screen.Frame
	began  time.Time
	cancel context.CancelFunc
	done   chan struct{}

	// Set before done is closed.
	spot   action.Spot
	answer adapters.Answer
	err    error

	mu       sync.Mutex
	calls    []event.Exchange
	warnings []string

	edited []image.Rectangle // the fields typed into since it was asked
}

// inquire runs ask in the background. It may outlive the step that began it.
func (a *Agent) inquire(ctx context.Context, f *screen.Frame, background string, ask func(context.Context, adapters.Request, *inquiry) error) *inquiry {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	in := &inquiry{frame: f, began: time.Now(), cancel: cancel, done: make(chan struct{})}
	request := adapters.Request{
		Frame: f, Context: background, Shrink: a.options.Shrink,
		OnCall: func(call event.Exchange) {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.calls = append(in.calls, call)
		},
		OnWarning: func(text string) {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.warnings = append(in.warnings, text)
		},
	}
	go func() {
		defer close(in.done)
		in.err = ask(ctx, request, in)
	}()
	return in
}

func (a *Agent) ask(ctx context.Context, f *screen.Frame, q question) *inquiry {
	return a.inquire(ctx, f, q.context, func(ctx context.Context, request adapters.Request, in *inquiry) (err error) {
		if q.target != nil {
			in.spot, err = a.models.Locate(ctx, request, *q.target)
		} else {
			in.answer, err = a.models.Extract(ctx, request, q.query)
		}
		return err
	})
}

// end stops the inquiry if it is still under way, and returns the calls that it made.
func (in *inquiry) end(used bool) []event.Exchange {
	in.cancel()
	<-in.done
	in.mu.Lock()
	defer in.mu.Unlock()
	calls := slices.Clone(in.calls)
	in.calls = nil
	for i := range calls {
		calls[i].Unused = !used
	}
	return calls
}

// await waits for an answer, and watches the screen meanwhile. The model's own error is in.err.
func (r *run) await(ctx context.Context, in *inquiry) error {
	defer timed(&r.record.Cost.Model)()
	return r.eye.watchUntil(ctx, in.done, in.began.Add(r.thinking*9/10))
}

// close ends an inquiry and charges it to the step.
func (r *run) close(in *inquiry, used bool) {
	r.paid(r.ahead.account(in, used))
	for _, warning := range in.warnings {
		r.note("%s", warning)
		r.warnOnce(warning)
	}
}

// answer waits for an inquiry that is needed whatever the screen does, and returns its error.
func (r *run) answer(ctx context.Context, in *inquiry) error {
	err := r.await(ctx, in)
	r.close(in, true)
	if err != nil {
		return err
	}
	return in.err
}

func (a *Agent) warnOnce(text string) {
	if !slices.Contains(a.warned, text) {
		a.warned = append(a.warned, text)
		a.options.Events.Warn("%s", a.Redact(text))
	}
}
