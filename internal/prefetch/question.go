package prefetch

import (
	"encoding/json"
	"fmt"
	"regexp"

	"droidscene/action"
	"droidscene/adapters"
)

// A Question is one thing to ask a model about a frame: where a target is, a query, or a goal's first move.
type Question struct {
	Context  string
	Unshared bool // it must really be asked, even if an identical call has been answered
	Target   *action.Prompt
	Query    *adapters.Query
	Goal     *adapters.Goal
}

var queryTypes = map[string]adapters.QueryType{
	action.Assert: adapters.Statement, action.AssertToast: adapters.Statement, action.WaitFor: adapters.Statement,
	action.Boolean: adapters.Boolean, action.NumberQuery: adapters.Number, action.String: adapters.String, action.Query: adapters.Data,
}

// Questions lists what a call asks: its query or goal, or its targets in the table's order.
func (s Settings) Questions(call action.Call) (questions []Question) {
	q := Question{Context: s.Context(call), Unshared: call.Has("cacheable") && !call.Flag("cacheable")}
	if call.Name() == action.Act {
		effort := call.Text("effort")
		q.Goal = &adapters.Goal{
			Prompt: call.Prompt("prompt"), Actions: s.Offered, DeepLocate: call.Flag("deepLocate"),
			Fast: effort == "fast", DeepThink: effort == "deepThink" || effort == "" && call.Flag("deepThink"),
		}
		return []Question{q}
	}
	if kind, asks := queryTypes[call.Name()]; asks {
		q.Query = &adapters.Query{Type: kind, Prompt: call.Prompt("prompt"), NoScreenshot: call.Has("screenshotIncluded") && !call.Flag("screenshotIncluded")}
		if kind == adapters.Data {
			q.Query.Prompt.Text = call.Text("demand")
			q.Query.Fields, _ = call.Args["demand"].(map[string]any)
		}
		return []Question{q}
	}
	for _, name := range call.Targets() {
		target := call.Prompt(name)
		target.DeepLocate = target.DeepLocate || call.Flag("deepLocate")
		q.Target = &target
		questions = append(questions, q)
	}
	return questions
}

// Sought is what the question has the model look for on the screen. A goal may also name what is to be typed.
func (q Question) Sought() string {
	switch {
	case q.Target != nil:
		return q.Target.Text
	case q.Query != nil:
		return fmt.Sprint(q.Query.Prompt.Text, q.Query.Fields)
	}
	return ""
}

var condition = regexp.MustCompile(`(?i)\b(if|in case)\b|如果|若`)

// Conditional guesses at a goal that mostly has nothing to do, such as "if there is a pop-up, close it".
func (q Question) Conditional() bool {
	return q.Goal != nil && condition.MatchString(q.Goal.Prompt.Text)
}

func (q Question) id() string {
	parts := []any{q.Context, q.Unshared, q.Target, q.Query}
	if g := q.Goal; g != nil {
		parts = append(parts, g.Prompt, g.DeepThink, g.DeepLocate, g.Fast)
	}
	id, _ := json.Marshal(parts)
	return string(id)
}
