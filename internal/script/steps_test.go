package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shapes are the ways to write a step, each with the calls that it stands for.
var shapes = map[string]string{
	"- ai: pay": `ai {"prompt":"pay"}`,
	"- aiAct: pay\n  deepThink: true\n  cacheable: False": `ai {"cacheable":false,"deepThink":true,"prompt":"pay"}`,
	"- aiAction: old\n  instruction: new":                 `ai {"prompt":"new"}`,
	"- ai:\n  instruction: {prompt: new}":                 `ai {"prompt":"new"}`,
	"- aiAssert: paid\n  errorMessage: no\n  name: a":     `aiAssert {"errorMessage":"no","prompt":"paid"}`,
	"- aiWaitFor: paid\n  timeoutMs: 500":                 `aiWaitFor {"prompt":"paid","timeout":500}`,
	"- aiQuery: {total: a number, prompt: its text}":      `aiQuery {"demand":{"prompt":"its text","total":"a number"}}`,
	"- aiAsk: the title\n  domIncluded: true":             `aiString {"prompt":"the title"}`,
	"- aiLocate: Pay\n  deepThink: true":                  `aiLocate {"deepLocate":true,"locate":"Pay"}`,

	"- aiTap: Pay":               `Tap {"locate":"Pay"}`,
	"- aiTap:\n  locate: Pay":    `Tap {"locate":"Pay"}`,
	"- aiTap: ''\n  prompt: Pay": `Tap {"locate":"Pay"}`,
	"- Tap: true\n  locate: Pay": `Tap {"locate":"Pay"}`,
	"- locate: Pay\n  aiTap:":    `Tap {"locate":"Pay"}`,
	"- aiTap: {locate: Pay}":     `Tap {"locate":"Pay"}`,
	"- aiTap: 007":               `Tap {"locate":"007"}`,
	"- aiTap:\n  locate: {prompt: Pay, deepThink: true, cacheable: false}":                         `Tap {"cacheable":false,"deepLocate":true,"locate":"Pay"}`,
	"- aiTap: {prompt: the logo, images: [{name: logo, url: 'https://example.com/a.png'}]}":        `Tap {"locate":{"prompt":"the logo","images":[{"name":"logo","url":"https://example.com/a.png"}]}}`,
	"- aiTap: the logo\n  images: [{name: logo, url: 'data:,x'}]\n  convertHttpImage2Base64: true": `Tap {"locate":{"prompt":"the logo","images":[{"name":"logo","url":"data:,x"}],"convertHttpImage2Base64":true}}`,

	"- aiInput: code\n  value: 0123":                    `Input {"locate":"code","value":"0123"}`,
	"- aiInput: code\n  value: 1.10":                    `Input {"locate":"code","value":"1.10"}`,
	"- aiInput: code\n  value: ''":                      `Input {"locate":"code","value":""}`,
	"- aiInput: 0123\n  locate: code":                   `Input {"locate":"code","value":"0123"}`,
	"- aiInput: True\n  locate: code":                   `Input {"locate":"code","value":"True"}`,
	"- aiInput: ''\n  locate: code":                     `Input {"locate":"code","value":""}`,
	"- aiInput: ''\n  locate: code\n  value: yes":       `Input {"locate":"code","value":"yes"}`,
	"- aiInput:\n  value: ' 2024-01-02 '":               `Input {"value":" 2024-01-02 "}`,
	"- aiInput: code\n  mode: clear":                    `Input {"locate":"code","mode":"clear"}`,
	"- Input: {locate: code, value: a}\n  mode: append": `Input {"locate":"code","mode":"typeOnly","value":"a"}`,

	"- aiKeyboardPress: Back":                  `KeyboardPress {"keyName":"Back"}`,
	"- aiKeyboardPress: 5":                     `KeyboardPress {"keyName":"5"}`,
	"- aiKeyboardPress: Enter\n  locate: code": `KeyboardPress {"keyName":"Enter","locate":"code"}`,
	"- aiKeyboardPress: code\n  keyName: Tab":  `KeyboardPress {"keyName":"Tab","locate":"code"}`,
	"- aiKeyboardPress:\n  keyName: Control+A": `KeyboardPress {"keyName":"Control+A"}`,

	"- aiScroll:":                            `Scroll {}`,
	"- aiScroll: up":                         `Scroll {"direction":"up"}`,
	"- aiScroll: list\n  distance: null":     `Scroll {"locate":"list"}`,
	"- aiScroll:\n  scrollType: untilBottom": `Scroll {"scrollType":"scrollToBottom"}`,
	"- aiScroll: {direction: up, distance: 200}\n  locate: list": `Scroll {"direction":"up","distance":200,"locate":"list"}`,
	"- aiScroll: {prompt: list, direction: left}":                `Scroll {"direction":"left","locate":"list"}`,

	"- sleep: '250'":               `Sleep {"timeMs":250}`,
	"- sleep: 2s":                  `Sleep {"timeMs":2000}`,
	"- Sleep: 5000":                `Sleep {"timeMs":5000}`,
	"- Sleep: true\n  timeMs: 500": `Sleep {"timeMs":500}`,

	"- Launch: {uri: a.b/.C}":                                           `Launch {"uri":"a.b/.C"}`,
	"- terminate: a.b":                                                  `Terminate {"uri":"a.b"}`,
	"- RunAdbShell: {command: ls}\n  timeout: 900":                      `RunAdbShell {"command":"ls","timeout":900}`,
	"- runAdbShell: echo ${#1} ${2:-x} $a ${$}{a}":                      `RunAdbShell {"command":"echo ${#1} ${2:-x} $a ${a}"}`,
	"- logScreenshot:\n  content: note":                                 `recordToReport {"content":"note"}`,
	"- AndroidBackButton: true":                                         `AndroidBackButton {}`,
	"- AndroidHomeButton":                                               `AndroidHomeButton {}`,
	"- CursorMove: {direction: left, times: 3}":                         `CursorMove {"direction":"left","times":3}`,
	"- aiLongPress: pin\n  duration: 900":                               `LongPress {"duration":900,"locate":"pin"}`,
	"- PullGesture: down":                                               `PullGesture {"direction":"down"}`,
	"- aiPinch: map\n  direction: out":                                  `Pinch {"direction":"out","locate":"map"}`,
	"- Swipe: card\n  direction: left\n  repeat: 2":                     `Swipe {"direction":"left","repeat":2,"start":"card"}`,
	"- aiDragAndDrop: {from: pin, to: {prompt: bin, deepLocate: true}}": `DragAndDrop {"from":"pin","to":{"prompt":"bin","deepLocate":true}}`,
	"- tapOn: {id: pay, index: 1}":                                      `tapOn {"id":"pay","index":1}`,
	"- grantPermissions: a.b\n  permissions: CAMERA":                    `grantPermissions {"app":"a.b","permissions":["CAMERA"]}`,
	"- Finalize:\n- &pay {aiTap: Pay}\n- *pay":                          `Tap {"locate":"Pay"}; Tap {"locate":"Pay"}`,
	"- runGherkinScenario: |\n    @tag\n    scenario: pay\n    # a note\n    GIVEN a cart\n    and a card\n\n    When I pay\n    then it is paid\n    But not twice": `ai {"prompt":"a cart"}; ai {"prompt":"a card"}; ai {"prompt":"I pay"}; aiAssert {"prompt":"it is paid"}; aiAssert {"prompt":"not twice"}`,
}

func TestShapesOfSteps(t *testing.T) {
	t.Parallel()
	for written, want := range shapes {
		s, err := load(t, inTask(written), nil)
		if assert.NoError(t, err, written) {
			assert.Equal(t, want, strings.Join(briefs(t, s.Tasks[0].Flow, nil), "; "), written)
			assert.Empty(t, s.Warnings, written)
		}
	}
}

func TestMistakesInSteps(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"- aiTpa: Pay":                                         `3:5: unknown step "aiTpa"; did you mean "aiTap"?`,
		"- name: a\n  aiquery: Pay":                            `4:5: unknown step "aiquery"; did you mean "aiQuery"?`,
		"- aiWaitFor: a\n- timeout: 5":                         `4:5: unknown step "timeout"; it is an option`,
		"- aiTap: Pay\n  aiAssert: paid":                       `4:5: "aiTap" and "aiAssert" are in one step`,
		"- aiTap: Pay\n  if: it shows":                         `4:5: "aiTap" and "if" are in one step; list the steps that depend`,
		"- aiTap: Pay\n  repeat: 2":                            `4:5: "aiTap" and "repeat" are in one step; list the steps to repeat`,
		"- aiTap:Pay":                                          `3:5: a step is "name: value"`,
		"- aiTap:":                                             `3:5: aiTap needs a value: the element to tap`,
		"- aiTap: [a, b]":                                      `3:12: aiTap: "locate" must be text`,
		"- aiTap: a\n  locate: b":                              `3:12: aiTap: "locate" is given twice, here and on line 4`,
		"- aiInput: code":                                      `3:5: aiInput: "value" is missing`,
		"- aiKeyboardPress: Entr":                              `3:22: aiKeyboardPress: "keyName" has the unknown key "Entr"; did you mean "ENTER"?`,
		"- aiScroll:\n  direction: dwon":                       `4:16: aiScroll: "direction" must be one of`,
		"- sleep: soon":                                        `3:12: sleep: "timeMs" must be milliseconds`,
		"- sleep: -1":                                          `3:12: sleep: "timeMs" must be`,
		"- javascript: 1":                                      `3:5: "javascript" works only in a browser`,
		"- aiHover: a":                                         `3:5: "aiHover" works only in a browser`,
		"- install: app.apk":                                   `3:14: cannot read "app.apk"`,
		"- ai: a\n  images: [{url: ../logo.png}]":              `4:20: cannot read "../logo.png"`,
		"- aiTap: ${WHO}":                                      `3:12: ${WHO} is not set`,
		"- aiTap: ${1 + 1}":                                    `3:12: a ${…} holds a name`,
		"- aiTap: ${later}\n- aiString: a\n  name: later":      `3:12: ${later} is not set`,
		"- aiString: a\n  name: total\n- aiTap: ${totl}":       `5:12: ${totl} is not set; did you mean "total"?`,
		"- aiString: a\n  name: f\n- install: ${f}":            `5:14: "apk" is settled before the run`,
		"- runFlow: login":                                     `3:14: there is no flow "login"`,
		"- if: a":                                              `3:5: the "if" has no "then"`,
		"- if: {aiTap: a}\n  then: [ai: b]":                    `3:10: "aiTap" does not answer true or false`,
		"- repeat: 1e9\n  flow: [ai: b]":                       `3:13: "repeat" must be a whole number from 0 to 10000`,
		"- runGherkinScenario: |\n    When a\n    Feature: b":  `5:7: this line is not a Gherkin step`,
		"- runGherkinScenario: 'Scenario Outline: a'":          `3:25: this line is not a Gherkin step`,
		"- runGherkinScenario: |\n    When a\n    Scenario: b": `5:7: this line is not a Gherkin step`,
		"- runGherkinScenario: And a":                          `3:25: "And" has no step before it`,
		"- aiAssert: Total: 5":                                 `3:20: a ": " is not expected here`,
		"- aiTap: 'Pay":                                        `3:12: this quote is never closed`,
		"- aiTap: \"Pay\" button":                              `3:18: this does not line up with the keys above, or follows a closed quote`,
		"- aiInput:\u00a0a\n  value: b":                        `3:1: this line has a no-break or wide space`,
		"- aiInput: a\n  value：b\n- ai: c":                     `4:1: this line has the wide colon`,
		"- aiTap: @home":                                       `3:12: a value cannot begin with this character`,
		"- aiInput: a\n  value: !pass word":                    `4:12: YAML reads a value that begins with "!" as a tag`,
		"- aiInput: a\n  value: *hunter2":                      `4:12: a value that begins with "*" is an alias`,
		"- aiTap: a\n\t- aiTap: b":                             `4:1: this line is indented with a tab`,
		"- aiTap: a\n  aiTap: b":                               `4:5: "aiTap" is already given on line 3`,
		"- aiTap: Gr\xfc\xdfe":                                 `3:1: the file is not UTF-8 text`,
	} {
		_, err := load(t, inTask(written), nil)
		if assert.ErrorContains(t, err, "s.yaml:"+want, written) {
			assert.Len(t, problemsOf(t, err), 1, written)
		}
	}
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	t.Parallel()
	_, err := load(t, "android: {displayId: x}\n"+inTask("- aiTpa: a\n- aiInput: a\n  vaule: b\n- aiScroll: {direction: x, distance: y}"), nil)
	var lines []int
	for _, p := range problemsOf(t, err) {
		lines = append(lines, p.Place.Line)
	}
	assert.Equal(t, []int{1, 4, 5, 6, 7, 7}, lines)
	assert.ErrorContains(t, err, `s.yaml:6:5: warning: unknown key "vaule" is ignored; did you mean "value"?`)
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, `engine: ${UNSET}
android: {deviceID: a, scrcpyConfig: {maxsize: 1}, <<: {launch: a}}
tasks:
- description: text
  flow:
  - # nothing
  - aiTap: a
    xpath: //a
    name: b
`, nil)
	assert.Equal(t, `s.yaml:1:1: unknown key "engine" is ignored
s.yaml:2:11: unknown key "deviceID" is ignored; did you mean "deviceId"?
s.yaml:2:39: unknown key "maxsize" is ignored; did you mean "maxSize"?
s.yaml:2:52: "<<" is ignored: mappings are not merged; write the keys out, or share steps with runFlow
s.yaml:4:3: unknown key "description" is ignored
s.yaml:6:4: an empty step is skipped; remove its "-"
s.yaml:8:5: "xpath" is ignored: it works only in a browser; to find a view by its id, use tapOn
s.yaml:9:5: "name" is ignored: aiTap yields no result`, s.Warnings.Error())
}

func TestAStepKnowsItsLines(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, inTask("- aiInput: code # why\n  value: |\n    ${A}\n\n    b\n\n# next\n- sleep: 1"), texts{"A": "a"})
	place := s.Tasks[0].Flow[0].Where()
	assert.Equal(t, "s.yaml:3:5", place.String())
	assert.Equal(t, "  - aiInput: code # why\n    value: |\n      ${A}\n  \n      b", place.Source)
}

func TestWhichStepsNeedAModel(t *testing.T) {
	t.Parallel()
	for written, want := range map[string][2]bool{
		"- aiScroll:\n- tapOn: a\n- aiInput:\n  value: a": {false, false},
		"- if: it shows\n  then: [tapOn: a]":              {true, false},
		"- repeat: 2\n  flow: [aiScroll: list]":           {true, true},
	} {
		s, err := load(t, "flows: {unused: [ai: a]}\n"+inTask(written), nil)
		require.NoError(t, err)
		assert.Equal(t, want, [2]bool{s.NeedsModel(), s.Locates()}, written)
	}
}
