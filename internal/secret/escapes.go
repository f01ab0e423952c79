package secret

import (
	"cmp"
	"html"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxLayers is how many layers of escapes are undone, as for a URL in JSON that a log has quoted.
const maxLayers = 4

// A layer is a text with some of its escapes undone.
type layer struct {
	text    string
	offsets []int // for each byte and the end, where it came from in the first text; nil for that text itself
}

func (l layer) source(offset int) int {
	if l.offsets == nil {
		return offset
	}
	return l.offsets[offset]
}

// layers yields text, and then what is left each time its escapes are undone. A secret is
// put through the same, so it does not matter if it holds something that looks like an escape.
func layers(text string) iter.Seq[layer] {
	return func(yield func(layer) bool) {
		l, changed := layer{text: text}, true
		for depth := 0; changed && yield(l) && depth < maxLayers; depth++ {
			l, changed = l.unescaped()
		}
	}
}

const escapeStarts = "\\%&+'\x1b"

func (l layer) unescaped() (_ layer, changed bool) {
	if !strings.ContainsAny(l.text, escapeStarts) {
		return l, false
	}
	text, offsets := make([]byte, 0, len(l.text)), make([]int, 0, len(l.text)+1)
	for i := 0; i < len(l.text); {
		plain, size := unescape(l.text[i:])
		if size == 0 {
			plain, size = l.text[i:i+1], 1
		} else {
			changed = true
		}
		text = append(text, plain...)
		for range len(plain) {
			offsets = append(offsets, l.source(i))
		}
		i += size
	}
	return layer{string(text), append(offsets, l.source(len(l.text)))}, changed
}

var (
	entity     = regexp.MustCompile(`^&#?\w{1,10};`)
	shellQuote = regexp.MustCompile(`^'(\\*'|"'"')+`) // how a shell's quotes hold a quote, at any depth
	colourCode = regexp.MustCompile(`^\x1b\[[\d;]{0,20}m`)
)

// unescape reads the escape of JSON, Go, Java, a URL, HTML, XML, a shell or a terminal that text begins with. With none, size is 0.
func unescape(text string) (plain string, size int) {
	switch text[0] {
	case '\\':
		return unescapeBackslash(text)
	case '%':
		if b, ok := hexAt(text, 1, 2); ok {
			return string([]byte{byte(b)}), 3
		}
	case '+':
		return " ", 1
	case '&':
		name := entity.FindString(text)
		if plain := html.UnescapeString(name); plain != name {
			return plain, len(name)
		}
	case '\'':
		if quoted := shellQuote.FindString(text); quoted != "" {
			return "'", len(quoted)
		}
	case '\x1b':
		if code := colourCode.FindString(text); code != "" {
			return " ", len(code)
		}
	}
	return "", 0
}

func unescapeBackslash(text string) (plain string, size int) {
	if len(text) < 2 {
		return "", 0
	}
	if high, ok := hexAt(text, 2, 4); ok && text[1] == 'u' && strings.HasPrefix(text[6:], `\u`) {
		if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(high) {
			return string(utf16.DecodeRune(high, low)), 12
		}
	}
	// Any other character stands for itself, as in "\/" and a shell's "\$".
	c, multibyte, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return text[1:2], 2
	case multibyte:
		plain = string(c)
	}
	return cmp.Or(plain, string([]byte{byte(c)})), len(text) - len(rest)
}

func hexAt(text string, start, digits int) (rune, bool) {
	if len(text) < start+digits {
		return 0, false
	}
	n, err := strconv.ParseUint(text[start:start+digits], 16, 16)
	return rune(n), err == nil
}
