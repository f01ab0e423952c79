package sim

import (
	_ "embed"
	"slices"
	"strings"
)

// Description lists Railhop's screens and elements, and the wording that the stand-in model understands.
//
//go:embed description.txt
var Description string

// These reasons have no quotes, since some dialects put them between their own.
const (
	notThere      = "I cannot see that on this screen."
	notUnderstood = "The stand-in model does not understand this wording. For what it knows, run: droidscene simulator --describe"
)

// whyMissing tells an element that is not on this screen from a name that no screen has.
func whyMissing(name string) string {
	app, _, _ := strings.Cut(Description, "THE STAND-IN MODEL")
	known, words := tokens(app+strings.Join(Cities, " ")), tokens(name)
	for i, w := range words {
		if i == 0 || !slices.Contains(roles, w) {
			continue
		}
		// Not every screen and row is spelled out.
		if mentions(known, words[i-1:i+1]) || (w == "screen" || w == "row") && slices.Contains(known, words[i-1]) {
			return notThere
		}
		return notUnderstood
	}
	return either(len(words) > 0 && slices.Contains(known, words[len(words)-1]), notThere, notUnderstood)
}
