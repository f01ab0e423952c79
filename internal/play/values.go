package play

import (
	"cmp"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"strings"
	"sync"

	"droidscene/action"
	"droidscene/internal/script"
)

// NewRunID makes a value for Stage.RunID.
func NewRunID() string { return strings.ToLower(rand.Text()[:10]) }

var processRunID = sync.OnceValue(NewRunID)

// newResults starts the attempt's values. Without a given seed each attempt
// draws its own, so that a retry does not sign up with an address that is taken.
func (p *player) newResults() *script.Results {
	seed := cmp.Or(p.stage.Seed, 1+mathrand.Uint64N(1e12))
	if p.scenario.IsRandom() {
		p.stage.Events.Notify("random values have the seed %d; repeat them with --seed %[1]d", seed)
	}
	results := p.scenario.NewResults(script.Run{ID: cmp.Or(p.stage.RunID, processRunID()), Device: p.outcome.Device, DeviceIndex: p.stage.DeviceIndex, Seed: seed})
	results.OnSecret = p.Agent.AddSecret
	return results
}

// Permit returns an error if the scenario has a step that the stage does not allow on this computer.
func Permit(sc *script.Scenario, stage Stage) error {
	for _, name := range []string{action.RunHost, action.HTTP} {
		switch place, used := sc.HostSteps[name]; {
		case !used || stage.AllowHost:
		case stage.Remote:
			return fmt.Errorf("%s: %s acts from the worker's computer, and this worker does not allow that; start it with --allow-host", place, name)
		case name == action.RunHost:
			return fmt.Errorf("%s: runHost runs a program on this computer; allow that with --allow-host", place)
		}
	}
	return nil
}
