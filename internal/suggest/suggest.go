// Package suggest finds the word that a misspelt one probably meant.
package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest keeps the comparison, which is quadratic, away from text that is no name.
const longest = 100

// closest returns the known word nearest to word, or "" if none is near.
func closest(word string, known []string) string {
	if len(word) > longest {
		return ""
	}
	// A difference in case alone is the nearest of all, and case breaks ties.
	best, least := "", 100*(max(2, len(word)/3)+1)
	for _, candidate := range known {
		distance := foldedDistance(word, candidate)
		if distance >= len(word) {
			continue
		}
		if score := 100*distance + levenshtein.ComputeDistance(word, candidate); score < least && !meansOpposite(word, candidate) {
			best, least = candidate, score
		}
	}
	return best
}

func foldedDistance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}

var (
	negations = strings.Fields("un not no non dis de in don't")
	antonyms  = strings.Fields(`min:max up:down on:off in:out left:right above:below top:bottom en:dis ex:in grant:revoke
		push:pull read:write before:after show:hide start:stop first:last open:close upper:lower get:set`)
	wordStart = regexp.MustCompile(`^.|\p{Lu}\p{Ll}|[-_ .].`)
)

// meansOpposite reports whether word is nearer to some opposite of the candidate than to the candidate itself.
func meansOpposite(word, candidate string) bool {
	distance := foldedDistance(word, candidate)
	for _, at := range wordStart.FindAllStringIndex(candidate, -1) {
		tail := strings.ToLower(strings.TrimLeft(candidate[at[0]:], "-_ ."))
		head := strings.TrimSuffix(strings.ToLower(candidate), tail)
		swapIsNearer := func(from, to string) bool {
			rest, found := strings.CutPrefix(tail, from)
			return found && foldedDistance(word, head+to+rest) <= max(0, distance-2) && distance > 0
		}
		for _, negation := range negations {
			if swapIsNearer("", negation) || swapIsNearer(negation, "") {
				return true
			}
		}
		for _, pair := range antonyms {
			if a, b, _ := strings.Cut(pair, ":"); swapIsNearer(a, b) || swapIsNearer(b, a) {
				return true
			}
		}
	}
	return false
}

// Hint returns `; did you mean "x"?` to end a message with, or "".
func Hint(word string, known []string) string {
	if best := closest(word, known); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}

// IsTypo reports whether word is too near to a known one to be a word of its own, as "vars" is beside "tags".
func IsTypo(word string, known []string) bool {
	const short = 4
	best := closest(word, known)
	letters := func(s string) []rune { return slices.Sorted(slices.Values([]rune(strings.ToLower(s)))) }
	return best != "" && (min(len(word), len(best)) > short || foldedDistance(word, best) <= 1 || slices.Equal(letters(word), letters(best)))
}
