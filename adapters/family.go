package adapters

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"sync"

	"droidscene/ground"
	"droidscene/internal/suggest"
)

// A Family is what sets one line of models apart. Only Name and Coords must be
// set: the zero value of the rest is the standard way.
type Family struct {
	Name   string
	Coords ground.Convention
	Image  ground.ImageRule

	// Fields returns what to add to every request's body. One that the server refuses is left out, unless the user asked for it.
	Fields           func(Reasoning) map[string]any
	Temperature      float64 // unless the user sets one
	OwnTemperature   bool    // none is sent unless the user sets one
	TokenField       string  // the field that caps a reply's length, if not "max_tokens"
	MaxTokens        int     // that cap, if not the usual one
	AlwaysReasons    bool    // so its replies get no cap of ours
	JSONMode         bool    // locating asks for a JSON response format
	OriginalDetail   bool    // calls that return coordinates ask for detail "original"
	AnswersInThought bool    // a blank reply is to be looked for in the reasoning
	OnlyLocates      bool    // it cannot plan, so goals need a planning model
	ReplaysReasoning bool    // its history must hold its reasoning too

	Map     Mapper
	Locator Locator
	Planner Planner
	// ReplanLimit is the number of rounds that a goal may take, if not the usual one.
	ReplanLimit int
}

// completed fills in the standard ways.
func (f Family) completed() Family {
	if f.Map == nil {
		f.Map = mapStrictly
	}
	if f.Locator == nil {
		f.Locator = jsonLocator{}
	}
	return f
}

// A Mapper turns the value that a model gave as a position into a box of the picture's content.
type Mapper func(value any, c ground.Convention, l ground.Layout) (image.Rectangle, error)

// Reasoning is the user's wish about a model's thinking.
type Reasoning struct {
	Mode   ReasoningMode
	Effort string // passed on as it is
	Budget int    // tokens; 0 if not set
}

// A ReasoningMode switches thinking.
type ReasoningMode int

const (
	ReasoningOff ReasoningMode = iota
	ReasoningOn
	ReasoningDefault // send no switch, and leave it to the provider
)

// chosen reports whether the user asked for some thinking, which is then never lowered or left out.
func (r Reasoning) chosen() bool { return r.Mode == ReasoningOn || r.Effort != "" || r.Budget > 0 }

var registry struct {
	sync.RWMutex
	families []Family
}

// Register makes a family known by its name, which must be new.
func Register(f Family) error {
	registry.Lock()
	defer registry.Unlock()
	if f.Name == "" || slices.ContainsFunc(registry.families, func(known Family) bool { return strings.EqualFold(known.Name, f.Name) }) {
		return fmt.Errorf("cannot register the model family %q: it needs a name of its own", f.Name)
	}
	registry.families = append(registry.families, f)
	return nil
}

// Families lists the known families.
func Families() []Family {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.families)
}

// FindFamily looks a family up by its name, in any letter case.
func FindFamily(name string) (Family, error) {
	names := map[string]bool{}
	for _, f := range Families() {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
		names[f.Name] = true
	}
	known := slices.Sorted(maps.Keys(names))
	if hint := suggest.Hint(name, known); hint != "" {
		return Family{}, fmt.Errorf("unknown model family %.60q%s", name, hint)
	}
	return Family{}, fmt.Errorf("unknown model family %.60q; the families are %s", name, strings.Join(known, ", "))
}

// builtin declares a family under each of several names. Each vendor's file calls it at start-up.
func builtin(f Family, names ...string) {
	for _, f.Name = range names {
		registry.families = append(registry.families, f)
	}
}

// patch is the side of the squares that Qwen2.5-VL, the models built on it, and Claude cut a picture into.
const patch = 28

var (
	thousandthsBox   = ground.Convention{Scale: 1000}
	thousandthsPoint = ground.Convention{Point: true, Scale: 1000}
	pixelBox         = ground.Convention{}
)

// thinkingSwitch is the field that several vendors share.
func thinkingSwitch(r Reasoning) map[string]any {
	fields := map[string]any{}
	if state, set := map[ReasoningMode]string{ReasoningOff: "disabled", ReasoningOn: "enabled"}[r.Mode]; set {
		fields["thinking"] = map[string]any{"type": state}
	}
	return fields
}

func withEffort(fields map[string]any, r Reasoning) map[string]any {
	if r.Effort != "" && r.Mode != ReasoningDefault {
		fields["reasoning_effort"] = r.Effort
	}
	return fields
}

// withoutTemperature is for models that reject any.
func withoutTemperature(fields map[string]any) map[string]any {
	fields["temperature"] = nil
	return fields
}

// level is the effort for vendors whose thinking has no switch, only levels. Of these, "none" is off.
func (r Reasoning) level(lowest string) string {
	if r.Mode == ReasoningOff && (r.Effort == "" || lowest == "none") {
		return lowest
	}
	return cmp.Or(r.Effort, "medium")
}
