package secret

import (
	"unicode"
	"unicode/utf8"
)

// A trie finds which of many texts begin at a place, in a time that does not grow with their number.
type trie struct {
	first [256]*node
	texts int
}

type node struct {
	keys []byte
	next []*node
	form *form // set where a text ends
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
	for _, key := range []byte(text) {
		next := t.step(n, key)
		if next == nil {
			if next = new(node); n == nil {
				t.first[key] = next
			} else {
				n.keys, n.next = append(n.keys, key), append(n.next, next)
			}
		}
		n = next
	}
	if n != nil && n.form == nil {
		n.form = f
		t.texts++
	}
}

// match reports each text of the trie that begins at text[start].
func (t *trie) match(text string, start int, found func(start, end int, f *form)) {
	var n *node
	for i := start; i < len(text); i++ {
		if n = t.step(n, text[i]); n == nil {
			return
		}
		if n.form != nil {
			found(start, i+1, n.form)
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
