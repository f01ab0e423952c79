package goal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/internal/match"
	"droidscene/internal/prefetch"
	"droidscene/internal/target"
	"droidscene/internal/watch"
	"droidscene/replay"
)

// replay follows a recorded plan for as long as each screen is as remembered, and reports whether it got to the end.
func (r *run) replay(ctx context.Context) (done bool, err error) {
	memory := r.with.Memory
	p, err := r.with.Observer.LookLit(ctx, watch.Need{Purpose: watch.ToLook})
	if err != nil {
		return false, err
	}
	entries := memory.Lookup(r.call, p.Shown)
	if r.plan.entries, r.plan.from, r.miss = entries, entries.Next(), entries.Why; len(entries.All) == 0 {
		return false, nil
	}
	at, i, miss, err := r.with.Finder.Recall(ctx, target.Starts(entries.All), entries.Next() != nil)
	if miss == nil && err == nil && len(entries.All[i].Moves) == 0 {
		var same bool
		if same, err = r.holdsToTheEnd(ctx, at.Picture); err == nil && !same {
			at, i, miss, err = r.with.Finder.Recall(ctx, target.Starts(entries.All), false)
		}
	}
	if r.miss = miss; miss != nil || err != nil {
		if next := entries.Next(); next != nil {
			memory.Spend(next)
		}
		return false, err
	}
	entry := entries.All[i]
	memory.Spend(entry)
	r.plan.from = entry
	for n := range entry.Moves {
		if r.miss, err = r.repeat(ctx, at); r.miss != nil || err != nil {
			return false, err
		}
		if miss = memory.Blocked(); miss == nil {
			at, _, miss, err = r.with.Finder.Recall(ctx, []target.Candidate{target.Stage(entry, n+1)}, true)
		}
		if n+1 == len(entry.Moves) && entry.Frame.IsZero() {
			miss = errors.New("the rest of the plan is never stored")
		}
		if r.miss = miss; miss != nil || err != nil {
			r.mayBeDone = n+1 == len(entry.Moves) && !entry.Frame.IsZero()
			return false, err
		}
	}
	r.with.Log.Saw(at.Shown)
	r.with.Log.Hit()
	r.with.Log.Step.Thought = entry.Thought
	learnt := *entry
	learnt.Moves = r.plan.moves
	memory.Keep(entry, &learnt)
	return true, nil
}

// repeat performs a recorded move, unless there is a reason why it is no longer possible.
func (r *run) repeat(ctx context.Context, at target.Located) (miss, err error) {
	memo := *at.Recorded
	call, err := r.restore(&memo)
	if err != nil {
		return fmt.Errorf("the recorded plan cannot be used: %w", err), nil
	}
	if !r.plan.gives(call) {
		return errOwnValue, nil
	}
	if _, err := r.perform(ctx, Move{Call: call, At: at, Thought: memo.Log, Memo: &memo}); err != nil {
		return nil, err
	}
	r.with.Log.Hit()
	r.plan.moves = append(r.plan.moves, memo)
	r.progress.Replayed = append(r.progress.Replayed, strings.TrimSpace(call.String()+": "+memo.Log))
	if memo.Memory != "" && !slices.Contains(r.progress.Memory, memo.Memory) {
		r.progress.Memory = append(r.progress.Memory, memo.Memory)
	}
	return nil, nil
}

// restore checks a recorded move as it would a planner's: a cache file can be edited.
func (r *run) restore(recorded *replay.Move) (action.Call, error) {
	args := action.Args{}
	for name, value := range recorded.Args {
		if _, isTarget := recorded.Targets[name]; isTarget {
			text, _ := value.(string)
			value = action.Prompt{Text: text}
		}
		args[name] = value
	}
	call, err := r.question.Goal.Actions.Bind(recorded.Name, args)
	if err == nil && len(call.Targets()) != len(recorded.Targets) {
		err = errors.New("a target is missing")
	}
	if err != nil {
		return call, err
	}
	return call, r.permit(call)
}

// remember stores the plan of a goal that the model has said is met. If an
// earlier run ended the same plan in the same way, what differs between their last frames is live.
func (r *run) remember(ctx context.Context, asked *prefetch.Call, words string) (err error) {
	p, w, plan := asked.Picture, r.with.Observer.Watcher, &r.plan
	if !plan.entries.Stores() {
		return nil
	}
	if len(asked.Decision.Moves) > 0 { // it said so together with its last move
		if p, err = r.with.Observer.Look(ctx, watch.Need{Purpose: watch.ToLook}); err != nil {
			return err
		}
	}
	plan.reach(p.State)
	entry := replay.Entry{Moves: plan.moves}
	if plan.closed || p.State.Dark() {
		if len(entry.Moves) > 0 {
			r.keep(entry)
		}
		return nil
	}
	entry.Frame, entry.Wait, entry.Thought = match.FingerprintOf(p.Shown), w.Delay(p.State.First), r.with.Redactor.Run().Text(words)
	if from := plan.from; from != nil && len(from.Moves) == len(entry.Moves) {
		if changes, err := from.Frame.Changes(p.Shown); err == nil {
			// A plan with no action needs the same frame, so it follows a page that has changed for good.
			if entry.Live = from.Live.Union(changes); len(entry.Moves) > 0 || from.Frame.Within(p.Shown, from.Live) == nil {
				entry.Frame, entry.Wait, entry.Thought = from.Frame, from.Wait, from.Thought
			}
		}
	}
	r.keep(entry)
	return nil
}

func (r *run) keep(entry replay.Entry) {
	if from := r.plan.from; from != nil {
		entry.Scope = from.Scope
		r.with.Memory.Keep(from, &entry)
	} else {
		r.with.Memory.Record(r.plan.entries, &entry)
	}
}
