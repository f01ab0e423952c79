package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"droidscene/action"
	"droidscene/adapters/chat"
	"droidscene/event"
	"droidscene/screen"
)

var (
	// ErrUnavailable marks an outage, a rejected key or a refused request: nothing was learnt about the app.
	ErrUnavailable = chat.ErrUnavailable
	// ErrBudget marks a call that was not made because the run has reached a cap.
	ErrBudget = chat.ErrBudget
	// ErrCannotPlan means that a goal was given to a model that only locates.
	ErrCannotPlan = errors.New("the model cannot plan")
	// ErrNotConfigured means that no model is named at all.
	ErrNotConfigured = errors.New("no model is set up")
)

type (
	// A Gate is shared by all the Models of a run. It limits and counts their
	// calls, and lets identical ones share a request.
	Gate = chat.Gate
	// Limits are a Gate's. Zero means no limit.
	Limits = chat.Limits
)

// NewGate makes the gate for one run.
func NewGate(limits Limits) *Gate { return chat.NewGate(limits) }

// A Request is what every question to a model has in common.
type Request struct {
	Frame     *screen.Frame
	Context   string               // background from the user
	Shrink    float64              // divides the frame's size; 0 chooses by its density, and 1 sends every pixel
	Unshared  bool                 // never take the answer of an identical call that other Models are making
	OnCall    func(event.Exchange) // hears of every HTTP attempt, failed and cancelled ones too; may be nil
	OnWarning func(string)         // may be nil
}

func (r Request) warn(format string, args ...any) {
	if r.OnWarning != nil {
		r.OnWarning(fmt.Sprintf(format, args...))
	}
}

// A NotFoundError reports that the model could not see Target.
type NotFoundError struct{ Target, Reason string }

func (e *NotFoundError) Error() string {
	if e.Reason == "" {
		return fmt.Sprintf("%q is not on the screen", e.Target)
	}
	return fmt.Sprintf("%q is not on the screen: %s", e.Target, e.Reason)
}

// A ReplyError reports that a model answered, but never in a form that could be used.
type ReplyError struct {
	Model string
	Reply string // the last one, as it came
	Tries int
	Err   error // what was wrong with it
}

func (e *ReplyError) Error() string {
	return fmt.Sprintf("%s gave no usable reply (tries: %d): %v; it last said %.200q", e.Model, e.Tries, e.Err, e.Reply)
}

func (e *ReplyError) Unwrap() error { return e.Err }

// A QueryType is the type of an Answer's value.
type QueryType int

const (
	Statement QueryType = iota // bool: does the statement hold?
	Boolean                    // bool
	Number                     // float64, or json.Number if it has more than 15 digits
	String                     // string
	Data                       // any JSON; its numbers are as for Number
)

// A Query is a question about a screen.
type Query struct {
	Type         QueryType
	Prompt       action.Prompt
	Fields       map[string]any // for Data, in place of the prompt's text: each field's description
	NoScreenshot bool
}

// An Answer is a model's reply to a Query.
type Answer struct {
	Value    any // of exactly the query's type
	Thought  string
	Evidence action.Evidence
	Anchors  action.Anchors // if given, All or at least one box
}

// A Goal is what a planner is to reach.
type Goal struct {
	Prompt     action.Prompt
	Actions    action.Set // exactly those on offer
	Fast       bool       // the planner writes no thought and no log
	DeepThink  bool
	DeepLocate bool
}

// A Planning is the conversation about one goal.
type Planning interface {
	// Next asks what to do on the request's frame. A call that fails or is
	// cancelled leaves the conversation as it was.
	Next(ctx context.Context, r Request, p Progress) (Decision, error)
	// Discard takes back the last round, Progress and all, when its decision will not be acted on.
	Discard()
}

// Progress is what has happened since the last round.
type Progress struct {
	Now      time.Time
	App      string   // the foreground app's name
	Feedback string   // the outcome of the last action, or a warning that nothing is moving
	Replayed []string // the logs of actions done from the cache
	Memory   []string // and what they remembered
}

// A Decision is one round's answer: Moves to make, or
// Done. With neither, the model only took a note: ask again.
type Decision struct {
	Thought, Log, Memory string
	Moves                []Move
	Done                 bool // the model has ended the task
	Failed               bool // with Done: it says that the goal was not reached
	Message              string
}

// A Move is one action of a Decision.
type Move struct {
	Call    action.Call            // distances are in dp
	Spots   map[string]action.Spot // by Target parameter; a target with none has yet to be located
	Confirm string                 // ask a person first; with a zero Call, only that
}
