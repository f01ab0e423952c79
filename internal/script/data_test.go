package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
)

// flowOf describes the first task, given the result r.
func flowOf(t *testing.T, s *Scenario, r any) []string {
	results := s.NewResults(Run{ID: "r1", Device: event.Device{Serial: "a:5"}, DeviceIndex: 2, Seed: 7})
	_, err := results.Keep("r", r, false)
	require.NoError(t, err)
	return briefs(t, s.Tasks[0].Flow, results)
}

const givesR = "before: [{aiQuery: a, name: r}]\n"

func TestDefaults(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, givesR+`env: {HOST: localhost, URL: "http://${HOST}:1", SET: no, MY_TOKEN: t0ken, AUTH: "Bearer ${MY_TOKEN}", CITIES: [Oslo, Rome]}
`+inTask(`- ai: ${URL} ${SET} ${AUTH} ${CITIES.1} ${CITIES.length}
- {ai: ${UNSET:-a b}/${EMPTY:-c}/${SET:-d}/${UNSET:-}/${r.none:-e}/${r.gone:-f}/${r.n:-g}}
- runAdbShell: echo ${SET:-a} ${own:-b} '${UNSET:-c}'`), texts{"HOST": "db", "SET": "yes", "EMPTY": ""})
	assert.Equal(t, []string{`ai {"prompt":"http://db:1 yes Bearer ${MY_TOKEN} Rome 2"}`, `ai {"prompt":"a b/c/yes//e/f/0"}`,
		`RunAdbShell {"command":"echo yes ${own:-b} 'c'"}`}, flowOf(t, s, map[string]any{"none": nil, "n": 0}))
	assert.Equal(t, texts{"MY_TOKEN": "t0ken"}, s.Secrets)
}

func TestValuesInARequest(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, givesR+`flows: {get: {params: [url, who], flow: [http: "${url}&who=${who}"]}}
`+inTask(`- http: ${BASE}/u/${r.name}?at=${device.serial}&q=${Q}&t=${TOKEN}
  json: {n: 2, zip: 0123, "on": true, s: "3", q: ${N}, quoted: "${N}", r: ${r}, id: ${r.id}, text: ${r.digits}, mixed: x${N}, t: ${TOKEN}, none: null}
- runFlow: get
  with: {url: "${BASE}/x?q=${Q}", who: a+b}
- tapOn: {matches: "^${r.name}$", below: {matches: ${Q}}}`), texts{"BASE": "http://h/v1", "Q": "a+&b", "N": "5", "TOKEN": "1"})
	assert.Equal(t, []string{
		`http {"json":{"id":1,"mixed":"x5","n":2,"none":null,"on":true,"q":5,"quoted":"5","r":{"digits":"12","id":1,"name":"a/b.c"},"s":"3","t":"${TOKEN}","text":"12","zip":"0123"},` +
			`"url":"http://h/v1/u/a%2Fb.c?at=a%3A5\u0026q=a%2B%26b\u0026t=${TOKEN}"}`,
		`http {"url":"http://h/v1/x?q=a%2B%26b\u0026who=a%2Bb"}`,
		`tapOn {"below":{"matches":"a+\u0026b"},"matches":"^a/b\\.c$"}`,
	}, flowOf(t, s, map[string]any{"name": "a/b.c", "id": 1, "digits": "12"}))
}

func TestMistakesInData(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"- {aiAssert: a, timeot: 1}":                                                       `unknown key "timeot"; did you mean "timeout"?`,
		"- {assertVisible: a, visible: false}":                                             `unknown key "visible"; the step cannot`,
		"- {aiBoolean: a, timeout: 5}":                                                     `aiBoolean has no "timeout"`,
		"- {tapOn: a, below: {txt: b}}":                                                    `unknown key "txt"`,
		"- {assertVisible: a, checked: }":                                                  `"checked" has no value`,
		"- {if: a, then: [ai: b], els: [ai: c]}":                                           `unknown key "els"; did you mean "else"?`,
		"- {repeat: 2, untl: a, flow: [ai: b]}":                                            `unknown key "untl"`,
		"- {if: {isVisible: a, enabld: true}, then: [ai: b]}":                              `unknown key "enabld"`,
		"- {if: {isVisible: a, optional: true}, then: [ai: b]}":                            `cannot be "optional"`,
		"- aiAssert: the total is ${EMPTY}":                                                `${EMPTY} is empty, which changes what the step looks for; if that is meant, write ${EMPTY:-}`,
		"- assertNotVisible: {contains: 'Hi ${EMPTY}'}":                                    `${EMPTY} is empty`,
		"- aiTap: the Add button of ${EMPTY}":                                              `${EMPTY} is empty`,
		"- aiAssert: " + strings.Repeat("a", longestText+1):                                "longer than 256 KiB",
		"- {aiInput: a, value: $r.number}":                                                 "$r.number needs braces: write ${r.number}, or ${$}r.number for the text itself",
		"- runAdbShell: echo $r":                                                           "$r needs braces",
		"- assert: $r == 1":                                                                "$r needs braces",
		"- assert: ${r} = 1":                                                               "compare with ==",
		"- assert: the cart is empty":                                                      "use aiAssert",
		"- if: ${r} == pro\n  then: [ai: a]":                                               `or "pro" for the text`,
		"- if: ${r} = 1\n  then: [ai: a]":                                                  "compare with ==",
		"- if: ${TOKEN} == 1\n  then: [ai: a]":                                             "cannot test a secret",
		"- {http: 'http://a', name: s, secret: true}\n- aiAssert: ${s.body.code} is shown": "aiAssert holds a secret",
		"- http: localhost:8080/${r}":                                                      "must begin with http://",
		"- {http: 'http://a', status: ok}":                                                 `"status" must be a code`,
		"- {http: 'http://a', json: 1, body: a}":                                           "keep one",
		"- runHost: ./seed.sh --all":                                                       "must be a list",
		"- {tapOn: {matches: '('}}":                                                        "must be a regular expression",
		"- {aiScroll: down, scroll: down}":                                                 "there is none",
		"- setDevice: {location: '91, 0'}":                                                 "latitude up to 90",
		"- setDevice: {locale: German}":                                                    "language tag",
		"- {pullFile: /a, to: ${r}}":                                                       "a result cannot name a file",
		"- ai: ${random.emial}":                                                            `did you mean "email"?`,
		"- ai: ${row.a}":                                                                   `needs "examples"`,
		"- ai: ${A:-${B:-b}}":                                                              "a default cannot hold another",
		"- ai: ${LOOP}":                                                                    "uses itself",
		"- ai: ${A}\n- aiAssert: ${A}\n- sleep: ${A}":                                      "${A} is not set",
		"- {forEach: a, flow: [ai: b]}":                                                    `"forEach" takes a list`,
		"- {forEach: [], flow: [aiTpa: b]}":                                                "unknown step",
		"- {forEach: [{a: 1}], flow: [ai: ${item}]}":                                       "is a list or mapping",
		"- unconverted: 'evalScript: x'":                                                   "this was not converted; write steps in its place, or remove it: evalScript: x",
	} {
		_, err := load(t, "env: {LOOP: ${LOOP}}\n"+givesR+inTask(written), texts{"EMPTY": "", "TOKEN": "t"})
		if assert.ErrorContains(t, err, want, "%.80s", written) {
			assert.Len(t, problemsOf(t, err), 1, "%.80s", written)
		}
	}
	_, err := load(t, "appId: a.b\n---\n- launchApp\n", nil)
	assert.ErrorContains(t, err, "droidscene import maestro s.yaml -o DIR")
}

func TestAnEmptyResultFailsACheck(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, givesR+inTask("- aiAssert: the name is ${r}\n- aiAssert: the name is Ada${r:-}"), nil)
	results := s.NewResults(Run{})
	_, err := results.Keep("r", "\n", false)
	require.NoError(t, err)
	_, err = s.Tasks[0].Flow[0].(*Action).Call(results)
	assert.ErrorContains(t, err, "${r} is empty")
	assert.Equal(t, []string{`aiAssert {"prompt":"the name is Ada"}`}, briefs(t, s.Tasks[0].Flow[1:], results))
}

func TestMissingVariables(t *testing.T) {
	t.Parallel()
	o := world(t, texts{"a.yaml": inTask("- ai: ${A} ${PASSWORD}"), "b.yaml": inTask("- ai: ${A}"), "c.yaml": "secrets: [A]\n" + inTask("- ai: ${A} ${PIN} ${PIN}")}, nil)
	_, first := Load("a.yaml", o)
	_, second := Load("b.yaml", o)
	assert.Len(t, strings.Split(Join(first, nil, second).Error(), "\n"), 2)

	o.SecretsOptional = true
	s, err := Load("c.yaml", o)
	require.NoError(t, err)
	assert.Equal(t, []string{"A", "PIN"}, s.UnsetSecrets)
	_, err = Load("a.yaml", o)
	assert.ErrorContains(t, err, "${A} is not set")
}

func TestWhichConditionsAreComputed(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"42 > 40": "true", "${r.n} > ${N}": "true", `${r.name} contains "x" or ${N} == 9.5`: "false", `${N} in [9, 10] and ${r.none} == null`: "true",
		"total > ${N}": "asks", "${r.name} is shown": "asks", "${r.n} > 40 items are left": "asks", "404": "asks",
	} {
		s := mustLoad(t, givesR+inTask("- if: "+written+"\n  then: [sleep: 1]"), texts{"N": "9"})
		results, c, got := s.NewResults(Run{}), s.Tasks[0].Flow[0].(*If), "asks"
		_, err := results.Keep("r", map[string]any{"n": 10, "name": "true or", "none": nil}, false)
		require.NoError(t, err)
		if c.Ask == nil {
			holds, err := c.Holds(results)
			require.NoError(t, err, written)
			got = fmt.Sprint(holds)
		}
		assert.Equal(t, want, got, written)
	}
}

func TestASecretResultStaysAsItsName(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, inTask("- {http: 'http://a', name: s, secret: true}\n- {aiString: a, name: r}\n- ai: ${s.status} ${s.body.code}\n- assert: ${s.body.code} > 0\n- ai: ${r}"), nil)
	results, told := s.NewResults(Run{}), texts{}
	results.OnSecret = func(name, value string) { told[name] = value }
	_, err := results.Keep("s", map[string]any{"status": 200, "body": map[string]any{"code": 4711, "accessToken": "t0k", "state": "ok"}}, true)
	require.NoError(t, err)
	assert.Equal(t, texts{"s.body.code": "4711", "s.body.accessToken": "t0k"}, told)
	assert.Equal(t, []string{`ai {"prompt":"200 ${s.body.code}"}`, `assert {"expression":"${s.body.code} \u003e 0","values":{"s.body.code":"${s.body.code}"}}`},
		briefs(t, s.Tasks[0].Flow[2:4], results))
	assert.Equal(t, map[string]any{"s": "(secret)"}, results.Values)

	_, err = results.Keep("r", "${s.body.code}", false)
	require.NoError(t, err)
	_, err = s.Tasks[0].Flow[4].(*Action).Call(results)
	assert.ErrorContains(t, err, "names a secret")
}

func TestRandomValuesFollowTheSeed(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, inTask("- ai: ${random.email} ${random.email} ${random.email.2} ${random.digits4} ${run.id}${device.index}"), nil)
	words := func(seed uint64) []string {
		call, err := s.Tasks[0].Flow[0].(*Action).Call(s.NewResults(Run{ID: "r", DeviceIndex: 3, Seed: seed}))
		require.NoError(t, err)
		return strings.Fields(call.Prompt("prompt").Text)
	}
	got := words(1)
	assert.Regexp(t, `^\w+@example\.com \S+ \S+ \d{4} r3$`, strings.Join(got, " "))
	assert.Equal(t, []bool{true, true, false, false}, []bool{s.IsRandom(), got[0] == got[1], got[0] == got[2], got[0] == words(2)[0]})
	assert.Equal(t, got, words(1))
}

func TestAListInTheFileIsWrittenOut(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, "flows: {buy: {params: [all], flow: [{forEach: ${all}, as: p, flow: [ai: '${p.n} ${p.what}']}]}}\n"+
		inTask("- {runFlow: buy, with: {all: [{n: 01, what: tea}, {n: 2, what: ${PIN}}]}}"), texts{"PIN": "1"})
	assert.Equal(t, []string{`ai {"prompt":"01 tea"}`, `ai {"prompt":"2 ${PIN}"}`}, briefs(t, s.Tasks[0].Flow, nil))
	assert.Equal(t, "s.yaml:4:5", s.Tasks[0].Flow[0].Where().CalledFrom)
}

func TestTheDeviceBlock(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, "device: {network: off, locale: de-DE, darkMode: false}\nandroid: {launch: {uri: a.b/.C, restart: true}}\n"+oneStep, nil)
	assert.Equal(t, []string{`setDevice {"darkMode":false,"network":"off"}`}, briefs(t, s.SetDevice, nil))
	assert.Equal(t, []string{`setDevice {"app":"a.b","locale":"de-DE"}`, `Launch {"restart":true,"uri":"a.b/.C"}`}, briefs(t, s.Launch, nil))
}

func TestArgumentsFromNoFile(t *testing.T) {
	t.Parallel()
	o := world(t, nil, texts{"A": "a b", "N": "5"})
	for want, args := range map[string]action.Args{
		`http {"json":{"n":"5"},"url":"http://h/a%20b"}`:             {"url": "http://h/${A}", "json": map[string]any{"n": "${N}"}},
		`assert {"expression":"${N} == n","values":{"N":"5","n":5}}`: {"expression": "${N} == n", "values": map[string]any{"n": 5}},
	} {
		call, err := BindArgs(action.Builtin.Find(strings.Fields(want)[0]), args, o, texts{})
		require.NoError(t, err)
		assert.Equal(t, want, brief(call))
	}
}

func TestSetAndTheDefaultsOfViewSteps(t *testing.T) {
	t.Parallel()
	s := mustLoad(t, "agent: {viewTimeout: 17s, firstMatch: true}\n"+inTask("- set: {id: pay, n: 2}\n- set: ''\n- set: false\n- tapOn: a\n- isVisible: a\n- {assertVisible: a, timeout: 1}"), nil)
	assert.Equal(t, []string{`set {"value":{"id":"pay","n":2}}`, `set {"value":""}`, `set {"value":false}`, `tapOn {"firstMatch":true,"text":"a","timeout":17000}`,
		`isVisible {"text":"a"}`, `assertVisible {"text":"a","timeout":1}`}, briefs(t, s.Tasks[0].Flow, nil))
	_, err := load(t, inTask("- calculate: ${PIN} + 1\n- set: [${PIN}]"), texts{"PIN": "1"})
	assert.Len(t, problemsOf(t, err), 2)
}
