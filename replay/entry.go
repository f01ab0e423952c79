// Package replay is the cache of a model's answers. A [Cache] holds one
// scenario's entries and keeps them in a [Store]. Each entry has fingerprints of
// the screens that justify its answer, and no pixels.
//
// docs/replay.md has the rules for reuse, and docs/cache-format.md the file format.
package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/internal/match"
)

// An Entry is one remembered answer. A verdict or query has Frame and Value. A
// simple action or a located target has one Move. A plan has Moves, and then
// Frame, Wait and Thought for its completion.
type Entry struct {
	// Scope names the setting of the run that recorded the entry: the models,
	// and the phone's model and release. A run prunes only entries of the scopes
	// and screen geometries that it used or recorded. Make it a part of the key
	// too, so that no run uses the entries of another scope.
	Scope   string            `json:"scope,omitempty"`
	Frame   match.Fingerprint `json:"frame,omitzero"`
	Anchors action.Anchors    `json:"anchors,omitzero"` // what Value rests on
	Live    match.Areas       `json:"live,omitempty"`   // the parts of Frame that differed between runs
	Agreed  bool              `json:"agreed,omitempty"` // two runs gave this Value
	Value   json.RawMessage   `json:"value,omitempty"`
	Thought string            `json:"thought,omitempty"`
	Wait    time.Duration     `json:"wait,omitempty"` // how long after the previous action Frame came
	Moves   []Move            `json:"moves,omitempty"`
}

// A Move is one remembered action.
type Move struct {
	Name      string                  `json:"name,omitempty"`
	Args      map[string]any          `json:"args,omitempty"` // read back as JSON's types; a number too long for a float64 is a json.Number
	Log       string                  `json:"log,omitempty"`
	Memory    string                  `json:"memory,omitempty"`
	Frame     match.Fingerprint       `json:"frame,omitzero"`      // the frame that it was decided on
	Live      match.Areas             `json:"live,omitempty"`      // the parts of Frame that differed between runs
	Targets   map[string]match.Target `json:"targets,omitempty"`   // by Target parameter
	Wait      time.Duration           `json:"wait,omitempty"`      // how long after the previous action Frame came
	Tapped    time.Duration           `json:"tapped,omitempty"`    // how long after the previous action the recording made this one
	Pace      time.Duration           `json:"pace,omitempty"`      // the least time from the previous action to this one
	Changed   bool                    `json:"changed,omitempty"`   // whether it changed the screen
	After     match.Fingerprint       `json:"after,omitzero"`      // the frame that it led to
	AfterLive match.Areas             `json:"afterLive,omitempty"` // the parts of After that differed between runs
}

// geometry describes the screen that the entry was recorded on.
func (e *Entry) geometry() string {
	frames := []match.Fingerprint{e.Frame}
	for _, m := range e.Moves {
		frames = append(frames, m.Frame)
		for _, name := range slices.Sorted(maps.Keys(m.Targets)) {
			frames = append(frames, m.Targets[name].Frame)
		}
	}
	for _, p := range frames {
		if !p.IsZero() {
			return p.Geometry()
		}
	}
	return ""
}

// Key condenses everything that a question depends on. The parts cannot be read back from it.
func Key(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}

var (
	errClock      = errors.New("the answer depends on the date or time")
	errStatusBar  = errors.New("the answer depends on the status bar")
	errNoEvidence = errors.New("the model did not say what its answer rests on")
)

// StorableAnswer returns nil if a verdict or query with this evidence may be stored, or else why not.
func StorableAnswer(e action.Evidence) error {
	switch e {
	case action.ByApp:
		return nil
	case action.ByClock:
		return errClock
	case action.ByStatusBar:
		return errStatusBar
	}
	return errNoEvidence
}

// StorableTarget returns nil if a target with this evidence may be stored, or else why not.
func StorableTarget(e action.Evidence) error {
	if e == action.ByClock || e == action.ByStatusBar {
		return StorableAnswer(e)
	}
	return nil
}
