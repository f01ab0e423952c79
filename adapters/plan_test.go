package adapters

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
)

func (b *fixture) plan(goal Goal) Planning {
	goal.Prompt.Text = "buy tea"
	goal.Actions = slices.DeleteFunc(slices.Clone(action.Builtin), func(d *action.Def) bool { return !d.Planner || d.Name == action.RunAdbShell })
	planning, err := b.Plan(goal)
	require.NoError(b.t, err)
	return planning
}

func (b *fixture) next(p Planning, progress Progress) (Decision, error) {
	return p.Next(b.t.Context(), b.request, progress)
}

func (b *fixture) round(p Planning, text string, progress Progress) Decision {
	b.script(text)
	d, err := b.next(p, progress)
	require.NoError(b.t, err, text)
	return d
}

func (b *fixture) pictures() int { return strings.Count(string(b.last().Body), "data:image/jpeg") }

func act(name, params string) string {
	return "<action-type>" + name + "</action-type><action-param-json>" + params + "</action-param-json>"
}

// summary writes a decision as one line.
func summary(d Decision) string {
	var parts []string
	for _, move := range d.Moves {
		if move.Confirm != "" {
			parts = append(parts, "ask "+move.Confirm)
		}
		if move.Call.Def == nil {
			continue
		}
		args := object{}
		for name, value := range move.Call.Args {
			if prompt, ok := value.(action.Prompt); ok {
				value = prompt.Text + strings.Repeat("+image", len(prompt.Images))
			}
			if spot, ok := move.Spots[name]; ok {
				value = fmt.Sprint(value, spot.Center(), spot.Evidence)
			}
			args[name] = value
		}
		parts = append(parts, move.Call.Name()+strings.TrimPrefix(fmt.Sprint(args), "map"))
	}
	if d.Done {
		parts = append(parts, map[bool]string{false: "done ", true: "failed "}[d.Failed]+d.Message)
	}
	return strings.Join(parts, "; ")
}

// checkTranslations takes, for each reply, its summary or "error: " and part of its error.
func checkTranslations(t *testing.T, family string, cases map[string]string) {
	t.Parallel()
	b := newFixture(t, family, settings{"MODEL_RETRY_COUNT": "0"})
	for text, want := range cases {
		b.script(text)
		d, err := b.next(b.plan(Goal{}), Progress{})
		if part, wantsError := strings.CutPrefix(want, "error: "); wantsError {
			assert.ErrorContains(t, err, part, text)
		} else if assert.NoError(t, err, text) {
			assert.Equal(t, want, summary(d), text)
		}
	}
}

func TestStandardTranslations(t *testing.T) {
	checkTranslations(t, "qwen3-vl", map[string]string{
		act("tap", `{"locate":{"prompt":"OK","bbox_2d":[0,0,1000,1000],"evidence":"label"},"why":"x"}`): "Tap[locate:OK(149,299)label]",
		act("Tap", `{"prompt":"OK"}`):                                                  "Tap[locate:OK]",
		act("Tap", `{"locate":{"prompt":"OK","bbox":[]}}`):                             "Tap[locate:OK]",
		act("Tap", `{"locate":{"prompt":"OK","images":[{"name":"a","url":"a.png"}]}}`): "Tap[locate:OK]",
		act("Tap", `{"locate":{"prompt":"OK","bbox":[0,0,1200,10]}}`):                  "error: outside the picture",
		act("Tap", `{"locate":{"prompt":"OK","bbox":[0,0,0,0]}}`):                      "Tap[locate:OK]",
		act("Tap", `{}`): "error: is missing",
		act("Input", `{"value":"x","locate":{"bbox":[]}}`):                              `error: the "prompt" is missing`,
		act("Input", `{"value":"x","bbox":[1,2,3,4]}`):                                  `error: inside a TARGET`,
		act("Input", `{"value":"${PIN}","locate":null,"cacheable":false}`):              "Input[value:${PIN}]",
		act("Input", `{"value":"say "hi" twice"}`):                                      `Input[value:say "hi" twice]`,
		act("Input", `{"value":"say "hi", "bye": now"}`):                                "error: valid",
		act("Scroll", `{"direction":"UP","distance":175,"locate":{}}`):                  "Scroll[direction:up distance:30]",
		act("Scroll", `{"direction":"left","distance":700,"reason":"more"}`):            "Scroll[direction:left distance:60]",
		act("Input", `{"target":{"prompt":"PIN","bbox":[0,0,1000,1000]},"value":"pw"}`): "Input[locate:PIN(149,299) value:pw]",
		act("Input", `{"field":"the PIN field","value":"pw"}`):                          `error: no parameter "field"`,
		act("Input", `{"coordinate":[1,2],"value":"pw"}`):                               "error: inside a TARGET",
		act("Swipe", `{"from":{"prompt":"A"},"direction":"up"}`):                        `error: no parameter "from"`,
		act("Tap", `{"locate":"A","other":{"prompt":"B"}}`):                             `error: no parameter "other"`,
		act("Tap", `{"prompt":"OK","bbox":[0,0,1000,1000],"evidence":"label: OK"}`):     "Tap[locate:OK(149,299)label]",
		act("Tap", `{"locate":{"prompt":"OK","bbox":[0,0,1000,1000}}}`):                 "Tap[locate:OK(149,299)]",
		act("Tap", `{"locate":{"prompt":"OK","bbox":[0,0,1000,1000]}`):                  "Tap[locate:OK(149,299)]",
		act("Scroll", `{"locate":{"prompt":"list","bbox":[0,0,9,9],"direction":"up"}`):  `error: "direction" belongs beside`,
		act("Input", `{"value":"a"}`) + act("Tap", `{"prompt":"OK"}`):                   "error: several actions",
		act("Input", `{"value":"docs/a.txt\nnext",}`):                                   "error: not valid",
		act("Scroll", `{"distance":"far"}`):                                             "error: must be a number",
		act("RunAdbShell", `{"command":"id"}`):                                          "error: not one of the actions on offer",
		act("Tap", `{"prompt":"Save"}`) + `<complete success="true">saved</complete>`:   "Tap[locate:Save]",
		`<complete success="true">5 items</complete>`:                                   "done 5 items",
		`<complete success="false">no tea</complete>`:                                   "failed no tea",
		`<error>locked</error><complete success="true"></complete>`:                     "failed locked",
	})
}

func TestUITARSTranslations(t *testing.T) {
	checkTranslations(t, "vlm-ui-tars-doubao", map[string]string{
		`Action: click(point='<point>0 1000</point>')`:                     "Tap[locate:(0,598)]",
		`Action: long_press(point='<point>500 500</point>')`:               "LongPress[locate:(150,300)]",
		`Action: scroll(point='<point>500 500</point>', direction='left')`: "Scroll[direction:left locate:(150,300)]",
		`Action: scroll(start_box='(500,800)', end_box='(500,200)')`:       "Swipe[duration:1000 end:(150,120) start:(150,478)]",
		`Action: drag(start_point='<point>1 2</point>')`:                   "error: malformed",
		`Action: type(content='a\nb\n')`:                                   "Input[autoDismissKeyboard:false mode:typeOnly value:a\nb]; KeyboardPress[keyName:Enter]",
		`Action: hotkey(key='ctrl a')`:                                     "KeyboardPress[keyName:ctrl+a]",
		`Action: open_app(app_name='设置')`:                                  "Launch[uri:设置]",
		"Action: press_home()\n\nwait()":                                   "AndroidHomeButton[]; Sleep[]",
		"Action: press_back()\n\nfinished()":                               "AndroidBackButton[]",
		"Thought: It wants a code.\nAction: call_user()":                   "ask It wants a code.",
		`Action: finished(content='ok')`:                                   "done ok",
		"Action: " + strings.Repeat("press_back()\n\n", 9):                 "error: more than 4 actions",
		`Action: shake()`:                                                  "error: not one of the actions",
	})
}

func TestAutoGLMTranslations(t *testing.T) {
	checkTranslations(t, "auto-glm", map[string]string{
		`do(action="Tap", element=[500,500], message="pays")`: "ask pays; Tap[locate:(150,300)]",
		`do(action="Long Press", element=[0,0])`:              "LongPress[duration:3000 locate:(0,0)]",
		`do(action="Double Tap", element=[0,0])`:              "DoubleClick[locate:(0,0)]",
		`do(action="Swipe", start=[0,800], end=[500,200])`:    "Swipe[duration:1000 end:(150,120) start:(0,478)]",
		`do(action="Type", text="")`:                          "Input[autoDismissKeyboard:false mode:replace value:]",
		`do(action="Type")`:                                   "error: needs a text",
		`do(action="Take_over", message="log in")`:            "ask log in",
		`do(action="Interact")`:                               "ask the model asks a person to take over",
		`do(action="Note", message="True")`:                   "",
		`finish(message="ok")`:                                "done ok",
		`All done!`:                                           "error: no do(…) or finish(…)",
	})
}

func TestStandardConversation(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "gemini", nil)
	p := b.plan(Goal{})
	b.round(p, "<memory>code 77</memory><log>first step</log>"+act("Sleep", "{}"), Progress{Replayed: []string{"cached step"}, Memory: []string{"cached fact"}})
	prompt := b.last().Text
	for _, want := range []string{"[ymin, xmin, ymax, xmax]", "distance? (1000 spans the screen)", `"bbox": [310, 60, 360, 640]`, "${NAME}"} {
		assert.Contains(t, prompt, want)
	}
	for _, unwanted := range []string{"pixels", "150x300", "RunAdbShell", "cacheable", "sub-goal", "<data-json>"} {
		assert.NotContains(t, prompt, unwanted)
	}

	b.round(p, "<log>never taken</log>"+act("Sleep", "{}"), Progress{})
	p.Discard()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.Next(cancelled, b.request, Progress{Feedback: "never sent"})
	require.ErrorIs(t, err, context.Canceled)

	for range 40 {
		b.round(p, act("Sleep", "{}"), Progress{Feedback: strings.Repeat("y", 2000), App: "Tea", Now: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)})
		require.NotRegexp(t, "never (taken|sent)", b.last().Text)
	}
	assert.Equal(t, 1, b.pictures())
	assert.LessOrEqual(t, len(b.body()["messages"].([]any)), 2+2*longestHistory)
	assert.Regexp(t, `(?s)buy tea.*rounds are left out.*buy tea.*- cached step\n- first step.*- cached fact\n- code 77.*Wednesday 2030-01-02 03:04.*Tea`, b.last().Text)
	assert.NotContains(t, b.last().Text, strings.Repeat("y", maxFeedback+1))

	frame := weak.Make(b.request.Frame)
	b.request.Frame = nil
	runtime.GC()
	assert.Nil(t, frame.Value(), "the history holds no frame")
	runtime.KeepAlive(p)
}

const boxedTap = `<action-type>Tap</action-type><action-param-json>{"locate":{"prompt":"the Logo","bbox":[900,900,950,950]}}</action-param-json>`

func TestDeepThinkKeepsSubGoalsAndLocatesApart(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil)
	p := b.plan(Goal{DeepThink: true, DeepLocate: true, Prompt: action.Prompt{Images: []action.Image{{Name: "logo", URL: "data:image/gif;base64,AA"}}}})
	d := b.round(p, `<update-plan-content><sub-goal index="1" status="pending">open</sub-goal><sub-goal index="2" status="pending">pay</sub-goal></update-plan-content>`+boxedTap, Progress{})
	assert.Equal(t, "Tap[locate:the Logo+image]", summary(d))
	assert.True(t, d.Moves[0].Call.Prompt("locate").DeepLocate)
	b.round(p, `<update-plan-content><sub-goal index="1" status="pending"/><sub-goal index="2" status="pending"/><sub-goal index="3" status="pending">leave</sub-goal></update-plan-content>
		<mark-sub-goal-done><sub-goal index="1" status="finished" /></mark-sub-goal-done>`+boxedTap, Progress{})
	b.round(p, boxedTap, Progress{})
	assert.Contains(t, b.last().Text, "- 1. open (finished)\n- 2. pay (running)\n- 3. leave (pending)")
	assert.Equal(t, 2, b.pictures())
}

func TestAPlanningSlotDoesNotLocate(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", settings{"PLANNING_MODEL_NAME": "planner", "PLANNING_MODEL_BASE_URL": "$URL", "PLANNING_MODEL_API_KEY": "$KEY"})
	assert.Equal(t, "Tap[locate:the Logo]", summary(b.round(b.plan(Goal{}), boxedTap, Progress{})))
	assert.Equal(t, "planner", b.last().Model)
	assert.NotContains(t, b.last().Text, "bbox")
}

func TestDeepLocateStartsFromThePlannersBox(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil, boxedTap, `{"bbox":[1000,1000,1000,1000]}`, boxedTap, `{"bbox":[]}`)
	p := b.plan(Goal{DeepLocate: true})
	d, err := b.next(p, Progress{})
	require.NoError(t, err)
	assert.Equal(t, image.Pt(299, 599), d.Moves[0].Spots["locate"].Center())
	assert.Equal(t, 300, b.last().Picture.Bounds().Dx(), "the crop holds the target's whole row")
	d, err = b.next(p, Progress{})
	require.NoError(t, err)
	assert.Empty(t, d.Moves[0].Spots, "a box that the second look denies is not used")
}

func TestKimi3GetsItsReasoningBack(t *testing.T) {
	t.Parallel()
	for family, want := range map[string]bool{"kimi3": true, "kimi": false} {
		b := newFixture(t, family, nil)
		b.server.Script(completion(`{"content":"<action-type>Sleep</action-type>","reasoning_content":"hmm"}`, "stop"))
		p := b.plan(Goal{})
		_, err := b.next(p, Progress{})
		require.NoError(t, err)
		b.round(p, act("Sleep", ""), Progress{})
		assert.Equal(t, want, strings.Contains(string(b.last().Body), `"reasoning_content":"hmm"`), family)
	}
}

func TestUITARSConversation(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "vlm-ui-tars", nil)
	p := b.plan(Goal{DeepThink: true, DeepLocate: true})
	for range 7 {
		b.round(p, "Reflection: I missed.\nAction_Summary: Again.\nAction: click(start_box='(1,2)')", Progress{Feedback: "Nothing changed."})
	}
	assert.Equal(t, 5, b.pictures())
	assert.Equal(t, "user", b.body()["messages"].([]any)[0].(object)["role"])
	assert.Equal(t, 6, strings.Count(b.last().Text, "Action_Summary: Again.\nAction: click(start_box='<|box_start|>(1,2)<|box_end|>')"))
	assert.NotContains(t, b.last().Text, "I missed")
	assert.Contains(t, b.last().Text, "Nothing changed.")
	assert.NotContains(t, string(b.last().Body), `"detail"`)
	require.Len(t, b.warnings, 2)
	assert.Contains(t, b.warnings[1], "deepThink is ignored")
}

func TestAutoGLMConversation(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "auto-glm", nil)
	p, now := b.plan(Goal{}), time.Date(2030, 1, 6, 0, 0, 0, 0, time.UTC)
	b.round(p, `Open it. do(action="Launch", app="Tea")`, Progress{Now: now})
	b.round(p, `do(action="Back")`, Progress{Now: now, App: "Tea"})
	assert.Equal(t, 1, b.pictures())
	assert.Regexp(t, `(?s)^今天是2030年01月06日 星期日.*buy tea\n\n\{"current_app": "System Home"\}.*`+
		`<think>Open it.</think><answer>do\(action="Launch", app="Tea"\)</answer>.*\*\* Screen Info \*\*\n\n\{"current_app": "Tea"\}`, b.last().Text)
}

func TestPromptFile(t *testing.T) {
	t.Parallel()
	for _, template := range []string{"\uFEFFIn {language}:\r\n{instruction}\r\n", "In English:"} {
		b := newFixture(t, "vlm-ui-tars-1.5", settings{"MODEL_PROMPT_FILE": writeFile(t, "prompt.txt", template)})
		b.round(b.plan(Goal{}), "Action: wait()", Progress{})
		assert.Equal(t, "In English:\nbuy tea", strings.TrimSpace(b.last().Text))
	}
	slot := NewSlot("m", "gemini", "http://h", "")
	slot.Prompt = "mine"
	_, err := New(Config{Default: slot}, nil)
	assert.ErrorContains(t, err, "PROMPT_FILE is only for")
}
