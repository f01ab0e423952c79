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
	// mostSteps bounds an attempt's steps, conditions and rounds, which nested repeats multiply.
	mostSteps = 100_000
)

// upcoming is what is certain to follow: steps, and then more if that is known.
type upcoming struct {
	steps []script.Step
	then  *upcoming
}

// flow runs steps until one fails.
func (p *player) flow(ctx context.Context, steps []script.Step, then *upcoming) *event.Failure {
	for i, step := range steps {
		if failure := p.step(ctx, step, &upcoming{steps[i+1:], then}); failure != nil {
			return failure
		}
	}
	return nil
}

func (p *player) step(ctx context.Context, step script.Step, rest *upcoming) *event.Failure {
	failure := p.checkLimits(ctx, step)
	if failure != nil {
		return failure
	}
	switch s := step.(type) {
	case *script.Action:
		run := func() (failure *event.Failure) {
			_, failure = p.act(ctx, s, rest)
			return failure
		}
		if !s.Optional {
			return run()
		}
		failure, _ = p.tolerate(optionalStep, run)
	case *script.Retry:
		failure = p.retry(ctx, s, rest)
	case *script.If:
		failure = p.branch(ctx, s, rest)
	case *script.Repeat:
		failure = p.repeat(ctx, s, rest)
	case *script.ForEach:
		failure = p.forEach(ctx, s, rest)
	}
	return failure
}

// checkLimits says why a step may not begin, if there is a reason.
func (p *player) checkLimits(ctx context.Context, step script.Step) *event.Failure {
	switch p.steps++; {
	case ctx.Err() != nil:
		return interruption()
	case p.overdue():
		return p.timeout(step.Where())
	case p.steps > mostSteps:
		return p.stepFailure(step, fmt.Errorf("the scenario has taken %d steps; lower its repeats", mostSteps))
	}
	return nil
}

func (p *player) timeout(place event.Place) *event.Failure {
	return &event.Failure{Cause: event.CauseTimeout, Place: place, Message: fmt.Sprintf("the scenario ran out of time: its timeout is %v", p.limit)}
}

// stepFailure is the failure of a step that never reached the agent.
func (p *player) stepFailure(step script.Step, err error) *event.Failure {
	place := step.Where()
	place.Source = p.Agent.Redact(place.Source)
	return &event.Failure{Cause: event.CauseStep, Message: p.Agent.Redact(err.Error()), Place: place}
}

func (p *player) act(ctx context.Context, step *script.Action, rest *upcoming) (any, *event.Failure) {
	call, err := step.Call(p.results)
	if err != nil {
		p.results.MarkFailed(step.Name)
		return nil, p.stepFailure(step, err)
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
		hidden, isSecret := value.(loop.SecretResult)
		if isSecret {
			value = hidden.Reveal()
		}
		key, err := p.results.Keep(step.Name, value, isSecret)
		if err != nil {
			return nil, cmp.Or(failure, p.stepFailure(step, err))
		}
		p.stage.Events.Emit(&event.NamedResult{Name: key, Value: p.results.Values[key]})
	} else if step.Keep {
		p.results.MarkFailed(step.Name)
	}
	return value, failure
}

// timeFor is how long a step may take. A limit meant for all steps leaves room for the wait that this one asks for.
func (p *player) timeFor(step *script.Action, call action.Call) time.Duration {
	limit := step.Timeout
	if general := cmp.Or(p.scenario.StepTimeout, p.stage.StepTimeout); limit == 0 && general > 0 {
		limit = general + max(call.Duration("timeout"), p.watchTime(call)) + call.Duration("timeMs")
	}
	if left := max(time.Until(p.deadline), time.Millisecond); p.limit > 0 && (limit == 0 || left < limit) {
		return left
	}
	return limit
}

// watchTime is how long a call may wait for the app before it judges the screen.
func (p *player) watchTime(call action.Call) time.Duration {
	if !call.Def.Judges {
		return 0
	}
	return *cmp.Or(p.scenario.Agent.WatchAfterAction, new(script.DefaultWatchTime))
}

// next lists the calls that are certain to follow a step, as far as their arguments are known.
// It sees through a condition or a count that is already settled.
func (p *player) next(current *script.Action, rest *upcoming) []action.Call {
	var calls []action.Call
	pending := []string{current.Name} // results that will have changed by then
	isPending := func(name string) bool { return slices.Contains(pending, name) }
	for seen := 0; rest != nil && len(calls) < lookAhead && seen < 8*lookAhead; seen++ {
		if len(rest.steps) == 0 {
			rest = rest.then
			continue
		}
		step := rest.steps[0]
		rest = &upcoming{rest.steps[1:], rest.then}
		following, _ := step.(*script.Action)
		if following == nil {
			if following, rest = p.enter(step, rest, isPending); following == nil {
				continue
			}
		}
		if following.Uses(isPending) {
			break
		}
		call, err := following.Call(p.results)
		if err != nil {
			break
		}
		calls, pending = append(calls, call), append(pending, following.Name)
	}
	return calls
}

// enter says how an if or a repeat is certain to begin: with a question, after
// which nothing is known, or with some of its steps. It returns nil for both if it cannot tell.
func (p *player) enter(step script.Step, rest *upcoming, isPending func(string) bool) (*script.Action, *upcoming) {
	switch s := step.(type) {
	case *script.If:
		if s.Ask != nil || s.Uses(isPending) {
			return s.Ask, nil
		}
		if holds, err := s.Holds(p.results); err == nil && holds {
			return nil, &upcoming{s.Then, rest}
		} else if err == nil {
			return nil, &upcoming{s.Else, rest}
		}
	case *script.Retry:
		return nil, &upcoming{s.Flow, rest}
	case *script.Repeat:
		if s.Stop != nil {
			return s.Stop.Ask, nil
		}
		if times, err := s.Times(nil); err == nil {
			for range min(times, lookAhead+1) {
				rest = &upcoming{s.Flow, rest}
			}
			return nil, rest
		}
	}
	return nil, nil
}

// test answers a condition. Not being able to tell is a failure, never a "no".
func (p *player) test(ctx context.Context, c *script.Condition) (bool, *event.Failure) {
	if c.Ask == nil {
		holds, err := c.Holds(p.results)
		if err != nil {
			return false, p.stepFailure(c, err)
		}
		return holds, nil
	}
	value, failure := p.act(ctx, c.Ask, nil)
	holds, isBool := value.(bool)
	if failure == nil && !isBool {
		failure = p.stepFailure(c, fmt.Errorf("the condition gave %v, not true or false", value))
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
		return p.stepFailure(step, err)
	}
	for round := 0; step.Stop != nil || round < times; round++ {
		if failure := p.checkLimits(ctx, step); failure != nil {
			return failure
		}
		var then *upcoming
		switch {
		case step.Stop != nil:
			if holds, failure := p.test(ctx, step.Stop); failure != nil || holds == step.StopOn {
				return failure
			}
			if round == times {
				return p.stepFailure(step, fmt.Errorf("the condition was still %t after round %d", !step.StopOn, times))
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

func (p *player) forEach(ctx context.Context, step *script.ForEach, rest *upcoming) *event.Failure {
	items, err := step.Items(p.results)
	if err != nil {
		return p.stepFailure(step, err)
	}
	if len(items) == 0 {
		p.stage.notice(step.Place.String() + ": forEach ran no step, since its list is empty")
	}
	for i, item := range items {
		if failure := p.checkLimits(ctx, step); failure != nil {
			return failure
		}
		var then *upcoming
		if i == len(items)-1 {
			then = rest
		}
		step.Begin(p.results, item)
		if failure := p.flow(ctx, step.Flow, then); failure != nil {
			return failure
		}
	}
	return nil
}
