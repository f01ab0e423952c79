package script

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/suggest"
)

// findings are shared by a reader and its dry copies.
type findings struct {
	errors, warnings Problems
	faults           int // errors found, repeats included
	weight           int
}

// A reader turns nodes into a Scenario. It notes each mistake and goes on.
type reader struct {
	Options
	*findings
	out *Scenario

	declared map[string]bool // secrets; false once one is used by an option
	flows    map[string]*flow
	results  map[string]bool     // named so far
	params   map[string]template // of the flow being read
	calling  []string            // the flows being read, outermost first
	// dry readers check steps that will not run, so they need no variable or file.
	dry bool
}

func newReader(o Options) *reader {
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	if o.Resolve == nil {
		o.Resolve = func(name string) (string, error) { return filepath.FromSlash(name), nil }
	}
	return &reader{Options: o, findings: &findings{}, out: newScenario(),
		declared: map[string]bool{}, flows: map[string]*flow{}, results: map[string]bool{}}
}

func newScenario() *Scenario {
	return &Scenario{Secrets: map[string]string{}, files: map[string]bool{}, variables: map[string]string{}}
}

func (r *reader) dryCopy() *reader {
	dry := *r
	dry.dry, dry.out, dry.results = true, newScenario(), map[string]bool{}
	return &dry
}

func (r *reader) fail(n *node, format string, args ...any) {
	r.faults++
	r.errors.add(n.place, format, args...)
}

func (r *reader) warn(n *node, format string, args ...any) { r.warnings.add(n.place, format, args...) }

// err lists the errors, with the warnings among them: a misspelt key often explains a missing one.
func (r *reader) err() error {
	if len(r.errors) == 0 {
		return nil
	}
	all := slices.Clone(r.errors)
	for _, w := range r.warnings {
		all = append(all, Problem{w.Place, "warning: " + w.Message})
	}
	return all.sorted()
}

// spend counts work against the limit on a scenario's size, and reports whether to go on.
func (r *reader) spend(n *node, weight int) bool {
	within := r.weight <= heaviest
	if r.weight += weight; within && r.weight > heaviest {
		r.fail(n, "the scenario holds more than %d values once its flows and variables are written out; split it, or use repeat", heaviest)
	}
	return r.weight <= heaviest
}

func (r *reader) ignore(key *node, known []string) {
	if key.text == "<<" {
		r.warn(key, `"<<" is ignored: mappings are not merged; write the keys out, or share steps with runFlow`)
	} else if len(r.warnings) < mostProblems {
		r.warn(key, "unknown key %.60q is ignored%s", key.text, suggest.Hint(key.text, known))
	}
}

// only warns of each key of n that is not known.
func (r *reader) only(n *node, known ...string) {
	for _, p := range n.pairs {
		if !slices.Contains(known, p.key.text) {
			r.ignore(p.key, known)
		}
	}
}

// mapping returns the pairs of an optional mapping.
func (r *reader) mapping(n *node, name string) []pair {
	if n.isNull() {
		return nil
	}
	if slip := slipOn(n.lines, n.place.Line); !n.isMapping() && slip != "" {
		r.fail(n, "%s", slip)
	} else if !n.isMapping() {
		r.fail(n, `%q must be a mapping: indented lines of "key: value"`, name)
	}
	return n.pairs
}

// list returns the items of an optional list.
func (r *reader) list(n *node, name string) []*node {
	if n.isNull() {
		return nil
	}
	if !n.isList() {
		r.fail(n, `%q must be a list: begin each item with "- "`, name)
	}
	return n.items
}

// oneOrMore is list, where one scalar is a list of one.
func (r *reader) oneOrMore(n *node, name string) []*node {
	if n.isScalar() {
		return []*node{n}
	}
	return r.list(n, name)
}

// value reads something that is settled when the file is loaded. It returns
// the zero value for what is absent or wrong.
func value[T any](r *reader, n *node, p action.Param) T {
	var typed T
	if n.isNull() {
		return typed
	}
	faults := r.faults
	tree := r.tree(n)
	if r.faults > faults {
		return typed
	}
	rendered, err := render(tree, nil)
	if err != nil {
		if !r.dry {
			r.fail(n, "%q is settled before the run, so it cannot hold a result", p.Name)
		}
		return typed
	}
	converted, err := p.Convert(rendered)
	if err != nil {
		r.fail(n, "%q %v", p.Name, err)
	}
	typed, _ = converted.(T)
	return typed
}

func (r *reader) text(n *node, name string) string {
	return value[string](r, n, action.Param{Name: name})
}

func (r *reader) flag(n *node, name string) bool {
	return value[bool](r, n, action.Param{Name: name, Kind: action.Flag})
}

// locate notes that the scenario needs a file, and returns where that is on this computer.
func (r *reader) locate(at *node, name string) (string, bool) {
	if r.dry {
		return name, false
	}
	name = filepath.ToSlash(name)
	local, err := r.Resolve(name)
	if err == nil {
		err = isFile(local)
	}
	if err == nil {
		r.out.files[name] = true
		return local, true
	}
	cure := ""
	if beside := path.Join(path.Dir(at.place.File), name); at.place.Line > 0 && r.exists(beside) {
		cure = "; this path is relative to the working directory, so write " + beside
	}
	r.fail(at, "cannot read %.200q: %v%s", name, bare(err), cure)
	return name, false
}

func (r *reader) exists(name string) bool {
	local, err := r.Resolve(name)
	return err == nil && isFile(local) == nil
}

func isFile(local string) error {
	info, err := os.Stat(local)
	if err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	return err
}

// bare drops the operation and the local path from an error.
func bare(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// document reads the mapping in a YAML file, or returns nil. at is what asked for it, if anything.
func (r *reader) document(at *node, name, want string) *node {
	if at == nil {
		at = &node{place: event.Place{File: name}}
	}
	local, found := r.locate(at, name)
	if !found {
		return nil
	}
	text, err := readText(local)
	if err != nil {
		r.fail(at, "cannot read %.200q: %v", name, bare(err))
		return nil
	}
	root, problems := parse(name, text)
	for _, p := range problems {
		r.fail(&node{place: p.Place}, "%s", p.Message)
	}
	if root != nil && root.isNull() {
		r.fail(root, "the file is empty; it must be a mapping with %s", want)
		return nil
	} else if root != nil && !root.isMapping() {
		r.fail(root, "the file must be a mapping with %s", want)
		return nil
	}
	return root
}
