package script

import (
	"maps"
	"path"
	"slices"
	"strings"

	"droidscene/internal/suggest"
)

const (
	deepestCall  = 20
	mostIncludes = 200
)

// A flow is a named list of steps that runFlow runs. Its steps are read anew for each use.
type flow struct {
	key      *node
	holder   *node            // the mapping with its "flow"
	defaults map[string]*node // by parameter; null if it must be given
	used     bool
}

const keyEnv = "env"

// libraryKeys are what an included file contributes.
var libraryKeys = []string{"include", keyEnv, "secrets", "flows", "popups"}

// gather takes in the defaults, secrets and flows of root and of all that it includes. It returns those files, root first.
func (r *reader) gather(root *node) []*node {
	files, seen := []*node{root}, map[string]bool{path.Clean(root.place.File): true}
	for i := 0; i < len(files); i++ {
		file := files[i]
		r.declareDefaults(file.get(keyEnv))
		r.declareSecrets(file.get("secrets"))
		for _, p := range r.mapping(file.get("flows"), "flows") {
			r.define(p)
		}
		for _, item := range r.oneOrMore(file.get("include"), "include") {
			written := r.text(item, "include")
			name := besideFile(file, written)
			if written == "" || seen[name] {
				continue
			}
			if seen[name] = true; len(seen) > mostIncludes {
				r.fail(item, "more than %d files are included; merge some", mostIncludes)
				return files
			}
			if included := r.document(item, name, `"flows"`); included != nil && r.countSize(item, included.valueCount) {
				r.section(included.pairs, topKeys())
				files = append(files, included)
			}
		}
	}
	return files
}

func (r *reader) define(p pair) {
	if first := r.flows[p.key.text]; first != nil {
		r.fail(p.key, "the flow %q is already defined at %s; rename one", p.key.text, first.key.place)
		return
	}
	f := &flow{key: p.key, holder: p.value, defaults: map[string]*node{}}
	if !p.value.isMapping() {
		f.holder = mappingOf(scalar("flow", p.key.place), p.value)
	}
	r.section(f.holder.pairs, []string{"params", "flow"})
	params := f.holder.get("params")
	var declared []pair
	if params.isMapping() {
		declared = params.pairs
	} else {
		for _, name := range r.oneOrMore(params, "params") {
			declared = append(declared, pair{key: name})
		}
	}
	for _, param := range declared {
		if !plainWord.MatchString(param.key.text) {
			r.fail(param.key, `a parameter's name is one word; "params" is a list of names, or a mapping of names to defaults`)
		}
		f.defaults[param.key.text] = param.value
	}
	r.flows[p.key.text] = f
}

func (r *reader) runFlow(n *node) []Step {
	r.only(n, keyRunFlow, "with")
	at := n.get(keyRunFlow)
	name := r.text(at, keyRunFlow)
	f := r.flows[name]
	switch {
	case name == "" && r.dry && !at.isBlank():
		return nil
	case f == nil:
		cure := suggest.Hint(name, slices.Sorted(maps.Keys(r.flows)))
		if cure == "" {
			cure = `; define it under "flows", here or in a file listed under "include"`
		}
		r.fail(at, "there is no flow %.60q%s", name, cure)
		return nil
	case slices.Contains(r.calling, name):
		r.fail(at, "the flow %q runs itself (%s > %s); use repeat instead", name, strings.Join(r.calling, " > "), name)
		return nil
	case len(r.calling) >= deepestCall:
		r.fail(at, "flows run one another more than %d deep; flatten them", deepestCall)
		return nil
	case !r.countSize(at, f.holder.valueCount):
		return nil
	}
	caller := *r
	caller.calledFrom = slices.Concat([]string{n.place.String()}, r.calledFrom)
	return caller.expand(f, r.flowArguments(n, f))
}

func (r *reader) flowArguments(n *node, f *flow) map[string]any {
	given, names := map[string]any{}, slices.Sorted(maps.Keys(f.defaults))
	read := func(from *reader, name string, n *node) {
		errorsBefore := r.errorCount
		if n.isNull() {
			r.fail(n, `the parameter %q has no value; write "" for empty text`, name)
		}
		if given[name] = from.data(n); r.errorCount > errorsBefore {
			given[name] = unknown(name)
		}
	}
	for _, p := range r.mapping(n.get("with"), "with") {
		if _, declared := f.defaults[p.key.text]; declared {
			read(r, p.key.text, p.value)
		} else {
			r.fail(p.key, "the flow %q has no parameter %.60q%s", f.key.text, p.key.text, suggest.Hint(p.key.text, names))
		}
	}
	outside := *r
	outside.params = nil
	for _, name := range names {
		if _, isGiven := given[name]; isGiven {
			continue
		}
		if given[name] = unknown(name); f.defaults[name].isNull() {
			r.fail(n, `the flow %q needs %q; give it under "with"`, f.key.text, name)
		} else {
			read(&outside, name, f.defaults[name])
		}
	}
	return given
}

// unknown stands for a value that passes every check, as a result does.
func unknown(name string) template {
	return template{{text: "${" + name + "}", result: []string{name}}}
}

func (r *reader) expand(f *flow, params map[string]any) []Step {
	f.used = true
	inner := *r
	inner.params, inner.calling = params, append(slices.Clip(r.calling), f.key.text)
	return inner.requiredSteps(f.holder, "flow", "the flow")
}

// checkUnusedFlows finds mistakes in the flows that no step runs.
func (r *reader) checkUnusedFlows() {
	for _, name := range slices.Sorted(maps.Keys(r.flows)) {
		if f := r.flows[name]; !f.used {
			r.dryCopy().expand(f, nil)
		}
	}
}
