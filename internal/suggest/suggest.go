// Package suggest finds the word that a misspelt one probably meant.
package suggest

import (
	"fmt"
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
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance >= len(word) {
			continue
		}
		if score := 100*distance + levenshtein.ComputeDistance(word, candidate); score < least {
			best, least = candidate, score
		}
	}
	return best
}

// Hint returns `; did you mean "x"?` to end a message with, or "".
func Hint(word string, known []string) string {
	if best := closest(word, known); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return ""
}
