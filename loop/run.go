package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/event"
	"droidscene/screen"
)

// A run is one step in progress, and the record that it leaves.
type run struct {
	*Agent
	next     []action.Call
	record   event.Step
	began    time.Time
	waitEnds time.Time // of an aiWaitFor, which a replay must not outlast
	inPopup  bool
	cleared  int // pop-ups cleared so far
}

func newRun(a *Agent, step Step) *run {
	step.Place.Source = a.Redact(step.Place.Source)
	info := event.StepInfo{
		Index: a.steps, Task: a.Redact(step.Task), Name: step.Call.Name(), Place: step.Place,
		Label: a.Redact(cmp.Or(step.Label, step.Call.String())),
	}
	return &run{Agent: a, next: step.Next, record: event.Step{StepInfo: info}, began: time.Now()}
}

var errNoModel = errors.New("this step needs a model, and none is set up: set MIDSCENE_MODEL_NAME, _BASE_URL, _API_KEY and _FAMILY")

// do runs a call of any kind.
func (r *run) do(ctx context.Context, call action.Call) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.models == nil && call.NeedsModel() {
		return nil, errNoModel
	}
	for _, q := range r.questionsOf(call) {
		// "The screen does not show ${TOKEN}" would always be true.
		if named := r.secrets.named(q.words()); len(named) > 0 {
			return nil, fmt.Errorf("the model is never told the value of the secret %s, so it cannot look for it: use assertVisible, assertNotVisible or tapOn", named[0])
		}
	}
	switch call.Name() {
	case action.Act:
		return r.pursue(ctx, call)
	case action.Assert:
		return r.assert(ctx, call, r.judge)
	case action.AssertToast:
		return r.assert(ctx, call, r.judgeMoments)
	case action.WaitFor:
		return nil, r.waitFor(ctx, call)
	case action.Query, action.Boolean, action.NumberQuery, action.String:
		answer, err := r.judge(ctx, call)
		return answer.Value, err
	case action.Locate:
		return r.locate(ctx, call)
	case action.TapOn:
		return nil, r.tapOn(ctx, call)
	case action.AssertVisible, action.AssertNotVisible:
		return nil, r.assertView(ctx, call)
	case action.IsVisible:
		return r.isVisible(ctx, call)
	case action.Record:
		return nil, r.photograph(ctx, call)
	}
	return r.act(ctx, call)
}

func (r *run) photograph(ctx context.Context, call action.Call) error {
	s, err := r.eye.look(ctx)
	if err != nil {
		return err
	}
	r.saw(s.frame)
	if call.Has("content") {
		r.note("%s", call.Text("content"))
	}
	return nil
}

// saw records the frame that the step judged or first acted on.
func (r *run) saw(f *screen.Frame) {
	if r.record.Before == "" && !r.inPopup {
		r.record.Before = r.album.keep(f)
	}
}

func (r *run) note(format string, args ...any) {
	if text := r.Redact(fmt.Sprintf(format, args...)); !slices.Contains(r.record.Notes, text) {
		r.record.Notes = append(r.record.Notes, text)
	}
}

func (r *run) hit() { r.record.Replay.Hits++ }

func (r *run) miss(why string) {
	r.record.Replay.Misses++
	r.record.Replay.Why = cmp.Or(r.record.Replay.Why, why)
}

// timed adds the time from now until its result is called to one part of the step's cost.
func timed(part *event.Millis) func() {
	began := time.Now()
	return func() { *part += event.Millis(time.Since(began)) }
}

func (r *run) paid(calls []event.Exchange) {
	for _, call := range calls {
		call.Reply, call.Reasoning, call.Error = r.Redact(call.Reply), r.Redact(call.Reasoning), r.Redact(call.Error)
		r.record.Calls = append(r.record.Calls, call)
		r.record.Cost.Add(costOf(call))
		if took := call.Took.Duration(); call.Error == "" && !call.Shared {
			r.thinking = min(took, (cmp.Or(r.thinking, took)+took)/2)
		}
	}
}

func costOf(call event.Exchange) event.Cost {
	if call.Shared {
		return event.Cost{}
	}
	return event.Cost{Calls: 1, InputTokens: call.InputTokens, OutputTokens: call.OutputTokens}
}

// finish emits the step's record and returns its result, with no secret in either.
func (r *run) finish(value any, err error) (any, error) {
	step := &r.record
	step.Status = event.Passed
	if err != nil {
		if cause := causeOf(err); r.eye.pending() && r.ineffective != "" && cause.Status() == event.Failed && cause != event.CauseStep {
			err = fmt.Errorf("%w (the screen has not changed since %s)", err, r.ineffective)
		}
		err = &StepError{Place: step.Place, Err: err, redact: r.Redact}
		step.Failure = Describe(err)
		step.Status = step.Failure.Cause.Status()
		r.next = nil
		if s := r.eye.scene; s != nil && r.eye.typed == nil {
			step.After = r.album.keep(s.frame)
		}
	}
	if len(r.next) == 0 {
		r.eye.camera.stop()
	}
	r.paid(r.ahead.dropExcept(r.questionsOf(r.next...)))
	step.Value, step.Thought = r.secrets.redactValue(value), r.Redact(step.Thought)

	cost := &step.Cost
	cost.Total = event.Millis(time.Since(r.began))
	cost.Waiting = cost.Total - cost.Model - cost.Device
	cost.Hits, cost.Misses = step.Replay.Hits, step.Replay.Misses
	r.cost.Add(*cost)
	r.options.Events.Emit(&event.StepEnded{Step: *step})
	return step.Value, err
}

// contextFor returns the background that the model gets with a call.
func (a *Agent) contextFor(call action.Call) string {
	text := call.Text("context")
	for _, key := range slices.Concat(call.Def.Aliases, []string{call.Name(), "default"}) {
		text = cmp.Or(text, a.options.Contexts[key])
	}
	return text
}
