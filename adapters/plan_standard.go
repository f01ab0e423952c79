package adapters

import (
	"cmp"

	"droidscene/adapters/reply"
)

// standardPlanner is our own grammar, for any capable model.
type standardPlanner struct{}

func (standardPlanner) Screenshots(t Task) int {
	if t.DeepThink {
		return 2
	}
	return 1
}

func (standardPlanner) Read(t Task, text string, v View) (Decision, error) {
	plan, err := reply.ParsePlan(text)
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Thought: plan.Thought, Log: plan.Log, Memory: plan.Memory}
	switch {
	case plan.Error != "":
		d.Done, d.Failed, d.Message = true, true, plan.Error
	case plan.End != nil:
		d.Done, d.Failed, d.Message = true, !plan.End.Success, plan.End.Message
	default:
		move, err := t.bind(plan, v)
		if err != nil {
			return Decision{}, err
		}
		d.Moves, d.Log = []Move{move}, cmp.Or(d.Log, move.Call.String())
	}
	return d, nil
}
