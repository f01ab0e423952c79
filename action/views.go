package action

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// The parameters that choose a view.
var (
	// ViewNames say what a view is called.
	ViewNames = []Param{
		{Name: "text", Kind: Name, Help: "the view's whole text or description, in any letter case"},
		{Name: "contains", Kind: Name, Help: "a part of its text or description, in any letter case"},
		{Name: "matches", Kind: Pattern, Help: "a regular expression that its text or description holds"},
		{Name: "id", Kind: Name, Help: "its resource id, with or without the package"},
		{Name: "idMatches", Kind: Pattern, Help: "a regular expression that its resource id holds"},
	}
	// ViewStates say what state it is in.
	ViewStates = []Param{
		{Name: "enabled", Kind: Flag, Help: "whether it is enabled"},
		{Name: "checked", Kind: Flag, Help: "whether it is checked or switched on"},
		{Name: "focused", Kind: Flag, Help: "whether it has the focus"},
		{Name: "selected", Kind: Flag, Help: "whether it is selected, as a tab can be"},
	}
	// ViewPlaces say where it is.
	ViewPlaces = []Param{
		{Name: "below", Kind: View, Help: "a view that it is below"},
		{Name: "above", Kind: View, Help: "a view that it is above"},
		{Name: "leftOf", Kind: View, Help: "a view on its right, in the same row"},
		{Name: "rightOf", Kind: View, Help: "a view on its left, in the same row"},
		{Name: "within", Kind: View, Help: "a view that it is inside"},
		{Name: "containing", Kind: View, Help: "a view that is inside it"},
	}
)

// Selector describes the value of a View parameter. It is no step.
var Selector = &Def{Name: "view", Main: "text", Check: checkSelector,
	Params: slices.Concat(ViewNames, ViewStates, ViewPlaces, []Param{{Name: "index", Kind: Count, Help: "which of several matches, from 0"}})}

func checkSelector(c Call) error {
	if !slices.ContainsFunc(slices.Concat(ViewNames, ViewStates), func(p Param) bool { return c.Has(p.Name) }) {
		return errors.New(`needs a "text", an "id", "contains", "matches" or a state such as "checked"`)
	}
	return nil
}

// View returns a View argument as a call of Selector.
func (c Call) View(name string) Call { return Call{Selector, arg[Args](c, name)} }

func toView(value any) (Args, error) {
	args, isMapping := value.(Args)
	if !isMapping {
		args = Args{Selector.Main: value}
	}
	call, err := Selector.Bind(args)
	if err != nil {
		return nil, fmt.Errorf("does not name a %w", err)
	}
	return call.Args, nil
}

func checkPattern(text string) error {
	if _, err := regexp.Compile(text); err != nil {
		return fmt.Errorf("must be a regular expression: %.200w", err)
	}
	return nil
}

// viewStep defines a step that reads Android's view hierarchy and needs no model.
func viewStep(name, help string, timeout float64, effect Effect, more ...Param) *Def {
	return &Def{Name: name, Main: Selector.Main, Help: help, Result: name == IsVisible || name == ReadText, Effect: effect, Judges: effect == NoEffect, Strict: true,
		Asserts: name == AssertVisible || name == AssertNotVisible,
		Params: slices.Concat(Selector.Params, more,
			[]Param{{Name: "timeout", Kind: Millis, Default: timeout, Option: true, Help: "how long to keep looking"}, cacheable, popups}),
		Check: func(c Call) error {
			if c.Has("duration") && c.Count("times") > 1 {
				return errors.New(`"duration" makes a long press and "times" a double tap; keep one`)
			}
			return checkSelector(c)
		}}
}

var firstMatch = Param{Name: "firstMatch", Kind: Flag, Option: true, Help: "if several views match, take the first, a clickable one before others"}

var viewSteps = []*Def{
	viewStep(TapOn, "Tap a view, chosen with no model.", 5000, ExactEffect, scroll, firstMatch,
		duration(nil, "hold it this long, for a long press"),
		Param{Name: "times", Kind: Count, Default: 1.0, Min: 1, Max: 2, Help: "2 makes it a double tap"}),
	viewStep(AssertVisible, "Fail unless a view is on the screen, with no model.", 5000, NoEffect, scroll),
	viewStep(AssertNotVisible, "Fail if a view stays on the screen, with no model.", 5000, NoEffect),
	viewStep(IsVisible, "Return whether a view is on the screen, with no model.", 0, NoEffect),
	viewStep(ReadText, "Return a view's text, with no model.", 5000, NoEffect, scroll, firstMatch),
	{Name: Record, Aliases: []string{"recordToReport", "logScreenshot"}, Main: "title", Help: "Put a screenshot in the report.",
		Params: []Param{{Name: "title", Kind: Text, Default: "untitled", Help: "its title"},
			{Name: "content", Kind: Text, Option: true, Help: "a note to go with it"}}},
}
