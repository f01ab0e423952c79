package adapters

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/sim"
)

func TestIdentityIsWhatReleasedCachesAreKeyedBy(t *testing.T) {
	for family, coords := range map[string]string{"qwen3-vl": "box,xy,1000", "gemini": "box,yx,1000", "kimi": "point,xy,1", "vlm-ui-tars-1.5": "box,xy,pixels", "auto-glm": "point,xy,1000", "": "box,xy,pixels"} {
		m, err := New(Config{Default: NewSlot("m", family, "http://127.0.0.1", "")}, nil)
		require.NoError(t, err)
		assert.Equal(t, "prompts 1"+strings.Repeat(fmt.Sprintf("; m (%s %s)", family, coords), 3), m.Identity())
	}
}

func TestPlausibleLocations(t *testing.T) {
	t.Parallel()
	const middle, missing, refused = "(149,150)", "not on the screen", "no usable reply"
	for family, cases := range map[string]map[string]string{
		"qwen3-vl": {
			`{"bbox":null,"error":"gone"}`: missing, `{"error":"gone"}`: missing, `[]`: missing, `{"point":[-1,-1]}`: missing,
			`{"bbox":[400,200,600,300],"error":"covered"}`: missing, `{"bbox":[400,200,600,300],"error":"none"}`: middle,
			`[{"point_2d":[500,250],"label":"it"}]`: middle, `{"bbox":[500,250]}`: middle, `{"coordinate":[500,250]}`: middle, `{"x":500,"y":250}`: middle,
			"```json\n[400,200,600,300]\n```": middle, `{"bbox":(400,200,600,300)}`: middle, `{"bbox":[400,200,600,300}`: middle,
			`{"bbox":[400,200,600,300]]`: middle, `{"bbox":[400,200,600,300)}`: middle, `{"bbox":[400,200,600,300,"evidence":"label"}`: middle,
			`{"bbox":[500,250`: refused, `{"x":500,"y":25`: refused, `{"x":400,"y":200,"width":200,"height":100}`: refused, `{"bbox":[1,2,3]}`: refused, `{}`: refused,
		},
		"gemini":      {`{"point":[250,500]}`: middle, `{"x":500,"y":250}`: middle},
		"doubao-seed": {`{"bbox": <bbox>400 200 600 300</bbox>}`: middle, `<bbox>400 200 600 300</bbox>`: middle},
		"vlm-ui-tars": {`click(start_box='(500,250)')`: middle, `<|box_start|>(500,250)<|box_end|>`: middle, "Action: press_back()": missing, "Action: click()": refused},
		"ui-venus":    {"[500, 250]": middle, "[-1,-1]": missing, "[500, 25": refused},
		"gui-owl":     {toolCall(`"action":"left_click"`): refused, toolCall(`"action":"terminate"`): missing},
	} {
		b := newFixture(t, family, settings{"MODEL_RETRY_COUNT": "0"})
		for text, want := range cases {
			b.script(text)
			spot, err := b.locate("it")
			assert.Contains(t, fmt.Sprint(spot.Center(), err), want, "%s: %s", family, text)
		}
	}
}

func TestEvidenceIsALeadingWord(t *testing.T) {
	for text, want := range map[string]action.Evidence{"Label: Email": action.ByLabel, "status bar.": action.ByStatusBar, "label|position|clock": "", "Email": "", "not label": ""} {
		assert.Equal(t, want, evidence(text, action.ByLabel, action.ByPosition, action.ByStatusBar), text)
	}
}

func TestOnlyFamiliesThatAnswerInPixelsAreToldTheSize(t *testing.T) {
	t.Parallel()
	for family, told := range map[string]bool{"gpt-5": true, "qwen3-vl": false} {
		b := newFixture(t, family, nil, `{"bbox":[1,2,3,4]}`, "<data-json>true</data-json>")
		_, _ = b.locate("it")
		_, _ = b.query(Statement)
		d := b.round(b.plan(Goal{}), act("Scroll", `{"distance":175}`), Progress{})
		assert.Equal(t, map[bool]float64{true: 100, false: 30}[told], d.Moves[0].Call.Number("distance"))
		for _, request := range b.server.Requests() {
			assert.Equal(t, told, strings.Contains(request.Text, "150x300"), family)
		}
	}
}

func TestFastPlanningAsksForNoNotes(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil)
	d := b.round(b.plan(Goal{Fast: true}), act("Tap", `{"prompt":"OK"}`), Progress{})
	assert.NotRegexp(t, "<thought>|<log>", b.last().Text)
	assert.Contains(t, d.Log, "OK")
}

func TestThePromptsExampleIsAGoodReply(t *testing.T) {
	for _, family := range []string{"qwen3-vl", "gemini", "kimi", "gpt-5"} {
		m := modelOf(t, family)
		task := Task{Goal: Goal{Actions: action.Builtin}, Coords: m.family.Coords, Inline: true}
		_, example, _ := strings.Cut(task.systemPrompt(), "For example")
		d, err := standardPlanner{}.Read(task, example, viewOf(m, size([2]int{700, 700})))
		require.NoError(t, err, family)
		center := d.Moves[0].Spots["locate"].Center()
		assert.InDelta(t, 350.0/335, float64(center.X)/float64(center.Y), 0.01, family)
	}
}

func TestOnlyOurOwnFieldsAreDropped(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		family, refused string
		settings        settings
		dropped         bool
	}{
		{"qwen3-vl", "temperature", nil, true}, {"qwen3-vl", "temperature", settings{"MODEL_TEMPERATURE": "0"}, false},
		{"qwen3-vl", "enable_thinking", nil, true}, {"qwen3-vl", "enable_thinking", settings{"MODEL_REASONING_ENABLED": "true"}, false},
		{"gemini", `thinking_level":"minimal`, nil, true}, {"gemini", `thinking_level":"minimal`, settings{"MODEL_REASONING_EFFORT": "minimal"}, false},
		{"gpt-5", `reasoning_effort":"none`, nil, true}, {"glm-v", "response_format", nil, true},
	} {
		b := newFixture(t, c.family, c.settings)
		b.server.Intercept(func(r sim.Request) sim.Reply {
			if strings.Contains(string(r.Body), c.refused) {
				return sim.Reply{Status: 400, Body: c.refused + " is not supported"}
			}
			return sim.Reply{Content: `{"bbox":[1,2,3,4]}`}
		})
		_, err := b.locate("it")
		assert.Equal(t, []bool{c.dropped, c.dropped}, []bool{err == nil, len(b.warnings) == 1}, "%v: %v", c, err)
	}
}

func toolCall(arguments string) string {
	return "Action: Go on.\n<tool_call>\n" + `{"name":"mobile_use","arguments":{` + arguments + "}}\n</tool_call>"
}

func TestMobileUseTranslations(t *testing.T) {
	checkTranslations(t, "gui-owl", map[string]string{
		toolCall(`"action":"click","coordinate":[500,500]`):                         "Tap[locate:(150,300)]",
		toolCall(`"action":"click","coordinate":[500,1500]`):                        "error: outside the picture",
		toolCall(`"action":"long_press","coordinate":[0,0],"time":3`):               "LongPress[duration:3000 locate:(0,0)]",
		toolCall(`"action":"swipe","coordinate":[0,800],"coordinate2":[500,200]`):   "Swipe[duration:1000 end:(150,120) start:(0,478)]",
		toolCall(`"action":"swipe","direction":"up"`):                               "Scroll[direction:down]",
		toolCall(`"action":"swipe","coordinate":[0,800]`):                           "error: coordinate2",
		toolCall(`"action":"drag","start_coordinate":[0,0],"end_coordinate":[0,0]`): "Swipe[duration:1000 end:(0,0) start:(0,0)]",
		toolCall(`"action":"type","text":" 0.10 a\\b"`):                             `Input[autoDismissKeyboard:false mode:typeOnly value: 0.10 a\b]`,
		toolCall(`"action":"type","text":"say "hi""`):                               "error: not valid",
		toolCall(`"action":"type"`):                                                 "error: is missing",
		toolCall(`"action":"system_button","button":"Menu"`):                        "AndroidRecentAppsButton[]",
		toolCall(`"action":"key","text":"volume_up"`):                               "KeyboardPress[keyName:volumeup]",
		toolCall(`"action":"interact","text":"log in"`):                             "ask log in",
		toolCall(`"action":"answer","text":"5"`):                                    "done 5",
		toolCall(`"action":"terminate","status":"success"`):                         "done Go on.",
		toolCall(`"action":"terminate","status":"fail"`):                            "failed Go on.",
		toolCall(`"action":"terminate"`):                                            "error: success or failure",
		toolCall(`"action":"wait"`) + toolCall(`"action":"wait"`):                   "error: several actions",
		`<tool_call>{"arguments":{"action":"click","coordinate":[500,5`:             "error: cut off",
	})
}

func TestVenusTranslations(t *testing.T) {
	checkTranslations(t, "ui-venus", map[string]string{
		"<think><action>Wait()</action></think><action>Click(box=(500, 500))</action>": "Tap[locate:(150,300)]",
		"<action>Scroll(start=(0,800), end=(500,200), direction='down')</action>":      "Swipe[duration:1000 end:(150,120) start:(0,478)]",
		"<action>Drag(start=(0,0), end=(500,500))</action>":                            "DragAndDrop[from:(0,0) to:(150,300)]",
		"<action>Type(content='it's (a), b')</action>":                                 "Input[autoDismissKeyboard:false mode:typeOnly value:it's (a), b]",
		"<action>Type(content='a')\nType(content='b')</action>":                        "error: several actions",
		"<action>PressEnter()</action>":                                                "KeyboardPress[keyName:enter]",
		"<action>CallUser(content='which?')</action>":                                  "ask which?",
		"<action>Finished(content='ok')</action>":                                      "done ok",
		"<action>Click(box=(500,5":                                                     "error: no <action>",
	})
}

func TestGELabTranslations(t *testing.T) {
	checkTranslations(t, "gelab", map[string]string{
		"<THINK> a\taction:ABORT </THINK>\nexplain:b\taction:CLICK\tpoint:500,500\tsummary:c": "Tap[locate:(150,300)]",
		"action:TYPE\tvalue:time: 5\tpoint:0,0":                                               "Input[autoDismissKeyboard:false locate:(0,0) mode:typeOnly value:time: 5]",
		"action:SLIDE\tpoint1:0,800\tpoint2:500,200":                                          "Swipe[duration:1000 end:(150,120) start:(0,478)]",
		"action:WAIT\tvalue:2":                                                                "Sleep[timeMs:2000]",
		"action:COMPLETE\treturn:ok":                                                          "done ok",
		"action:ABORT\tvalue:no":                                                              "failed no",
		"action:CLICK\tpoint:1,2\naction:CLICK\tpoint:3,4":                                    "error: several actions",
	})
}

func TestGUIModelsGetTheHistoryThatTheyWereTrainedOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		family, reply, history string
		pictures, messages     int
	}{
		{"gui-owl", toolCall(`"action":"wait"`), `Previous actions:\nStep 1: Go on.\nStep 2: Go on.\nNo change`, 5, 10},
		{"mai-ui", toolCall(`"action":"wait"`), `buy tea`, 3, 14},
		{"ui-venus", "<action>Wait()</action><conclusion>Waited</conclusion>", `Step 6: Waited\nNo change`, 1, 1},
		{"gelab", "action:WAIT\tsummary:So far", `历史动作：So far\nNo change`, 1, 1},
	} {
		b := newFixture(t, c.family, nil)
		p := b.plan(Goal{})
		for range 7 {
			b.round(p, c.reply, Progress{Feedback: "No change"})
		}
		assert.Regexp(t, c.history, b.last().Text)
		assert.Equal(t, []int{c.pictures, c.messages}, []int{b.pictures(), len(b.body()["messages"].([]any))}, c.family)
	}
}
