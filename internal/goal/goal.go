// Package goal reaches the goal of an ai step: it replays what it can of a
// recorded plan, and the planner goes on from there.
package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/clock"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/reuse"
	"droidscene/internal/secret"
	"droidscene/internal/steplog"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/replay"
)

const (
	maxFailedMoves = 5
	// maxDiscards bounds how often in a row a decision is thrown away because the screen has moved on.
	maxDiscards = 3
	// longestFeedback bounds, in bytes, what the planner is told of an error or an output.
	longestFeedback = 500
)

// A Move is one action of a plan, ready to be carried out.
type Move struct {
	Call    action.Call
	At      target.Located
	Thought string
	Why     error        // it was not replayed
	Memo    *replay.Move // for the cache; Perform adds what the action did
}

// A Runner has no state of its own.
type Runner struct {
	Observer observe.Observer
	Finder   target.Finder
	Calls    *prefetch.Prefetcher
	Memory   *reuse.Memory
	Log      *steplog.Log
	Secrets  *secret.Values
	Redactor *secret.Redactor
	Limit    int // of rounds after the first

	// Perform carries a move out and waits for its effect.
	Perform     func(context.Context, Move) (value any, err error)
	ClearPopups func(context.Context, action.Call) (bool, error)
	Confirm     func(ctx context.Context, message string) error // may be nil
	// Recoverable reports whether the planner may be told of an error and try something else.
	Recoverable func(error) bool
}

// A run is one goal in progress.
type run struct {
	with     Runner
	call     action.Call
	question prefetch.Question
	planning adapters.Planning
	progress adapters.Progress
	plan     planRecorder
	stuck    stuckDetector
	miss     error // why the cache had no more to give

	moves, failures int
	mayBeDone       bool // the next round is probably the closing one
}

// Reach runs an ai step, and returns the model's closing words.
func (with Runner) Reach(ctx context.Context, call action.Call) (string, error) {
	r := &run{with: with, call: call, question: with.Calls.Questions(call)[0]}
	r.plan.words, r.mayBeDone = r.question.Goal.Prompt.Text+"\n"+r.question.Context, r.question.Conditional()
	done, err := r.replay(ctx)
	if err == nil && !done {
		err = r.planRest(ctx)
	}
	return with.Log.Step.Thought, err
}

// planRest asks the planner, round after round.
func (r *run) planRest(ctx context.Context) error {
	if !r.with.Memory.Only {
		if _, err := r.with.ClearPopups(ctx, r.call); err != nil {
			return err
		}
	}
	for round, discards := 0, 0; round <= r.with.Limit; round++ {
		asked, overtaken, err := r.decide(ctx, discards < maxDiscards)
		if err != nil {
			return err
		}
		if overtaken {
			round, discards = round-1, discards+1
			continue
		}
		discards, r.progress, r.mayBeDone = 0, adapters.Progress{}, false
		if done, err := r.follow(ctx, asked); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("the goal was not reached in %d rounds of planning: split it into smaller steps, or raise replanningCycleLimit", r.with.Limit+1)
}

// decide gets the planner's decision about the present screen. If it may, it discards one that the screen has overtaken.
func (r *run) decide(ctx context.Context, mayDiscard bool) (asked *prefetch.Call, overtaken bool, err error) {
	model := r.with.Calls
	p, err := r.with.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToDecide})
	if err == nil {
		r.with.Log.Saw(p.Shown)
		err = r.with.Memory.Miss(r.call, r.miss)
	}
	if err != nil {
		return nil, false, err
	}
	if r.planning == nil && r.moves == 0 {
		asked = model.Take(r.question, p)
	}
	if asked == nil {
		asked = model.Plan(ctx, p, r.question, r.planning, r.progress)
	}
	if r.mayBeDone {
		model.Ahead(ctx, p, nil)
	}
	if answered, err := model.Await(ctx, asked, nil); !answered {
		return nil, false, err
	}
	if asked.Err != nil {
		return nil, false, model.Use(asked)
	}
	if r.planning = asked.Planning; !asked.Decision.Done && r.mayBeDone {
		model.DropExcept(nil)
	}
	if overtaken, err = r.overtaken(ctx, asked, p, mayDiscard); overtaken {
		r.planning.Discard()
		model.Drop(asked)
		return nil, true, err
	}
	return asked, false, cmp.Or(model.Use(asked), err)
}

// overtaken reports whether the screen has moved on too far for a decision to be followed. p was showing when the round began.
func (r *run) overtaken(ctx context.Context, asked *prefetch.Call, p observe.Picture, mayDiscard bool) (bool, error) {
	decision, then, w := asked.Decision, asked.Picture, r.with.Observer.Watcher
	if len(decision.Moves) == 0 {
		if !decision.Done || r.moves > 0 && !decision.Failed {
			return false, nil
		}
		same, err := r.holdsToTheEnd(ctx, then)
		return !same && mayDiscard, err
	}
	first := decision.Moves[0]
	// An early answer that the model may have read off the screen needs that screen.
	if !match.Same(then.Raw, p.Raw) && (len(first.Spots) == 0 || decision.Memory != "" || !r.plan.gives(first.Call)) {
		return true, nil
	}
	now, err := r.with.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToAct, Target: target.Located{Spots: first.Spots}.Box()})
	if err != nil {
		return false, err
	}
	// A target that is lost on the same page is located again, which costs no more than a round.
	otherPage := now.Raw.Activity != then.Raw.Activity || now.Raw.Window != then.Raw.Window
	if otherPage && !mayDiscard {
		return false, errors.New("the screen kept changing while the model was planning, so nothing was touched")
	}
	lost := false
	for name, spot := range first.Spots {
		_, holds := r.with.Finder.Follow(target.Answer{Raw: then.Raw, Spot: spot, Edited: asked.Edited}, now.Raw)
		lost = lost || !holds && (first.Call.Prompt(name).Text == "" || w.ChangedShare(then.Raw, now.Raw) > 0)
	}
	return mayDiscard && (otherPage || lost || w.ChangedShare(then.Raw, now.Raw) >= watch.SmallChange), nil
}

// holdsToTheEnd reports whether a picture is the screen
// when the watch time ends. "There is nothing to do" and "it cannot be done" are verdicts of absence, so for them it has to be.
func (r *run) holdsToTheEnd(ctx context.Context, p observe.Picture) (bool, error) {
	w, final := r.with.Observer.Watcher, -1
	err := w.Wait(ctx, func() bool {
		final = slices.IndexFunc(w.History(), func(s *watch.State) bool {
			return !s.First.Before(p.State.First) && w.Allows(s, watch.Need{Purpose: watch.ToJudge})
		})
		return final >= 0
	}, w.WatchEnds())
	if err != nil {
		return false, err
	}
	s := w.History()[final]
	takenLate := s == p.State && !p.Seen.Before(clock.Latest(w.WatchEnds(), w.From()))
	same := takenLate || !s.Dark() && match.Same(p.Raw, s.Frame)
	if same {
		w.Advance(clock.Latest(s.First, w.WatchEnds()))
	}
	return same, nil
}

// follow carries out a decision, and reports whether the goal is met. A move that fails is reported to the model, and ends the round.
func (r *run) follow(ctx context.Context, asked *prefetch.Call) (done bool, err error) {
	decision := asked.Decision
	for _, planned := range decision.Moves {
		if err = r.makeMove(ctx, asked, planned); err == nil {
			continue
		}
		_, person := errors.AsType[personError](err)
		if r.failures++; person || r.failures > maxFailedMoves || ctx.Err() != nil || errors.Is(err, ErrStuck) || !r.with.Recoverable(err) {
			return false, err
		}
		r.plan.close()
		r.progress.Feedback = "The last action failed: " + r.excerpt(err)
		return false, nil
	}
	words := cmp.Or(decision.Message, decision.Thought)
	switch {
	case !decision.Done:
		return false, nil
	case decision.Failed:
		if cleared, err := r.with.ClearPopups(ctx, r.call); !cleared || err != nil {
			return false, cmp.Or(err, errors.New(strings.TrimSuffix("the model gave up: "+words, ": ")))
		}
		r.progress.Feedback = "A pop-up was in the way. It has been closed: go on."
		return false, nil
	}
	r.with.Log.Step.Thought = words
	r.with.Log.Note("the model says that the goal is met; only an assertion can confirm it")
	return true, r.remember(ctx, asked, words)
}
