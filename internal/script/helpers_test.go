package script

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/action"
)

type texts = map[string]string

// world gives a scenario only these files and variables, as a worker does.
func world(t testing.TB, files, variables texts) Options {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return Options{
		LookupEnv: func(name string) (string, bool) { text, ok := variables[name]; return text, ok },
		Resolve: func(name string) (string, error) {
			if _, ok := files[name]; !ok {
				return "", fs.ErrNotExist
			}
			return filepath.Join(dir, name), nil
		},
	}
}

func load(t testing.TB, text string, variables texts) (*Scenario, error) {
	return Load("s.yaml", world(t, texts{"s.yaml": text}, variables))
}

func mustLoad(t testing.TB, text string, variables texts) *Scenario {
	s, err := load(t, text, variables)
	require.NoError(t, err)
	return s
}

func problemsOf(t testing.TB, err error) (problems Problems) {
	require.ErrorAs(t, err, &problems)
	return problems
}

// inTask puts steps in a scenario, where the first begins at line 3, column 5.
func inTask(steps string) string {
	return "tasks:\n- flow:\n  " + strings.ReplaceAll(steps, "\n", "\n  ") + "\n"
}

// brief writes a call as its name and arguments, with a plain prompt as its text.
func brief(call action.Call) string {
	args := action.Args{}
	for name, value := range call.Args {
		if prompt, ok := value.(action.Prompt); ok && len(prompt.Images) == 0 && !prompt.DeepLocate {
			value = prompt.Text
		}
		args[name] = value
	}
	encoded, _ := json.Marshal(args)
	return call.Name() + " " + string(encoded)
}

func briefs(t testing.TB, steps []Step, results *Results) []string {
	var all []string
	for _, step := range steps {
		call, err := step.(*Action).Call(results)
		require.NoError(t, err)
		all = append(all, brief(call))
	}
	return all
}
