package stats

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASharedStepHasOneRow(t *testing.T) {
	shared := miss{"aiWaitFor the greeting", "flows/common.yaml:14:9", "the screen has changed"}
	var one run
	for i := range 12 {
		file, step := fmt.Sprintf("%02d.yaml", i), shared
		if i == 0 {
			step.Why = "first run"
		}
		one.Results = append(one.Results, result{scenarioKey: scenarioKey{File: file}, Misses: []miss{step, {"aiTap Save", file + ":5:9", "first run"}}})
	}
	trends := sum([]run{one, one})
	trends.keepTopMisses()
	assert.Len(t, trends.Misses, mostMisses)
	assert.Equal(t, Miss{miss: shared, Times: 24, Of: 24, Scenarios: 12}, trends.Misses[0])
	assert.Equal(t, Miss{scenarioKey: scenarioKey{File: "00.yaml"}, miss: miss{"aiTap Save", "00.yaml:5:9", "first run"}, Times: 2, Of: 2},
		trends.Misses[1], "the same words in another file are another step")
}
