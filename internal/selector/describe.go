package selector

import (
	"fmt"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/internal/suggest"
)

var phrases = map[string]string{
	"text": "the text %q", "contains": "text that contains %q", "matches": "text that matches %q", "id": "the id %q", "idMatches": "an id that matches %q",
	"below": "below", "above": "above", "leftOf": "left of", "rightOf": "right of", "within": "within", "containing": "around",
}

// String reads on from "a view with": `the text "Add" and a place right of a view with the text "Tea"`.
func (s *Selector) String() string { return describe(s.call) }

func describe(call action.Call) string {
	var parts []string
	for _, p := range action.Selector.Params {
		switch {
		case !call.Has(p.Name):
		case p.Kind == action.View:
			parts = append(parts, fmt.Sprintf("a place %s a view with %s", phrases[p.Name], describe(call.View(p.Name))))
		case p.Kind == action.Flag:
			parts = append(parts, fmt.Sprintf("%s: %t", p.Name, call.Flag(p.Name)))
		case p.Kind == action.Count:
			parts = append(parts, fmt.Sprint("index ", call.Count(p.Name)))
		default:
			parts = append(parts, fmt.Sprintf(phrases[p.Name], call.Text(p.Name)))
		}
	}
	return strings.Join(parts, " and ")
}

// Hint ends a message that says that nothing matched. It names the part of the selector that is at fault, if it can.
func (s *Selector) Hint(h *Hierarchy) string {
	named := &Selector{call: action.Call{Def: action.Selector}, tests: s.tests[:s.count(action.ViewNames)]}
	found := named.Find(h)
	switch {
	case len(found) == 0 && s.call.Has("text"):
		var shown []string
		for i, v := range h.views {
			for _, text := range labels(v) {
				if h.shows(i) && len(text) <= 100 {
					shown = append(shown, text)
				}
			}
		}
		if slices.Contains(shown, s.call.Text("text")) {
			return "; a view has that text, but not the rest"
		}
		return suggest.Hint(s.call.Text("text"), shown)
	case len(found) == 0 || len(named.tests) == 0:
		return ""
	case s.call.Has("checked") && !slices.ContainsFunc(found, func(m Match) bool { return h.checkable(m.index) >= 0 }):
		return "; the view is there, but it is no switch or checkbox, nor the label of one; choose that by its id or place"
	}
	for _, p := range s.places {
		if len(p.other.Find(h)) == 0 {
			return "; no view has " + p.other.String() + p.other.Hint(h)
		}
	}
	return fmt.Sprintf("; without its state, place and index, %d would match", len(found))
}

func (s *Selector) count(params []action.Param) (n int) {
	for _, p := range params {
		if s.call.Has(p.Name) {
			n++
		}
	}
	return n
}

// HasState reports whether a call is a view step that asks for a state, of its view or of one of its places.
func HasState(call action.Call) bool {
	_, isViewStep := call.Def.Param("within")
	return isViewStep && (slices.ContainsFunc(action.ViewStates, func(p action.Param) bool { return call.Has(p.Name) }) ||
		slices.ContainsFunc(action.ViewPlaces, func(p action.Param) bool { return call.Has(p.Name) && HasState(call.View(p.Name)) }))
}

// IsByName reports whether the view is chosen by what it is called, so that no other part of the screen bears on it.
func (s *Selector) IsByName() bool {
	return s.count(action.Selector.Params) == s.count(action.ViewNames) && !s.call.Flag("firstMatch")
}

// AsTarget describes the view for a model that sees only the picture, or returns "".
// Only its text will do, since a picture shows no id, and a state only by guesswork.
func (s *Selector) AsTarget() string {
	return s.inWords("the %q button, link, label or field, with that text and no more", "the %q button, link, label or field, whose text may be longer")
}

// AsStatement is AsTarget for whether the view is there.
func (s *Selector) AsStatement() string {
	return s.inWords("the screen shows %q\nThat must be the whole text of one element, in any letter case.", "the screen shows %q\nLetter case does not matter.")
}

func (s *Selector) inWords(whole, part string) string {
	switch {
	case s.count(action.Selector.Params) != 1:
	case s.call.Has("text"):
		return fmt.Sprintf(whole, s.call.Text("text"))
	case s.call.Has("contains"):
		return fmt.Sprintf(part, s.call.Text("contains"))
	}
	return ""
}
