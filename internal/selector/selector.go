// Package selector chooses views of Android's hierarchy by their text, id, state and place.
package selector

import (
	"cmp"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/internal/label"
	"droidscene/internal/secret"
)

// A Selector is the part of a view step that says which view is meant.
type Selector struct {
	call   action.Call
	tests  []func(h *Hierarchy, view int) bool
	places []place
}

type place struct {
	holds  func(view, other image.Rectangle) bool
	other  *Selector
	nearer bool // a view that is nearer to the other is a better match
}

// New reads the parameters of action.Selector from a call. Secrets are compared here, and go nowhere else.
func New(call action.Call, secrets *secret.Values) (*Selector, error) {
	s := &Selector{call: call}
	for _, p := range action.ViewNames {
		if !call.Has(p.Name) {
			continue
		}
		test, err := nameTest(p, call.Text(p.Name), secrets)
		if err != nil {
			return nil, err
		}
		s.tests = append(s.tests, func(h *Hierarchy, view int) bool { return test(h.views[view]) })
	}
	for _, p := range action.ViewStates {
		if state, want := states[p.Name], call.Flag(p.Name); call.Has(p.Name) {
			s.tests = append(s.tests, func(h *Hierarchy, view int) bool {
				is, known := state(h, view)
				return known && is == want
			})
		}
	}
	for _, p := range action.ViewPlaces {
		if !call.Has(p.Name) {
			continue
		}
		other, err := New(call.View(p.Name), secrets)
		if err != nil {
			return nil, err
		}
		s.places = append(s.places, place{relations[p.Name], other, p.Name != "within" && p.Name != "containing"})
	}
	return s, nil
}

// labels are what a view says to a person. A hint shows only in an empty field.
func labels(v adb.View) []string {
	all := []string{v.Text, v.Description}
	if v.Text == "" {
		all = append(all, v.Hint)
	}
	return slices.DeleteFunc(all, func(text string) bool { return text == "" })
}

func ids(v adb.View) []string {
	if _, short, found := strings.Cut(v.ID, ":id/"); found {
		return []string{v.ID, short}
	}
	return slices.DeleteFunc([]string{v.ID}, func(id string) bool { return id == "" })
}

func nameTest(p action.Param, written string, secrets *secret.Values) (func(adb.View) bool, error) {
	var escape func(string) string
	if p.Kind == action.Pattern {
		escape = regexp.QuoteMeta
	}
	wanted, _ := secrets.Reveal(written, escape)
	folded, names := label.Fold(wanted), labels
	if strings.HasPrefix(p.Name, "id") {
		names = ids
	}
	var fits func(string) bool
	switch {
	case p.Kind == action.Pattern:
		pattern, err := regexp.Compile(wanted)
		if err != nil {
			return nil, fmt.Errorf("%q is no regular expression once its secrets are filled in", p.Name)
		}
		fits = func(name string) bool { return pattern.MatchString(name) || pattern.MatchString(tidy(name)) }
	case p.Name == "id":
		fits = func(name string) bool { return name == wanted }
	case folded == "":
		return nil, fmt.Errorf("%q holds nothing that a screen would show", p.Name)
	case p.Name == "contains":
		fits = func(name string) bool { return strings.Contains(label.Fold(name), folded) }
	default:
		fits = func(name string) bool { return label.Fold(name) == folded }
	}
	return func(v adb.View) bool { return slices.ContainsFunc(names(v), fits) }, nil
}

var (
	invisible = regexp.MustCompile(`\p{Cf}`)
	quotes    = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)
)

// tidy is a label as a person would type it, in its own letter case.
func tidy(text string) string {
	return strings.Join(strings.Fields(quotes.Replace(invisible.ReplaceAllString(text, ""))), " ")
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func sameRow(a, b image.Rectangle) bool { return a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y }

// A label's box is often as wide as its row, and so lies under its neighbour.
func rightOf(a, b image.Rectangle) bool {
	return sameRow(a, b) && a.Min.X > b.Min.X && middle(a).X > middle(b).X
}

var relations = map[string]func(view, other image.Rectangle) bool{
	"below": func(view, other image.Rectangle) bool {
		return middle(view).Y >= other.Max.Y && view.Min.Y > other.Min.Y
	},
	"above": func(view, other image.Rectangle) bool {
		return middle(view).Y <= other.Min.Y && view.Max.Y < other.Max.Y
	},
	"rightOf": rightOf,
	"leftOf": func(view, other image.Rectangle) bool {
		return rightOf(other, view) || sameRow(view, other) && middle(view).X <= other.Min.X
	},
	"within":     image.Rectangle.In,
	"containing": func(view, other image.Rectangle) bool { return other.In(view) },
}

// gap is the distance between two boxes.
func gap(a, b image.Rectangle) int {
	return max(0, a.Min.X-b.Max.X, b.Min.X-a.Max.X) + max(0, a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y)
}

// A Match is a view that a selector has chosen.
type Match struct {
	adb.View
	index int

	distance int   // from the views that its place is given by
	beside   []int // for each place, the view that it was measured from
}

// Find lists the matching views that show: nearest first if the selector gives a place, and otherwise in the hierarchy's order.
func (s *Selector) Find(h *Hierarchy) []Match {
	var matches []Match
	for i, v := range h.views {
		if h.shows(i) && !slices.ContainsFunc(s.tests, func(test func(*Hierarchy, int) bool) bool { return !test(h, i) }) {
			matches = append(matches, Match{View: v, index: i})
		}
	}
	for _, p := range s.places {
		matches = p.narrow(matches, p.other.Find(h))
	}
	matches = innermost(matches)
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.distance, b.distance) })
	if index := s.call.Count("index"); s.call.Has("index") {
		return matches[min(index, len(matches)):min(index+1, len(matches))]
	}
	return matches
}

// innermost makes one match of a button and the label inside it.
func innermost(matches []Match) (inner []Match) {
	for _, m := range matches {
		if last := len(inner) - 1; last >= 0 && m.Bounds.In(inner[last].Bounds) {
			inner = inner[:last]
		}
		inner = append(inner, m)
	}
	return inner
}

// narrow keeps the matches that are in this place, and measures each from the nearest of the others.
func (p place) narrow(matches, others []Match) (kept []Match) {
	for _, m := range matches {
		nearest, least := -1, 0
		for _, other := range others {
			if d := gap(m.Bounds, other.Bounds); other.index != m.index && p.holds(m.Bounds, other.Bounds) && (nearest < 0 || d < least) {
				nearest, least = other.index, d
			}
		}
		if nearest >= 0 && p.nearer {
			m.distance, m.beside = m.distance+least, append(m.beside, nearest)
		}
		if nearest >= 0 {
			kept = append(kept, m)
		}
	}
	return kept
}

// Choose picks the one view to act on, among at least one match. It is an error if that would be a guess.
func (s *Selector) Choose(matches []Match) (adb.View, error) {
	best := matches[0]
	// Of the views beside one and the same other, the nearest is meant.
	matches = slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.distance > best.distance && slices.Equal(m.beside, best.beside) })
	// A title often repeats the text of the one button.
	if len(matches) == 2 && matches[0].Clickable != matches[1].Clickable {
		matches = slices.DeleteFunc(matches, func(m Match) bool { return !m.Clickable })
	}
	if s.call.Flag("firstMatch") {
		return matches[max(0, slices.IndexFunc(matches, func(m Match) bool { return m.Clickable }))].View, nil
	}
	if len(matches) > 1 {
		return adb.View{}, fmt.Errorf("%d views have %s: choose one with index, from 0, or with a place such as below or rightOf", len(matches), s)
	}
	return matches[0].View, nil
}

// Text is what a view says. An empty field says nothing, though Android gives its hint as its text.
func Text(v adb.View) string {
	if v.Editable() && v.Text == v.Hint {
		return ""
	} else if v.Editable() {
		return v.Text
	}
	return cmp.Or(v.Text, v.Description)
}
