package script

import (
	"cmp"
	"slices"

	"droidscene/internal/suggest"
)

// section returns the known pairs of a file, task or flow. Another key is an error if
// ignoring it would skip what was meant to run, and otherwise a warning.
func (r *reader) section(pairs []pair, known []string) []pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool {
		switch key := p.key.text; {
		case slices.Contains(known, key):
			return false
		case len(r.errors) >= mostProblems:
		case (suggest.IsTypo(key, known) || holdsSteps(p.value)) && !holdsAnchor(p.value):
			r.fail(p.key, "unknown key %.60q%s", key, cmp.Or(suggest.Hint(key, known), `; its steps would not run, so move them to a task's "flow", or to "before" or "after" at the top of the file`))
		default:
			r.ignore(p.key, known)
		}
		return true
	})
}

// isMisplaced refuses a key that works only at the top of the file.
func (r *reader) isMisplaced(key *node) bool {
	misplaced := slices.Contains([]string{"secrets", "before", "after", keyDevice, keyExamples}, key.text)
	if misplaced {
		r.fail(key, "%q has no effect here; move it to the top of the file, with no indentation", key.text)
	}
	return misplaced
}

func holdsSteps(n *node) bool {
	return n.isList() && slices.ContainsFunc(n.items, func(item *node) bool {
		return slices.ContainsFunc(item.pairs, func(p pair) bool { return slices.Contains(stepKeys, p.key.text) })
	})
}

// holdsAnchor reports whether a value is there for aliases to use.
func holdsAnchor(n *node) bool {
	isAnchored := func(n *node) bool { return n != nil && n.raw != nil && n.raw.Anchor != "" }
	return isAnchored(n) || n != nil && (slices.ContainsFunc(n.items, isAnchored) || slices.ContainsFunc(n.pairs, func(p pair) bool { return isAnchored(p.value) }))
}
