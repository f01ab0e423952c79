package adapters

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

func TestARealServerAndAUselessModelFailCleanly(t *testing.T) {
	t.Parallel()
	var recorded struct {
		Response string
		Replies  []string
		Errors   []struct {
			Status     int
			Body, Want string
		}
	}
	data, err := os.ReadFile("testdata/recorded.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &recorded))
	b := newFixture(t, "qwen3-vl", settings{"MODEL_RETRY_COUNT": "0"})

	b.server.Script(sim.Reply{Body: recorded.Response})
	_, err = b.locate("it")
	assert.ErrorContains(t, err, `it last said " Workouts page of a fitness app."`)
	assert.Equal(t, []int{471, 9}, []int{b.calls[0].InputTokens, b.calls[0].OutputTokens})

	for _, text := range recorded.Replies {
		b.script(text, text, text, text)
		_, locating := b.locate("it")
		_, judging := b.query(Statement)
		_, reading := b.query(String)
		_, planning := b.next(b.plan(Goal{}), Progress{})
		for _, err := range []error{locating, judging, reading, planning} {
			assert.Error(t, err, text)
			assert.NotErrorIs(t, err, ErrUnavailable, text)
		}
	}
	for _, e := range recorded.Errors {
		b.server.Script(sim.Reply{Status: e.Status, Body: e.Body})
		_, err := b.query(Statement)
		assert.ErrorIs(t, err, ErrUnavailable)
		assert.ErrorContains(t, err, e.Want)
	}
}
