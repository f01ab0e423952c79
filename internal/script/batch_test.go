package script

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// folder writes files, and returns a function that gives their paths.
func folder(t *testing.T, files texts) func(names ...string) []string {
	dir := filepath.Join(t.TempDir(), "my [suite]")
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths
	}
}

func TestExpand(t *testing.T) {
	t.Parallel()
	in := folder(t, texts{"b.yaml": oneStep, "a/z.YML": oneStep, "broken.yaml": "a: [", "notes.txt": "", "node_modules/x.yaml": oneStep,
		".github/ci.yml": "on: push", "lib.yaml": "flows: {}", "a.cache.yaml": "midsceneVersion: 1", "batch.yaml": "files: [b.yaml]"})
	files, err := Expand(in("b.yaml", ".", "notes.txt"))
	require.NoError(t, err)
	assert.Equal(t, in("b.yaml", "a/z.YML", "b.yaml", "broken.yaml", "notes.txt"), files)

	_, err = Expand(append(in("b.yaml"), "gone.yaml", "*.nothing"))
	assert.ErrorContains(t, err, `cannot read "gone.yaml"`)
	assert.ErrorContains(t, err, `"*.nothing" holds no scenario files`)
}

func TestFlagsBeatTheBatchFileWhichBeatsTheScenario(t *testing.T) {
	t.Parallel()
	in := folder(t, texts{"setup.yaml": oneStep,
		"s/a.yaml": "android: {deviceId: file, displayId: 1, launch: a.b, appNameMapping: {A: a.a, B: a.b}}\nagent: {useDeviceTime: false}\n" + oneStep,
		"batch.yaml": `files: ["${DIR}/**/*.yaml", s/a.yaml]
setup: setup.yaml
concurrent: 2
continueOnError: false
retry: 1
summary: out.json
dotenvOverride: true
headed: true
web: {url: x}
retries: 3
android: {deviceId: batch, displayId: ${N}, useDeviceTime: true, appNameMapping: {B: b.b}}`})
	o := Options{LookupEnv: world(t, nil, texts{"DIR": "s", "N": "2"}).LookupEnv}
	b, err := LoadBatch(in("batch.yaml")[0], o)
	require.NoError(t, err)
	assert.Equal(t, in("s/a.yaml", "s/a.yaml"), b.Files)
	assert.Equal(t, []any{in("setup.yaml")[0], 2, new(false), 1, "out.json", true}, []any{b.Setup, b.Concurrent, b.ContinueOnError, b.Retry, b.Summary, b.DotenvOverride})
	assert.ErrorContains(t, b.Warnings, `10:1: unknown key "retries"`)

	o.Overrides = b.Overrides
	require.NoError(t, o.Overrides.Set("android.device-id", "007"))
	require.NoError(t, o.Overrides.Set("android.app-name-mapping.My-App.v2", "c.c"))
	require.NoError(t, o.Overrides.Set("android.launch", "c.d"))
	s, err := Load(b.Files[0], o)
	require.NoError(t, err)
	assert.Equal(t, []any{"007", new(2), true}, []any{s.DeviceID, s.Device.DisplayID, s.Agent.UseDeviceTime})
	assert.Equal(t, texts{"A": "a.a", "B": "b.b", "My-App.v2": "c.c"}, s.Device.AppNames)
	assert.Equal(t, []string{`Launch {"uri":"c.d"}`}, briefs(t, s.Launch, nil))

	b, err = LoadBatch(in("batch.yaml")[0], o, "setup.yaml")
	require.NoError(t, err)
	assert.Equal(t, in("setup.yaml"), b.Files)
}

func TestMistakesInBatchFilesAndFlags(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"retry: 1":                     `1:1: the batch file has no "files"`,
		"files: [gone/*.yaml]":         `1:9: `,
		"files: .\nconcurrent: 0":      `2:13: "concurrent" must be a whole number from 1`,
		"android: {imeStrategy: fast}": `1:24: "imeStrategy" must be one of`,
		oneStep:                        `1:1: this is a scenario`,
	} {
		_, err := LoadBatch(folder(t, texts{"b.yaml": written})("b.yaml")[0], Options{})
		assert.ErrorContains(t, err, "b.yaml:"+want)
	}
	var o Overrides
	assert.EqualError(t, o.Set("android.devceId", "a"), `unknown option --android.devceId; did you mean "android.deviceId"?`)
	assert.ErrorContains(t, o.Set("android.display-id", "x"), `--android.display-id: "displayId" must be a whole number`)
	assert.Empty(t, o)
	assert.Equal(t, []bool{true, true, false}, []bool{IsSwitch("android.auto-dismiss-keyboard"), IsSwitch("android.scrcpy-config.enabled"), IsSwitch("android.deviceId")})
}
