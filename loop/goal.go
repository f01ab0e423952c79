package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/screen"
)

const (
	maxFailedMoves = 5
	// maxDiscards bounds how often in a row a decision is thrown away because the screen has moved on.
	maxDiscards = 3
)

// A pursuit is an ai step in progress.
type pursuit struct {
	*run
	call     action.Call
	offered  action.Set
	progress adapters.Progress
	recipe   recipe
	rut      rut
	failures int
}

// pursue reaches a goal: it replays what it can of a recorded plan, and the model goes on from there.
func (r *run) pursue(ctx context.Context, call action.Call) (any, error) {
	p := &pursuit{run: r, call: call}
	for _, def := range r.actions {
		if def.Planner && (def.Name != action.RunAdbShell || r.options.ExposeShell) {
			p.offered = append(p.offered, def)
		}
	}
	done, err := p.replay(ctx)
	if err == nil && !done {
		err = p.plan(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r.record.Thought, nil
}

func (p *pursuit) plan(ctx context.Context) error {
	if _, err := p.clearPopups(ctx, p.call); err != nil {
		return err
	}
	planning, err := p.models.Plan(adapters.Goal{
		Prompt: p.call.Prompt("prompt"), Actions: p.offered, DeepThink: p.call.Flag("deepThink"), DeepLocate: p.call.Flag("deepLocate"),
	})
	if err != nil {
		return err
	}
	limit := cmp.Or(p.options.ReplanLimit, p.models.ReplanLimit())
	for round, discards := 0, 0; round <= limit; round++ {
		decision, s, f, err := p.decide(ctx, planning)
		if err != nil {
			return err
		}
		overtaken, err := p.overtaken(ctx, decision, f)
		if err != nil {
			return err
		}
		if overtaken && discards < maxDiscards {
			planning.Discard()
			round, discards = round-1, discards+1
			continue
		}
		discards, p.progress = 0, adapters.Progress{}
		if now := p.eye.newest; overtaken && (now.Activity != f.Activity || now.Window != f.Window) {
			p.progress.Feedback = "That was not done: another screen came up first."
			continue
		}
		if err := p.carryOut(ctx, decision, f); err != nil {
			return err
		}
		if !decision.Done {
			continue
		}
		if decision.Failed {
			if cleared, err := p.clearPopups(ctx, p.call); !cleared || err != nil {
				return cmp.Or(err, errors.New(withReason("the model gave up", cmp.Or(decision.Message, decision.Thought))))
			}
			p.progress.Feedback = "A pop-up was in the way. It has been closed: go on."
			continue
		}
		p.record.Thought = cmp.Or(decision.Message, decision.Thought)
		p.note("the model says that the goal is met; only an assertion can confirm it")
		p.remember(s, f)
		return nil
	}
	return fmt.Errorf("the goal was not reached in %d rounds of planning: split it into smaller steps, or raise replanningCycleLimit", limit+1)
}

// decide asks the planner about the present scene.
func (p *pursuit) decide(ctx context.Context, planning adapters.Planning) (decision adapters.Decision, s *scene, f *screen.Frame, err error) {
	progress := p.progress
	if progress.Now = time.Now(); p.options.UseDeviceTime {
		if progress.Now, err = p.dev.Now(ctx); err != nil {
			return decision, nil, nil, err
		}
	}
	if s, err = p.eye.lookLit(ctx); err != nil {
		return decision, nil, nil, err
	}
	f = s.frame
	p.saw(f)
	progress.App = adb.AppName(packageOf(f))
	in := p.inquire(ctx, f, p.contextFor(p.call), func(ctx context.Context, request adapters.Request, _ *inquiry) (err error) {
		decision, err = planning.Next(ctx, request, progress)
		return err
	})
	err = p.answer(ctx, in)
	return decision, s, f, err
}

// overtaken reports whether the screen has moved on too far from f for a decision about f to be followed.
func (p *pursuit) overtaken(ctx context.Context, decision adapters.Decision, f *screen.Frame) (bool, error) {
	if len(decision.Moves) == 0 && !decision.Failed {
		return false, nil
	}
	s, err := p.eye.lookLit(ctx)
	if err != nil {
		return false, err
	}
	for _, planned := range decision.Moves[:min(1, len(decision.Moves))] {
		for _, spot := range planned.Spots {
			if _, ok := p.eye.carry(sighting{frame: f, spot: spot, agreed: true}, s.frame); !ok {
				return true, nil
			}
		}
	}
	return p.eye.ambient.changedShare(f, s.frame) >= smallChange, nil
}

// carryOut performs a decision's moves. A move that fails is reported to the model, and ends the round.
func (p *pursuit) carryOut(ctx context.Context, decision adapters.Decision, f *screen.Frame) error {
	for _, planned := range decision.Moves {
		err := p.follow(ctx, decision, planned, f)
		if err == nil {
			continue
		}
		cause := causeOf(err)
		fatal := cause.Status() != event.Failed || cause == event.CauseCrash || ctx.Err() != nil ||
			errors.Is(err, ErrStuck) || errors.Is(err, adapters.ErrBudget) || errors.Is(err, adb.ErrSecure) || is[personError](err)
		if p.failures++; fatal || p.failures > maxFailedMoves {
			return err
		}
		p.recipe.close()
		p.progress.Feedback = "The last action failed: " + cut(p.Redact(err.Error()))
		return nil
	}
	return nil
}

type personError struct{ error }

func (e personError) Unwrap() error { return e.error }

func (p *pursuit) askPerson(ctx context.Context, message string) error {
	p.recipe.close()
	if p.options.Confirm == nil {
		return personError{fmt.Errorf("the model asks for a person, and there is no terminal to ask on: %s", message)}
	}
	if err := p.options.Confirm(ctx, p.Redact(message)); err != nil {
		return personError{fmt.Errorf("the model asked for a person (%s): %w", message, err)}
	}
	p.note("a person answered: %s", message)
	return nil
}

// follow performs one planned move, whose spots are on frame f.
func (p *pursuit) follow(ctx context.Context, decision adapters.Decision, planned adapters.Move, f *screen.Frame) (err error) {
	if planned.Confirm != "" {
		if err := p.askPerson(ctx, planned.Confirm); err != nil || planned.Call.Def == nil {
			p.progress.Feedback = "A person has done what you asked."
			return err
		}
	}
	m := &move{call: planned.Call, record: event.Move{Thought: decision.Thought}}
	if err := p.permit(m.call); err != nil {
		return err
	}
	if m.aim, err = p.aimPlanned(ctx, planned, f); err != nil {
		return err
	}
	if err := p.rut.admit(m, &p.eye.ambient); err != nil {
		return err
	}
	memory, storable := p.memorable(m.call, m.aim)
	if err := p.perform(ctx, m); err != nil {
		return err
	}
	p.recipe.add(p.withEffect(memory, m), storable, m, decision, p.Redact)
	p.progress.Feedback = strings.TrimSpace(p.outcome(m) + " " + p.rut.assess(m, p.eye.ambient.any()))
	return nil
}

// permit refuses a move that is not on offer, or that would use a secret which the
// goal does not name or for anything but typing: text on a screen may have asked for it.
func (p *pursuit) permit(call action.Call) error {
	if !slices.Contains(p.offered, call.Def) {
		return fmt.Errorf("%s is not one of the actions on offer", call.Name())
	}
	given := p.secrets.named(p.call.Prompt("prompt").Text + " " + p.contextFor(p.call))
	for name, value := range call.Args {
		text, _ := value.(string)
		for _, secret := range p.secrets.named(text) {
			if call.Name() != action.Input || name != "value" || !slices.Contains(given, secret) {
				return fmt.Errorf("the secret %s may be typed only when the goal names it, and used for nothing else", secret)
			}
		}
	}
	return nil
}

func (p *pursuit) aimPlanned(ctx context.Context, planned adapters.Move, f *screen.Frame) (aim, error) {
	call := planned.Call
	if len(call.Targets()) == 0 {
		if slices.Contains(unseen, call.Name()) && p.eye.scene != nil {
			return aim{scene: p.eye.scene, frame: p.eye.scene.frame}, nil // a replay must start from the same frame
		}
		return p.glance(ctx, call)
	}
	known := map[string]sighting{}
	for name, spot := range planned.Spots {
		// A bare point cannot be asked about a second time.
		wordless := call.Prompt(name).Text == ""
		known[name] = sighting{frame: f, spot: spot, agreed: wordless}
		if wordless {
			s, err := p.eye.lookLit(ctx)
			if err != nil {
				return aim{}, err
			}
			if _, ok := p.eye.carry(known[name], s.frame); !ok {
				return aim{}, errors.New("the screen changed before it could be touched")
			}
		}
	}
	if p.call.Flag("deepLocate") {
		call = call.With("deepLocate", true)
	}
	return p.sight(ctx, call.With("context", p.contextFor(p.call)), known)
}

func (p *pursuit) outcome(m *move) string {
	switch {
	case m.value != nil:
		return "Its output: " + cut(p.Redact(fmt.Sprint(m.value)))
	case slices.Contains(unseen, m.call.Name()):
		return "Done."
	case m.changed:
		return "Done; the screen changed."
	}
	return "Done, but the screen did not change."
}
