package script

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/clip"
	"droidscene/internal/suggest"
)

// ErrNoSuchTask marks a sound file that has none of Options.Tasks.
var ErrNoSuchTask = errors.New("no such task")

var (
	blocks         = []string{"config", "android", "agent"} // a later one wins
	sections       = slices.Concat(blocks, libraryKeys, []string{keyExamples, keyDevice, "before", "tasks", "after", "$schema"})
	otherPlatforms = strings.Fields("web page browser target ios harmony computer interface")
)

func topKeys() []string { return append(optionNames(fileOptions(newScenario())), sections...) }

// LoadAll reads and checks a file. It returns one scenario, or one for each row of its examples.
// Its error is Problems, or wraps ErrNoSuchTask.
func LoadAll(file string, o Options) ([]*Scenario, error) {
	r, name := newReader(o), filepath.ToSlash(file)
	root := r.document(nil, name, `"android" and "tasks"`)
	if root == nil || !r.isScenario(root) {
		return nil, r.err()
	}
	if root.get(keyExamples) == nil {
		s, err := r.scenario(root, name)
		if err != nil {
			return nil, err
		}
		return []*Scenario{s}, nil
	}
	r.gather(root)
	rows := r.examples(root.find(keyExamples))
	if o.Row > len(rows) && r.errorCount == 0 {
		r.fail(root.find(keyExamples).key, "there is no example %d", o.Row)
	}
	if err := r.err(); err != nil {
		return nil, err
	} else if o.Row > 0 {
		rows = rows[o.Row-1 : o.Row]
	}
	var all []*Scenario
	valueCount := 0
	for _, example := range rows {
		one := newReader(o)
		one.row, one.documents = &example, r.documents
		one.out.files, one.out.variables = maps.Clone(r.out.files), maps.Clone(r.out.variables)
		s, err := one.scenario(root, name)
		if problems, ok := errors.AsType[Problems](err); ok {
			return nil, problems.inRow(example)
		} else if err != nil {
			return nil, err
		}
		if all, valueCount = append(all, s), valueCount+one.valueCount; valueCount > largestExamples {
			r.fail(root.find(keyExamples).key, "the scenario holds more than %d values once it is written out for every row; use fewer rows", largestExamples)
			return nil, r.err()
		}
	}
	return all, nil
}

// Load is LoadAll for a file that must be one scenario, or for the row that Options.Row chooses.
func Load(file string, o Options) (*Scenario, error) {
	all, err := LoadAll(file, o)
	if err != nil {
		return nil, err
	} else if len(all) > 1 {
		return nil, Problems{{Place: event.Place{File: filepath.ToSlash(file)}, Message: `this scenario is to run once, so it cannot have several "examples"`}}
	}
	return all[0], nil
}

func (r *reader) scenario(root *node, name string) (*Scenario, error) {
	s, files := r.out, r.gather(root)
	if r.row != nil {
		r.row.values = r.rowValues()
	}
	r.settings(r.section(root.pairs, topKeys()), fileOptions(s), sections...)
	launch := r.readBlocks(root)
	for _, file := range files {
		for _, rule := range r.list(file.get("popups"), "popups") {
			r.popup(rule)
		}
	}
	s.Before = r.steps(root.get("before"), "before")
	if !launch.isBlank() {
		step := r.implied(action.Launch, launch)
		step.Place.Source = strings.TrimSpace("launch: " + launch.text)
		s.Launch = []Step{step}
	}
	var locale []Step
	s.SetDevice, locale = r.deviceState(root.find(keyDevice), s.Launch)
	s.Launch = append(locale, s.Launch...)
	names := r.tasks(root.find("tasks"))
	s.After = r.steps(root.get("after"), "after")
	r.checkUnusedFlows()
	r.checkDeclared(files)
	if err := r.finish(name); err != nil {
		return nil, err
	}
	if len(s.Tasks) == 0 {
		wanted := r.Tasks[0]
		return nil, fmt.Errorf("%s: %w: %q%s", name, ErrNoSuchTask, wanted, cmp.Or(suggest.Hint(wanted, names), "; it has "+clip.Bytes(fmt.Sprintf("%q", names), 300)))
	}
	return s, nil
}

// Blank returns a scenario with no steps and only the options of o, for commands that have no file.
func Blank(o Options) (*Scenario, error) {
	r := newReader(o)
	r.readBlocks(&node{})
	if err := r.finish("steps"); err != nil {
		return nil, err
	}
	return r.out, nil
}

// isScenario says what else a file is, if it is not a scenario for Android.
func (r *reader) isScenario(root *node) bool {
	for _, p := range root.pairs {
		if slices.Contains(otherPlatforms, p.key.text) {
			r.fail(p.key, `%q selects another platform, and droidscene drives only Android; remove it, and use "android"`, p.key.text)
			return false
		}
	}
	if root.get("tasks") != nil {
		return true
	}
	switch android := root.get("android"); {
	case root.get("cases") != nil:
		r.fail(root.find("cases").key, `"cases" belongs to the format of @midscene/test, which is not supported; write "tasks", each with a "flow"`)
	case android != nil && android.get("tasks") != nil:
		r.fail(android.find("tasks").key, `"tasks" is inside "android"; remove its indentation, so that it stands at the top of the file`)
	case root.get("files") != nil:
		r.fail(root.find("files").key, "this is a batch file, not a scenario; run it with --config")
	case isLibrary(root):
		r.fail(root, `this file has no "tasks", only things to include; check or run a scenario that includes it`)
	default:
		r.section(root.pairs, topKeys())
		r.fail(root, `the file has no "tasks"; add that list, each item with a "name" and a "flow" of steps`)
	}
	return false
}

func isLibrary(root *node) bool {
	return len(root.pairs) > 0 && !slices.ContainsFunc(root.pairs, func(p pair) bool {
		return !slices.Contains(libraryKeys, p.key.text) && p.key.text != "$schema"
	})
}

// readBlocks reads the options of the environment, the file and the overrides, in rising rank. It returns the value of launch.
func (r *reader) readBlocks(root *node) (launch *node) {
	options := blockOptions(r.out, &launch)
	for _, o := range options {
		if o.env == "" {
			continue
		}
		if text, _ := r.lookup(o.env); text != "" {
			r.setting(o, scalar(text, event.Place{File: o.env}))
		}
	}
	for _, block := range blocks {
		r.settings(slices.DeleteFunc(slices.Clone(r.mapping(root.get(block), block)), func(p pair) bool {
			_, isOption := findOption(options, p.key.text)
			return !isOption && r.isMisplaced(p.key)
		}), options)
	}
	r.override(options)
	if d := r.out.Device; d.InputStrategy == "bulk" && d.TypeDelay > 0 {
		r.fail(cmp.Or(root.find("android").key, root), `"inputStrategy: bulk" cannot have a "keyboardTypeDelay"; keep one`)
	}
	if needs := r.out.Requires; needs.MaxAPI > 0 && needs.MinAPI > needs.MaxAPI {
		r.fail(root.find("requires").key, `no device can meet this: "minApi" is above "maxApi"`)
	}
	return launch
}

// tasks reads the tasks, keeps those that were asked for, and returns the names of all.
func (r *reader) tasks(list pair) (names []string) {
	errorsBefore, total := r.errorCount, 0
	for i, n := range r.list(list.value, "tasks") {
		if n.isNull() {
			r.warn(n, `an empty task is skipped; remove its "-"`)
			continue
		}
		if !n.isMapping() {
			r.fail(n, `a task is a mapping with a "name" and a "flow" of steps`)
			continue
		}
		for _, p := range n.pairs {
			if slices.Contains(stepKeys, p.key.text) {
				r.fail(p.key, `the step %q is outside the task's "flow"; list it under that key`, p.key.text)
			} else if !r.isMisplaced(p.key) {
				r.section([]pair{p}, []string{keyName, "flow", "continueOnError"})
			}
		}
		task := Task{Name: cmp.Or(r.text(n.get(keyName), keyName), fmt.Sprint("task ", i+1)), ContinueOnError: r.flag(n.get("continueOnError"), "continueOnError")}
		names = append(names, task.Name)
		from := r
		if len(r.Tasks) > 0 && !slices.ContainsFunc(r.Tasks, func(name string) bool { return strings.EqualFold(name, task.Name) }) {
			from, r.out.Pruned = r.dryCopy(), true
		}
		task.Flow = from.requiredSteps(n, "flow", "the task")
		from.out.Tasks, total = append(from.out.Tasks, task), total+len(task.Flow)
	}
	if total == 0 && r.errorCount == errorsBefore {
		r.fail(list.key, `"tasks" holds no steps, so nothing would be tested; add a task with a "flow"`)
	}
	return names
}

func (r *reader) popup(n *node) {
	if n.get(keyIf) == nil {
		r.fail(n, `a pop-up rule is a mapping with "if", which says how to tell the pop-up, and "then", the steps that close it`)
		return
	}
	r.exactly(n, keyName, keyIf, "then")
	errorsBefore := r.errorCount
	when, then := r.condition(n, keyIf), r.requiredSteps(n, "then", "the rule")
	if r.errorCount > errorsBefore {
		return
	}
	if when.Ask == nil {
		r.fail(n.get(keyIf), "a pop-up rule must ask about the screen; write a statement, or {isVisible: text}")
		return
	}
	var calls []action.Call
	for _, step := range append([]Step{when.Ask}, then...) {
		plain, isAction := step.(*Action)
		if !isAction || plain.Optional {
			r.fail(&node{place: step.Where()}, `a pop-up rule cannot hold "if", "repeat", "retry" or "optional"; write another rule`)
			return
		}
		call, err := plain.Call(nil)
		if err != nil {
			r.fail(&node{place: plain.Place}, "a pop-up rule cannot use a result, since it may apply at any moment")
			return
		}
		calls = append(calls, call)
	}
	r.out.Popups = append(r.out.Popups, Popup{cmp.Or(r.text(n.get(keyName), keyName), calls[0].String()), calls[0], calls[1:]})
}

// finish fills in the defaults that come from the file's name.
func (r *reader) finish(file string) error {
	r.watchDeclared()
	s := r.out
	s.DeviceID = strings.TrimSpace(s.DeviceID)
	s.Job.File, s.Job.Tags, s.Job.Serial = file, s.Tags, s.DeviceID
	s.Job.Name = cmp.Or(s.Job.Name, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	s.key = portableName(file)
	if r.row != nil {
		s.Row, s.Job.Example, s.Job.Name = r.row.number, r.row.label, s.Job.Name+" ["+r.row.label+"]"
		s.key += " [" + r.row.label + "]"
	}
	s.Cache.Owner = s.key
	s.Cache.ID = cmp.Or(s.Cache.ID, s.Cache.Owner)
	s.Cache.Strategy = cmp.Or(s.Cache.Strategy, "read-write")
	s.Warnings = r.warnings.sorted()
	return r.err()
}

// portableName names a scenario after its whole path, which two scenarios cannot
// share, and is the same in every checkout.
func portableName(file string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			file = filepath.ToSlash(relative)
		}
	}
	return strings.TrimSuffix(path.Clean(file), ".yaml")
}
