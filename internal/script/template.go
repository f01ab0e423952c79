package script

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"droidscene/internal/suggest"
)

const longestText = 256 << 10

// A template is a value's text with its variables and parameters filled in.
// What is left open are secrets, which stay as their names, and results.
type template []piece

type piece struct {
	text   string   // literal, or a reference as it is written
	secret bool     // text is ${NAME}
	result []string // a result's name, then its fields
	quoted bool     // the result goes to the device's shell
}

func (p piece) isLiteral() bool { return !p.secret && p.result == nil }

func (t template) hasResult() bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.result != nil })
}

func (t template) hasSecret() bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.secret })
}

var (
	braces    = regexp.MustCompile(`\$\{([^{}\n]*)\}`)
	plainWord = regexp.MustCompile(`^[\p{L}_][\p{L}\p{N}_-]*$`)
	indexes   = strings.NewReplacer("[", ".", "]", "")
)

// template reads the references in a scalar. In a shell command, forms that only a shell knows are left to it.
func (r *reader) template(n *node, forShell bool) template {
	var t template
	done, size := 0, len(n.text)
	for _, at := range braces.FindAllStringSubmatchIndex(n.text, -1) {
		written, inside := n.text[at[0]:at[1]], strings.TrimSpace(n.text[at[2]:at[3]])
		filled := template{{text: written}}
		if path := strings.Split(indexes.Replace(inside), "."); inside == "$" {
			filled = template{{text: "$"}}
		} else if plainWord.MatchString(path[0]) {
			filled = r.reference(n, written, path)
		} else if !forShell {
			r.fail(n, "a ${…} here does not hold a name, and defaults and expressions are not supported; for the text itself, write ${$}{…}")
		}
		for _, p := range filled {
			size += 1 + len(p.text)
		}
		if size > longestText {
			r.fail(n, "this is longer than %d KiB once its variables are filled in; shorten it", longestText>>10)
			return nil
		}
		if at[0] > done {
			t = append(t, piece{text: n.text[done:at[0]]})
		}
		t, done = append(t, filled...), at[1]
	}
	if done < len(n.text) {
		t = append(t, piece{text: n.text[done:]})
	}
	if !r.spend(n, len(t)+size/bytesPerWeight) {
		return nil
	}
	return t
}

// reference looks a name up among parameters, then earlier results, then variables.
func (r *reader) reference(n *node, written string, path []string) template {
	name, fields := path[0], path[1:]
	given, isParam := r.params[name]
	switch {
	case isParam && len(fields) == 0:
		return given
	case isParam && len(given) == 1 && given[0].result != nil:
		return template{{text: written, result: slices.Concat(given[0].result, fields)}}
	case r.dry, !isParam && r.results[name]:
		return template{{text: written, result: path}}
	case len(fields) > 0:
		r.fail(n, "%.80s: only the result of an earlier step has fields, and %.60q is not one%s", written, name, r.nameHint(name))
		return nil
	}
	text, isSet := r.lookup(name)
	if !isSet {
		cure := r.nameHint(name)
		if cure == "" {
			cure = "; set it in the environment or .env, make it the name of an earlier step, or write ${$}{" + name + "} for the text itself"
		}
		r.fail(n, "%.80s is not set%.200s", written, cure)
		return nil
	}
	if _, declared := r.declared[name]; text != "" && (declared || IsSecretName(name)) {
		r.out.Secrets[name] = text
		return template{{text: "${" + name + "}", secret: true}}
	}
	return template{{text: text}}
}

func (r *reader) nameHint(name string) string {
	if len(r.errors) >= mostProblems {
		return ""
	}
	return suggest.Hint(name, slices.Concat(slices.Sorted(maps.Keys(r.params)), slices.Sorted(maps.Keys(r.results))))
}

func (r *reader) lookup(name string) (string, bool) {
	text, isSet := r.LookupEnv(name)
	if isSet {
		r.out.variables[name] = text
	}
	return text, isSet
}

// tree gives a node as nil, a template, or a list or map of trees.
func (r *reader) tree(n *node) any {
	switch {
	case n.isScalar():
		return r.template(n, false)
	case n.isList():
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = r.tree(item)
		}
		return items
	case n.isMapping():
		fields := map[string]any{}
		for _, p := range n.pairs {
			fields[p.key.text] = r.tree(p.value)
		}
		return fields
	}
	return nil
}

// mapTree returns a copy of the tree in which f has replaced each leaf of its type.
func mapTree[Leaf any](tree any, f func(Leaf) (any, error)) (any, error) {
	var err error
	switch v := tree.(type) {
	case Leaf:
		return f(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = mapTree(item, f); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if fields[name], err = mapTree(v[name], f); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return tree, nil
}

// render fills in a tree's results. With nil results, it fails if there are any.
func render(tree any, results *Results) (any, error) {
	return mapTree(tree, func(t template) (any, error) { return results.fill(t) })
}
