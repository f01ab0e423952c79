// Package label compares the texts of views as a person reads them.
package label

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns a form of text in which two labels that read the same are equal.
// It overlooks letter case, the kind and amount of white space, the style of quotes
// and dashes, full-width forms, and characters that draw nothing, such as
// direction marks, zero-width spaces and soft hyphens. Accents count.
func Fold(text string) string {
	// Quotes go first, because normalizing splits some of them into other marks.
	text = norm.NFKC.String(strings.Map(plain, text))
	text = norm.NFKC.String(cases.Fold().String(strings.Map(plain, text)))
	return strings.Join(strings.Fields(text), " ")
}

func plain(r rune) rune {
	switch {
	case strings.ContainsRune("‘’‚‛ʼ′´`‹›", r):
		return '\''
	case strings.ContainsRune("“”„‟″«»", r):
		return '"'
	case strings.ContainsRune("‐‑‒–—―−", r):
		return '-'
	case r == 'İ': // Turkish; folding would leave its dot as a mark of its own
		return 'i'
	case r == '\uFFFC', // stands for an icon within the text
		unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}
