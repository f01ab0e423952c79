package adapters

import (
	"encoding/json"
	"image"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
	"droidscene/ground"
	"droidscene/screen"
	"droidscene/sim"
)

type settings = map[string]string

// A fixture is a set of Models in front of a scripted server.
type fixture struct {
	*Models
	t        *testing.T
	server   *sim.Model
	request  Request
	calls    []event.Exchange
	warnings []string
}

// newFixture takes settings by the ends of their names. Its frame of 300x600 is sent at 150x300.
func newFixture(t *testing.T, family string, more settings, replies ...string) *fixture {
	server, err := sim.NewModel(sim.ModelOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	env := server.Env()
	env[defaultPrefix+"FAMILY"], env[defaultPrefix+"RETRY_INTERVAL"] = family, "1"
	for name, value := range more {
		env["MIDSCENE_"+name] = strings.NewReplacer("$URL", server.URL(), "$KEY", env[defaultPrefix+"API_KEY"]).Replace(value)
	}
	config, err := ConfigFromEnv(func(name string) string { return env[name] })
	require.NoError(t, err)
	b := &fixture{t: t, server: server}
	b.Models, err = New(config, nil)
	require.NoError(t, err)
	b.request = Request{Frame: screen.FromImage(imaging.New(300, 600, color.White), screen.Info{Density: 560}),
		OnCall:    func(x event.Exchange) { b.calls = append(b.calls, x) },
		OnWarning: func(text string) { b.warnings = append(b.warnings, text) }}
	b.script(replies...)
	return b
}

func (b *fixture) script(replies ...string) {
	for _, text := range replies {
		b.server.Script(sim.Reply{Content: text})
	}
}

func (b *fixture) last() sim.Request {
	requests := b.server.Requests()
	return requests[len(requests)-1]
}

func (b *fixture) body() (body object) {
	require.NoError(b.t, json.Unmarshal(b.last().Body, &body))
	return body
}

func (b *fixture) locate(target string) (action.Spot, error) {
	return b.Locate(b.t.Context(), b.request, action.Prompt{Text: target})
}

func (b *fixture) query(kind QueryType) (Answer, error) {
	return b.Extract(b.t.Context(), b.request, Query{Type: kind, Prompt: action.Prompt{Text: "a < b"}})
}

func TestEveryFamilyHitsItsTarget(t *testing.T) {
	t.Parallel()
	sample := sim.NewSample(3, 450)
	frame, target := screen.FromImage(sample.Image, screen.Info{Density: sample.Density}), sample.Targets[len(sample.Targets)-1]
	require.Len(t, sim.Families(), 29)
	for _, name := range sim.Families() {
		f, b := modelOf(t, name).family, newFixture(t, name, settings{"MODEL_NAME": "sim/" + name})
		b.request.Frame = frame
		spot, err := b.locate(target.Name)
		require.NoError(t, err, f.Name)
		want := action.Spot{Box: target.Box}.Center()
		assert.InDeltaSlice(t, []int{want.X, want.Y}, []int{spot.Center().X, spot.Center().Y}, 3, f.Name)
		if f.Locator.Sections() {
			assert.Equal(t, action.ByLabel, spot.Evidence, f.Name)
			assert.True(t, spot.Anchors.Given, f.Name)
		}
		if _, err := b.locate("the Weather button"); !slices.Contains([]string{"vlm-ui-tars", "vlm-ui-tars-1.5", "mai-ui", "holo", "holo-1.5"}, name) {
			assert.IsType(t, &NotFoundError{}, err, name)
		}
		assert.Empty(t, b.warnings, name)

		planning, err := b.Plan(Goal{Prompt: action.Prompt{Text: "tap " + target.Name}, Actions: action.Builtin})
		if f.OnlyLocates {
			assert.ErrorContains(t, err, "MIDSCENE_PLANNING_MODEL_NAME")
			continue
		}
		d, err := b.next(planning, Progress{})
		require.NoError(t, err, name)
		require.Len(t, d.Moves, 1, name)
		assert.True(t, d.Moves[0].Spots["locate"].Center().In(target.Box), name)
		d, err = b.next(planning, Progress{})
		assert.True(t, err == nil && d.Done && !d.Failed, "%s knows what it has done", name)
	}
}

func TestRequestFields(t *testing.T) {
	t.Parallel()
	const (
		usual    = `"temperature":0,"max_tokens":4096,`
		jsonMode = `"response_format":{"type":"json_object"},`
		off, on  = `"thinking":{"type":"disabled"}`, `"thinking":{"type":"enabled"}`
		gemini   = `"extra_body":{"google":{"thinking_config":{"thinking_level":`
	)
	thinking := settings{"MODEL_REASONING_ENABLED": "TRUE", "MODEL_REASONING_EFFORT": "high", "MODEL_REASONING_BUDGET": "99"}
	providers := settings{"MODEL_REASONING_ENABLED": "default"}
	for _, c := range []struct {
		family       string
		settings     settings
		want, detail string
	}{
		{"qwen2.5-vl", nil, usual + `"vl_high_resolution_images":true`, "high"},
		{"qwen3.5", nil, usual + `"enable_thinking":false`, "high"},
		{"qwen3-vl", thinking, `"temperature":0,"enable_thinking":true,"thinking_budget":99`, "high"},
		{"qwen3", providers, `"temperature":0`, "high"},
		{"doubao-seed", thinking, jsonMode + on + `,"temperature":0,"reasoning_effort":"high"`, "high"},
		{"gemini", nil, `"max_tokens":4096,` + gemini + `"minimal"}}}`, "high"},
		{"gemini", settings{"MODEL_REASONING_EFFORT": "low"}, gemini + `"low"}}}`, "high"},
		{"gemma", nil, `"temperature":0,"max_tokens":4096`, "high"},
		{"claude", nil, `"max_tokens":4096`, "high"},
		{"claude", thinking, `"thinking":{"type":"enabled","budget_tokens":99}`, "high"},
		{"", nil, "", "high"},
		{"gelab", nil, `"temperature":0.1,"top_p":0.95,"max_tokens":4096`, ""},
		{"gemini", thinking, gemini + `"high"}}}`, "high"},
		{"glm-v", nil, usual + jsonMode + off, "high"},
		{"glm-v", settings{"MODEL_RESPONSE_FORMAT": "none", "MODEL_TEMPERATURE": "0.7", "MODEL_MAX_TOKENS": "0"}, `"temperature":0.7,` + off, "high"},
		{"glm-v", settings{"MODEL_EXTRA_BODY_JSON": `{"thinking":null,"temperature":1,"max_completion_tokens":9}`}, jsonMode + `"temperature":1,"max_completion_tokens":9`, "high"},
		{"gpt-5", nil, jsonMode + `"temperature":0,"max_completion_tokens":4096,"reasoning_effort":"none"`, "original"},
		{"gpt-5", providers, strings.TrimSuffix(jsonMode, ","), "original"},
		{"gpt-5", thinking, jsonMode + `"reasoning_effort":"high"`, "original"},
		{"gpt-6", nil, jsonMode + `"reasoning_effort":"low"`, "original"},
		{"gpt-6", settings{"MODEL_REASONING_ENABLED": "1"}, jsonMode + `"reasoning_effort":"medium"`, "original"},
		{"kimi", settings{"MODEL_TEMPERATURE": "1"}, jsonMode + off + `,"max_tokens":4096`, "high"},
		{"kimi3", thinking, jsonMode + `"reasoning_effort":"high"`, "high"},
		{"xiaomi-mimo", nil, usual + jsonMode + off, "high"},
		{"deepseek", nil, usual + off, "high"},
		{"deepseek", thinking, on + `,"reasoning_effort":"high"`, "high"},
		{"vlm-ui-tars", nil, `"temperature":0,"max_tokens":1024`, ""},
		{"auto-glm", nil, `"temperature":0,"max_tokens":3000,"top_p":0.85,"frequency_penalty":0.2`, ""},
	} {
		b := newFixture(t, c.family, c.settings, "anything")
		_, err := b.Probe(t.Context(), b.request, "it")
		require.NoError(t, err)
		body := b.body()
		maps.DeleteFunc(body, func(name string, _ any) bool { return name == "model" || name == "messages" || name == "stream" })
		got, _ := json.Marshal(body)
		assert.JSONEq(t, "{"+c.want+"}", string(got), "%s %v", c.family, c.settings)
		assert.Equal(t, c.detail != "", strings.Contains(string(b.last().Body), `"detail":"`+c.detail), c.family)
	}
}

func TestPixelFamiliesGetPicturesThatProvidersLeaveAlone(t *testing.T) {
	for family, want := range map[string]image.Point{"qwen2.5-vl": {952, 2156}, "claude": {728, 1568}, "gpt-5": {768, 1707}, "vlm-ui-tars-1.5": {1092, 2408}} {
		assert.Equal(t, want, modelOf(t, family).family.Image.Fit(image.Rect(0, 0, 1080, 2400), 1).Prepared, family)
	}
}

func TestConfigFromEnv(t *testing.T) {
	env := settings{"MIDSCENE_MODEL_NAME": " m\r", "OPENAI_BASE_URL": "http://a/v1", "OPENAI_API_KEY": "key-of-a-long", "MIDSCENE_USE_VLM_UI_TARS": "DOUBAO",
		"MIDSCENE_MODEL_TIMEOUT": "0", "MIDSCENE_OPENAI_SOCKS_PROXY": "socks5://p:1", "MIDSCENE_OPENAI_INIT_CONFIG_JSON": `{"extra_headers":{"X-Token":"header-token"}}`,
		"MIDSCENE_INSIGHT_MODEL_NAME": "i", "MIDSCENE_INSIGHT_MODEL_BASE_URL": "http://b/v1", "MIDSCENE_PLANNING_MODEL_FAMILY": "gemini"}
	c, err := ConfigFromEnv(func(name string) string { return env[name] })
	require.NoError(t, err)
	want := NewSlot("m", "vlm-ui-tars-doubao-1.5", "http://a/v1", "key-of-a-long")
	want.Timeout, want.Proxy, want.Headers = 0, "socks5://p:1", settings{"X-Token": "header-token"}
	assert.Equal(t, want, c.Default)
	assert.Nil(t, c.Planning, "a slot exists only if it is named")
	assert.Equal(t, []any{"", "", 3 * time.Minute}, []any{c.Insight.APIKey, c.Insight.Family, c.Insight.Timeout}, "a slot inherits nothing")

	m, err := New(c, nil)
	require.NoError(t, err)
	assert.Equal(t, 40, m.ReplanLimit())
	assert.Equal(t, []string{"header-token", "key-of-a-long"}, m.Secrets())
	assert.NotContains(t, m.Identity(), "key-of-a-long")
	c.Insight.Model, c.ReplanLimit = "j", 5
	other, _ := New(c, nil)
	assert.NotEqual(t, m.Identity(), other.Identity())
	assert.Equal(t, 5, other.ReplanLimit())
}

func TestConfigErrorsNameEverySetting(t *testing.T) {
	_, err := ConfigFromEnv(func(string) string { return "" })
	require.ErrorIs(t, err, ErrNotConfigured)

	env := settings{"NAME": "m", "FAMILY": "qwen3vl", "TIMEOUT": "-1", "RETRY_COUNT": "1.5", "TEMPERATURE": "NaN", "REASONING_ENABLED": "maybe",
		"RESPONSE_FORMAT": "xml", "EXTRA_BODY_JSON": "[1]", "INIT_CONFIG_JSON": `{"apiKey": "hunter2"`, "COORDINATES": "box", "PROMPT_FILE": filepath.Join(t.TempDir(), "none")}
	_, err = ConfigFromEnv(func(name string) string { return env[strings.TrimPrefix(name, defaultPrefix)] })
	env["BASE_URL"] = ""
	delete(env, "NAME")
	for name := range env {
		assert.ErrorContains(t, err, defaultPrefix+name)
	}
	assert.ErrorContains(t, err, `did you mean "qwen3-vl"?`)
	assert.NotContains(t, err.Error(), "hunter2")

	env = settings{"MIDSCENE_MODEL_NAME": "m", "OPENAI_BASE_URL": "http://a", "MIDSCENE_USE_GEMINI": "1", "MIDSCENE_USE_QWEN_VL": "1"}
	_, err = ConfigFromEnv(func(name string) string { return env[name] })
	assert.ErrorContains(t, err, "MIDSCENE_USE_QWEN_VL and MIDSCENE_USE_GEMINI are set together")
}

func TestWithNoFamilyOnlyQueriesWork(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "", nil, "<data-json>true</data-json>")
	_, err := b.locate("it")
	assert.ErrorContains(t, err, "MIDSCENE_MODEL_FAMILY")
	_, err = b.Plan(Goal{})
	assert.ErrorContains(t, err, "MIDSCENE_MODEL_FAMILY")
	_, err = b.query(Boolean)
	assert.NoError(t, err)
}

func TestDeclaredCoordinates(t *testing.T) {
	t.Parallel()
	b := newFixture(t, "", settings{"MODEL_COORDINATES": "point,yx,100"}, `{"point":[25,50]}`)
	spot, err := b.locate("it")
	require.NoError(t, err)
	assert.Equal(t, image.Pt(149, 150), spot.Center())
	assert.Contains(t, b.last().Text, `"point": [y, x]`)
}

func TestRegisteredFamily(t *testing.T) {
	t.Parallel()
	name := filepath.Base(filepath.Dir(t.TempDir())) // new on every run
	cell := func(value any, _ ground.Convention, l ground.Layout) (image.Rectangle, error) {
		row := int(value.(float64))
		return image.Rect(0, 10*row, l.Content.X, 10*row+10), nil
	}
	require.NoError(t, Register(Family{Name: name, Map: cell}))
	assert.Error(t, Register(Family{Name: "Gemini"}))
	spot, err := newFixture(t, name, nil, `{"bbox": 3}`).locate("it")
	require.NoError(t, err)
	assert.Equal(t, image.Rect(0, 60, 299, 79), spot.Box)
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
