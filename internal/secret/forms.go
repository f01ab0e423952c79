package secret

import (
	"encoding/base64"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A form is one way to write a secret, with the rules for finding it. The
// shorter a text, the likelier it is to turn up by chance, so the stricter they are.
type form struct {
	label    string
	grouping grouping
	anywhere bool // it counts even within a longer word
}

// A grouping says what may stand between the characters of a form.
type grouping int

const (
	ungrouped     grouping = iota
	oneByOne               // "4 7 1 1"
	bySpaces               // "123 456" and "123-456"
	byPunctuation          // also "(555) 010.4477" and "4,929,173,650"
)

// The least lengths, in characters, at which a text with a digit in it gets each rule.
const (
	oneByOneLength      = 4
	bySpacesLength      = 6
	byPunctuationLength = 8
	anywhereLength      = 12
	// Letters alone may be ordinary words up to this length.
	wordLength = 16
)

// forms lists the texts that give value away. Escapes are not among them: they are undone in the text that is searched.
func forms(label, value string) iter.Seq2[string, *form] {
	texts := append([]string{value, strings.TrimSpace(value)}, asNumbers(value)...)
	// A log puts its own heading before each line of a private key.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= wordLength {
			texts = append(texts, line)
		}
	}
	return func(yield func(string, *form) bool) {
		for _, text := range texts {
			for layer := range layers(text) {
				if strings.TrimSpace(layer.text) != "" && !yield(layer.text, newForm(label, layer.text)) {
					return
				}
			}
		}
		for _, text := range inBase64(value) {
			if !yield(text, &form{label: label, anywhere: true}) {
				return
			}
		}
	}
}

func newForm(label, text string) *form {
	f, length := &form{label: label}, utf8.RuneCountInString(Ungroup(text))
	if length < wordLength && !strings.ContainsFunc(text, unicode.IsDigit) {
		return f
	}
	switch {
	case length >= byPunctuationLength:
		f.grouping = byPunctuation
	case length >= bySpacesLength:
		f.grouping = bySpaces
	case length >= oneByOneLength:
		f.grouping = oneByOne
	}
	f.anywhere = length >= anywhereLength
	return f
}

// separator returns the least grouping that lets c stand between groups, or ungrouped if none does.
func separator(c rune) grouping {
	switch {
	case c == ' ' || c == '-' || unicode.IsSpace(c) || c >= utf8.RuneSelf && unicode.In(c, unicode.Pd, unicode.Cf):
		return bySpaces
	case c == '.' || c == ',' || c == '/' || c == '(' || c == ')' || c == '·':
		return byPunctuation
	}
	return ungrouped
}

// Ungroup returns text in lower case, and without what may stand between groups.
func Ungroup(text string) string {
	return strings.Map(func(c rune) rune {
		if separator(c) != ungrouped {
			return -1
		}
		return unicode.ToLower(c)
	}, text)
}

var groupedDigits = regexp.MustCompile(`^\+?[0-9][0-9 -]*$`)

// asNumbers lists how programs print a value that they took for a number: without leading zeros, rounded or with an exponent.
func asNumbers(value string) []string {
	if value = strings.TrimSpace(value); !groupedDigits.MatchString(value) {
		return nil
	}
	digits := strings.TrimLeft(Ungroup(value), "+0")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || len(digits) < 3 { // the PIN 0001 must not take every 1 with it
		return nil
	}
	exponent := strconv.FormatFloat(number, 'e', -1, 64)
	texts := []string{digits, strconv.FormatFloat(number, 'f', -1, 64)}
	if len(digits) >= bySpacesLength {
		texts = append(texts, exponent, strings.NewReplacer("e+0", "E", "e+", "E").Replace(exponent))
	}
	return texts
}

// inBase64 lists the characters that depend on value alone, wherever it begins in a
// longer text. That is how a password stands in a logged "Authorization: Basic" header.
func inBase64(value string) (texts []string) {
	if len(value) < byPunctuationLength {
		return nil
	}
	for offset := range 3 {
		padded := []byte(strings.Repeat(" ", offset) + value)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			texts = append(texts, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
		}
	}
	return texts
}
