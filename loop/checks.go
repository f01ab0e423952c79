package loop

import (
	"context"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/prefetch"
	"droidscene/internal/steplog"
	"droidscene/internal/verdict"
	"droidscene/internal/watch"
)

// A checker runs the steps that judge or read the screen. Each is a rule for the judge, and a way to word the answer.
type checker struct {
	judge    verdict.Judge
	calls    *prefetch.Prefetcher
	watcher  *watch.Watcher
	log      *steplog.Log
	patience Patience

	asked   map[string]bool // since the last action
	actedAt time.Time
}

// moveOnIfPolling makes a question that has been asked since the last action one about the present screen.
func (c *checker) moveOnIfPolling(call action.Call) {
	if acted := c.watcher.ActedAt(); c.asked == nil || !acted.Equal(c.actedAt) {
		c.asked, c.actedAt = map[string]bool{}, acted
	}
	if c.asked[call.String()] {
		c.watcher.Advance(time.Now())
	}
	c.asked[call.String()] = true
}

// ask has a call judged, by the model unless the rule has another source.
func (c *checker) ask(ctx context.Context, call action.Call, rule verdict.Rule) (adapters.Answer, error) {
	if rule.Source == nil {
		rule.Source = c.calls.Query
	}
	if c.log.InPopupRule && !call.Def.Asserts { // a pop-up rule's condition
		rule.Kind = verdict.Present
	}
	return c.judge.Judge(ctx, call, rule)
}

// until is the rule for an assertion that may take until a deadline to come true. Its own timeout beats that.
func (c *checker) until(call action.Call, deadline time.Time) verdict.Rule {
	rule := verdict.Rule{Kind: verdict.Assertion, Deadline: deadline, Interval: c.patience.Reaction, Popups: true}
	if call.Has("timeout") {
		rule.Deadline, rule.Strict = c.watcher.From().Add(call.Duration("timeout")), true
	}
	return rule
}

func (c *checker) query(ctx context.Context, call action.Call) (any, error) {
	answer, err := c.ask(ctx, call, verdict.Rule{Kind: verdict.Query})
	return answer.Value, err
}

func (c *checker) condition(ctx context.Context, call action.Call) (any, error) {
	answer, err := c.ask(ctx, call, verdict.Rule{Kind: verdict.Query, Popups: true})
	return answer.Value, err
}

func (c *checker) assert(ctx context.Context, call action.Call) (any, error) {
	if verdict.DeniesError(call) { // an error that goes away by itself, as a snackbar does, was still an error
		return c.result(ctx, call, c.until(call, c.watcher.WatchEnds()))
	}
	return c.result(ctx, call, c.until(call, c.watcher.RetryEnds()))
}

func (c *checker) assertToast(ctx context.Context, call action.Call) (any, error) {
	return c.result(ctx, call, verdict.Rule{Kind: verdict.AnyMoment, Deadline: c.watcher.RetryEnds(), Interval: c.patience.Hold})
}

func (c *checker) result(ctx context.Context, call action.Call, rule verdict.Rule) (any, error) {
	answer, err := c.ask(ctx, call, rule)
	if err != nil {
		return nil, err
	}
	result := map[string]any{"pass": answer.Value == true, "thought": answer.Thought}
	if answer.Value == true {
		return result, nil
	}
	err = &AssertionError{Statement: call.Prompt("prompt").Text, Reason: answer.Thought, Message: call.Text("errorMessage")}
	result["message"] = err.Error()
	return result, err
}

func (c *checker) waitFor(ctx context.Context, call action.Call) (any, error) {
	timeout := call.Duration("timeout")
	rule := c.until(call, c.watcher.From().Add(timeout))
	rule.Interval = call.Duration("checkIntervalMs")
	answer, err := c.ask(ctx, call, rule)
	if err == nil && answer.Value != true {
		err = &timeoutError{what: "“" + call.Prompt("prompt").Text + "”", after: timeout, reason: answer.Thought}
	}
	return nil, err
}
