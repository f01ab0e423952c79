package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// partLength is the fewest bytes of a secret that are redacted where a message has cut it short.
const partLength = 8

// A trie finds which of many texts begin at a place, in a time that does not grow with their number.
type trie struct {
	first [256]*node
	texts int
}

type node struct {
	keys []byte
	next []*node
	form *form // set where a text ends
	part *form // set where enough of one has come to give some of it away
}

func (n *node) child(key byte) *node {
	for i, k := range n.keys {
		if k == key {
			return n.next[i]
		}
	}
	return nil
}

// step follows one byte from n, or from the start if n is nil.
func (t *trie) step(n *node, key byte) *node {
	if n == nil {
		return t.first[key]
	}
	return n.child(key)
}

func (t *trie) empty() bool { return t.texts == 0 }

// add keeps the first form that is given for a text.
func (t *trie) add(text string, f *form) {
	var n *node
	for i, key := range []byte(text) {
		next := t.step(n, key)
		if next == nil {
			if next = new(node); n == nil {
				t.first[key] = next
			} else {
				n.keys, n.next = append(n.keys, key), append(n.next, next)
			}
		}
		if n = next; n.part == nil && i+1 >= partLength && text != f.label {
			n.part = f
		}
	}
	if n != nil && n.form == nil {
		n.form = f
		t.texts++
	}
}

// match reports each text of the trie that begins at text[start], also one that an ellipsis cuts short.
func (t *trie) match(text string, start int, found func(start, end int, f *form)) {
	var n *node
	for i := start; i < len(text); i++ {
		if n = t.step(n, text[i]); n == nil {
			return
		}
		if n.form != nil {
			found(start, i+1, n.form)
		} else if rest := text[i+1:]; n.part != nil && (strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "...")) {
			found(start, i+1, n.part)
		}
	}
}

// matchGroups is match without regard to letter case, and past the separators that each form allows.
func (t *trie) matchGroups(text string, start int, found func(start, end int, f *form)) {
	const widestGap = 4 // such as " - " or a line break; it also bounds the work
	var n *node
	var encoded [utf8.UTFMax]byte
	gap, punctuated, touching := 0, false, false
	for i := start; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		i += size
		if kind := separator(c); kind != ungrouped {
			if gap++; n == nil || gap > widestGap {
				return
			}
			punctuated = punctuated || kind == byPunctuation
			continue
		}
		touching = touching || n != nil && gap == 0
		gap = 0
		for _, key := range utf8.AppendRune(encoded[:0], unicode.ToLower(c)) {
			if n = t.step(n, key); n == nil {
				return
			}
		}
		if f := n.form; f != nil && (f.grouping == byPunctuation || !punctuated && (f.grouping == bySpaces || !touching)) {
			found(start, i, f)
		}
	}
}
