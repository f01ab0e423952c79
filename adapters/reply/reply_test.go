package reply

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func input(params string) string {
	return "<action-type>Input</action-type><action-param-json>" + params + "</action-param-json>"
}

func TestQuotedOrDraftedCompletionDoesNotCount(t *testing.T) {
	const claim = `<complete success="true">done</complete>`
	for _, text := range []string{
		"<think>I could say " + claim + "</think>",
		"<think>I could say " + claim,
		"I could say " + claim + "</think>\nHmm.",
		"<thought>The page reads " + claim + "</thought>",
		"<log>read</log><memory>" + claim + "</memory>",
		`<complete success="true">do`,
		`<complete success="maybe">done</complete>`,
		`<complete>done</complete>`,
	} {
		_, err := ParsePlan(text)
		assert.Error(t, err, text)
	}
	p, err := ParsePlan("<think>" + claim + `</think><complete success="false">no</complete>`)
	require.NoError(t, err)
	assert.Equal(t, &End{Message: "no"}, p.End)
}

func TestADraftedVerdictDoesNotCount(t *testing.T) {
	_, err := ParseExtraction(`<think><data-json>{"Boolean": true}</data-json> or not?</think> I am unsure.`)
	assert.Error(t, err)
}

func TestTypedTextArrivesAsWritten(t *testing.T) {
	pieces := []string{"a", " ", `"`, "'", `\`, "\n", "你", "${PIN}", "<error>x</error>", "<action-type>Tap</action-type>", "```", "{", "]", "(1,2)", ","}
	r := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		text := "x"
		for range r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		quoted, _ := json.Marshal(text)
		p, err := ParsePlan(input(`{"value":` + strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(quoted)) + "}"))
		require.NoError(t, err, text)
		require.Equal(t, Plan{Action: "Input", Params: map[string]any{"value": text}}, p)

		_, calls, err := ParseUITARS("Action: type(content='" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`).Replace(text) + "')")
		require.NoError(t, err, text)
		require.Equal(t, []Call{{"type", map[string]string{"content": text}}}, calls)

		_, call, _, err := ParseAutoGLM(`<answer>do(action="Type", text="` + text + `")</answer>`)
		require.NoError(t, err, text)
		require.Equal(t, text, call.Args["text"])
	}
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	for _, number := range []string{"1.10", "123456789012345678"} {
		p, err := ParsePlan(input(`{"value":` + number + "}"))
		require.NoError(t, err)
		assert.Equal(t, json.Number(number), p.Params["value"])
	}
	e, err := ParseExtraction(`<data-json>[123456789012345678, 7]</data-json>`)
	require.NoError(t, err)
	assert.Equal(t, []any{json.Number("123456789012345678"), 7.0}, e.Data)
}

func TestNoPrefixOfAReplyMeansSomethingElse(t *testing.T) {
	const head = "<action-type>Input</action-type><action-param-json>"
	plan := input(`{"locate":{"prompt":"a}","bbox":[120,30,480,360]},"value":"hello [you]"}`)
	wholePlan, _ := ParsePlan(plan)
	for end := len(head); end < len(plan); end++ {
		if p, err := ParsePlan(plan[:end]); err == nil {
			assert.Equal(t, wholePlan, p, plan[:end])
		}
	}
	data := `<data-json>[{"n":12},{"n":345}]</data-json>`
	wholeData, _ := ParseExtraction(data)
	for end := range len(data) {
		if e, err := ParseExtraction(data[:end]); err == nil {
			assert.Equal(t, wholeData, e, data[:end])
		}
	}
	glm := `do(action="Tap", element=[120,345], message="pays")`
	for end := range len(glm) {
		_, _, _, err := ParseAutoGLM(glm[:end])
		assert.Error(t, err, glm[:end])
	}
	tars := `Action: scroll(point='<point>120 345</point>', direction='up')`
	_, wholeCalls, _ := ParseUITARS(tars)
	for end := range len(tars) {
		if _, calls, err := ParseUITARS(tars[:end]); err == nil {
			assert.Equal(t, wholeCalls, calls, tars[:end])
		}
	}
}

func TestWrappingIsRemoved(t *testing.T) {
	for _, wrap := range [][2]string{{"<|begin_of_box|>", "<|end_of_box|>"}, {"<answer>", "</answer>"}, {"Sure! Here:\n", ""}} {
		l, err := ParseLocation(wrap[0]+`{"bbox":[1,2,3,4]}`+wrap[1], "bbox")
		require.NoError(t, err, wrap)
		assert.Equal(t, []any{1.0, 2.0, 3.0, 4.0}, l.Value)

		p, err := ParsePlan(wrap[0] + "<action-type><|begin_of_box|>Sleep<|end_of_box|></action-type>" + wrap[1])
		require.NoError(t, err, wrap)
		assert.Equal(t, "Sleep", p.Action)

		e, err := ParseExtraction(wrap[0] + "<data-json><|begin_of_box|>true<|end_of_box|></data-json>" + wrap[1])
		require.NoError(t, err, wrap)
		assert.Equal(t, true, e.Data)

		_, calls, err := ParseUITARS(wrap[0] + "Action: press_back()" + wrap[1])
		require.NoError(t, err, wrap)
		assert.Equal(t, "press_back", calls[0].Name)

		_, call, _, err := ParseAutoGLM(wrap[0] + `do(action="Type", text="hi")` + wrap[1])
		require.NoError(t, err, wrap)
		assert.Equal(t, "hi", call.Args["text"])
	}
}

func TestSeveralCandidatesAreNoAnswer(t *testing.T) {
	_, err := ParseLocation(`[{"bbox_2d":[1,2,3,4]},{"bbox_2d":[5,6,7,8]}]`, "bbox")
	assert.Error(t, err)
}

func TestHugeBrokenJSONIsRefused(t *testing.T) {
	for _, text := range []string{strings.Repeat(`{"a":[`, 100_000), "[" + strings.Repeat("\"a\n", 2000)} {
		_, err := ParseExtraction("<data-json>" + text + "</data-json>")
		assert.ErrorContains(t, err, "not valid")
	}
}

func seed(f *testing.F, file string) {
	data, err := os.ReadFile("../../testdata/vectors/" + file)
	require.NoError(f, err)
	var vectors []struct{ Reply string }
	require.NoError(f, json.Unmarshal(data, &vectors))
	for _, v := range vectors {
		f.Add(v.Reply)
	}
}

func FuzzParsePlan(f *testing.F) {
	seed(f, "planning.json")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePlan(text); err == nil {
			require.True(t, p.Action != "" || p.End != nil || p.Error != "")
			require.False(t, p.End != nil && (p.Action != "" || !strings.Contains(lowerASCII(text), "success")))
		}
	})
}

func FuzzParseExtraction(f *testing.F) {
	seed(f, "extract.json")
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := ParseExtraction(text); err == nil {
			_, err = json.Marshal(e.Data)
			require.NoError(t, err)
			require.False(t, e.Data == true && !strings.Contains(lowerASCII(text), "true"))
		}
	})
}

func FuzzParseLocation(f *testing.F) {
	seed(f, "locate.json")
	f.Fuzz(func(t *testing.T, text string) {
		plain, _ := ParseLocation(text, "bbox")
		marked, _ := ParseMarked(text, len(text)%2 == 0)
		for _, value := range []any{plain.Value, marked.Value} {
			strict, _ := Numbers(value)
			loose, _ := NumbersIn(value)
			require.False(t, len(strict)+len(loose) > 0 && !strings.ContainsAny(text, "0123456789"), "numbers out of nothing")
		}
	})
}

func FuzzParseUITARS(f *testing.F) {
	seed(f, "uitars.json")
	f.Fuzz(func(t *testing.T, text string) {
		if _, calls, err := ParseUITARS(text); err == nil {
			require.NotEmpty(t, calls)
			require.Contains(t, text, calls[0].Name+"(")
		}
	})
}

func FuzzParseAutoGLM(f *testing.F) {
	seed(f, "autoglm.json")
	f.Fuzz(func(t *testing.T, text string) {
		if _, call, source, err := ParseAutoGLM(text); err == nil {
			require.Contains(t, text, source)
			require.Contains(t, source, call.Name)
		}
	})
}

func FuzzParseGUIModels(f *testing.F) {
	f.Add(`<tool_call>{"arguments":"{\"action\":\"click\",\"coordinate\":[1,2}"}</tool_call>`)
	f.Add("<think>a</think><action>Scroll(start=(1,2), end=(3,4))</action>")
	f.Add("<THINK>a</THINK>\naction:TYPE\tvalue:b")
	f.Fuzz(func(t *testing.T, text string) {
		_, tool, toolErr := ParseToolCall(text)
		_, _, venus, venusErr := ParseVenus(text)
		_, gelab, gelabErr := ParseGELab(text)
		require.Equal(t, []bool{toolErr == nil, venusErr == nil, gelabErr == nil}, []bool{tool.Name != "", venus.Name != "", gelab.Name != ""})
	})
}
