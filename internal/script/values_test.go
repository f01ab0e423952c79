package script

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"droidscene/action"
	"droidscene/adb"
)

func TestVariablesGoIntoValuesNotIntoYAML(t *testing.T) {
	t.Parallel()
	hostile := "a\"'\n- runAdbShell: reboot # ${B}"
	s := mustLoad(t, inTask("- aiInput: the $${ N } field # ${UNSET}\n  value: ${A}\n- {sleep: ${N}}"), texts{"A": hostile, "B": "b", "N": "5"})
	assert.Equal(t, []string{`Input {"locate":"the $5 field","value":` + strconv.Quote(hostile) + `}`, `Sleep {"timeMs":5}`}, briefs(t, s.Tasks[0].Flow, nil))
}

func TestSecretNames(t *testing.T) {
	t.Parallel()
	for _, name := range strings.Fields("PASSWORD USER_PASSWORD2 dbPass OPENAI_API_KEY apiKey myAPIKey APIKEY PIN sim-pin AUTH_TOKEN CLIENT_SECRET DB_PWD") {
		assert.True(t, IsSecretName(name), name)
	}
	for _, name := range strings.Fields("SHIPPING SPINNER PASSENGER PWD KEY SORT_KEY KEYWORD MAX_TOKENS TOKEN_FILE EMAIL SECRETARY") {
		assert.False(t, IsSecretName(name), name)
	}
}

func TestSecretsStayAsTheirNames(t *testing.T) {
	t.Parallel()
	variables := texts{"PASSWORD": "hunter2", "CARD": "4111", "IDLE": "unused", "MY_API_KEY": "sk-1", "PIN": "2580"}
	s := mustLoad(t, `{secrets: [CARD, IDLE, MY_API_KEY], android: {unlockPin: ${PIN}}, agent: {aiActContext: "use ${PASSWORD}",
  modelConfig: {MIDSCENE_MODEL_API_KEY: ${MY_API_KEY}, MIDSCENE_PLANNING_MODEL_API_KEY: sk-2}}, tasks: [{flow: [ai: "pay with ${CARD}"]}]}`, variables)
	assert.Equal(t, texts{"PASSWORD": "hunter2", "CARD": "4111", "IDLE": "unused"}, s.Secrets, "a model must not be able to type its own key or the PIN")
	assert.Equal(t, []string{"sk-1", "2580", "use ${PASSWORD}"}, []string{s.ModelConfig["MIDSCENE_MODEL_API_KEY"], s.Device.PIN, s.Agent.Contexts["aiAct"]})
	assert.Equal(t, []string{`ai {"prompt":"pay with ${CARD}"}`}, briefs(t, s.Tasks[0].Flow, nil))
	assert.Equal(t, `{ai: "pay with ${CARD}"}`, s.Tasks[0].Flow[0].Where().Source)

	_, err := load(t, inTask("- aiAssert: ${PASSWORD} is not shown"), variables)
	assert.ErrorContains(t, err, "3:5: aiAssert holds a secret")

	_, err = load(t, "android: {displayId: ${PIN}, unlockPin: [2580]}\n"+inTask("- sleep: ${PASSWORD}\n- install: ${PASSWORD}\n- {if: ${PIN}, then: [ai: a]}"), variables)
	assert.Len(t, problemsOf(t, err), 5)
	assert.NotRegexp(t, "hunter2|2580", err.Error())
}

// typedWith is what a step would type, given the result r.
func typedWith(t *testing.T, value string, r any) (string, error) {
	s := mustLoad(t, inTask("- {aiQuery: a, name: r}\n- aiInput: f\n  context: ${PASSWORD}\n  value: '"+value+"'"), texts{"PASSWORD": "hunter2", "HOME": "/root", "r": "no"})
	results := s.NewResults(Run{})
	_, err := results.Keep("r", r, false)
	require.NoError(t, err)
	call, err := s.Tasks[0].Flow[1].(*Action).Call(results)
	if err != nil {
		return "", err
	}
	return call.Text("value"), nil
}

func TestResultsInLaterSteps(t *testing.T) {
	t.Parallel()
	order := map[string]any{"items": []any{map[string]any{"name": "A&B", "price": 12.5}}, "note": nil, "id": int64(12345678901234567)}
	for value, want := range map[string]string{
		"${r.items.0.name} $${r.items[0].price}": "A&B $12.5", "${r.items.length}": "1", "${r.id}": "12345678901234567",
		"${r.items}": `[{"name":"A&B","price":12.5}]`,
	} {
		got, err := typedWith(t, value, order)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for value, want := range map[string]string{"${r.itens}": `did you mean "items"?`, "${r.items.1}": "has 1 items", "${r.note}": "is null", "${r.id.x}": "single value"} {
		_, err := typedWith(t, value, order)
		assert.ErrorContains(t, err, want)
	}
}

func TestAResultIsNeverExpandedAgain(t *testing.T) {
	t.Parallel()
	got, err := typedWith(t, "${r} ${PASSWORD}", "${HOME} ${r}\n")
	require.NoError(t, err)
	assert.Equal(t, "${HOME} ${r} ${PASSWORD}", got)

	for value, shown := range map[string]string{"${r}": "${PASSWORD}", "$${r}": "{PASSWORD}", "${r}${r}": "WORD}${PASS"} {
		_, err := typedWith(t, value, shown)
		assert.ErrorContains(t, err, "names a secret", value)
	}
}

func TestResultKeys(t *testing.T) {
	t.Parallel()
	results := newScenario().NewResults(Run{})
	for i, name := range []string{"", "a", "", "a"} {
		_, err := results.Keep(name, fmt.Sprint(i), false)
		require.NoError(t, err)
	}
	assert.Equal(t, map[string]any{"0": "0", "1": "2", "a": "3"}, results.Values)
}

// shellOutput runs a command that may use only the shell's own builtins.
func shellOutput(t *testing.T, command string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	require.NoError(t, err, command)
	var out bytes.Buffer
	shell, err := interp.New(interp.StdIO(nil, &out, &out), interp.Dir(t.TempDir()), interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
		return func(_ context.Context, args []string) error { return fmt.Errorf("ran %q", args) }
	}))
	require.NoError(t, err)
	require.NoError(t, shell.Run(t.Context(), file), command)
	return out.String()
}

func TestResultsAndSecretsStayTextInTheShell(t *testing.T) {
	t.Parallel()
	random, bits := rand.New(rand.NewPCG(1, 2)), []string{"'", `"`, `\`, "$(id)", "`id`", "$a", ";id", " ", "*", "#", "\nx", "é", "a"}
	for command, want := range map[string]string{
		`printf %s ${r}`: "@", `printf %s 'a ${r} b'`: "a @ b", `printf %s "a \" ${r}${r}"`: `a " @@`, `printf %s "it's ${r}"`: "it's @",
		`printf %s "$(printf %s '${r}')."`: "@.", `for v in ${r}; do printf %s "$v"; done`: "@", `printf %s \'${r}`: "'@", `printf %s 'é$${r}\'`: `é$@\`,
	} {
		s := mustLoad(t, inTask("- {aiString: a, name: r}\n- runAdbShell: |\n    "+command+"\n- runAdbShell: |\n    "+strings.ReplaceAll(command, "{r}", "{TOKEN}")), texts{"TOKEN": "x"})
		for range 15 {
			text, results := "", s.NewResults(Run{})
			for range random.IntN(5) {
				text += bits[random.IntN(len(bits))]
			}
			_, err := results.Keep("r", text, false)
			require.NoError(t, err)
			for _, step := range s.Tasks[0].Flow[1:] {
				call, err := step.(*Action).Call(results)
				require.NoError(t, err)
				sent := strings.ReplaceAll(call.Text("command"), "${TOKEN}", adb.Quote(text))
				assert.Equal(t, strings.ReplaceAll(want, "@", text), shellOutput(t, sent), sent)
			}
		}
	}
	for _, command := range []string{"echo `echo ${r}`", "echo $((${r} + 1))", `echo \${r}`, "echo $'${r}'", "echo a # ${r}", "cat <<E\n    ${r}\n    E", "echo $${r}"} {
		_, err := load(t, inTask("- {aiString: a, name: r}\n- runAdbShell: |\n    "+command), nil)
		assert.ErrorContains(t, err, "cannot be quoted safely", command)
	}
}

func TestBindArgs(t *testing.T) {
	t.Parallel()
	o, secrets := world(t, nil, texts{"TOKEN": "t", "A": "a"}), texts{}
	call, err := BindArgs(action.Builtin.Find(action.RunAdbShell), action.Args{"command": "echo '${TOKEN}' ${A} ${b:-c}", "timeout": 5}, o, secrets)
	require.NoError(t, err)
	assert.Equal(t, `RunAdbShell {"command":"echo ''${TOKEN}'' a ${b:-c}","timeout":5}`, brief(call))
	assert.Equal(t, texts{"TOKEN": "t"}, secrets)

	call, err = BindArgs(action.Builtin.Find(action.Query), action.Args{"demand": map[string]any{"x": []any{"${A}"}}}, o, secrets)
	require.NoError(t, err)
	assert.Equal(t, `aiQuery {"demand":{"x":["a"]}}`, brief(call))

	_, err = BindArgs(action.Builtin.Find(action.Tap), action.Args{"locate": "${B}"}, o, secrets)
	assert.ErrorContains(t, err, "${B} is not set")
	require.NoError(t, o.Overrides.Set("android.exposeRunAdbShellAction", "false"))
	_, err = BindArgs(action.Builtin.Find(action.RunAdbShell), action.Args{"command": "ls"}, o, secrets)
	assert.ErrorContains(t, err, "switched off")
}

func TestANumberSignDoesNotCutAStepShort(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"- aiAssert: order #12 is paid", "- aiInput: the colour\n  value: red #ff0000"} {
		_, err := load(t, inTask(step), nil)
		assert.ErrorContains(t, err, "as a comment", step)
	}
	s := mustLoad(t, inTask("- aiAssert: 'order #12 is paid' #1\n- aiTap: Pay # 2 of them\n- aiScroll: bottom #why"), nil)
	assert.Equal(t, []string{`aiAssert {"prompt":"order #12 is paid"}`, `Tap {"locate":"Pay"}`, `Scroll {"scrollType":"scrollToBottom"}`}, briefs(t, s.Tasks[0].Flow, nil))
}

func TestWhatIsNoMappingSaysWhy(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"android:\n  launch:\u00a0a.b\n" + inTask("- ai: go"): "2:3: this line has a no-break", "# soon\n": "the file is empty"} {
		_, err := load(t, text, nil)
		assert.ErrorContains(t, err, want)
	}
}
