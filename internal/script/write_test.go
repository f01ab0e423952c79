package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
)

func TestSavedStepsLoadAsTheyWere(t *testing.T) {
	t.Parallel()
	var calls []action.Call
	for written := range shapes {
		for _, step := range mustLoad(t, inTask(written), nil).Tasks[0].Flow {
			call, err := step.(*Action).Call(nil)
			require.NoError(t, err)
			calls = append(calls, call)
		}
	}
	for _, text := range []string{"null", "true", "down", "a: b # c", " x\n\n y\n", "${PASSWORD}", "${HOME}", "${a:-b}", "- [", "a\t"} {
		for _, name := range []string{action.Input, action.Scroll} {
			args := action.Args{"locate": strings.ReplaceAll(text, "${PASSWORD}", "no secret can be a target")}
			if name == action.Input {
				args["value"] = text
			}
			call, err := action.New(name, args)
			require.NoError(t, err)
			calls = append(calls, call)
		}
	}
	file := filepath.Join(t.TempDir(), "new", "s.yaml")
	require.NoError(t, Append(file, "all: ${of} them", calls))
	s, err := Load(file, Options{LookupEnv: world(t, nil, texts{"PASSWORD": "x", "HOME": "/home"}).LookupEnv})
	require.NoError(t, err)
	assert.Equal(t, "all: ${of} them", s.Tasks[0].Name)
	for i, got := range briefs(t, s.Tasks[0].Flow, nil) {
		assert.Equal(t, brief(calls[i]), got)
	}
}

func TestAppendKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	back, err := action.New(action.Back, nil)
	require.NoError(t, err)
	typing, err := action.New(action.Input, action.Args{"locate": "code", "value": "0123"})
	require.NoError(t, err)
	file := folder(t, texts{"s.yaml": "# mine\r\ntasks:\r\n- flow: [ai:   a]\r\n\r\n# tidy\r\nafter: []"})("s.yaml")[0]
	require.NoError(t, Append(file, "next", []action.Call{typing, back}))
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(`# mine
tasks:
- flow: [ai:   a]
- name: next
  flow:
    - aiInput: code
      value: "0123"
    - AndroidBackButton:

# tidy
after: []
`, "\n", "\r\n"), string(text))

	for _, other := range []string{oneStep, "a: [", "just notes", "name: another tool's file"} {
		file = folder(t, texts{"s.yaml": other})("s.yaml")[0]
		assert.Error(t, Append(file, "next", []action.Call{back}))
		text, _ = os.ReadFile(file)
		assert.Equal(t, other, string(text))
	}
}
