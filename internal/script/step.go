package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/event"
)

// A Step is an *Action, an *If, a *Repeat, a *Retry or a *ForEach. A runFlow is replaced by the steps of its flow.
type Step interface{ Where() event.Place }

// An Action is one use of a step of the action table.
type Action struct {
	Place    event.Place
	Keep     bool          // its value is a result
	Name     string        // of that result; may be empty
	Timeout  time.Duration // its own stepTimeout, if it has one
	Optional bool          // the scenario goes on if it fails

	def   *action.Def
	args  map[string]any // trees of templates
	files []string       // where each file is on this computer, then its name
}

// An If runs one of two flows.
type If struct {
	Condition
	Then, Else []Step
}

// A Repeat runs a flow several times.
type Repeat struct {
	Place event.Place
	Flow  []Step
	// Stop, if set, is tested before each round. The rounds end when it equals StopOn, and it is a failure if they run out first.
	Stop   *Condition
	StopOn bool

	times template
}

// Where is the step's place in its file.
func (a *Action) Where() event.Place { return a.Place }

// Where is the step's place in its file.
func (r *Repeat) Where() event.Place { return r.Place }

// Call fills in the results that the action uses. With nil results, it fails if there are any.
func (a *Action) Call(results *Results) (action.Call, error) {
	args := action.Args{}
	for _, name := range slices.Sorted(maps.Keys(a.args)) {
		fill := render
		if p, _ := a.def.Param(name); p.Kind == action.Data {
			fill = renderData
		}
		var err error
		if args[name], err = fill(a.args[name], results); err != nil {
			return action.Call{}, err
		}
	}
	return a.def.Bind(args)
}

// Label describes a call of the action for people, with files by the names that the scenario gave them.
func (a *Action) Label(call action.Call) string {
	if len(a.files) == 0 {
		return call.String()
	}
	return strings.NewReplacer(a.files...).Replace(call.String())
}

// Uses reports whether the action holds a result for which named returns true.
func (a *Action) Uses(named func(name string) bool) bool { return usesResult(a.args, named) }

func usesResult(tree any, named func(name string) bool) bool {
	return anyPiece(tree, func(p piece) bool { return p.result != nil && named(p.result[0]) })
}

var repeatTimes = action.Param{Name: "repeat", Kind: action.Count, Max: 10_000}

// Times is the number of rounds, or with Stop the most.
func (r *Repeat) Times(results *Results) (int, error) {
	text, err := results.fill(r.times)
	if err != nil {
		return 0, err
	}
	times, err := repeatTimes.Convert(text)
	if err != nil {
		return 0, fmt.Errorf(`"repeat" %w`, err)
	}
	return int(times.(float64)), nil
}
