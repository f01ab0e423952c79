// Package reuse is an agent's side of the replay cache. It names a step's
// entries, says how long their screens are worth waiting for, and keeps what a run learns.
package reuse

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/internal/observe"
	"droidscene/internal/secret"
	"droidscene/internal/selector"
	"droidscene/internal/steplog"
	"droidscene/internal/watch"
	"droidscene/replay"
	"droidscene/screen"
)

// Settings are what a Memory works with.
type Settings struct {
	Cache    *replay.Cache // nil turns replay off
	Scope    string        // the models and the kind of phone, whose entries alone a run uses and prunes
	Only     bool          // no model may be asked, so the entries of any scope will do
	Context  func(action.Call) string
	Secrets  *secret.Values
	Redactor *secret.Redactor
	Hold     time.Duration // screens that come less than this apart came at the same time
	Watcher  *watch.Watcher
	Log      *steplog.Log
}

// A Memory is the cache as one run uses it.
type Memory struct {
	Settings
	scopes []string               // whose entries are replayed
	spent  map[*replay.Entry]bool // entries whose screens this run no longer waits for
	// changeDue is the end of the last action that changed the screen when it was recorded.
	changeDue time.Time
}

// New makes the memory of one run.
func New(s Settings) *Memory {
	m := &Memory{Settings: s, scopes: []string{s.Scope}, spent: map[*replay.Entry]bool{}}
	if s.Only && s.Cache != nil {
		m.scopes = s.Cache.Scopes()
	}
	return m
}

// A NotReplayedError reports an answer that the cache does not have, in a run that may not ask for it.
type NotReplayedError struct{ Why error }

func (e *NotReplayedError) Error() string { return e.Why.Error() }

var (
	errUncacheable = errors.New("cacheable is false")
	errHasState    = errors.New("it asks for a state, such as checked, which the pixels need not show")
	errNamesSecret = errors.New("it looks for a secret")
	errWriteOnly   = errors.New("a retry, or a write-only cache, asks afresh")
	errNotRecorded = errors.New("not recorded yet")
	errNoEffect    = errors.New("the last action did not change the screen as it did when recorded")
	errNoCache     = errors.New("the cache is off")
)

// Entries are what the cache holds for one step.
type Entries struct {
	All []*replay.Entry // those that this run has not needed yet come first
	Why error           // why there are none; nil if there is no cache

	key    string // empty if nothing may be stored
	unused int
}

// Lookup finds the entries of a call on screens like f.
func (m *Memory) Lookup(call action.Call, f *screen.Frame) Entries {
	switch {
	case m.Cache == nil && m.Only:
		return Entries{Why: errNoCache}
	case m.Cache == nil:
		return Entries{}
	case call.Has("cacheable") && !call.Flag("cacheable"):
		return Entries{Why: errUncacheable}
	case selector.HasState(call):
		return Entries{Why: errHasState}
	case !call.NeedsModel() && len(m.Secrets.Named(call.String())) > 0: // its name would be the same for another value
		return Entries{Why: errNamesSecret}
	}
	found := Entries{Why: errNotRecorded}
	if !m.Only {
		found.key = m.key(m.Scope, call, f)
	}
	if m.Cache.Mode() == replay.WriteOnly {
		found.Why = errWriteOnly
	}
	if why := m.Blocked(); why != nil {
		found.Why = why
		return found
	}
	var spent []*replay.Entry
	for _, scope := range m.scopes {
		for _, entry := range m.Cache.Lookup(m.key(scope, call, f)) {
			if m.spent[entry] {
				spent = append(spent, entry)
			} else {
				found.All = append(found.All, entry)
			}
		}
	}
	found.unused, found.All = len(found.All), append(found.All, spent...)
	return found
}

// unkeyed lists the parameters that cannot change an answer.
var unkeyed = []string{"cacheable", "popups", "errorMessage", "timeout", "checkIntervalMs"}

// key leaves a typed value out: it has no bearing on where a field is.
func (m *Memory) key(scope string, call action.Call, f *screen.Frame) string {
	parts := []string{scope, call.Name(), m.Context(call), fmt.Sprint(f.Size, f.Density, f.Lossy)}
	for _, p := range call.Def.Params {
		value := call.Args[p.Name]
		if prompt, ok := value.(action.Prompt); ok {
			value = withImageHashes(prompt)
		}
		if value != nil && (call.Def.Effect != action.EditEffect || p.Name != "value") && !slices.Contains(unkeyed, p.Name) {
			encoded, _ := json.Marshal(value)
			parts = append(parts, p.Name, string(encoded))
		}
	}
	return replay.Key(parts...)
}

// withImageHashes names each reference file by its content, which is what the model sees.
func withImageHashes(prompt action.Prompt) action.Prompt {
	prompt.Images = slices.Clone(prompt.Images)
	for i, img := range prompt.Images {
		if data, err := os.ReadFile(img.URL); err == nil {
			prompt.Images[i].URL = fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	return prompt
}

// Next is the entry that this run is expected to need next, or nil.
func (e Entries) Next() *replay.Entry {
	if e.unused == 0 {
		return nil
	}
	return e.All[0]
}

// Due says until when to wait for a remembered screen that came this long after
// its action, while p is showing. That is only while the app is still on its
// way there: once a screen has come at about that time, it is what there is.
func (m *Memory) Due(wait time.Duration, p observe.Picture) time.Time {
	if m.Watcher.Delay(p.State.First)+m.Hold >= wait && m.Watcher.Effect() != watch.Absent {
		return time.Time{}
	}
	return m.Watcher.ActedAt().Add(wait + wait/4 + m.Hold)
}

// ExpectChange says that the action which has just ended changed the screen when it was recorded.
func (m *Memory) ExpectChange() { m.changeDue = m.Watcher.ActedAt() }

// Blocked says why nothing may be replayed on the present screen, if there is a reason.
func (m *Memory) Blocked() error {
	if m.Watcher.Effect() == watch.Absent && m.changeDue.Equal(m.Watcher.ActedAt()) {
		return errNoEffect
	}
	return nil
}

// Miss counts an answer that the cache did not have. It is an error if the model is needed and may not be asked.
func (m *Memory) Miss(call action.Call, why error) error {
	m.Log.Miss(why)
	if m.Only && call.NeedsModel() {
		return &NotReplayedError{cmp.Or(why, errNoCache)}
	}
	return nil
}

// NeverStored gives the true reason for this run's miss, and the next run's.
func (m *Memory) NeverStored(why error) {
	if replayed := &m.Log.Step.Replay; replayed.Why == errNotRecorded.Error() {
		replayed.Why = why.Error()
	}
}

// Spend notes that this run no longer waits for an entry's screen.
func (m *Memory) Spend(entry *replay.Entry) { m.spent[entry] = true }

// Keep keeps an entry for the next run, with what has been learnt about it.
func (m *Memory) Keep(entry, learnt *replay.Entry) {
	m.Spend(entry)
	was, _ := json.Marshal(entry)
	is, _ := json.Marshal(learnt)
	if slices.Equal(was, is) || m.Only {
		m.Cache.Used(entry)
	} else {
		m.Cache.Replace(entry, learnt)
	}
}

// Record adds an entry for a step.
func (m *Memory) Record(to Entries, entry *replay.Entry) {
	if to.key != "" {
		entry.Scope = m.Scope
		m.Cache.Record(to.key, entry)
	}
}

// Stores reports whether Record would keep anything.
func (e Entries) Stores() bool { return e.key != "" }
