package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"droidscene/internal/suggest"
)

// A reference is one ${name.field:-default}.
type reference struct {
	written  string
	path     []string
	fallback *string
}

var indexes = strings.NewReplacer("[", ".", "]", "")

// parseReference reads what stands between the braces, and reports whether it begins with a name.
func parseReference(inside string) (ref reference, isName bool) {
	ref.written = "${" + inside + "}"
	name, fallback, hasDefault := strings.Cut(inside, ":-")
	if hasDefault {
		ref.fallback = &fallback
	}
	ref.path = strings.Split(indexes.Replace(strings.TrimSpace(name)), ".")
	return ref, plainWord.MatchString(ref.path[0])
}

// wholeReference reads text that is one reference and nothing else.
func wholeReference(text string) (reference, bool) {
	if match := braces.FindStringSubmatch(text); match != nil && match[0] == text {
		return parseReference(match[1])
	}
	return reference{}, false
}

// open is a value that only the run will tell.
func (ref reference) open(path []string, secret bool) template {
	return template{{text: ref.written, result: path, fallback: ref.fallback, secret: secret, source: ref.written, inserted: true, typed: true}}
}

// given is a value from outside the file: a variable or a cell.
func (ref reference) given(text string) template {
	return template{{text: text, source: ref.written, inserted: true, typed: true}}
}

// orDefault replaces a value that is absent or empty, if there is a default.
func (ref reference) orDefault(tree any) any {
	t, isText := tree.(template)
	switch {
	case ref.fallback != nil && t.isOneResult() && t[0].fallback == nil:
		return t.each(func(p *piece) { p.fallback = ref.fallback })
	case ref.fallback != nil && (tree == nil || isText && !slices.ContainsFunc(t, func(p piece) bool { return p.text != "" })):
		return template{{text: *ref.fallback, inserted: true, typed: true}}
	case tree == nil:
		return ref.given("")
	}
	return tree
}

// resolve looks a name up among parameters, earlier results, the example's row,
// the run's own values and variables, in that order. It returns a tree, never nil.
func (r *reader) resolve(n *node, ref reference) any {
	name, hasFields := ref.path[0], len(ref.path) > 1
	given, isParam := r.params[name]
	secret, isResult := r.results[name]
	switch {
	case isParam:
		return r.descend(n, ref, given)
	case r.dry || isResult:
		return ref.open(ref.path, secret && !isStatus(ref.path))
	case name == keyRow && r.row != nil:
		return r.descend(n, ref, r.row.values)
	case hasFields && builtins[name] != nil:
		if err := builtins[name](ref.path[1:]); err != nil {
			r.fail(n, "%.80s: %v", ref.written, err)
		}
		r.out.random = r.out.random || name == keyRandom
		return ref.open(slices.Concat([]string{scopedMark + name}, ref.path[1:]), false)
	case hasFields && name == keyRow:
		r.fail(n, `%.80s needs "examples" at the top of the file: a CSV file, or a list of mappings`, ref.written)
		return template{}
	case hasFields && r.defaults[name] == nil:
		r.fail(n, "%.80s: only the result of an earlier step has fields, and %.60q is not one%s", ref.written, name, r.nameHint(name))
		return template{}
	}
	return r.descend(n, ref, r.variable(n, ref))
}

// descend follows a reference's fields into a value that is known now.
func (r *reader) descend(n *node, ref reference, tree any) any {
	for i, field := range ref.path[1:] {
		if t, isText := tree.(template); isText && t.isOneResult() {
			path := slices.Concat(t[0].result, ref.path[1+i:])
			return ref.open(path, t[0].secret && !isStatus(path))
		}
		if fields, isMapping := tree.(map[string]any); isMapping {
			field = sameButForCase(field, fields)
		}
		inner, err := fieldOf(tree, field)
		if count, isLength := inner.(int); isLength {
			inner = ref.given(strconv.Itoa(count))
		} else if err != nil && (ref.fallback == nil || ref.path[0] == keyRow && i == 0 && r.row.fromFile) {
			r.fail(n, "%.80s has no value: %v", ref.written, err)
			return template{}
		}
		tree = inner
	}
	if t, isText := tree.(template); isText && len(t) == 1 && t[0].isLiteral() && t[0].source != "" {
		tree = t.each(func(p *piece) { p.source = ref.written })
	}
	return ref.orDefault(tree)
}

func sameButForCase(field string, fields map[string]any) string {
	if _, exact := fields[field]; !exact {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if strings.EqualFold(name, field) {
				return name
			}
		}
	}
	return field
}

// variable gives a variable of the environment, or else its default under "env". It is nil for one that need not be set.
func (r *reader) variable(n *node, ref reference) any {
	name := ref.path[0]
	var tree any
	if text, isSet := r.lookup(name); isSet {
		tree = ref.given(text)
	} else if written := r.defaults[name]; written != nil {
		tree = r.defaultOf(name, written)
	} else if ref.fallback != nil {
		return nil
	} else if r.SecretsOptional && r.isSecret(name) {
		if !slices.Contains(r.out.UnsetSecrets, name) {
			r.out.UnsetSecrets = append(r.out.UnsetSecrets, name)
		}
		return template{{text: "${" + name + "}", secret: true, inserted: true}}
	} else {
		r.missing(n, ref)
		return unknown(name)
	}
	return r.hideIf(r.isSecret(name), name, tree)
}

// defaultOf reads an entry of "env", which may use other variables but nothing of the step that uses it.
func (r *reader) defaultOf(name string, written *node) any {
	if slices.Contains(r.defaulting, name) {
		r.fail(written, "the default of %s uses itself (%s > %[1]s); write a value", name, strings.Join(r.defaulting, " > "))
		return template{}
	}
	if len(r.defaulting) >= deepestCall || !r.countSize(written, written.valueCount) {
		r.fail(written, "defaults use one another too often, or more than %d deep; write values", deepestCall)
		return template{}
	}
	outside := *r
	outside.params, outside.results, outside.defaulting = nil, nil, append(slices.Clip(r.defaulting), name)
	if written.isBlank() {
		return nil
	}
	return outside.data(written)
}

func (r *reader) missing(n *node, ref reference) {
	name := ref.path[0]
	r.errorCount++
	if slices.ContainsFunc(r.errors, func(p Problem) bool { return p.unset == name }) || len(r.errors) >= mostProblems {
		return
	}
	cure := r.nameHint(name)
	if cure == "" && r.isSecret(name) {
		cure = "; it is a secret, so set it in the environment or .env"
	} else if cure == "" {
		cure = `; set it in the environment or .env, give it a default under "env", make it the name of an earlier step, or write ${$}{` + name + "} for the text itself"
	}
	r.errors.add(n.place, "%.80s is not set%.250s", ref.written, cure)
	r.errors[len(r.errors)-1].unset = name
}

// isKnown reports whether the scenario or its environment gives a name a value.
func (r *reader) isKnown(name string) bool {
	_, isParam := r.params[name]
	_, isResult := r.results[name]
	_, isSet := r.lookup(name)
	return isParam || isResult || isSet || r.defaults[name] != nil
}

func (r *reader) nameHint(name string) string {
	if len(r.errors) >= mostProblems {
		return ""
	}
	return suggest.Hint(name, slices.Concat(slices.Sorted(maps.Keys(r.params)), slices.Sorted(maps.Keys(r.results)), slices.Sorted(maps.Keys(r.defaults))))
}

// isSet does not note the variable as read, so it is not sent to a farm.
func (r *reader) isSet(name string) bool {
	_, isSet := r.LookupEnv(name)
	return isSet
}

func (r *reader) lookup(name string) (string, bool) {
	text, isSet := r.LookupEnv(name)
	if isSet {
		r.out.variables[name] = text
	}
	return text, isSet
}

// declareDefaults takes in a file's "env". The file that is read first wins.
func (r *reader) declareDefaults(n *node) {
	for _, p := range r.mapping(n, keyEnv) {
		if !plainWord.MatchString(p.key.text) {
			r.fail(p.key, "a variable's name is one word, not %.60q", p.key.text)
		} else if r.defaults[p.key.text] == nil {
			r.defaults[p.key.text] = p.value
		}
	}
}
