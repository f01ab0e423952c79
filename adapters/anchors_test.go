package adapters

import (
	"encoding/json"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/sim"
)

var (
	topLeft      = action.Anchors{Given: true, Boxes: []image.Rectangle{image.Rect(0, 0, 151, 301)}}
	anchorValues = map[string]action.Anchors{
		`[[0,0,500,500]]`: topLeft, `[0,0,500,500]`: topLeft, `[{"bbox_2d":[0,0,500,500]}]`: topLeft, `"all"`: {Given: true, All: true},
		`null`: {}, `7`: {}, `"the title"`: {}, `["Tea"]`: {}, `[BOX, …]`: {}, `[[0,0,0,0]]`: {}, `[[5,5]]`: {}, `[[9,9,9,9]]`: {}, `[[500,500,0,0]]`: {},
		`[[0,0,500,500],[0,0,500,1200]]`: {}, `[[0,0,500,500],[1,2`: {}, `[[0,0,500,500]]]`: {}, `[[0,0,500,500]`: {},
	}
)

func TestAnchorsNeverFailAnAnswer(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", settings{"MODEL_RETRY_COUNT": "0"})
	for written, want := range anchorValues {
		fields := `"bbox":[500,500,900,900],"evidence":"label","anchors":` + written
		b.script("{"+fields+"}", `<data-json>{"StatementIsTruthy":true}</data-json><anchors>`+written+"</anchors>",
			`<action-type>Input</action-type><action-param-json>{"locate":{"prompt":"it",`+fields+`},"value":"a\nb"}</action-param-json>`)
		spot, err := b.locate("it")
		require.NoError(t, err, written)
		assert.Equal(t, want, spot.Anchors, written)

		answer, err := b.query(Statement)
		require.NoError(t, err, written)
		assert.Equal(t, Answer{Value: true, Anchors: want}, answer, written)

		planning, err := b.Plan(Goal{Actions: action.Builtin})
		require.NoError(t, err)
		d, err := planning.Next(t.Context(), b.request, Progress{})
		require.NoError(t, err, written)
		assert.Equal(t, spot, d.Moves[0].Spots["locate"], written)
	}
}

func TestAnchorsAtTheEdges(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "gemini", nil, `{"bbox":[1,1,9,9],"anchors":[]}`, `<data-json>1</data-json><anchors>[]</anchors>`,
		`<data-json>1</data-json><anchors>all</anchors>`, `<data-json>1</data-json><anchors>[[0,0,1000,500]]</anchors>`)
	spot, _ := b.locate("it")
	assert.Equal(t, action.Anchors{Given: true}, spot.Anchors)
	for _, want := range []action.Anchors{{}, {Given: true, All: true}, {Given: true, Boxes: []image.Rectangle{image.Rect(0, 0, 151, 599)}}} {
		answer, _ := b.query(Number)
		assert.Equal(t, want, answer.Anchors)
	}

	b.server.Script(sim.Reply{Body: `{"choices":[{"finish_reason":"length","message":{"content":"{\"bbox\":[1,1,9,9],\"anchors\":[[1,1,9,9],[1,1,"}}]}`})
	cut, err := b.locate("it")
	require.NoError(t, err, "a model that repeats anchors until it is cut off has still answered")
	assert.Equal(t, action.Spot{Box: spot.Box}, cut)

	b = newFixture(t, "", nil, `<data-json>1</data-json><anchors>[[0,0,9,9]]</anchors>`)
	answer, _ := b.query(Number)
	assert.Zero(t, answer.Anchors, "with no family, the numbers have no meaning")
	assert.NotContains(t, b.last().Text, "anchors")
}

func TestAnAnswerWithErrorsIsNoAnswer(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", settings{"MODEL_RETRY_COUNT": "0"})
	for _, why := range []string{`["no image was provided"]`, `no image was provided`} {
		for kind, data := range map[QueryType]string{Statement: "true", Boolean: "false", Number: "0", String: `""`, Data: `{"a":0}`} {
			b.script("<data-json>" + data + "</data-json><errors>" + why + "</errors>")
			_, err := b.query(kind)
			assert.ErrorContains(t, err, "no image was provided")
		}
	}
	for _, none := range []string{"", "[]", `["none"]`, "None."} {
		b.script("<data-json>true</data-json><errors>" + none + "</errors>")
		answer, _ := b.query(Statement)
		assert.Equal(t, true, answer.Value, none)
	}
}

func TestLongNumbersAreNotRounded(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil)
	for written, want := range map[string]any{"-123456789012345": -123456789012345.0, "0.000000000000000125": 1.25e-16,
		"9007199254740993": json.Number("9007199254740993"), "12345678901234567.89": json.Number("12345678901234567.89")} {
		for _, kind := range []QueryType{Number, Data} {
			b.script("<data-json>" + written + "</data-json>")
			answer, _ := b.query(kind)
			assert.Equal(t, want, answer.Value)
		}
	}
	b.script(`<data-json>"+0099007199254740993"</data-json>`)
	answer, _ := b.query(Number)
	assert.Equal(t, json.Number("99007199254740993"), answer.Value)
}
