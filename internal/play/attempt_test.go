package play

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/sim"
)

var atHome = sim.PhoneOptions{Screen: sim.Home}

func (fx *fixture) example(name string) event.Attempt {
	return Run(fx.t.Context(), fx.loadFile("../../scenarios/authoring/"+name, nil), fx.stage)
}

func TestExampleOfReuse(t *testing.T) {
	fx := open(t, sim.PhoneOptions{Quirks: sim.Quirks{Offer: true}})
	a := fx.example("reuse.yaml")
	passed(t, a)
	facts := fx.Phone.Facts()
	assert.Equal(t, []sim.Login{{Email: "ada@example.com", Password: password}}, facts.SignIns)
	assert.Equal(t, []string{"Lisbon"}, facts.Bookings)
	assert.Contains(t, facts.Taps, "Not now button")
	assert.Empty(t, facts.Settings, "animations are back as they were")
	assert.Equal(t, []string{"before passed", "launch passed", "sign in passed", "book passed", "after passed"}, statuses(a))
	assert.Equal(t, []any{sim.App, 34}, []any{a.App, a.Device.API})
	assert.Positive(t, a.Cost.Calls)
	assert.Contains(t, a.AppVersion, sim.AppVersion)

	said, err := json.Marshal([]any{fx.events, a})
	require.NoError(t, err)
	assert.NotContains(t, string(said), "hunter2")
	for _, request := range fx.Model.Requests() {
		assert.NotContains(t, request.Text, "hunter2")
	}
}

func TestExampleOfResults(t *testing.T) {
	fx := open(t, sim.PhoneOptions{})
	passed(t, fx.example("results.yaml"))
	assert.Equal(t, []string{"Porto", "Porto"}, fx.Phone.Facts().Bookings)
}

func TestExampleWithNoModel(t *testing.T) {
	fx := open(t, sim.PhoneOptions{})
	fx.stage.Getenv = func(string) string { return "" }
	a := fx.example("no-model.yaml")
	passed(t, a)
	assert.Equal(t, []string{"Battery row"}, fx.Phone.Facts().Taps)
	assert.Equal(t, "14", strings.TrimSpace(a.Values["release"].(string)))
}

const threeTasks = `android: {unlockPin: 2580}
after: [{runAdbShell: echo tidy, name: tidy}]
tasks:
- name: first
  continueOnError: %
  flow:
  - aiAssert: the screen shows "Goodbye"
    errorMessage: no farewell
  - runAdbShell: echo never
- name: second
  flow: [runAdbShell: "echo ${RAILHOP_PASSWORD}"]
`

func TestAFailureEndsTheTasksButNotTheAfterHook(t *testing.T) {
	fx := open(t, atHome)
	fx.Model.Intercept(func(sim.Request) sim.Reply { // only what is logged during the attempt is kept
		fx.Phone.Log("main", 'I', "app", "typed 2580 and "+password)
		return sim.Reply{}
	})
	a := fx.play(strings.Replace(threeTasks, "%", "false", 1))
	assert.Equal(t, []string{"first failed", "second skipped", "after passed"}, statuses(a))
	assert.Equal(t, []any{event.Failed, false, event.CauseAssertion, "s.yaml:7:5"}, []any{a.Status, a.Partial, a.Failure.Cause, a.Failure.Place.String()})
	assert.Contains(t, a.Logcat, "typed ${device PIN} and ${RAILHOP_PASSWORD}")
	assert.Equal(t, false, a.Values["0"].(map[string]any)["pass"], "a failed assertion's result is kept")
	assert.Len(t, bodies[event.TaskEnded](fx), 3)
	assert.Equal(t, []event.NamedResult{{Name: "0", Value: a.Values["0"]}, {Name: "tidy", Value: a.Values["tidy"]}}, bodies[event.NamedResult](fx))
}

func TestContinueOnErrorStillFails(t *testing.T) {
	a := open(t, atHome).play(strings.Replace(threeTasks, "%", "true", 1))
	assert.Equal(t, []string{"first failed", "second passed", "after passed"}, statuses(a))
	assert.Equal(t, []any{event.Failed, true}, []any{a.Status, a.Partial})
	assert.Equal(t, "${RAILHOP_PASSWORD}", strings.TrimSpace(a.Values["1"].(string)))
}

func TestHooksThatFail(t *testing.T) {
	fx := open(t, atHome)
	a := fx.play("before: [runAdbShell: exit 1]\nafter: [runAdbShell: exit 2]\ntasks: [{name: a, flow: [sleep: 1]}]")
	assert.Equal(t, []string{"before failed", "a skipped", "after failed"}, statuses(a))
	assert.Equal(t, 1, a.Failure.Place.Line)
	assert.Equal(t, event.Failed, fx.play("after: [runAdbShell: exit 2]\ntasks: [{flow: [sleep: 1]}]").Status)
}

func TestAModelErrorIsNeitherANoNorCarriedOnFrom(t *testing.T) {
	fx := open(t, atHome)
	fx.Model.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Status: http.StatusUnauthorized} })
	a := fx.play(`tasks:
- {name: a, continueOnError: true, flow: [{if: the map is visible, else: [runAdbShell: echo no]}]}
- {name: b, flow: [runAdbShell: echo no]}`)
	assert.Equal(t, []string{"a errored", "b skipped"}, statuses(a))
	assert.Equal(t, []any{event.Errored, event.CauseModel, false}, []any{a.Status, a.Failure.Cause, a.Partial})
	assert.Empty(t, a.Values)
}

func TestALostDeviceDoesNotHideAnEarlierFailure(t *testing.T) {
	fx := open(t, atHome)
	fx.Phone.FailNth("getprop lost", 1, sim.Fault{DropBefore: true, Away: time.Hour})
	a := fx.play(`after: [runAdbShell: echo no]
tasks:
- {name: a, continueOnError: true, flow: [runAdbShell: exit 1]}
- {name: b, continueOnError: true, flow: [runAdbShell: getprop lost]}
- {name: c, flow: [sleep: 1]}`)
	assert.Equal(t, []string{"a failed", "b errored", "c skipped", "after skipped"}, statuses(a))
	assert.Equal(t, []any{event.Failed, event.CauseStep, false}, []any{a.Status, a.Failure.Cause, a.Partial})

	a = fx.play("tasks: [{flow: [sleep: 1]}]")
	assert.Equal(t, []any{event.Errored, event.CauseDevice}, []any{a.Status, a.Failure.Cause})
}

func TestAnInterruptedAttemptPutsThePhoneBack(t *testing.T) {
	fx := open(t, atHome)
	ctx, interrupt := context.WithCancel(t.Context())
	var during map[string]string
	fx.Phone.FailNth("getprop now", 1, sim.Fault{After: func() { during = fx.Phone.Facts().Settings; interrupt() }})
	a := Run(ctx, fx.load("android: {disableAnimations: true}\nafter: [sleep: 1]\ntasks: [{name: a, flow: [runAdbShell: getprop now, sleep: 1h]}]"), fx.stage)
	assert.Equal(t, event.Interrupted, a.Status)
	assert.Equal(t, []string{"a interrupted", "after skipped"}, statuses(a))
	assert.NotEmpty(t, during)
	assert.Empty(t, fx.Phone.Facts().Settings)
}

func TestTimeouts(t *testing.T) {
	fx := open(t, atHome)
	a := fx.play("timeout: 50\ntasks:\n- {name: a, continueOnError: true, flow: [sleep: 1h]}\n- {name: b, flow: [sleep: 1]}")
	assert.Equal(t, []string{"a failed", "b skipped"}, statuses(a))
	assert.Equal(t, "the scenario ran out of time: its timeout is 50ms", a.Failure.Message)

	a = fx.play("tasks: [{flow: [{sleep: 1h, stepTimeout: 20}]}]")
	assert.Equal(t, []any{event.Failed, event.CauseTimeout}, []any{a.Status, a.Failure.Cause})
}

func TestATimeoutOnAHungDeviceIsADeviceError(t *testing.T) {
	fx := open(t, atHome)
	fx.stage.Device.HangTimeout = time.Second
	fx.Phone.FailNth("getprop now", 1, sim.Fault{After: fx.Phone.Freeze})
	a := fx.play("tasks: [{flow: [runAdbShell: getprop now, {runAdbShell: getprop, stepTimeout: 20}]}]")
	assert.Equal(t, []any{event.Errored, event.CauseDevice}, []any{a.Status, a.Failure.Cause})
}

func TestTheCache(t *testing.T) {
	fx := open(t, atHome)
	const tasks = `tasks:
- {name: a, flow: [aiBoolean: the home screen is visible]}
- {name: b, flow: [aiBoolean: the Map button is visible]}
`
	calls := func(text string) int {
		fx.Model.Reset()
		fx.play(text)
		return fx.Model.Calls()
	}
	assert.Equal(t, 2, calls(tasks+"- {flow: [runAdbShell: exit 1]}"))
	assert.Equal(t, 2, calls("agent: {cache: {strategy: read-only}}\n"+tasks), "a failed run saves nothing")
	fx.stage.Retry = true
	assert.Equal(t, 2, calls(tasks), "a read-only run saves nothing")
	assert.Equal(t, 2, calls(tasks), "a retry reads nothing")
	fx.stage.Retry, fx.tasks = false, []string{"a"}
	assert.Equal(t, 0, calls(tasks), "a retry writes")
	fx.tasks = nil
	assert.Equal(t, 0, calls(tasks), "running one task does not prune the others")
	assert.Equal(t, 2, calls("agent: {cache: false}\n"+tasks))

	dir := t.TempDir()
	own := "agent: {cache: {cacheDir: '" + dir + "'}}\n" + tasks
	for _, guest := range []bool{true, false} {
		fx.stage.Remote = guest
		calls(own)
		written, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Equal(t, guest, len(written) == 0)
	}
}

func TestAModelConfigInheritsNoKey(t *testing.T) {
	fx := open(t, atHome)
	const scenario = `agent: {modelConfig: {MIDSCENE_MODEL_BASE_URL: ${URL}, DROIDSCENE_MODEL_NAME: inline, MIDSCENE_MODEL_FAMILY: qwen3-vl%}}
tasks: [{flow: [aiAssert: the home screen is visible]}]`
	key := fx.Getenv("MIDSCENE_MODEL_API_KEY")
	assert.Equal(t, event.Errored, fx.play(strings.Replace(scenario, "%", "", 1)).Status)
	for _, request := range fx.Model.Requests() {
		assert.NotContains(t, request.Header.Get("Authorization"), key)
	}
	fx.Model.Reset()
	passed(t, fx.play(strings.Replace(scenario, "%", ", MIDSCENE_MODEL_API_KEY: "+key, 1)))
	assert.Equal(t, "inline", fx.Model.Requests()[0].Model)
}
