package event

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryEventSurvivesJSON(t *testing.T) {
	bodies := []any{&StepEnded{Step{
		StepInfo: StepInfo{Index: 2, Label: "<b>", Place: Place{File: "a.yaml", Line: 3, Column: 9}},
		Status:   Failed, Failure: &Failure{Cause: CauseCrash, Crash: "stack"}, Value: 1.5,
		Moves: []Move{{Boxes: [][4]int{{1, 2, 3, 4}}}}, Cost: Cost{Total: Millis(time.Second), Calls: 1},
	}}}
	for _, bodyType := range bodyTypes {
		bodies = append(bodies, reflect.New(bodyType).Interface())
	}
	for _, body := range bodies {
		sent, got := Event{Time: time.Unix(1, 0).UTC(), Job: 1, Attempt: 2, Body: body}, Event{}
		encoded, err := json.Marshal(sent)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, &got))
		assert.Equal(t, sent, got)
	}
}

func TestAnUnknownTypeIsAnError(t *testing.T) {
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"type": "other", "data": {}}`), new(Event)), `"other"`)
}
