package script

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/suggest"
)

// totals are shared by a reader and its dry copies.
type totals struct {
	errors, warnings Problems
	errorCount       int // errors found, repeats included
	valueCount       int
}

// A reader turns nodes into a Scenario. It notes each mistake and goes on.
type reader struct {
	Options
	*totals
	out *Scenario

	declared   map[string]bool // secrets; false once one is used by an option
	flows      map[string]*flow
	defaults   map[string]*node // of variables, from "env"
	row        *row             // the example being read, if there are any
	documents  map[string]*node // the files parsed so far, for all rows
	results    map[string]bool  // named so far; true for a secret
	params     map[string]any   // trees, of the flow or forEach being read
	calling    []string         // the flows being read, outermost first
	calledFrom []string         // the places of their runFlow steps, innermost first
	defaulting []string         // the variables whose defaults are being read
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
	return &reader{Options: o, totals: &totals{}, out: newScenario(),
		declared: map[string]bool{}, flows: map[string]*flow{}, results: map[string]bool{},
		defaults: map[string]*node{}, documents: map[string]*node{}}
}

func newScenario() *Scenario {
	return &Scenario{Secrets: map[string]string{}, files: map[string]bool{}, variables: map[string]string{},
		HostSteps: map[string]event.Place{}, secretResults: map[string]bool{}, secretFields: map[string]bool{}}
}

func (r *reader) dryCopy() *reader {
	dry := *r
	dry.dry, dry.out, dry.results = true, newScenario(), map[string]bool{}
	return &dry
}

func (r *reader) fail(n *node, format string, args ...any) {
	r.errorCount++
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
		all = append(all, Problem{Place: w.Place, Message: "warning: " + w.Message})
	}
	return all.sorted()
}

// countSize counts work against the limit on a scenario's size, and reports whether to go on.
func (r *reader) countSize(n *node, valueCount int) bool {
	within := r.valueCount <= largestScenario
	if r.valueCount += valueCount; within && r.valueCount > largestScenario {
		r.fail(n, "the scenario holds more than %d values once its flows and variables are written out; split it, or use repeat", largestScenario)
	}
	return r.valueCount <= largestScenario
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

// refuse is ignore for a step that would check or do something else without the key.
func (r *reader) refuse(key *node, known []string) {
	if key.text == "<<" {
		r.fail(key, `mappings are not merged with "<<"; write the keys out, or share steps with runFlow`)
	} else if len(r.errors) < mostProblems {
		r.fail(key, "unknown key %.60q%s", key.text, cmp.Or(suggest.Hint(key.text, known), "; the step cannot take it into account, so remove it"))
	}
}

// exactly is only, with errors for warnings.
func (r *reader) exactly(n *node, known ...string) {
	for _, p := range n.pairs {
		if slices.Contains(known, p.key.text) {
			continue
		} else if p.key.text == keyName {
			r.ignore(p.key, nil)
		} else {
			r.refuse(p.key, known)
		}
	}
}

// place is a step's place, with its lines and the runFlow steps that led to it.
func (r *reader) place(n *node) event.Place {
	place := n.source()
	place.CalledFrom = strings.Join(r.calledFrom, ", ")
	return place
}

// mapping returns the pairs of an optional mapping.
func (r *reader) mapping(n *node, name string) []pair {
	if n.isNull() {
		return nil
	}
	if typo := typoOn(n.lines, n.place.Line); !n.isMapping() && typo != "" {
		r.fail(n, "%s", typo)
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
	if isTimeLimit(p) {
		r.checkUnit(n)
	}
	errorsBefore := r.errorCount
	tree := r.tree(n)
	if r.errorCount > errorsBefore {
		return typed
	}
	rendered, err := render(tree, nil)
	if err != nil {
		if !r.dry {
			r.fail(n, "%q is settled before the run, so it cannot hold a result, nor a value of the run or its device", p.Name)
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

// besideFile resolves a path that is relative to the file in which it is written.
func besideFile(at *node, written string) string {
	if name := filepath.ToSlash(written); filepath.IsAbs(written) || path.IsAbs(name) {
		return name
	}
	return path.Join(path.Dir(at.place.File), filepath.ToSlash(written))
}

// read returns the text of a file that at names.
func (r *reader) read(at *node, name string) (string, bool) {
	local, found := r.locate(at, name)
	if !found {
		return "", false
	}
	text, err := ReadFile(local)
	if err != nil {
		r.fail(at, "cannot read %.200q: %v", name, bare(err))
	}
	return text, err == nil
}

// document reads the mapping in a YAML file, or returns nil. at is what asked for it, if anything.
func (r *reader) document(at *node, name, want string) *node {
	if at == nil {
		at = &node{place: event.Place{File: name}}
	}
	if root := r.documents[name]; root != nil {
		r.out.files[name] = true
		return root
	}
	text, found := r.read(at, name)
	if !found {
		return nil
	}
	if maestroFlow.MatchString(text) {
		r.fail(&node{place: event.Place{File: name, Line: 1, Column: 1}}, `this is a Maestro flow; convert it with "droidscene import maestro %s -o DIR"`, name)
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
	if len(problems) == 0 {
		r.documents[name] = root
	}
	return root
}

// A Maestro flow names its app in a first document, and lists its commands in a second.
var maestroFlow = regexp.MustCompile(`(?ms)^(appId|url) *:.*^---.*^\s*- `)
