package script

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"

	"droidscene/event"
)

const oneStep = "tasks: [{flow: [ai: go]}]\n"

const everyOption = `name: Pay
tags: smoke
requires: {minApi: 30, model: Pixel*}
timeout: 2m
stepTimeout: 9000
restartOnAnotherDevice: false
config: {output: a.json, unstableLogContent: True}
android:
  deviceId: 0123
  launch: {uri: a.b}
  androidAdbPath: /opt/adb
  remoteAdbHost: lab
  remoteAdbPort: 5038
  unlockPin: 0042
  disableAnimations: yes
  displayId: 0
  appNameMapping: {Shop: a.shop}
  autoDismissKeyboard: false
  keyboardDismissStrategy: back-first
  imeStrategy: always-yadb
  keyboardTypeDelay: 20
  inputStrategy: sequential
  exposeRunAdbShellAction: true
  screenshotStrategy: auto
  scrcpyConfig: {enabled: true, maxSize: 0, videoBitRate: 100000000, idleTimeoutMs: 30000}
  minScreenshotBufferSize: 0
  usePhysicalDisplayIdForScreenshot: true
  usePhysicalDisplayIdForDisplayLookup: true
  alwaysRefreshScreenInfo: true
  screenshotResizeScale: 0.5
  replanningCycleLimit: 5
agent:
  aiActionContext: a shop
  aiContexts: {default: dark, aiTap: big}
  replanningCycleLimit: 7
  waitAfterAction: 100
  screenshotShrinkFactor: 1.5
  useDeviceTime: true
  modelConfig: {MIDSCENE_MODEL_NAME: m, MIDSCENE_MODEL_TIMEOUT: 5}
  cache: {id: pay, strategy: read-only, cacheDir: c}
  generateReport: false
  autoPrintReportMsg: false
  reportFileName: r
  testId: t
  groupName: g
  groupDescription: d
  outputFormat: html-and-external-assets
  persistExecutionDump: true
tasks: [{flow: [{aiInput: a, value: b}]}]
`

func TestEveryOption(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, everyOption, nil)
	assert.Empty(t, s.Warnings)
	assert.Equal(t, event.Job{File: "s.yaml", Name: "Pay", Tags: []string{"smoke"}, Serial: "0123", Report: event.Options{
		Omit: true, Quiet: true, FileName: "r", TestID: "t", Group: "g", Description: "d", ExternalAssets: true, Dump: true, Output: "a.json", LogFile: "true"}}, s.Job)
	assert.Equal(t, []any{Requires{MinAPI: 30, Model: "Pixel*"}, 2 * time.Minute, 9 * time.Second, true}, []any{s.Requires, s.Timeout, s.StepTimeout, s.NoRestart})
	assert.Equal(t, ADB{"/opt/adb", "lab", 5038}, s.ADB)
	assert.Equal(t, Device{DisplayID: new(0), PIN: "0042", NoAnimations: new(true), AppNames: texts{"Shop": "a.shop"}, DismissKeyboard: new(false),
		DismissStrategy: "back-first", IMEStrategy: "always-yadb", InputStrategy: "sequential", TypeDelay: 20 * time.Millisecond, ExposeShellAction: new(true)}, s.Device)
	assert.Equal(t, Agent{texts{"aiAct": "a shop", "default": "dark", "aiTap": "big"}, 7, 100 * time.Millisecond, nil, 1.5, true}, s.Agent)
	assert.Equal(t, Cache{ID: "pay", Owner: "s", Strategy: "read-only", Dir: "c"}, s.Cache)
	assert.Equal(t, texts{"MIDSCENE_MODEL_NAME": "m", "MIDSCENE_MODEL_TIMEOUT": "5"}, s.ModelConfig)
	assert.Equal(t, []string{`Launch {"uri":"a.b"}`}, briefs(t, s.Launch, nil))
	assert.Equal(t, []string{`Input {"inputStrategy":"sequential","locate":"a","value":"b"}`}, briefs(t, s.Tasks[0].Flow, nil))
}

func TestUnquotedSerialsKeepTheirText(t *testing.T) {
	t.Parallel()
	for _, serial := range []string{"7a57f48b", "192.0.2.1:5555", "00123", "1e10", "0x1F", "12345678901234567890123"} {
		assert.Equal(t, serial, mustLoad(t, "android:\n  deviceId: "+serial+"\n"+oneStep, nil).DeviceID)
	}
	assert.Empty(t, mustLoad(t, "android: {deviceId: ${ID}}\n"+oneStep, texts{"ID": ""}).DeviceID)
}

func TestCacheSwitch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		option, variable string
		off              bool
	}{{"", "", false}, {"", "1", false}, {"", "false", true}, {"false", "1", true}, {"true", "0", false}, {"{id: a}", "0", false}} {
		s := mustLoad(t, "agent:\n  cache: "+c.option+"\n"+oneStep, texts{"MIDSCENE_CACHE": c.variable})
		assert.Equal(t, c.off, s.Cache.Off, c)
	}
}

func TestFilesWithOneStemHaveTheirOwnCaches(t *testing.T) {
	t.Parallel()
	files, ids := texts{"a/login.yaml": oneStep, "b/login.yaml": oneStep, "b/login.yml": oneStep}, map[string]bool{}
	for name := range files {
		s, err := Load(name, world(t, files, nil))
		require.NoError(t, err)
		ids[s.Cache.ID] = true
	}
	assert.Len(t, ids, len(files))
	absolute, err := filepath.Abs("a/login.yaml")
	require.NoError(t, err)
	assert.Equal(t, portableName("./a/login.yaml"), portableName(absolute))
}

func TestMistakesInFiles(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"":                               `1:1: the file is empty`,
		"```yaml\n" + oneStep + "```":    `1:1: this line is a Markdown fence`,
		"- aiTap: a":                     `1:1: the file must be a mapping`,
		"Tasks: []":                      `1:1: unknown key "Tasks"; did you mean "tasks"?`,
		"tasks:":                         `1:1: "tasks" holds no steps`,
		"tasks: [{name: a, flow: []}]":   `1:1: "tasks" holds no steps`,
		"tasks: [{name: a}]":             `1:9: the task has no "flow"`,
		"tasks: {name: a}":               `1:8: "tasks" must be a list`,
		"tasks: [{flow: [], aiTap: a}]":  `1:20: the step "aiTap" is outside the task's "flow"`,
		"android:\n  tasks: []":          `2:3: "tasks" is inside "android"`,
		"cases: []":                      `1:1: "cases" belongs to the format of @midscene/test`,
		"files: [a.yaml]":                `1:1: this is a batch file`,
		"flows: {a: [ai: b]}":            `1:1: this file has no "tasks", only things to include`,
		"android:\nweb: {}\n" + oneStep:  `2:1: "web" selects another platform`,
		"android: phone\n" + oneStep:     `1:10: "android" must be a mapping`,
		oneStep + "---\n" + oneStep:      `3:1: a second YAML document`,
		"include: gone.yaml\n" + oneStep: `1:10: cannot read "gone.yaml"`,
		"agent: {screenshotShrinkFactor: 0.5}\n" + oneStep:                          `1:33: "screenshotShrinkFactor" must be a number from 1`,
		"android: {inputStrategy: bulk, keyboardTypeDelay: 5}\n" + oneStep:          `1:1: "inputStrategy: bulk" cannot have`,
		"agent: {modelConfig: {MIDSCENE_MODEL_PROMPT_FILE: /x}}\n" + oneStep:        `1:51: cannot read "/x"`,
		"android: {exposeRunAdbShellAction: false}\n" + inTask("- runAdbShell: ls"): `4:5: runAdbShell is switched off`,
		"flows: {a: [aiTpa: b]}\n" + oneStep:                                        `1:13: unknown step "aiTpa"`,
		"flows: {a: [runFlow: b], b: [runFlow: a]}\n" + inTask("- runFlow: a"):      `1:39: the flow "a" runs itself (a > b > a)`,
		"flows: {a: {params: [x], flow: [ai: b]}}\n" + inTask("- runFlow: a"):       `4:5: the flow "a" needs "x"`,
		"flows: {a: [ai: b]}\n" + inTask("- runFlow: a\n  with: {x: 1}"):            `5:12: the flow "a" has no parameter "x"`,
		"popups: [{if: a, then: [{repeat: 2, flow: [ai: b]}]}]\n" + oneStep:         `1:25: a pop-up rule cannot hold`,
	} {
		_, err := load(t, written, nil)
		assert.ErrorContains(t, err, "s.yaml:"+want, written)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := inTask("- aiInput: 名前\n  value: |-\n    a\n    ${B}")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16, "---\n" + clean + "---\n", strings.TrimSpace(clean)} {
		assert.Equal(t, []string{`Input {"locate":"名前","value":"a\nb"}`}, briefs(t, mustLoad(t, text, texts{"B": "b"}).Tasks[0].Flow, nil))
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	doubling := func(first, each string, n int) string {
		for i := 1; i <= n; i++ {
			first += fmt.Sprintf(each, i, i-1)
		}
		return first
	}
	for text, want := range map[string]string{
		strings.Repeat("#", largestFile+1):                              "larger than 4 MiB",
		"tasks: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "nested more than 100 deep",
		doubling("a0: &a0 x\n", "a%d: &a%[1]d [*a%d]\n", 200):           "nested more than 100 deep",
		doubling("a0: &a0 x\n", "a%d: &a%[1]d [*a%d, *a%[2]d]\n", 60):   "once its aliases are written out",
		"tasks: &a [*a]": "inside what it names",
		doubling("flows:\n f0: [ai: a]\n", " f%d: [runFlow: f%d]\n", 30) + inTask("- runFlow: f30"):                                                    "more than 20 deep",
		doubling("flows:\n f0: [Finalize: "+strings.Repeat("a", 6400)+"]\n", " f%d: [runFlow: f%d, runFlow: f%[2]d]\n", 19) + inTask("- runFlow: f19"): "once its flows and variables are written out",
		doubling("flows:\n f0: {params: x, flow: [ai: '${x}']}\n", " f%d: {params: x, flow: [{runFlow: f%d, with: {x: '${x}${x}${x}'}}]}\n", 19) +
			inTask("- runFlow: f19\n  with: {x: aaaaaaaaaaaaaaaa}"): "longer than 256 KiB",
	} {
		_, err := load(t, text, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestIncludedFlows(t *testing.T) {
	t.Parallel()
	files := texts{
		"suite/s.yaml": "include: ../lib/login.yaml\n" + inTask("- runFlow: login\n  with: {code: ${CARD}}\n- install: [a.apk, b.apk]"),
		"lib/login.yaml": `include: [type.yaml, ../suite/s.yaml]
secrets: CARD
popups: [{if: {isVisible: Ad}, then: [tapOn: Close]}]
flows:
  login:
    params: {user: ${USER}, code: }
    flow:
    - {runFlow: type, with: {text: "${user}:${code}"}}
  unused: [ai: "${UNSET}", install: gone.apk]`,
		"lib/type.yaml": "flows: {type: {params: text, flow: [{aiInput: , value: ${text}}]}}",
		"a.apk":         "PK", "b.apk": "PK", "other.apk": "PK",
	}
	o := world(t, files, texts{"USER": "ada", "CARD": "4111", "text": "not this", "OTHER": "x"})
	s, err := Load("suite/s.yaml", o)
	require.NoError(t, err)
	assert.Equal(t, `Input {"value":"ada:${CARD}"}`, briefs(t, s.Tasks[0].Flow, nil)[0])
	assert.Equal(t, "lib/type.yaml:1:37", s.Tasks[0].Flow[0].Where().String())
	assert.Equal(t, texts{"CARD": "4111"}, s.Secrets)
	assert.Equal(t, texts{"USER": "ada", "CARD": "4111"}, s.Variables())
	assert.Equal(t, []string{"a.apk", "b.apk", "lib/login.yaml", "lib/type.yaml", "suite/s.yaml"}, s.Files())
	require.Len(t, s.Popups, 1)
	assert.Equal(t, "isVisible Ad", s.Popups[0].Name)

	install := s.Tasks[0].Flow[1].(*Action)
	call, err := install.Call(nil)
	require.NoError(t, err)
	local, _ := o.Resolve("a.apk")
	assert.Equal(t, local, call.List("apk")[0])
	assert.NotContains(t, install.Label(call), filepath.Base(filepath.Dir(local)))
}

func TestOnlySomeTasks(t *testing.T) {
	t.Parallel()
	o := world(t, texts{"s.yaml": "tasks:\n- {name: Sign in, flow: [ai: '${UNSET}']}\n- {name: Pay, flow: [tapOn: Pay]}"}, nil)
	o.Tasks = []string{"pay"}
	s, err := Load("s.yaml", o)
	require.NoError(t, err)
	assert.Equal(t, []any{1, "Pay", true, false}, []any{len(s.Tasks), s.Tasks[0].Name, s.Pruned, s.NeedsModel()})

	o.Tasks = []string{"Pey"}
	_, err = Load("s.yaml", o)
	assert.ErrorIs(t, err, ErrNoSuchTask)
	assert.ErrorContains(t, err, `did you mean "Pay"?`)
}

func TestRequires(t *testing.T) {
	t.Parallel()
	phone := event.Device{Model: "Pixel_7_Pro", Release: "8.1.0", API: 27}
	for needs, want := range map[Requires]bool{
		{}: true, {API: 27}: true, {API: 28}: false, {MinAPI: 27, MaxAPI: 27}: true, {MinAPI: 28}: false, {MaxAPI: 26}: false,
		{Model: "pixel 7*"}: true, {Model: "Pixel 7"}: false, {Release: "8"}: true, {Release: "8.0"}: false,
	} {
		assert.Equal(t, want, needs.Matches(phone), needs.String())
	}
	assert.Equal(t, `API 30 or later, model "Pixel*"`, Requires{MinAPI: 30, Model: "Pixel*"}.String())
}

func FuzzLoad(f *testing.F) {
	f.Add(everyOption)
	for written := range shapes {
		f.Add(inTask(written))
	}
	for _, file := range examples(f) {
		text, _ := os.ReadFile(file)
		f.Add(strings.ReplaceAll(string(text), "include:", "#"))
	}
	f.Fuzz(soundness(f))
}

func TestShuffledFilesAreLoadedOrRefused(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../scenarios/authoring/railhop.yaml")
	require.NoError(t, err)
	whole := string(page) + everyOption[:strings.Index(everyOption, "tasks:")] + inTask(`- runFlow: sign in
  with: {password: "${PASSWORD}"}
- {aiQuery: {a: b}, name: r}
- {if: {isVisible: a}, then: [runAdbShell: "echo ${r.a}"], else: [runGherkinScenario: When a]}
- {repeat: 2, until: "${r}", equals: a, flow: [{aiTap: {prompt: a, images: [{url: s.yaml}]}}]}`)
	random, check := rand.New(rand.NewPCG(3, 4)), soundness(t)
	others := []string{"", "[]", "{}", "[~]", "a", "'${r.x}'", "'${PASSWORD}'", "true", "{prompt: ~}", "[{if: ~}]", "-1"}
	for range 200 {
		var root, other yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(whole), &root))
		require.NoError(t, yaml.Unmarshal([]byte("a: "+others[random.IntN(len(others))]), &other))
		nodes := []*yaml.Node{root.Content[0]}
		for i := 0; i < len(nodes); i++ {
			nodes = append(nodes, nodes[i].Content...)
		}
		*nodes[random.IntN(len(nodes))] = *other.Content[0].Content[1]
		text, err := yaml.Marshal(&root)
		require.NoError(t, err)
		check(t, string(text))
	}
}

// soundness checks that any text is either refused without a secret's value, or loaded into steps that bind.
func soundness(tb testing.TB) func(*testing.T, string) {
	const secret = "s3cr3t-value"
	o := world(tb, texts{"s.yaml": ""}, texts{"A": "a: [", "PASSWORD": secret, "RAILHOP_PASSWORD": secret})
	file, _ := o.Resolve("s.yaml")
	return func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
		s, err := Load("s.yaml", o)
		if err != nil {
			require.NotEmpty(t, problemsOf(t, err))
			require.True(t, !strings.Contains(err.Error(), secret) || strings.Contains(text, secret))
			return
		}
		for _, step := range s.Tasks[0].Flow {
			if a, ok := step.(*Action); ok && !a.Uses(func(string) bool { return true }) {
				_, err := a.Call(nil)
				require.NoError(t, err, "a step that was checked must bind")
			}
		}
	}
}
