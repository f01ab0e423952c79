package script

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
)

var update = flag.Bool("update", false, "rewrite the generated tables in docs/")

func code(words ...string) string { return "`" + strings.Join(words, "`, `") + "`" }

func describe(p action.Param) string {
	var notes []string
	if p.Required {
		notes = append(notes, "required")
	}
	if unit := map[action.Kind]string{action.Millis: "ms"}[p.Kind]; unit != "" {
		notes = append(notes, unit)
	} else if p.Distance {
		notes = append(notes, "dp")
	}
	if p.Choices != nil {
		notes = append(notes, code(p.Choices...))
	}
	if p.Default != nil {
		notes = append(notes, "default "+code(strings.Trim(fmt.Sprint(p.Default), "[]")))
	}
	if notes == nil {
		return p.Help
	}
	return p.Help + " (" + strings.Join(notes, "; ") + ")"
}

// shared are the options that the manual explains once, not for each step.
var shared = []string{"context", "cacheable", "popups", "deepLocate", "screenshotIncluded", "scroll"}

func stepTable() string {
	table := "| Step | Does | Parameters |\n|---|---|---|\n"
	for _, def := range action.Builtin {
		var params []string
		for _, p := range def.Params {
			if name := code(p.Name); p.Name == def.Main && isSelector(def, p) {
				params = append(params, "**"+name+"**, or [other keys](#steps-with-no-model) that choose the view")
			} else if p.Name == def.Main {
				params = append(params, "**"+name+"**: "+describe(p))
			} else if !slices.Contains(shared, p.Name) && !isSelector(def, p) {
				params = append(params, name+": "+describe(p))
			}
		}
		help := def.Help
		if def.Result {
			help += " Has a result."
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", code(slices.Compact(append([]string{def.Key()}, slices.DeleteFunc(action.Set{def}.Spellings(),
			func(key string) bool { return key == def.Key() })...))...), help, strings.Join(params, "<br>"))
	}
	return table
}

func isInert(o option) bool { return o.Help == inert("", 0).Help }

func optionTable(options []option) string {
	table := "| Option | Meaning |\n|---|---|\n"
	for _, o := range slices.DeleteFunc(options, isInert) {
		table += fmt.Sprintf("| %s | %s |\n", code(append([]string{o.Name}, o.Aliases...)...), describe(o.Param))
		for _, field := range o.fields {
			table += fmt.Sprintf("| %s | %s |\n", code(o.Name+"."+field.Name), describe(field.Param))
		}
	}
	return table
}

func viewTable() string {
	var options []option
	for _, p := range action.Selector.Params {
		options = append(options, option{Param: p})
	}
	return strings.Replace(optionTable(options), "Option", "Key", 1)
}

func TestTheManualsTablesAreCurrent(t *testing.T) {
	s := newScenario()
	for page, tables := range map[string]texts{
		"../../docs/steps.md": {"steps": stepTable(), "views": viewTable()},
		"../../docs/scenarios.md": {"file": optionTable(fileOptions(s)), "android": optionTable(androidOptions(s, nil)),
			"agent": optionTable(agentOptions(s)), "batch": optionTable(batchOptions(&Batch{}))},
	} {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		current := string(text)
		for name, table := range tables {
			mark := "<!-- generated: " + name + " -->\n"
			require.Contains(t, current, mark)
			current = regexp.MustCompile(mark+`(\|.*\n)*`).ReplaceAllLiteralString(current, mark+table)
		}
		if *update {
			require.NoError(t, os.WriteFile(page, []byte(current), 0o666))
		} else {
			assert.Equal(t, current, string(text), "run: go test ./internal/script -run Manual -update")
		}
	}
}

func TestTheManualListsEveryOptionWithNoEffect(t *testing.T) {
	text, err := os.ReadFile("../../docs/midscene.md")
	require.NoError(t, err)
	for _, o := range append(blockOptions(newScenario(), nil), batchOptions(&Batch{})...) {
		assert.True(t, !isInert(o) || strings.Contains(string(text), code(o.Name)), o.Name)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	var page []byte
	for _, name := range []string{"scenarios", "steps", "data"} {
		text, err := os.ReadFile("../../docs/" + name + ".md")
		require.NoError(t, err)
		page = append(page, text...)
	}
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)
	validate, files := validator(t), texts{"logo.png": "", "build/app.apk": "", "users.csv": "email,item,price\na,b,1"}
	for _, block := range blocks {
		text := block[1]
		switch heading, _, _ := strings.Cut(text, "\n"); {
		case heading == "# flows/books.yaml":
			files["flows/books.yaml"] = text
			continue
		case strings.Contains(text, "\nfiles:"):
			continue
		case strings.HasPrefix(text, "- "):
			text = inTask(text)
		case !strings.Contains(text, "tasks:"):
			text += oneStep
		}
		files["s.yaml"] = text
		all, err := LoadAll("s.yaml", world(t, files, texts{"BOOKS_PASSWORD": "x", "API_TOKEN": "1", "BACKEND": "http://a", "PLAN": "pro"}))
		require.NoError(t, err, text)
		assert.Empty(t, all[0].Warnings, text)
		assert.True(t, validate(text) == nil, text)
	}
}
