package play

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/loop"
)

const (
	lookAhead = 8
	// mostMoves bounds an attempt's steps, conditions and rounds, which nested repeats multiply.
	mostMoves = 100_000
)

// upcoming is what is certain to follow: steps, and then more if that is known.
type upcoming struct {
	steps []script.Step
	then  *upcoming
}

// flow runs steps until one fails.
func (p *player) flow(ctx context.Context, steps []script.Step, then *upcoming) *event.Failure {
	for i, step := range steps {
		failure, rest := p.admit(ctx, step), &upcoming{steps[i+1:], then}
		if failure != nil {
			return failure
		}
		switch s := step.(type) {
		case *script.Action:
			_, failure = p.act(ctx, s, rest)
		case *script.If:
			failure = p.branch(ctx, s, rest)
		case *script.Repeat:
			failure = p.repeat(ctx, s, rest)
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

// admit says why a step may not begin, if there is a reason.
func (p *player) admit(ctx context.Context, step script.Step) *event.Failure {
	switch p.moves++; {
	case ctx.Err() != nil:
		return interruption()
	case p.overdue():
		return p.timeout(step.Where())
	case p.moves > mostMoves:
		return p.faulty(step, fmt.Errorf("the scenario has taken %d steps; lower its repeats", mostMoves))
	}
	return nil
}

func (p *player) timeout(place event.Place) *event.Failure {
	return &event.Failure{Cause: event.CauseTimeout, Place: place, Message: fmt.Sprintf("the scenario ran out of time: its timeout is %v", p.limit)}
}

// faulty is the failure of a step that never reached the agent.
func (p *player) faulty(step script.Step, err error) *event.Failure {
	place := step.Where()
	place.Source = p.Agent.Redact(place.Source)
	return &event.Failure{Cause: event.CauseStep, Message: p.Agent.Redact(err.Error()), Place: place}
}

func (p *player) act(ctx context.Context, step *script.Action, rest *upcoming) (any, *event.Failure) {
	call, err := step.Call(p.results)
	if err != nil {
		return nil, p.faulty(step, err)
	}
	value, err := p.Agent.Do(ctx, loop.Step{Call: call, Task: p.task, Place: step.Place, Label: step.Label(call),
		Timeout: p.timeFor(step, call), Next: p.next(step, rest)})
	failure := loop.Describe(err)
	if failure != nil && failure.Cause == event.CauseTimeout && p.overdue() {
		failure = p.timeout(failure.Place)
	}
	if failure == nil || failure.Cause.Status() == event.Failed {
		p.version.follow(ctx, p.Device, p.Agent.App(), call.Name() == action.Install)
	}
	if step.Keep && (err == nil || value != nil) {
		key, err := p.results.Keep(step.Name, value)
		if err != nil {
			return nil, cmp.Or(failure, p.faulty(step, err))
		}
		p.stage.Events.Emit(&event.NamedResult{Name: key, Value: p.results.Values[key]})
	} else if step.Keep {
		p.results.Spoil(step.Name)
	}
	return value, failure
}

// timeFor is how long a step may take. A limit meant for all steps leaves room for the wait that this one asks for.
func (p *player) timeFor(step *script.Action, call action.Call) time.Duration {
	limit := step.Timeout
	if general := cmp.Or(p.scenario.StepTimeout, p.stage.StepTimeout); limit == 0 && general > 0 {
		limit = general + call.Duration("timeout") + call.Duration("timeMs")
	}
	if left := max(time.Until(p.deadline), time.Millisecond); p.limit > 0 && (limit == 0 || left < limit) {
		return left
	}
	return limit
}

// next lists the calls that are certain to follow a step, as far as their arguments are known.
func (p *player) next(current *script.Action, rest *upcoming) []action.Call {
	var calls []action.Call
	pending := []string{current.Name} // results that will have changed by then
	for ; rest != nil; rest = rest.then {
		for _, step := range rest.steps {
			following, isPlain := step.(*script.Action)
			if branch, isBranch := step.(*script.If); isBranch {
				following = branch.Ask
			}
			if following == nil || following.Uses(func(name string) bool { return slices.Contains(pending, name) }) {
				return calls
			}
			call, err := following.Call(p.results)
			if err != nil {
				return calls
			}
			if calls, pending = append(calls, call), append(pending, following.Name); !isPlain || len(calls) == lookAhead {
				return calls
			}
		}
	}
	return calls
}

// test answers a condition. Not being able to tell is a failure, never a "no".
func (p *player) test(ctx context.Context, c *script.Condition) (bool, *event.Failure) {
	if c.Ask == nil {
		holds, err := c.Holds(p.results)
		if err != nil {
			return false, p.faulty(c, err)
		}
		return holds, nil
	}
	value, failure := p.act(ctx, c.Ask, nil)
	holds, isBool := value.(bool)
	if failure == nil && !isBool {
		failure = p.faulty(c, fmt.Errorf("the condition gave %v, not true or false", value))
	}
	return holds, failure
}

func (p *player) branch(ctx context.Context, step *script.If, rest *upcoming) *event.Failure {
	holds, failure := p.test(ctx, &step.Condition)
	switch {
	case failure != nil:
		return failure
	case holds:
		return p.flow(ctx, step.Then, rest)
	}
	return p.flow(ctx, step.Else, rest)
}

func (p *player) repeat(ctx context.Context, step *script.Repeat, rest *upcoming) *event.Failure {
	times, err := step.Times(p.results)
	if err != nil {
		return p.faulty(step, err)
	}
	for round := 0; step.Stop != nil || round < times; round++ {
		if failure := p.admit(ctx, step); failure != nil {
			return failure
		}
		var then *upcoming
		switch {
		case step.Stop != nil:
			if holds, failure := p.test(ctx, step.Stop); failure != nil || holds == step.StopOn {
				return failure
			}
			if round == times {
				return p.faulty(step, fmt.Errorf("the condition was still %t after round %d", !step.StopOn, times))
			}
		case round == times-1:
			then = rest
		default:
			then = &upcoming{steps: step.Flow}
		}
		if failure := p.flow(ctx, step.Flow, then); failure != nil {
			return failure
		}
	}
	return nil
}
