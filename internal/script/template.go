package script

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"droidscene/internal/data"
)

const longestText = 256 << 10

// A template is a value's text with its variables and parameters filled in.
// What is left open are secrets, which stay as their names, and results.
type template []piece

type piece struct {
	text     string   // literal, or a reference as it is written
	secret   bool     // text is ${NAME}, or the result is a secret
	result   []string // a result's name, then its fields
	fallback *string  // what stands for a result that is missing or empty

	source   string // the reference that it came from, if that may not be empty in a check
	inserted bool   // it came from a reference
	typed    bool   // alone in data, it may be a number, a list or the like
	escape   escape
	required bool // it is an error for it to be empty
}

// An escape says how a piece is kept from being read as syntax.
type escape int

const (
	asText escape = iota
	forShell
	forURL
	forPattern
)

func (p piece) isLiteral() bool { return !p.secret && p.result == nil }

func (t template) hasResult() bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.result != nil })
}

func (t template) hasSecret() bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.secret })
}

// isOneResult reports whether the template is a result and nothing else.
func (t template) isOneResult() bool { return len(t) == 1 && t[0].result != nil }

// each returns a copy of the template with change made to every piece.
func (t template) each(change func(*piece)) template {
	t = slices.Clone(t)
	for i := range t {
		change(&t[i])
	}
	return t
}

// escaped has each inserted piece escaped, unless one makes up the whole value.
func (t template) escaped(how escape) template {
	return t.each(func(p *piece) {
		if p.inserted && len(t) > 1 {
			p.escape = how
		}
	})
}

var (
	braces    = regexp.MustCompile(`\$\{([^{}\n]*)\}`)
	nested    = regexp.MustCompile(`\$\{[\p{L}_][\p{L}\p{N}_.-]*:-[^{}\n]*\$\{`)
	unbraced  = regexp.MustCompile(`\$([\p{L}_][\p{L}\p{N}_]*)((?:\.[\p{L}\p{N}_]+)*)`)
	plainWord = regexp.MustCompile(`^[\p{L}_][\p{L}\p{N}_-]*$`)
)

// template reads the references in a scalar. In a shell command, forms that only a shell knows are left to it.
func (r *reader) template(n *node, inShell bool) template {
	var t template
	if !inShell && nested.MatchString(n.text) {
		r.fail(n, `a default cannot hold another ${…}; give the variable its default under "env"`)
	}
	done, size := 0, len(n.text)
	literal := func(end int) {
		if end > done {
			r.checkBraces(n, n.text[done:end], inShell)
			t = append(t, piece{text: n.text[done:end]})
		}
	}
	for _, at := range braces.FindAllStringSubmatchIndex(n.text, -1) {
		if size > longestText {
			break
		}
		ref, isName := parseReference(n.text[at[2]:at[3]])
		filled := template{{text: ref.written}}
		if ref.path[0] == "$" && len(ref.path) == 1 {
			filled = template{{text: "$"}}
		} else if isName && (!inShell || !r.isForShell(ref, n.text[:at[0]])) {
			filled = r.insert(n, ref, at[0] == 0)
		} else if !inShell {
			r.fail(n, "a ${…} holds a name, or a name and a default as in ${NAME:-text}; for the text itself, write ${$}{…}")
		}
		for _, p := range filled {
			size += 1 + len(p.text)
		}
		literal(at[0])
		t, done = append(t, filled...), at[1]
	}
	if size > longestText {
		r.fail(n, "this is longer than %d KiB once its variables are filled in; shorten it", longestText>>10)
		return nil
	}
	literal(len(n.text))
	if !r.countSize(n, len(t)+size/bytesPerValue) {
		return nil
	}
	return t
}

// insert gives the text of a reference. One that leads the value keeps its own
// parts apart, so that a parameter can hold a whole URL with values in it.
func (r *reader) insert(n *node, ref reference, leads bool) template {
	t, isText := r.resolve(n, ref).(template)
	if !isText {
		r.fail(n, "%.80s is a list or mapping, and text is needed here; name one of its items, or go through it with forEach", ref.written)
	}
	if leads && len(t) > 1 {
		return t
	}
	return t.each(func(p *piece) { p.inserted = true })
}

// isForShell reports whether ${NAME:-default} is about a variable of the device's shell, which knows that form too.
func (r *reader) isForShell(ref reference, before string) bool {
	return ref.fallback != nil && len(ref.path) == 1 && !r.isKnown(ref.path[0]) && strings.Count(before, "'")%2 == 0
}

// checkBraces refuses $order where ${order} was meant, which would be typed as it stands.
func (r *reader) checkBraces(n *node, text string, inShell bool) {
	if !strings.Contains(text, "$") {
		return
	}
	for _, match := range unbraced.FindAllStringSubmatch(text, -1) {
		name := match[1]
		_, isParam := r.params[name]
		if _, isResult := r.results[name]; !isResult && !isParam && (name != keyRow || r.row == nil) {
			if _, isDeclared := r.declared[name]; !inShell && (isDeclared || r.defaults[name] != nil || r.isSet(name)) {
				r.warn(n, "$%.80s is taken as it stands; write ${%.80[1]s} for the variable, or ${$}%.80[1]s for the text itself", name)
			}
			continue
		}
		if !inShell || !regexp.MustCompile(`\b`+name+`=|\b(for|read( -\w+)*) +`+name+`\b`).MatchString(n.text) {
			r.fail(n, "%.80s needs braces: write ${%.80s}, or ${$}%.80[2]s for the text itself", match[0], match[0][1:])
			return
		}
	}
}

// tree gives a node as nil, a template, or a list or map of trees.
func (r *reader) tree(n *node) any {
	return treeOf(n, func(leaf *node) any { return r.template(leaf, false) })
}

// data is tree for values whose types count. A scalar without quotes may be a
// number or a flag, and a reference alone may be a list or mapping too.
func (r *reader) data(n *node) any {
	return treeOf(n, func(leaf *node) any {
		quoted := leaf.raw != nil && leaf.raw.Style&^yaml.FlowStyle != 0
		if ref, isWhole := wholeReference(leaf.text); isWhole && !quoted {
			tree := r.resolve(leaf, ref)
			r.countSize(leaf, sizeOf(tree))
			return tree
		}
		t := r.template(leaf, false)
		return t.each(func(p *piece) { p.typed = !quoted && len(t) == 1 })
	})
}

func sizeOf(tree any) (valueCount int) {
	_, _ = data.Map(tree, func(t template) (any, error) {
		valueCount++
		for _, p := range t {
			valueCount += len(p.text) / bytesPerValue
		}
		return nil, nil
	})
	return valueCount
}

func treeOf(n *node, leaf func(*node) any) any {
	switch {
	case n.isScalar():
		return leaf(n)
	case n.isList():
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = treeOf(item, leaf)
		}
		return items
	case n.isMapping():
		fields := map[string]any{}
		for _, p := range n.pairs {
			fields[p.key.text] = treeOf(p.value, leaf)
		}
		return fields
	}
	return nil
}

// eachPiece returns a copy of the tree with change made to every piece.
func eachPiece(tree any, change func(*piece)) any {
	changed, _ := data.Map(tree, func(t template) (any, error) { return t.each(change), nil })
	return changed
}

// anyPiece reports whether a piece of the tree passes the test.
func anyPiece(tree any, test func(piece) bool) (found bool) {
	_, _ = data.Map(tree, func(t template) (any, error) {
		found = found || slices.ContainsFunc(t, test)
		return nil, nil
	})
	return found
}

// render fills in a tree's results. With nil results, it fails if there are any.
func render(tree any, results *Results) (any, error) {
	return data.Map(tree, func(t template) (any, error) { return results.fill(t) })
}
