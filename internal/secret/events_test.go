package secret

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

func TestAValueIsRedactedAtAnyDepthAndNotChanged(t *testing.T) {
	r := redactorOf("CARD", "4242 4242 4242 4242 424", "PIN", "0471")
	value := func() any {
		return map[string]any{"0471": []any{471.0, json.Number("471.0"), int64(4242424242424242424), 4242424242424242424.0, 4710, 471.5, nil, []string{"PIN 0471"}}}
	}
	given := value()
	assert.Equal(t, map[string]any{"${PIN}": []any{"${PIN}", "${PIN}", "${CARD}", "${CARD}", 4710, 471.5, nil, []string{"PIN ${PIN}"}}}, r.Value(given))
	assert.Equal(t, value(), given)
	assert.True(t, r.Holds(given))
	assert.False(t, r.Holds(r.Value(given)))
}

func TestEventsAreRedactedButForTheirIdentifiers(t *testing.T) {
	r := redactorOf("PASSWORD", "failed")
	result := func(text string) *event.JobEnded {
		failure := &event.Failure{Message: text, Crash: text, Place: event.Place{File: "failed.yaml", Source: text}}
		return &event.JobEnded{Result: event.Result{
			Job: event.Job{File: "failed.yaml", Name: text, Tags: []string{text}, Report: event.Options{Output: "failed/out.json"}}, Status: event.Failed, Failure: failure,
			Attempts: []event.Attempt{{Logcat: text, Values: map[string]any{"failed": text}, Tasks: []event.Task{{Name: text, Failure: failure}}}},
		}}
	}
	sent, got := result("it failed"), event.Event{}
	r.Sink(func(e event.Event) { got = e }).Emit(sent)
	assert.Equal(t, result("it ${PASSWORD}"), got.Body)
	assert.Equal(t, result("it failed"), sent)
}

func TestEveryIdentifierIsAField(t *testing.T) {
	for of, names := range identifiers {
		for _, name := range names {
			_, found := of.FieldByName(name)
			require.True(t, found, "%v.%s", of, name)
		}
	}
}

func TestValuesRevealOnlyTheirOwnNames(t *testing.T) {
	r := NewRedactor()
	v := NewValues(r)
	v.Add("row.código", "old one")
	v.Add("row.código", "new one")
	text := "${row.código} ${OTHER}"
	revealed, found := v.Reveal(text, func(value string) string { return "<" + value + ">" })
	assert.Equal(t, "<new one> ${OTHER}", revealed)
	assert.True(t, found)
	assert.Equal(t, []string{"${row.código}"}, v.Named(text))
	assert.Equal(t, []string{"new one"}, v.In(text))
	assert.Equal(t, "${row.código}, ${row.código}", r.Text("old one, new one"))
}

func TestAWordMadeWithASecretIsRedacted(t *testing.T) {
	r := NewRedactor()
	v := NewValues(r)
	v.Add("PIN", "4711")
	typed, _ := v.Reveal("as user${PIN}x", nil)
	assert.Equal(t, "as user${PIN}x, not user47110", r.Text(typed+", not user47110"))
}

func TestAnAgentsResultsKeepOtherScenariosSecretsAndItsOutputsDoNot(t *testing.T) {
	run := NewRedactor()
	first, second := run.Child(), run.Child()
	first.Add("CVV", "123")
	assert.Equal(t, "123", second.Text("123"))
	assert.True(t, second.Holds("123"))
	second.Sink(func(e event.Event) { assert.Equal(t, &event.Notice{Text: "${CVV}"}, e.Body) }).Notify("123")

	err := second.Error(fmt.Errorf("123: %w", io.EOF))
	require.EqualError(t, err, "${CVV}: EOF")
	assert.ErrorIs(t, err, io.EOF)
}
