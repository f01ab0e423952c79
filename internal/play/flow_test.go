package play

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/sim"
)

func inTask(steps string) string {
	return "tasks:\n- flow:\n  " + strings.ReplaceAll(steps, "\n", "\n  ") + "\n"
}

// marks lists what the steps sent to the phone as "getprop mark.NAME".
func (fx *fixture) marks() func() string {
	marks := make(chan string, 100)
	fx.Phone.Intercept(func(command string) sim.Fault {
		if name, ok := strings.CutPrefix(command, "getprop mark."); ok {
			marks <- name
		}
		return sim.Fault{}
	})
	return func() string {
		var all []string
		for len(marks) > 0 {
			all = append(all, <-marks)
		}
		return strings.Join(all, " ")
	}
}

func TestConditionsAndRounds(t *testing.T) {
	fx := open(t, atHome)
	marks := fx.marks()
	a := fx.play(inTask(`- if: the Map button is visible
  then: [runAdbShell: getprop mark.yes]
  else: [runAdbShell: getprop mark.no]
- if: {isVisible: Goodbye, name: gone}
  then: [runAdbShell: getprop mark.no]
- if: ${gone}
  else: [runAdbShell: getprop mark.else]
- {runAdbShell: echo 2, name: n}
- repeat: ${n}
  flow: [runAdbShell: getprop mark.twice]
- repeat: 0
  flow: [runAdbShell: getprop mark.no]
- repeat: 2
  until: ${n}
  equals: 4
  flow: [{runAdbShell: "n=${n}; getprop mark.$n >/dev/null; echo $((n+1))", name: n}]`))
	passed(t, a)
	assert.Equal(t, "yes else twice twice 2 3", marks())

	a = fx.play(inTask("- repeat: 2\n  while: true\n  flow: [runAdbShell: getprop mark.round]"))
	assert.Equal(t, "round round", marks())
	assert.Equal(t, "the condition was still true after round 2", a.Failure.Message)

	a = fx.play(inTask("- {repeat: 10000, flow: [{repeat: 10000, flow: [Finalize]}]}"))
	assert.Contains(t, a.Failure.Message, "lower its repeats")
}

func TestAResultThatIsMissingOrStaleFailsItsUser(t *testing.T) {
	fx := open(t, atHome)
	a := fx.play(inTask("- {if: false, then: [{runAdbShell: echo a, name: r}]}\n- runAdbShell: echo ${r}"))
	assert.Equal(t, []any{event.Failed, 4}, []any{a.Status, a.Failure.Place.Line})
	assert.Contains(t, a.Failure.Message, "${r} has no value")

	a = fx.play(`tasks:
- {name: a, continueOnError: true, flow: [{runAdbShell: echo old, name: r}, {runAdbShell: exit 1, name: r}]}
- {name: b, flow: [runAdbShell: "echo ${r}"]}`)
	assert.Equal(t, []string{"a failed", "b failed"}, statuses(a))
}

func TestTextFromTheScreenStaysText(t *testing.T) {
	fx := open(t, sim.PhoneOptions{Screen: sim.Profile})
	marks := fx.marks()
	const scenario = `- {aiString: the Name field, name: shown}
- runAdbShell: echo "<${shown}>" ${RAILHOP_PASSWORD} | getprop "mark.${shown}"`
	hostile := `";$(getprop mark.x)'`
	fx.Phone.SetField("Name field", hostile)
	passed(t, fx.play(inTask(scenario)))
	assert.Equal(t, hostile, marks())

	fx.Phone.SetField("Name field", "${RAILHOP_PASSWORD}")
	assert.Equal(t, event.Failed, fx.play(inTask(scenario)).Status)
	assert.Empty(t, marks())
}

func TestNextHoldsOnlyWhatIsCertain(t *testing.T) {
	fx := open(t, atHome)
	for steps, want := range map[string][]string{
		"- ai: a\n- ai: b": {"ai b", "ai later"},
		"- {aiString: a, name: r}\n- ai: b\n- ai: ${r}":                      {"ai b"},
		"- ai: a\n- {aiString: b, name: r}\n- ai: ${r}":                      {"aiString b"},
		"- ai: a\n- ai: ${r}":                                                {"ai old", "ai later"},
		"- ai: a\n- {if: b, then: [ai: c]}":                                  {"aiBoolean b"},
		"- ai: a\n- {repeat: 2, until: b, flow: [ai: c]}":                    {"aiBoolean b"},
		"- ai: a\n- sleep: 1\n- {repeat: 2, flow: [ai: c]}":                  {"sleep 1", "ai c", "ai c", "ai later"},
		"- ai: a\n- {if: '${r} == \"new\"', then: [ai: b], else: [ai: c]}":   {"ai c", "ai later"},
		"- {aiString: a, name: r}\n- {if: '${r} == \"old\"', then: [ai: b]}": nil,
		"- ai: a\n- {forEach: ${r}, flow: [ai: c]}":                          nil,
		"- ai: a" + strings.Repeat("\n- ai: b", 2*lookAhead):                 strings.Split(strings.Repeat(",ai b", lookAhead), ",")[1:],
	} {
		sc := fx.load("before: [{aiString: a, name: r}]\nafter: [ai: later]\n" + inTask(steps))
		p, flow := player{results: sc.NewResults(script.Run{})}, sc.Tasks[0].Flow
		_, err := p.results.Keep("r", "old", false)
		require.NoError(t, err)
		var got []string
		for _, call := range p.next(flow[0].(*script.Action), &upcoming{flow[1:], &upcoming{steps: sc.After}}) {
			got = append(got, call.String())
		}
		assert.Equal(t, want, got, steps)
	}
}

func TestAGeneralStepTimeoutLeavesRoomForAStepsOwnWait(t *testing.T) {
	fx := open(t, atHome)
	sc := fx.load(inTask("- ai: a\n- sleep: 5s\n- {aiWaitFor: a, timeout: 1m}\n- {aiWaitFor: a, stepTimeout: 2s}\n- aiAssert: a\n- {aiAssert: a, timeout: 9s}\n- aiNumber: a"))
	p := player{scenario: sc, stage: Stage{StepTimeout: time.Second}}
	for i, want := range []time.Duration{1, 6, 61, 2, 6, 10, 3} {
		step := sc.Tasks[0].Flow[i].(*script.Action)
		call, err := step.Call(nil)
		require.NoError(t, err)
		assert.Equal(t, want*time.Second, p.timeFor(step, call))
	}
}

func TestOptionalStepsAndRetries(t *testing.T) {
	fx := open(t, atHome)
	marks := fx.marks()
	passed(t, fx.play(inTask(`- {runAdbShell: exit 1, name: r, optional: true}
- {runAdbShell: "getprop mark.${r}", optional: true}
- runAdbShell: getprop mark.${r:-default}
- {runAdbShell: echo 0, name: n}
- retry: 5
  flow: [{runAdbShell: "n=${n}; echo $((n+1))", name: n}, runAdbShell: "getprop mark.${n}; test ${n} = 2"]
- {retry: 0, optional: true, flow: [runAdbShell: exit 1, runAdbShell: getprop mark.no]}`)))
	assert.Equal(t, "default 1 2", marks())
	var notes []string
	for _, step := range bodies[event.StepEnded](fx) {
		if assert.Nil(t, step.Failure); step.Status == event.Skipped {
			note, _, _ := strings.Cut(step.Notes[len(step.Notes)-1], ":")
			notes = append(notes, note)
		}
	}
	assert.Equal(t, []string{string(optionalStep), string(triedAgain), string(optionalFlow)}, notes)

	a := fx.play(inTask("- {retry: 1, flow: [runAdbShell: getprop mark.try; exit 1]}"))
	assert.Equal(t, []any{event.Failed, "try try"}, []any{a.Status, marks()})
	fx.Model.Close()
	assert.Equal(t, event.Errored, fx.play(inTask("- {aiAssert: a, optional: true}")).Status)
}

func TestForEachGoesThroughAResult(t *testing.T) {
	fx := open(t, sim.PhoneOptions{Screen: sim.Trains})
	marks := fx.marks()
	a := fx.play(inTask(`- {aiQuery: "the trains, as a list of {city, price}", name: trains}
- forEach: ${trains}
  flow:
  - if: ${item.city} == ${trains.1.city}
    then: [{forEach: [a, b], as: n, flow: [runAdbShell: "getprop mark.${item.city}${n}${device.index}"]}]`))
	passed(t, a)
	second := a.Values["trains"].([]any)[1].(map[string]any)["city"].(string)
	assert.Equal(t, second+"a0 "+second+"b0", marks())
}

func TestAPauseGoesOnWithTheEditedFile(t *testing.T) {
	fx := open(t, atHome)
	marks := fx.marks()
	file := func(second string) string {
		return "after: [runAdbShell: getprop mark.after]\n" + inTask("- {runAdbShell: getprop mark.first >/dev/null; echo kept, name: r}\n- runAdbShell: "+second+"\n- runAdbShell: getprop mark.third")
	}
	edits := []string{"exit 2", "getprop mark.${r}"}
	fx.stage.Pause = func(context.Context, *script.Scenario, *event.Failure) *script.Scenario {
		edited := fx.load(file(edits[0]))
		edits = edits[1:]
		return edited
	}
	a := fx.play(file("exit 1"))
	assert.Equal(t, "first kept third after", marks())
	assert.Equal(t, []string{"task 1 failed", "after passed"}, statuses(a))
	assert.Equal(t, event.Failed, a.Status)
}

func TestStepsOnThisComputerNeedPermission(t *testing.T) {
	fx := open(t, atHome)
	assert.Contains(t, fx.play(inTask("- runHost: [date]")).Failure.Message, "s.yaml:3:5: runHost runs a program on this computer")
	sc := fx.load(inTask("- http: ${URL}"))
	assert.NoError(t, Permit(sc, Stage{}))
	assert.ErrorContains(t, Permit(sc, Stage{Remote: true}), "--allow-host")
	assert.NoError(t, Permit(sc, Stage{Remote: true, AllowHost: true}))
}
