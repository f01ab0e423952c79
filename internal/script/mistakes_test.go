package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var typeCard = inTask("- aiInput: the field\n  value: ${CARD}")

func TestMistakesThatWouldLeakOrSkipAreErrors(t *testing.T) {
	for text, want := range (texts{
		"secrets: [CRAD]\n" + typeCard:                                                  `"CRAD" is neither set nor used; did you mean "CARD"?`,
		"secrets: [card]\n" + typeCard:                                                  `did you mean "CARD"?`,
		"secrets: [OTHER]\n" + typeCard:                                                 "correct its name",
		"secret: [CARD]\n" + typeCard:                                                   `unknown key "secret"; did you mean "secrets"?`,
		"agent: {secrets: [CARD]}\n" + typeCard:                                         "move it to the top",
		typeCard + "  secrets: [CARD]":                                                  "move it to the top",
		"secrets: [iban]\nexamples: [{iban: x}]\n" + typeCard:                           `did you mean "row.iban"?`,
		"secrets: [code]\n" + inTask("- readText: x\n  name: code"):                     "secret: true",
		"secrets: [n]\nflows: {f: {params: [n], flow: [{aiTap: '${n}'}]}}\n" + typeCard: "flow's parameter",
		"afer: [{aiAssert: x}]\n" + typeCard:                                            `did you mean "after"?`,
		"devices: {darkMode: true}\n" + typeCard:                                        `did you mean "device"?`,
		"teardown: [{aiAssert: x}]\n" + typeCard:                                        "its steps would not run",
		typeCard + "  continueOnEror: true":                                             `did you mean "continueOnError"?`,
		inTask("- aiInput: the field\n  value: ${PASSWORD}"):                            "it is a secret, so set it in the environment or .env",
	}) {
		_, err := load(t, text, texts{"CARD": "4929"})
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "warning", text)
		}
	}
}

func TestASecretNeedNotBeBothSetAndUsed(t *testing.T) {
	plain := inTask("- aiTap: x")
	mustLoad(t, "secrets: [CARD]\n"+plain, texts{"CARD": "4929"})
	mustLoad(t, "secrets: [CARD]\nflows: {unused: [{aiInput: x, value: '${CARD}'}]}\n"+plain, nil)
	_, err := Load("s.yaml", world(t, texts{"s.yaml": "include: all.yaml\n" + plain, "all.yaml": "secrets: [CARD]"}, nil))
	require.NoError(t, err)
}

func TestLikelyMistakesWarn(t *testing.T) {
	for text, want := range (texts{
		"vars: {a: b}\n" + typeCard:                "is ignored",
		"shared: &steps [{aiTap: x}]\n" + typeCard: "is ignored",
		"timeout: 30\n" + typeCard:                 "write 30s for seconds",
		inTask("- sleep: 2"):                       "write 2s for seconds",
		inTask("- tapOn: x\n  timeout: 30"):        "30 milliseconds",
		inTask("- aiInput: x\n  value: $CARD"):     "write ${CARD}",
		inTask("- aiInput: x\n  value: $USD 5\n- sleep: 50\n- sleep: 2ms\n- tapOn: x\n  timeout: 0\n- runAdbShell: echo $CARD"): "",
	}) {
		warnings := mustLoad(t, text, texts{"CARD": "4929"}).Warnings
		if want == "" {
			assert.Empty(t, warnings)
		} else {
			assert.ErrorContains(t, warnings, want, text)
		}
	}
}

func TestASecretResultWithNoNameIsGivenNone(t *testing.T) {
	results, told := mustLoad(t, inTask("- aiTap: x"), nil).NewResults(Run{}), texts{}
	results.OnSecret = func(name, value string) { told[name] = value }
	_, err := results.Keep("", map[string]any{"body": map[string]any{"token": "t0k"}}, true)
	require.NoError(t, err)
	assert.Equal(t, texts{"": "t0k"}, told)
}
