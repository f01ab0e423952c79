package secret

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shortLength is the most characters of a secret that ids and dates often hold by chance, as "A-123" does.
const shortLength = 4

// standsAlone reports whether text[start:end] is a whole value, and not part of another word or number.
func standsAlone(text string, start, end int) bool {
	value := text[start:end]
	short := utf8.RuneCountInString(value) <= shortLength
	joined := func(own, beside, beyond rune) bool {
		return inWord(own) && (inWord(beside) || short && beside == '-' && inWord(beyond)) ||
			beside == '.' && unicode.IsDigit(own) && unicode.IsDigit(beyond) && len(value) < bySpacesLength
	}
	first, _ := utf8.DecodeRuneInString(value)
	before, size := utf8.DecodeLastRuneInString(text[:start])
	earlier, _ := utf8.DecodeLastRuneInString(text[:start-size])
	last, _ := utf8.DecodeLastRuneInString(value)
	after, size := utf8.DecodeRuneInString(text[end:])
	later, _ := utf8.DecodeRuneInString(text[end+size:])
	return !joined(first, before, earlier) && !joined(last, after, later) && !inAmount(text, start, end)
}

// inWord is false for scripts that put no spaces around a word, where a secret is never set apart.
func inWord(c rune) bool {
	return (unicode.IsLetter(c) || unicode.IsDigit(c)) &&
		(c < utf8.RuneSelf || !unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

var amount = regexp.MustCompile(`^(\d{1,3}(,\d{3})+(\.\d+)?|\d+,\d\d)$`)

// inAmount tells "1,123" and "123,50", which are one number each, from a list such as "4711,123" or "[456,123]".
func inAmount(text string, start, end int) bool {
	const longest, characters = 24, "0123456789,."
	before, after := text[max(0, start-longest):start], text[end:min(len(text), end+longest)]
	outside := strings.TrimRight(before, characters)
	number := before[len(outside):] + text[start:end] + after[:len(after)-len(strings.TrimLeft(after, characters))]
	number = strings.Trim(number, ",.")
	return len(number) > end-start && !strings.HasSuffix(outside, "[") && amount.MatchString(number)
}
