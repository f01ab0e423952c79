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
		notes = append(notes, "default "+code(fmt.Sprint(p.Default)))
	}
	if notes == nil {
		return p.Help
	}
	return p.Help + " (" + strings.Join(notes, "; ") + ")"
}

// shared are the options that the manual explains once, not for each step.
var shared = []string{"context", "cacheable", "popups", "deepLocate", "screenshotIncluded"}

func stepTable() string {
	table := "| Step | Does | Parameters |\n|---|---|---|\n"
	for _, def := range action.Builtin {
		var params []string
		for _, p := range def.Params {
			if name := code(p.Name); p.Name == def.Main {
				params = append(params, "**"+name+"**: "+describe(p))
			} else if !slices.Contains(shared, p.Name) {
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

func TestTheManualsTablesAreCurrent(t *testing.T) {
	const page = "../../docs/scenarios.md"
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	s := newScenario()
	tables := texts{"steps": stepTable(), "file": optionTable(fileOptions(s)), "android": optionTable(androidOptions(s, nil)),
		"agent": optionTable(agentOptions(s)), "batch": optionTable(batchOptions(&Batch{}))}
	current := string(text)
	for name, table := range tables {
		mark := "<!-- generated: " + name + " -->\n"
		require.Contains(t, current, mark)
		current = regexp.MustCompile(mark+`(\|.*\n)*`).ReplaceAllLiteralString(current, mark+table)
	}
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(current), 0o666))
		return
	}
	assert.Equal(t, current, string(text), "run: go test ./internal/script -run Manual -update")
}

func TestTheManualListsEveryOptionWithNoEffect(t *testing.T) {
	text, err := os.ReadFile("../../docs/midscene.md")
	require.NoError(t, err)
	for _, o := range append(blockOptions(newScenario(), nil), batchOptions(&Batch{})...) {
		assert.True(t, !isInert(o) || strings.Contains(string(text), code(o.Name)), o.Name)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/scenarios.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)
	validate, files := validator(t), texts{"logo.png": "", "build/app.apk": ""}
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
		s, err := Load("s.yaml", world(t, files, texts{"BOOKS_PASSWORD": "x", "CARD": "1", "PLAN": "pro"}))
		require.NoError(t, err, text)
		assert.Empty(t, s.Warnings, text)
		assert.True(t, validate(text) == nil, text)
	}
}
