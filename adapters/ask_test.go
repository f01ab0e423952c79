package adapters

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/sim"
)

func completion(message, finish string) sim.Reply {
	return sim.Reply{Body: fmt.Sprintf(`{"choices":[{"message":%s,"finish_reason":%q}]}`, message, finish)}
}

func TestABadReplyIsAskedAgainWithItsError(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil)
	b.server.Script(sim.Reply{Status: 502}, sim.Reply{Drop: true}, sim.Reply{Content: `{"bbox":[0,0,2000,10]}`},
		sim.Reply{Content: `{"bbox":[0,0,1000,500],"evidence":"Position"}`})
	spot, err := b.locate("it")
	require.NoError(t, err)
	assert.Equal(t, action.Spot{Box: image.Rect(0, 0, 299, 301), Evidence: action.ByPosition}, spot)
	assert.Contains(t, b.last().Text, "That reply cannot be used: the coordinates lie outside the picture")
	assert.Equal(t, 0.2, b.body()["temperature"])
	require.Len(t, b.calls, 4)
	for i, call := range b.calls {
		assert.Equal(t, i < 3, call.Error != "", i)
	}
}

func TestARamblingReplyFailsAndIsKept(t *testing.T) {
	t.Parallel()
	ramble := strings.Repeat("I will now tap it. ", 5000)
	b := newFixture(t, "qwen3-vl", nil, ramble, ramble, ramble)
	_, err := b.next(b.plan(Goal{}), Progress{})
	bad, ok := errors.AsType[*ReplyError](err)
	require.True(t, ok, err)
	assert.NotErrorIs(t, err, ErrUnavailable)
	assert.Equal(t, []string{ramble, ramble}, []string{bad.Reply, b.calls[2].Reply})
	assert.Less(t, len(b.last().Text), 12_000)
	assert.Less(t, len(err.Error()), 500)
}

func TestAnOutageIsNotAFalseAssertion(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil)
	b.server.Intercept(func(sim.Request) sim.Reply { return sim.Reply{Status: 503} })
	answer, err := b.query(Statement)
	assert.ErrorIs(t, err, ErrUnavailable)
	assert.Nil(t, answer.Value)
}

func TestCutOffCoordinatesAreNeverUsed(t *testing.T) {
	t.Parallel()
	for family, text := range map[string]string{"doubao-seed": `{"bbox":[120,3,480,360]}`, "kimi": `{"point":[0.412,0.873]}`, "qwen2.5-vl": `{"bbox":[12,3,148,260]}`,
		"glm-v": `{"bbox":"120 3 480 360"}`, "deepseek": "<|point|>[[250,640]]<|/point|>"} {
		m := modelOf(t, family)
		s, l := Search{Coords: m.family.Coords}, viewOf(m, image.Pt(150, 300)).Layout
		_, whole, err := m.readLocated(s, text, l)
		require.NoError(t, err)
		for end := range len(text) {
			if _, found, err := m.readLocated(s, text[:end], l); err == nil {
				assert.Equal(t, whole, found, text[:end])
			}
		}
	}
	b := newFixture(t, "qwen3-vl", settings{"MODEL_RETRY_COUNT": "0"})
	b.server.Script(completion(`{"content":"{\"bbox\":[1,2,3,400]}"}`, "length"))
	_, err := b.locate("it")
	assert.ErrorContains(t, err, "the server cut the reply off (length)")
}

func TestNotFoundIsNotAskedAgain(t *testing.T) {
	t.Parallel()
	for family, text := range map[string]string{"qwen3-vl": `{"bbox":[],"error":"a dialog"}`, "deepseek": `{"point":[],"error":"a dialog"}`, "auto-glm": `finish(message="a dialog")`} {
		b := newFixture(t, family, nil, text)
		_, err := b.locate("OK")
		assert.Equal(t, &NotFoundError{Target: "OK", Reason: "a dialog"}, err, family)
		assert.Equal(t, 1, b.server.Calls())
	}
}

func TestDeepLocateLooksAgainInACrop(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", nil, `{"bbox":[900,900,950,950],"anchors":[[0,900,99,950]],"evidence":"position"}`, `{"bbox":[0,0,1000,1000],"evidence":"label"}`)
	spot, err := b.Locate(t.Context(), b.request, action.Prompt{Text: "the last bin", DeepLocate: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"section", "locate"}, []string{b.calls[0].Kind, b.calls[1].Kind})
	assert.Equal(t, action.Spot{Box: image.Rect(0, 372, 300, 600), Evidence: action.ByPosition,
		Anchors: action.Anchors{Given: true, Boxes: []image.Rectangle{image.Rect(0, 538, 31, 569)}}}, spot, "the whole crop, the weaker evidence, and the first look's anchors")
	assert.Equal(t, spot.Box.Size(), b.last().Picture.Bounds().Size(), "twice the usual scale")
}

func TestReferenceImagesComeBeforeTheScreenshot(t *testing.T) {
	t.Parallel()
	const gif, encoded = "GIF89a", "data:image/gif;base64,R0lGODlh"
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, gif) }))
	defer host.Close()
	b := newFixture(t, "qwen3-vl", nil, `{"bbox":[1,2,3,4]}`, `{"bbox":[1,2,3,4]}`)
	prompt := action.Prompt{Text: "the logo", Images: []action.Image{{Name: "logo", URL: writeFile(t, "a.gif", gif)}, {Name: "link", URL: host.URL}}}
	for _, second := range []string{host.URL, encoded} {
		_, err := b.Locate(t.Context(), b.request, prompt)
		require.NoError(t, err)
		assert.Regexp(t, `logo.*"`+encoded+`".*link.*"`+second+`".*data:image/jpeg`, string(b.last().Body))
		prompt.Download = true
	}
	prompt.Images[0].URL = writeFile(t, "a.png", "PASSWORD=x")
	_, err := b.Locate(t.Context(), b.request, prompt)
	assert.ErrorContains(t, err, "not a PNG")
}

func TestQueriesAreStrictlyTyped(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "qwen3-vl", settings{"MODEL_RETRY_COUNT": "0"})
	for _, c := range []struct {
		kind QueryType
		data string
		want any // nil: an error
	}{
		{Statement, `{"StatementIsTruthy":true}`, true},
		{Statement, `{"StatementIsTruthy":"false"}`, false},
		{Statement, `{"StatementIsTruthy":null}`, nil},
		{Statement, `{"StatementIsTruthy":1}`, nil},
		{Statement, `{"StatementIsTruthy":"true or false"}`, nil},
		{Statement, `{"StatementIsTruthy":[true]}`, nil},
		{Statement, `{"Other":true}`, nil},
		{Statement, `{}`, nil},
		{Statement, `null</data-json><errors>["still loading"]</errors>`, false},
		{Boolean, `null</data-json><errors>["hidden"]</errors>`, nil},
		{Boolean, `{"result":True}`, true},
		{Number, `{"Number":"12.5"}`, 12.5},
		{Number, `{"Number":"1,204"}`, nil},
		{Number, `{"Number":"NaN"}`, nil},
		{Number, `{"Number":true}`, nil},
		{String, `{"String":42}`, "42"},
		{String, `{"String":10.50}`, "10.50"},
		{String, `{"String":""}`, ""},
		{String, `I cannot see it`, nil},
		{Data, `[{"a":1}]`, []any{object{"a": 1.0}}},
	} {
		if !strings.Contains(c.data, "</data-json>") {
			c.data += "</data-json>"
		}
		b.script("<data-json>" + c.data)
		answer, err := b.query(c.kind)
		assert.Equal(t, c.want, answer.Value, c.data)
		assert.Equal(t, c.want == nil, err != nil, c.data)
	}
}

func TestQueryGoesToTheInsightModel(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "gpt-5", settings{"INSIGHT_MODEL_NAME": "reader", "INSIGHT_MODEL_BASE_URL": "$URL", "INSIGHT_MODEL_API_KEY": "$KEY", "PREFERRED_LANGUAGE": "Czech"})
	b.server.Script(completion(`{"content":"","reasoning_content":"<thought>Seen.</thought><data-json>true</data-json><evidence>Status-Bar</evidence>"}`, "stop"),
		sim.Reply{Content: "<data-json>{}</data-json><evidence>app or clock</evidence>"})
	b.request.Context = "prices are in euros"
	answer, err := b.query(Statement)
	require.NoError(t, err)
	assert.Equal(t, Answer{Value: true, Thought: "Seen.", Evidence: action.ByStatusBar}, answer)
	assert.Equal(t, "reader", b.last().Model)
	assert.Regexp(t, `(?s)in Czech.*prices are in euros.*\{"StatementIsTruthy":".*a < b"\}`, b.last().Text)

	answer, err = b.Extract(t.Context(), Request{}, Query{Type: Data, Fields: object{"n": "a count"}, NoScreenshot: true})
	require.NoError(t, err)
	assert.Empty(t, answer.Evidence)
	assert.Nil(t, b.last().Picture)
	assert.Contains(t, b.last().Text, `{"n":"a count"}`)
}
