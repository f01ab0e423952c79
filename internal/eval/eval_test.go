package eval

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/adapters"
	"droidscene/sim"
)

// connect starts a stand-in, and configures a client for it with settings named by their ends.
func connect(t *testing.T, o sim.ModelOptions, settings ...string) (*adapters.Models, *sim.Model) {
	server, err := sim.NewModel(o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	env := server.Env()
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		env["MIDSCENE_MODEL_"+name] = value
	}
	config, err := adapters.ConfigFromEnv(func(name string) string { return env[name] })
	require.NoError(t, err)
	models, err := adapters.New(config, nil)
	require.NoError(t, err)
	return models, server
}

func TestCalibrateNamesWhatFits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ real, configured, want string }{
		{"gemini", "qwen3-vl", "fit gemini, gemma, so set MIDSCENE_MODEL_FAMILY"},
		{"qwen3-vl", "gpt-5", "MIDSCENE_MODEL_COORDINATES=box,xy,1000"},
		{"kimi", "", "kimi, kimi3"},
		{"gui-owl", "qwen3-vl", "fit gui-owl, so"},
	} {
		models, _ := connect(t, sim.ModelOptions{Family: c.real}, "FAMILY="+c.configured)
		var out bytes.Buffer
		assert.ErrorContains(t, Calibrate(t.Context(), &out, models), c.want, out.String())
	}
}

func TestCalibrateCuresAProviderThatRescales(t *testing.T) {
	t.Parallel()
	shrinking := sim.ModelOptions{Family: "gpt-5", ShortSide: 500}
	models, _ := connect(t, shrinking)
	var out bytes.Buffer
	err := Calibrate(t.Context(), &out, models)
	require.ErrorContains(t, err, "the server seems to shrink")
	assert.Regexp(t, `missed, \d+ px`, out.String())

	out.Reset()
	models, _ = connect(t, shrinking, regexp.MustCompile(`MAX_PIXELS=\d+`).FindString(err.Error()))
	require.NoError(t, Calibrate(t.Context(), &out, models), out.String())
	assert.Regexp(t, `(?s)hit, \d px.*rightly not found.*statement: right.*5 gave the right anchors\n  plan a tap`, out.String())
}

func TestARejectedKeyStopsAtOnce(t *testing.T) {
	t.Parallel()
	models, server := connect(t, sim.ModelOptions{}, "API_KEY=wrong")
	assert.ErrorIs(t, Calibrate(t.Context(), &bytes.Buffer{}, models), adapters.ErrUnavailable)
	_, err := Run(t.Context(), &bytes.Buffer{}, models, Options{})
	assert.ErrorIs(t, err, adapters.ErrUnavailable)
	assert.Equal(t, 2, server.Calls())
}

func TestRunOnDrawnScreens(t *testing.T) {
	t.Parallel()
	models, _ := connect(t, sim.ModelOptions{})
	var out bytes.Buffer
	score, err := Run(t.Context(), &out, models, Options{Limit: 7})
	require.NoError(t, err)
	assert.Equal(t, []int{4, 1, 1, 1}, []int{score[locate].Right, score[absent].Right, score[holds].Right, score[fails].Right}, out.String())
	assert.Regexp(t, `all +7/7 +100% +0 +100% +100% +100% +7 +[1-9]\d+ +[1-9]\d+ +[\d.]+ s`, out.String())
}

func folder(t *testing.T, labels string) string {
	dir := t.TempDir()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, sim.NewSample(0, 90).Image))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.png"), picture.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, labelFile), []byte(labels), 0o600))
	return dir
}

func TestRunOnAFolderCountsEveryKindOfMistake(t *testing.T) {
	t.Parallel()
	models, server := connect(t, sim.ModelOptions{}, "RETRY_COUNT=0")
	for _, text := range []string{`{"bbox":[0,0,100,100]}`, `{"bbox":[900,900,999,999]}`, `{"bbox":[],"error":"\u001b[2J"}`, `{"bbox":[1,1,9,9]}`, "no idea", "no idea"} {
		server.Script(sim.Reply{Content: text})
	}
	var out bytes.Buffer
	score, err := Run(t.Context(), &out, models, Options{Folder: folder(t, "\uFEFF- image: a.png\r\n  targets: {a: [0,0,20,20], b: [0,0,20,20], c: [0,0,20,20]}\r\n"+
		"  absent: [d]\r\n  true_statements: [e]\r\n  false_statements: [404]\r\n")})
	require.NoError(t, err)
	var got []string
	for _, tally := range score {
		got = append(got, fmt.Sprintf("%d/%d, %d unusable", tally.Right, tally.Asked, tally.Unusable))
	}
	assert.Equal(t, []string{"1/3, 0 unusable", "0/1, 0 unusable", "0/1, 1 unusable", "0/1, 1 unusable"}, got)
	assert.Equal(t, 5, strings.Count(out.String(), "wrong  a.png"))
	assert.NotContains(t, out.String(), "\x1b")
}

func TestBadFoldersCostNoCalls(t *testing.T) {
	t.Parallel()
	models, server := connect(t, sim.ModelOptions{})
	for labels, want := range map[string]string{
		"":                              "lists no screens",
		"- {image: a.png, tragets: {}}": "tragets",
		"- {image: a.png}":              "screen 1: it has no targets",
		"- {image: a.tiff}":             ".png or .jpg",
		"- {image: a.png, absent: [x]}\n- image: b.png":   "screen 2: open",
		"- {image: a.png, absent: [x], anchors: {y: []}}": `"anchors" names "y"`,
		"- {image: a.png, targets: {x: [0,0,500,9]}}":     `"x" must be [left, top, right, bottom] within 90x200`,
	} {
		_, err := Run(t.Context(), &bytes.Buffer{}, models, Options{Folder: folder(t, labels)})
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, server.Calls())
}

func TestCalibrateSaysWhatAModelLacks(t *testing.T) {
	t.Parallel()
	models, server := connect(t, sim.ModelOptions{Family: "holo"})
	server.Intercept(func(r sim.Request) sim.Reply { return sim.Reply{Content: "<think>Hm.</think>" + r.Answer} })
	var out bytes.Buffer
	require.NoError(t, Calibrate(t.Context(), &out, models), out.String())
	assert.Regexp(t, `(?s)although reasoning is off.*did not say so.*of 5 answers, 2 gave evidence, 0 gave anchors.*ai steps will fail`, out.String())
}

func TestAnchorsAreScoredAgainstLabels(t *testing.T) {
	t.Parallel()
	models, server := connect(t, sim.ModelOptions{})
	for _, anchors := range []string{"[[0,0,500,500]]", "[[500,500,900,900]]", "all", "[[0,0,500,500]]", "", "all"} {
		server.Script(sim.Reply{Content: "<data-json>true</data-json><anchors>" + anchors + "</anchors>"})
	}
	score, err := Run(t.Context(), &bytes.Buffer{}, models, Options{Folder: folder(t,
		"- image: a.png\n  true_statements: [a, b, c, d, e, f]\n  anchors: {a: [[0,0,20,20]], b: [[0,0,20,20]], c: [], d: [], e: []}")})
	require.NoError(t, err)
	assert.Equal(t, []int{5, 5, 2}, []int{score[holds].WithAnchors, score[holds].AnchorsLabelled, score[holds].AnchorsRight})
}
