// Package adapters asks vision models about screens: where something is
// (Locate), what a screen says (Extract) and what to do next (Plan).
//
// Start with FromEnv, or with New. What differs between lines of models is
// data, a Family, so that callers never branch on one; Register adds more.
package adapters

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"droidscene/adapters/chat"
)

// promptVersion is part of every replay key, so raising it empties users' caches. Do so only if a prompt changes what an answer means.
const promptVersion = 1

// Models are the configured models. They are safe for concurrent use and need no closing.
type Models struct {
	locator, planner, insight *model
	language                  string
	replanLimit               int
}

// A model is one slot, ready to be asked.
type model struct {
	slot    Slot
	family  Family
	grounds bool // its coordinates can be read
	client  *chat.Client
}

// FromEnv is New with the settings that ConfigFromEnv reads.
func FromEnv(getenv func(string) string, gate *Gate) (*Models, error) {
	c, err := ConfigFromEnv(getenv)
	if err != nil {
		return nil, err
	}
	return New(c, gate)
}

// New checks a configuration. It sends nothing. The gate may be nil.
func New(c Config, gate *Gate) (*Models, error) {
	const usualReplanLimit = 20
	if gate == nil {
		gate = NewGate(Limits{})
	}
	main, err := newModel(c.Default, gate)
	if err != nil {
		return nil, err
	}
	m := &Models{locator: main, planner: main, insight: main, language: c.Language}
	if c.Planning != nil {
		if m.planner, err = newModel(*c.Planning, gate); err != nil {
			return nil, err
		}
	}
	if c.Insight != nil {
		if m.insight, err = newModel(*c.Insight, gate); err != nil {
			return nil, err
		}
	}
	m.replanLimit = cmp.Or(c.ReplanLimit, m.planner.family.ReplanLimit, usualReplanLimit)
	return m, nil
}

func newModel(s Slot, gate *Gate) (m *model, err error) {
	if s.Model == "" {
		return nil, fmt.Errorf("%w: a slot has no model's name", ErrNotConfigured)
	}
	m = &model{slot: s, family: Family{AnswersInThought: true, OwnTemperature: true}, grounds: s.Family != "" || s.Coords != nil}
	if s.Family != "" {
		if m.family, err = FindFamily(s.Family); err != nil {
			return nil, err
		}
	}
	f := &m.family
	if s.Coords != nil && *s.Coords != f.Coords {
		// A family's repairs assume its own convention.
		if f.Coords, f.Map = *s.Coords, nil; f.Locator != nil {
			f.Map = mapLoosely
		}
	}
	if s.MaxPixels > 0 {
		f.Image.MaxPixels, f.Image.MaxShort, f.Image.MaxLong = s.MaxPixels, 0, 0
	}
	if s.Prompt != "" && f.Planner == nil {
		return nil, fmt.Errorf("%sPROMPT_FILE is only for families with a planner of their own, such as vlm-ui-tars and auto-glm", s.Settings)
	}
	m.family = f.completed()
	m.client, err = chat.New(s.Endpoint, gate)
	return m, err
}

// Identity changes whenever the same question might get another kind of answer. It holds no secret.
func (m *Models) Identity() string {
	parts := []string{fmt.Sprint("prompts ", promptVersion)}
	for _, each := range m.all() {
		part := fmt.Sprintf("%s (%s %v)", each.slot.Model, each.family.Name, each.family.Coords)
		if each.slot.Prompt != "" {
			part += fmt.Sprintf(" %.8x", sha256.Sum256([]byte(each.slot.Prompt)))
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func (m *Models) all() []*model { return []*model{m.locator, m.planner, m.insight} }

// Secrets lists the keys, for redaction. It leaves out placeholders such as "none", which are ordinary words too.
func (m *Models) Secrets() []string {
	var secrets []string
	for _, each := range m.all() {
		secrets = append(secrets, each.slot.Secrets(8)...)
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// ReplanLimit is the number of rounds that a goal may take, unless a scenario says otherwise.
func (m *Models) ReplanLimit() int { return m.replanLimit }

// CanLocate says what is missing if nothing is known of the model's coordinates.
func (m *Models) CanLocate() error {
	if s := m.locator.slot; !m.locator.grounds {
		return fmt.Errorf("%s cannot be asked where things are until %sFAMILY is set; `droidscene doctor` finds the one that fits", s.Model, s.Settings)
	}
	return nil
}
