package maestro

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"droidscene/internal/script"
)

var update = flag.Bool("update", false, "rewrite what testdata expects")

func load(path string) error {
	_, err := script.LoadAll(path, script.Options{LookupEnv: func(string) (string, bool) { return "", false }})
	return err
}

func TestAWorkspace(t *testing.T) {
	golden, _ := filepath.Abs("testdata/suite.txtar")
	archive, err := txtar.ParseFile(golden)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	want := map[string]*txtar.File{}
	for i, f := range archive.Files {
		if strings.HasPrefix(f.Name, "in/") {
			require.NoError(t, txtar.Write(&txtar.Archive{Files: []txtar.File{f}}, "."))
		} else {
			want[f.Name] = &archive.Files[i]
		}
	}
	result, err := Convert("in/.maestro", "out")
	require.NoError(t, err)
	require.NoError(t, result.Write(false))
	got, notes := map[string]string{}, result.Notes
	for _, f := range result.Files {
		got[filepath.ToSlash(f.Path)], notes = string(f.Content), append(notes, f.Notes...)
	}
	for _, note := range notes {
		got["notes"] += fmt.Sprintln(note)
	}
	require.Len(t, got, len(want))
	for name, f := range want {
		if *update {
			f.Data = []byte(got[name])
		}
		assert.Equal(t, string(f.Data), got[name], name)
	}
	if *update {
		require.NoError(t, os.WriteFile(golden, txtar.Format(archive), 0o600))
	}
	assert.NoError(t, load("out/tests/buy.yaml"))
	assert.Equal(t, 5, strings.Count(load("out/tests/unfinished.yaml").Error(), "this was not converted"))
}

func convertText(t testing.TB, text string) File {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.yaml"), []byte(text), 0o600))
	result, err := Convert(filepath.Join(dir, "a.yaml"), filepath.Join(dir, "out"))
	require.NoError(t, err)
	require.NoError(t, result.Write(false))
	return result.Files[0]
}

const header = "appId: a.b\nenv: {A: x}\n---\n"

func TestCommands(t *testing.T) {
	const notConverted = "! "
	for command, want := range map[string]string{
		`tapOn: {text: 007, index: 1, below: {id: a}, childOf: B, enabled: true}`: `{tapOn: "007", enabled: true, below: {id: a}, within: B, index: 1}`,
		`doubleTapOn: {id: a, containsChild: B}`:                                  `{tapOn: {id: a, containing: B, times: 2}}`,
		`longPressOn: {point: "10, 020"}`:                                         `{runAdbShell: input swipe 10 20 10 20 3000}`,
		`tapOn: {point: "50%,8%"}`:                                                `{runFlow: tap at percent, with: {x: 50, y: 8}}`,
		`tapOn: {text: A, repeat: 2, delay: 200}`:                                 `{repeat: 2, flow: [{tapOn: A}, {sleep: 200}]}`,
		`tapOn: {below: A}`:                                                       "! gives none",
		`tapOn: {text: A, point: "1%,1%"}`:                                        "! point within a view",
		`tapOn: {text: A, index: -1}`:                                             "! whole number",
		`tapOn: {text: A, traits: square}`:                                        `! option "traits"`,
		`assertNotVisible: {text: A, below: {text: B, width: 9}}`:                 `! option "width"`,
		`assertVisible: "^(?!Sold).*"`:                                            "! looking ahead",
		`extendedWaitUntil: {notVisible: A, timeout: 10_000}`:                     `{assertNotVisible: A, timeout: 10000}`,
		`scrollUntilVisible: {element: {id: a}, direction: LEFT, speed: 9}`:       `{assertVisible: {id: a, scroll: left}}`,
		`extendedWaitUntil: {visible: {text: A, optional: true}}`:                 `{assertVisible: A, timeout: 7s, optional: true}`,
		`swipe: {direction: UP}`:                                                  `{aiSwipe: {direction: up, duration: 400}}`,
		`swipe: {start: "1,2", end: "3%,4%"}`:                                     "! both be percentages",
		`pressKey: Remote Dpad Up`:                                                `{aiKeyboardPress: Dpad Up}`,
		`pressKey: Any`:                                                           "! unknown key",
		`action: back`:                                                            `AndroidBackButton`,
		`hideKeyboard`:                                                            `AndroidBackButton`,
		`eraseText: 6`:                                                            `{runAdbShell: input keyevent DEL DEL DEL DEL DEL DEL}`,
		`inputText: 1.10`:                                                         `{aiInput: {value: "1.10"}}`,
		`inputText: "a\n${'}' + A} \\${A}"`:                                       `{aiInput: {value: "a\n}${A} ${$}{A}"}}`,
		`inputText: "${typeof B !== 'undefined' ? B : 'b'}"`:                      `{aiInput: {value: "${B:-b}"}}`,
		`inputText: "${maestro.platform == 'ios' ? 'a' : 'b'}"`:                   `{aiInput: {value: b}}`,
		`inputText: ${Date.now()}`:                                                "! no JavaScript",
		`inputText: ${output.a + output.b}`:                                       "! no JavaScript",
		`launchApp: {stopApp: false, permissions: {all: deny}}`:                   `{revokePermissions: a.b, permissions: [all]}, {launch: a.b}`,
		`killApp: "a'; reboot"`:                                                   `{runAdbShell: "am kill 'a'\\''; reboot'"}`,
		`setLocation: {latitude: 1.50, longitude: -2}`:                            `{setDevice: {location: "1.50, -2"}}`,
		`setAirplaneMode: enabled`:                                                `{setDevice: {network: "off"}}`,
		`toggleAirplaneMode`:                                                      "! on or off",
		`assertWithAI: it is blue`:                                                `{aiAssert: it is blue, optional: true}`,
		`assertWithAI: {assertion: it is blue, optional: false}`:                  `{aiAssert: it is blue}`,
		`extractTextWithAI: the code`:                                             `{aiString: the code, name: aiOutput, optional: true}`,
		`retry: {commands: [back]}`:                                               `{retry: 1, flow: [AndroidBackButton]}`,
		`repeat: {times: 2, while: {visible: A}, commands: [back]}`:               `{repeat: 2, flow: [{if: {isVisible: A, timeout: 7s}, then: [AndroidBackButton]}]}`,
		`runFlow: {when: {true: "${B}"}, commands: [back]}`:                       `{if: '${B:-} not in ["", "false", "0", "null", "undefined"]', then: [AndroidBackButton]}`,
		`assertTrue: ${!(A == 'x' || A.length > 1) && (A || B == null)}`:          `{assert: 'not (${A} == "x" or len(${A}) > 1) and (${A:-} != "" or ${B:-} == "")'}`,
		`assertTrue: ${A} == "x"`:                                                 "! one ${…}",
		`assertTrue: ${2 ^ 3 == 8}`:                                               "! no JavaScript",
		`evalScript: ${output.a = 1; output.a += 2}`:                              `{set: 1, name: output_a}, {calculate: "${output_a} + 2", name: output_a}`,
		`evalScript: ${output.a == 1}`:                                            "! no JavaScript",
	} {
		file := convertText(t, header+"- "+command)
		if why, refused := strings.CutPrefix(want, notConverted); refused {
			assert.ErrorContains(t, load(file.Path), why, command)
			assert.False(t, file.Whole(), command)
			continue
		}
		var got struct{ Tasks []struct{ Flow any } }
		var steps any
		require.NoError(t, yaml.Unmarshal(file.Content, &got))
		require.NoError(t, yaml.Unmarshal([]byte("["+want+"]"), &steps), want)
		assert.Equal(t, steps, got.Tasks[0].Flow, command)
		assert.NoError(t, load(file.Path), command)
	}
}

func TestTextsMatchWhatTheyDoInMaestro(t *testing.T) {
	for written, c := range map[string]struct{ key, yes, no string }{
		"Sign in": {key: "text"}, "Loading...": {key: "text"}, "ada@example.com": {key: "text"}, "$9.99": {key: "text"}, "Cart (2)": {key: "text"},
		"C++": {key: "text"}, "+ Add": {key: "text"}, `a\.b`: {key: "text"}, ".*Tea.*": {key: "contains"},
		"Item.*":        {"matches", "item\n2", "An item"},
		"Yes|OK":        {"matches", "ok", "Yes please"},
		"Are you sure?": {"matches", "Are you sure?", "Are you sure? No"},
		"GMT+00:00":     {"matches", "GMT+00:00", "GMT"},
		"Don.t":         {"matches", "Don’t", "Dont"},
		`^\d+ \u20ac\$`: {"matches", "12 €$", "12 €$ each"},
		"^Search.*$":    {"matches", "Search here", "Research"},
	} {
		key, value := new(converter).pattern(written, false)
		if assert.Equal(t, c.key, key, written) && key == "matches" {
			assert.Regexp(t, value, c.yes)
			assert.NotRegexp(t, value, c.no)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const flow = header + "# a\n- tapOn: é\n\n- back\n"
	want := convertText(t, flow).Content
	utf16 := "\xff\xfe"
	for _, r := range flow {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, text := range []string{"\uFEFF" + strings.ReplaceAll(flow, "\n", "\r\n"), utf16, "---\n" + flow + "---\n"} {
		assert.Equal(t, string(want), string(convertText(t, text).Content))
	}
	broken := convertText(t, header+"- tapOn: [")
	assert.True(t, broken.Unreadable)
	assert.ErrorContains(t, load(broken.Path), "cannot be read")
}

func TestNothingIsOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, txtar.Write(txtar.Parse([]byte("-- a/b/x.yaml --\n"+header+"- runFlow: ../x.yaml\n-- a/x.yaml --\n"+header+"- back\n-- a/x.yml --\n"+header+"- back")), "."))
	result, _ := Convert("a", "a")
	assert.ErrorContains(t, result.Write(true), "one of the flows to import")
	result, _ = Convert("a", "a/out")
	require.NoError(t, result.Write(false))
	again, _ := Convert("a", "a/out")
	require.Equal(t, result, again, "its own output is no source")
	require.FileExists(t, "a/out/x-2.yaml")
	require.NoError(t, os.WriteFile("a/out/x.yaml", []byte("edited"), 0o600))
	assert.ErrorContains(t, again.Write(false), "--force")
	assert.NoError(t, again.Write(true))

	result, _ = Convert("a/b/x.yaml", "one")
	require.NoError(t, result.Write(false))
	assert.NoError(t, load("one/b/x.yaml"), "a subflow from outside comes along")
}

func TestValuesThatGrowAreRefused(t *testing.T) {
	command := "back"
	for range 60 {
		command = `{runFlow: {env: {A: "${A}${A}"}, commands: [` + command + "]}}"
	}
	assert.False(t, convertText(t, header+"- "+command).Whole())
}

var commentLine = regexp.MustCompile(`(?m)^ *# (c\d+)$`)

func FuzzConvert(f *testing.F) {
	f.Add("# c1\n- runFlow:\n    # c2\n    when: {true: '${a}'}\n    commands:\n      - clearKeychain\n      # c3\n# c4\n")
	f.Add("- evalScript: ${output.a = [1, -2]}\n- tapOn: {id: '.*${A}|\\u12', repeat: 2}\n- &a {retry: {commands: [*a]}}")
	f.Fuzz(func(t *testing.T, commands string) {
		s := &source{path: "a.yaml", name: "a", target: "a.yaml", text: header + commands, header: mapping(), isTest: true}
		s.err = s.parse()
		(&importer{helpers: map[string]bool{}}).convert(s, 0)
		var written struct{ Tasks []any }
		require.NoError(t, yaml.Unmarshal(s.content, &written), string(s.content))
		require.Len(t, written.Tasks, 1)
		for _, m := range commentLine.FindAllStringSubmatch(commands, -1) {
			require.True(t, s.err != nil || strings.Contains(string(s.content), m[1]), string(s.content))
		}
	})
}
