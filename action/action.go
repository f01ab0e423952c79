// Package action defines every step once: its names, parameters and help. The
// planner's prompt, the YAML reader, the JSON Schema, the MCP tools and the
// manual's step list all derive from the table here.
package action

import (
	"image"
	"slices"
	"strings"
)

// A Def describes one kind of step.
type Def struct {
	Name    string   // what planners call it, and the Name of its calls
	Aliases []string // other YAML spellings; the first, if any, is the usual one
	Help    string
	Params  []Param
	Main    string // the parameter that `Key: value` sets; empty if the value is ignored
	Planner bool   // offered to planning models
	Result  bool   // yields a value that a scenario can name
	Model   bool   // asks a model even without a target
	Effect  Effect
	// Blind marks an action that needs no look at the screen first.
	Blind bool
	// Judges marks a step that checks or reads the screen. An unknown key on it is an error.
	Judges bool
	// Asserts marks one of those that fails unless its statement is true. Its verdict is replayed only once two runs have agreed.
	Asserts bool
	// Strict makes an unknown key an error on any other step.
	Strict bool
	// Host marks a step that reaches beyond the device, from this computer.
	Host bool
	// Check, if set, rejects combinations of parameters that make no sense.
	Check func(Call) error
}

// An Effect says what a step is expected to do to the screen.
type Effect int

const (
	NoEffect      Effect = iota // it leaves the device alone
	ExactEffect                 // it changes the screen in the same way each time, as a tap does
	InexactEffect               // it ends in a slightly different place each time, or at an end changes nothing, as a scroll does
	EditEffect                  // it changes a text field, and the rest of the page usually stays
	UnknownEffect               // it may or may not show, as with a shell command
)

// Key is the step's usual spelling in YAML.
func (d *Def) Key() string {
	if len(d.Aliases) > 0 {
		return d.Aliases[0]
	}
	return d.Name
}

// Param finds a parameter by its name or an alias.
func (d *Def) Param(name string) (Param, bool) {
	i := slices.IndexFunc(d.Params, func(p Param) bool { return p.Name == name || slices.Contains(p.Aliases, name) })
	if i < 0 {
		return Param{}, false
	}
	return d.Params[i], true
}

// A Kind is the type of a parameter, and of its value in a Call.
type Kind int

const (
	Text     Kind = iota // string; a number is taken as its text
	Name                 // string, trimmed and not empty
	Number               // float64, not negative
	Count                // float64, whole and not negative
	Millis               // float64 milliseconds; text such as "2s" is converted
	Flag                 // bool
	Choice               // string, one of Param.Choices
	List                 // []string; one string is a list of one
	Keys                 // string that ParseKeys accepts
	Words                // Prompt: a goal, statement or question
	Target               // Prompt: something to find on the screen
	Demand               // string, or map[string]any of field to description
	File                 // string: a path on this computer
	FileList             // []string of such paths
	Pattern              // string: a regular expression
	View                 // Args that Selector has checked; text stands for {text: …}
	Argv                 // []string: a program and its arguments, which may be empty
	TextMap              // map[string]string
	Data                 // any value that JSON can hold
)

// A Param describes one parameter of a step.
type Param struct {
	Name     string
	Aliases  []string
	Kind     Kind
	Help     string
	Required bool
	Default  any               // of the Kind's type; Call's getters supply it
	Choices  []string          // for Choice
	Renamed  map[string]string // older spellings of Choices
	Example  string            // a valid value, to stand for one that is known only during the run
	Min      float64           // for numeric kinds
	Max      float64           // for numeric kinds; 0 means the general limit
	Distance bool              // a length in dp; planners, which see only pixels, give it in those
	Option   bool              // for scenarios only: not offered to planners
}

// A Prompt is plain words, with any pictures that they refer to by name.
type Prompt struct {
	Text   string  `json:"prompt"`
	Images []Image `json:"images,omitempty"`
	// Download fetches http(s) images here instead of passing their links to the model.
	Download   bool `json:"convertHttpImage2Base64,omitempty"`
	DeepLocate bool `json:"deepLocate,omitempty"`
}

// An Image is a reference picture: a file, a data URI or an http(s) link.
type Image struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Evidence is what a model says that its answer rests on. Empty means that it did not say.
type Evidence string

const (
	ByLabel     Evidence = "label"      // a target: its own text or icon, or that of its row
	ByPosition  Evidence = "position"   // a target: its rank or place among others
	ByApp       Evidence = "app"        // a query: the app's part of the screen
	ByStatusBar Evidence = "status-bar" // a query: the system bars
	ByClock     Evidence = "clock"      // either: the date or time
)

// Anchors are the parts of a frame that a model says its answer rests on. The
// zero value means that it did not say.
type Anchors struct {
	Given bool              `json:"given,omitempty"` // the reply had anchors, if only an empty list
	All   bool              `json:"all,omitempty"`   // the whole screen: an absence, a count or an order
	Boxes []image.Rectangle `json:"boxes,omitempty"` // frame pixels
}

// A Spot is where a target is on one frame.
type Spot struct {
	Box      image.Rectangle // frame pixels; half-open, as usual in Go
	Evidence Evidence
	Anchors  Anchors // whatever else the description names, such as the product beside its button
}

// Center is the pixel to touch.
func (s Spot) Center() image.Point { return s.Box.Min.Add(s.Box.Max).Sub(image.Pt(1, 1)).Div(2) }

// A Set is a table of steps.
type Set []*Def

// Find looks a step up by its name or an alias. It returns nil if there is none.
func (s Set) Find(name string) *Def {
	for _, d := range s {
		if d.Name == name || slices.Contains(d.Aliases, name) {
			return d
		}
	}
	return nil
}

// FindFold is Find without regard to letter case.
func (s Set) FindFold(name string) *Def {
	for _, spelling := range s.Spellings() {
		if strings.EqualFold(spelling, name) {
			return s.Find(spelling)
		}
	}
	return nil
}

// Spellings lists every name and alias.
func (s Set) Spellings() []string {
	var all []string
	for _, d := range s {
		all = append(append(all, d.Aliases...), d.Name)
	}
	return all
}
