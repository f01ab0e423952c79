package event

import (
	"encoding/json"
	"fmt"
	"time"
)

// A Place is a position in a scenario file.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Source string `json:"source,omitempty"` // the step's lines as written, before variables are replaced
	// CalledFrom lists the runFlow steps that led here, innermost first: "login.yaml:4:5, checkout.yaml:9:5".
	CalledFrom string `json:"called_from,omitempty"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// StepInfo describes a step before it runs.
type StepInfo struct {
	Index int    `json:"index"` // from 1 within the attempt, in the order run
	Task  string `json:"task,omitempty"`
	Name  string `json:"name"`  // action.Def.Name
	Label string `json:"label"` // for people: "aiTap the Sign in button"
	Place Place  `json:"place,omitzero"`
}

// A Step is the record of one step.
type Step struct {
	StepInfo
	Status  Status     `json:"status"`
	Failure *Failure   `json:"failure,omitempty"`
	Value   any        `json:"value,omitempty"`
	Thought string     `json:"thought,omitempty"` // the model's reason for its answer, or its claim that a goal is met
	Before  string     `json:"before,omitempty"`  // the frame that was judged, or first acted on
	After   string     `json:"after,omitempty"`   // the frame once the last action had settled, or at the failure
	Moves   []Move     `json:"moves,omitempty"`
	Calls   []Exchange `json:"calls,omitempty"`
	Replay  Replay     `json:"replay,omitzero"`
	Notes   []string   `json:"notes,omitempty"` // pop-ups handled, a screen that never settled, and the like
	Cost    Cost       `json:"cost"`
}

// A Move is one action on the device: a simple step has one, a goal has many.
type Move struct {
	Name     string         `json:"name"` // action.Def.Name
	Args     map[string]any `json:"args,omitempty"`
	Label    string         `json:"label"`
	Thought  string         `json:"thought,omitempty"`
	Before   string         `json:"before,omitempty"` // frame ids
	After    string         `json:"after,omitempty"`
	Boxes    [][4]int       `json:"boxes,omitempty"`   // targets on Before: left, top, right, bottom, inclusive
	Strokes  [][4]int       `json:"strokes,omitempty"` // each finger's path on Before: x, y to x, y; a tap's ends are equal
	Replayed bool           `json:"replayed,omitempty"`
	Why      string         `json:"why,omitempty"` // why it was not replayed, if the cache was tried
}

// An Exchange is one request to a model.
type Exchange struct {
	Kind         string `json:"kind"` // locate, section, query or plan
	Model        string `json:"model"`
	Reply        string `json:"reply,omitempty"`
	Reasoning    string `json:"reasoning,omitempty"`
	Error        string `json:"error,omitempty"`
	InputTokens  int    `json:"input_tokens,omitempty"`
	CachedTokens int    `json:"cached_tokens,omitempty"` // those of InputTokens that came from the provider's cache
	OutputTokens int    `json:"output_tokens,omitempty"`
	Took         Millis `json:"ms"`
	Shared       bool   `json:"shared,omitempty"`    // an identical call answered it, at no cost
	Unused       bool   `json:"unused,omitempty"`    // asked ahead, about a screen that then changed
	Cancelled    bool   `json:"cancelled,omitempty"` // stopped before its reply, which was no longer needed
}

// Replay says how much of a step came from the cache. It is zero for a step that needs no model.
type Replay struct {
	Hits   int    `json:"hits,omitempty"`   // answers taken from the cache; each round of a goal is one
	Misses int    `json:"misses,omitempty"` // answers that the model had to give
	Why    string `json:"why,omitempty"`    // the reason for the first miss

	Answers    int `json:"answers,omitempty"`     // the model's answers in this step
	NoEvidence int `json:"no_evidence,omitempty"` // those of them that came without evidence or anchors, and so replay less often
}

// Cost is what a step, an attempt or a run used. Model, Device and Waiting split Total.
type Cost struct {
	Total        Millis `json:"ms"`
	Model        Millis `json:"model_ms"`
	Device       Millis `json:"device_ms"`
	Waiting      Millis `json:"waiting_ms"`
	Sleep        Millis `json:"sleep_ms,omitempty"` // the time in sleep steps, which the three above include
	Calls        int    `json:"calls"`
	InputTokens  int    `json:"input_tokens"`
	CachedTokens int    `json:"cached_tokens,omitempty"`
	OutputTokens int    `json:"output_tokens"`
	Hits         int    `json:"replay_hits"`
	Misses       int    `json:"replay_misses"`
}

// Add adds other to c.
func (c *Cost) Add(other Cost) {
	c.Total += other.Total
	c.Model += other.Model
	c.Device += other.Device
	c.Waiting += other.Waiting
	c.Sleep += other.Sleep
	c.Calls += other.Calls
	c.InputTokens += other.InputTokens
	c.CachedTokens += other.CachedTokens
	c.OutputTokens += other.OutputTokens
	c.Hits += other.Hits
	c.Misses += other.Misses
}

// Millis is a duration that JSON holds as whole milliseconds.
type Millis time.Duration

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) }

// MarshalJSON writes a number.
func (m Millis) MarshalJSON() ([]byte, error) { return json.Marshal(m.Duration().Milliseconds()) }

// UnmarshalJSON reads a number.
func (m *Millis) UnmarshalJSON(data []byte) error {
	var n int64
	err := json.Unmarshal(data, &n)
	*m = Millis(time.Duration(n) * time.Millisecond)
	return err
}
