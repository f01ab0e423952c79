// Package replay remembers a model's answers together with the pixels that
// justify them, and says whether a later frame still does.
//
// A [Print] recognises a whole frame, and a [Patch] finds a target again. A
// [Book] holds one scenario's entries and keeps them in a [Store]. Only hashes
// of pixels are stored. Whatever is in doubt is a miss: a miss costs a model
// call, while a wrong hit costs a wrong tap or a false pass.
//
// docs/replay.md has the rules and the file format.
package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"droidscene/action"
)

// An Entry is one remembered answer. A verdict or query has Frame and Value. A
// simple action or a located target has one Move. A plan has Moves, and then
// Frame, Wait and Thought for its completion.
type Entry struct {
	// Scope names the setting of the run that recorded the entry: the models,
	// and the phone's model and release. A run prunes only entries of the scopes
	// and screen geometries that it used or recorded. Make it a part of the key
	// too, so that no run uses the entries of another scope.
	Scope   string          `json:"scope,omitempty"`
	Frame   Print           `json:"frame,omitzero"`
	Value   json.RawMessage `json:"value,omitempty"`
	Thought string          `json:"thought,omitempty"`
	Wait    time.Duration   `json:"wait,omitempty"` // how long after the previous action Frame came
	Moves   []Move          `json:"moves,omitempty"`
}

// A Move is one remembered action.
type Move struct {
	Name    string           `json:"name,omitempty"`
	Args    map[string]any   `json:"args,omitempty"` // read back as JSON's types
	Log     string           `json:"log,omitempty"`
	Memory  string           `json:"memory,omitempty"`
	Frame   Print            `json:"frame,omitzero"`    // the frame that it was decided on
	Patches map[string]Patch `json:"patches,omitempty"` // by Target parameter
	Wait    time.Duration    `json:"wait,omitempty"`    // how long after the previous action Frame came
	Changed bool             `json:"changed,omitempty"` // whether it changed the screen
	After   Print            `json:"after,omitzero"`    // the frame that it led to
}

// geometry describes the screen that the entry was recorded on.
func (e *Entry) geometry() string {
	prints := []Print{e.Frame}
	for _, m := range e.Moves {
		prints = append(prints, m.Frame)
		for _, name := range sortedKeys(m.Patches) {
			prints = append(prints, m.Patches[name].Frame)
		}
	}
	for _, p := range prints {
		if !p.IsZero() {
			return p.geometry()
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

// A Miss is the reason why an answer is not reused, in words for users.
type Miss string

func (m Miss) Error() string { return string(m) }

const (
	missClock      Miss = "the answer depends on the date or time"
	missStatusBar  Miss = "the answer depends on the status bar"
	missNoEvidence Miss = "the model did not say what its answer rests on"
	missEmpty      Miss = "no screen was recorded"
	missGeometry   Miss = "the screen has another size or density"
	missBars       Miss = "the system bars have moved"
	missFormat     Miss = "the screen was captured in another format"
	missActivity   Miss = "another activity is in front"
	missWindow     Miss = "another window has the focus"
	missChanged    Miss = "the screen has changed"
	missUnlabelled Miss = "the screen has changed, and the target is not known by a label of its own"
	missNoActivity Miss = "the screen has changed, and the device did not say which activity is in front"
	missLossy      Miss = "the screen has changed, and JPEG captures are too inexact to follow a target"
	missRow        Miss = "the target's row has changed, is covered or is gone"
	missContext    Miss = "what is around the target has changed"
	missHeading    Miss = "the top of the screen has changed"
	missAlike      Miss = "a look-alike of the target has appeared"
	missKeyboard   Miss = "the keyboard covers the target"
	missInBars     Miss = "the target is in a system bar"
	missPanel      Miss = "a menu, dialog or other panel has appeared"
)

// StorableAnswer returns nil if a verdict or query with this evidence may be stored, or else why not.
func StorableAnswer(e action.Evidence) error {
	switch e {
	case action.ByApp:
		return nil
	case action.ByClock:
		return missClock
	case action.ByStatusBar:
		return missStatusBar
	}
	return missNoEvidence
}

// StorableTarget returns nil if a target with this evidence may be stored, or else why not.
func StorableTarget(e action.Evidence) error {
	if e == action.ByClock || e == action.ByStatusBar {
		return StorableAnswer(e)
	}
	return nil
}
