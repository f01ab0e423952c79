package secret

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Shape is all that is stored of a secret. A hash would not do: that of a short code is undone by trying every code.
type Shape struct {
	Length int  `json:"length"` // without separators
	Digits bool `json:"digits,omitempty"`
	Others bool `json:"others,omitempty"`
}

// ShapeOf describes a text.
func ShapeOf(text string) Shape {
	text = Ungroup(text)
	return Shape{utf8.RuneCountInString(text), strings.ContainsFunc(text, unicode.IsDigit),
		strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsDigit(c) })}
}

// Rare reports whether a text of this shape is the secret wherever it stands, as for a card number.
func (s Shape) Rare() bool { return s.Digits && s.Length >= anywhereLength }

var (
	word  = regexp.MustCompile(`[^\s\p{Z}:=,()]+`)
	group = regexp.MustCompile(`^[0-9A-Z]{4,6}$`)
)

// Find returns the words of text, or the runs of groups, that have the shape.
func (s Shape) Find(text, label string) (hits []Hit) {
	words := word.FindAllStringIndex(text, -1)
	for i, first := range words {
		for _, last := range words[i:] {
			found := ShapeOf(text[first[0]:last[1]])
			if found == s {
				hits = append(hits, Hit{first[0], last[1], label})
			}
			if found.Length >= s.Length || !group.MatchString(text[last[0]:last[1]]) {
				break
			}
		}
	}
	return hits
}
