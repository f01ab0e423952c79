package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"droidscene/action"
	"droidscene/internal/data"
)

// Append adds calls as a new task to the scenario at path, which it creates if
// need be. The lines that are already there stay as they are.
func Append(path, task string, calls []action.Call) error {
	if len(calls) == 0 {
		return errors.New("there are no steps to save")
	}
	text, err := ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	written, err := taskYAML(task, calls)
	if err != nil {
		return err
	}
	if text, err = withTask(filepath.ToSlash(path), text, written); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// withTask inserts a task's lines at the end of a file's tasks.
func withTask(name, text string, task []string) (string, error) {
	root, problems := parse(name, text)
	if len(problems) > 0 {
		return "", problems
	}
	if !root.isNull() && !slices.ContainsFunc(sections, func(key string) bool { return root.get(key) != nil }) {
		return "", fmt.Errorf("%s is not a scenario; save to another file", name)
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	var lines []string
	if strings.TrimSpace(text) != "" {
		lines = strings.Split(strings.TrimSuffix(lineEnds.Replace(text), "\n"), "\n")
	}
	if root.isNull() {
		lines = append(lines, "android:")
	}
	tasks, end, indent, count := root.find("tasks"), len(lines), 2, 0
	if tasks.key == nil {
		lines, end = append(lines, "tasks:"), end+1
	} else if i := slices.Index(root.pairs, tasks); i+1 < len(root.pairs) {
		end = root.pairs[i+1].key.place.Line - 1
		for end > tasks.key.place.Line && (strings.TrimSpace(lines[end-1]) == "" || strings.HasPrefix(lines[end-1], "#")) {
			end--
		}
	}
	if tasks.value.isList() {
		indent, count = tasks.value.place.Column-1, len(tasks.value.items)
	}
	for i, line := range task {
		if line != "" {
			task[i] = strings.Repeat(" ", indent) + line
		}
	}
	text = strings.Join(slices.Insert(lines, end, task...), newline) + newline
	if root, problems = parse(name, text); len(problems) > 0 || root.get("tasks") == nil || len(root.get("tasks").items) != count+1 {
		return "", fmt.Errorf(`%s: a task cannot be added, since "tasks" is not a list of "- " items; save to another file`, name)
	}
	return text, nil
}

func taskYAML(name string, calls []action.Call) ([]string, error) {
	flow := &yaml.Node{Kind: yaml.SequenceNode}
	for _, call := range calls {
		step, err := stepYAML(call)
		if err != nil {
			return nil, err
		}
		flow.Content = append(flow.Content, step)
	}
	title, err := valueYAML(name, true)
	if err != nil {
		return nil, err
	}
	task := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{keyYAML(keyName), title, keyYAML("flow"), flow}}
	written, err := yaml.Dump(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{task}},
		yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	return strings.Split(string(bytes.TrimSuffix(written, []byte("\n"))), "\n"), err
}

func keyYAML(key string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: key} }

// stepYAML writes the main argument under the step's key, and the others beside it.
func stepYAML(call action.Call) (*yaml.Node, error) {
	step := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{keyYAML(call.Def.Key()), {Kind: yaml.ScalarNode, Tag: "!!null"}}}
	for _, p := range call.Def.Params {
		argument := call.Args[p.Name]
		if prompt, isPrompt := argument.(action.Prompt); isPrompt && prompt.Text == "" {
			return nil, fmt.Errorf("%s cannot be saved: the model gave its target as a place, not in words", call.Def.Key())
		} else if isPrompt && len(prompt.Images) == 0 && !prompt.DeepLocate {
			argument = prompt.Text
		}
		if argument == nil {
			continue
		}
		if values, isMapping := argument.(map[string]any); isMapping && hasExpression(call.Def) {
			// The file gives each ${…} its value anew.
			values = maps.Clone(values)
			maps.DeleteFunc(values, func(name string, _ any) bool { return strings.Contains(call.Text("expression"), "${"+name+"}") })
			if argument = values; len(values) == 0 {
				continue
			}
		}
		value, err := valueYAML(argument, !hasExpression(call.Def) || p.Name != call.Def.Main)
		if err != nil {
			return nil, err
		}
		direction, _ := call.Def.Param("direction")
		if p.Name == call.Def.Main && (p.Kind == action.Choice || !slices.Contains(direction.Choices, strings.ToLower(value.Value))) {
			step.Content[1] = value
		} else {
			step.Content = append(step.Content, keyYAML(p.Name), value)
		}
	}
	return step, nil
}

// valueYAML goes through JSON, whose names for a prompt's fields are the format's.
func valueYAML(value any, escape bool) (*yaml.Node, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(encoded, &plain); err != nil {
		return nil, err
	}
	if escape {
		plain, _ = data.Map(plain, func(text string) (any, error) { return braces.ReplaceAllStringFunc(text, escapeUnlessSecret), nil })
	}
	n := &yaml.Node{}
	if err := n.Encode(plain); err != nil {
		return nil, err
	}
	if n.Kind == yaml.ScalarNode && strings.ContainsAny(n.Value, "\n\r\u0085\u2028\u2029") {
		n.Style = yaml.DoubleQuotedStyle // it stays on one line, which indenting cannot change
	}
	return n, nil
}

// escapeUnlessSecret keeps text that only looks like a variable from being read as one.
func escapeUnlessSecret(reference string) string {
	if IsSecretName(strings.Trim(reference, "${}")) {
		return reference
	}
	return "${$}" + reference[1:]
}
