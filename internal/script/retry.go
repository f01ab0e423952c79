package script

import (
	"droidscene/action"
	"droidscene/event"
)

// A Retry runs a flow again, from its start, if one of its steps fails.
type Retry struct {
	Place    event.Place
	Flow     []Step
	Times    int  // beyond the first
	Optional bool // the scenario goes on if the last try fails too
}

// Where is the step's place in its file.
func (r *Retry) Where() event.Place { return r.Place }

var retryTimes = action.Param{Name: keyRetry, Kind: action.Count, Max: 10}

func (r *reader) retry(n *node) *Retry {
	r.exactly(n, keyRetry, keyOptional, "flow")
	if times := n.find(keyRetry); times.value.isNull() {
		r.fail(times.key, `"retry" takes the number of further tries, with "flow" beside it`)
	}
	return &Retry{Place: r.place(n), Times: int(value[float64](r, n.get(keyRetry), retryTimes)),
		Optional: r.flag(n.get(keyOptional), keyOptional), Flow: r.requiredSteps(n, "flow", `the "retry"`)}
}
