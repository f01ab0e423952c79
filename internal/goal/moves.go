package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/clip"
	"droidscene/internal/observe"
	"droidscene/internal/prefetch"
	"droidscene/internal/target"
	"droidscene/internal/watch"
)

// makeMove carries out one planned move.
func (r *run) makeMove(ctx context.Context, asked *prefetch.Call, planned adapters.Move) error {
	if planned.Confirm != "" {
		if err := r.askPerson(ctx, planned.Confirm); err != nil || planned.Call.Def == nil {
			r.progress.Feedback = "A person has done what you asked."
			return err
		}
	}
	call := planned.Call
	if err := r.permit(call); err != nil {
		return err
	}
	at, err := r.locate(ctx, asked, planned)
	if err == nil {
		err = r.stuck.admit(call, at, r.with.Observer.Watcher)
	}
	if err != nil {
		return err
	}
	if call.Def.Effect == action.NoEffect {
		r.with.Observer.Watcher.Advance(time.Now()) // a planner's pause is on top of its thinking
	}
	r.plan.reach(at.State)
	memo, never := r.with.Finder.Record(call, at, r.plan.earlier())
	memo.Args, memo.Log, memo.Memory = call.PlainArgs(), r.with.Redactor.Run().Text(asked.Decision.Log), r.with.Redactor.Run().Text(asked.Decision.Memory)
	value, err := r.perform(ctx, Move{Call: call, At: at, Thought: asked.Decision.Thought, Why: r.miss, Memo: &memo})
	if err != nil {
		return err
	}
	if never = cmp.Or(never, r.plan.refuses(call, r.with.Redactor)); never != nil {
		r.with.Memory.NeverStored(never)
		r.plan.close()
	}
	r.plan.add(call, memo, at.State)
	if call.Def.Effect == action.NoEffect { // asking again while a spinner turns would only get another pause
		if _, err := r.with.Observer.Watcher.Await(ctx, watch.Need{Purpose: watch.ToJudge}); err != nil {
			return err
		}
	}
	r.progress.Feedback = strings.TrimSpace(r.progress.Feedback + " " + r.stuck.assess(call, memo.Changed || value != nil, r.with.Observer.Watcher))
	return nil
}

// perform carries out a move, planned or replayed, and notes its outcome for the planner.
func (r *run) perform(ctx context.Context, m Move) (any, error) {
	value, err := r.with.Perform(ctx, m)
	effect := m.Call.Def.Effect
	r.moves++
	r.mayBeDone = effect == action.ExactEffect || r.moves == 1 && effect != action.NoEffect && !severalParts.MatchString(r.question.Goal.Prompt.Text)
	switch {
	case value != nil:
		r.progress.Feedback = "Its output: " + r.excerpt(value)
	case effect == action.NoEffect || m.Call.Def.Blind || r.with.Observer.Watcher.Effect() == watch.Unknown:
		r.progress.Feedback = "Your last action ran."
	case m.Memo.Changed:
		r.progress.Feedback = "Your last action ran; the screen changed."
	default:
		r.progress.Feedback = "Your last action ran, but the screen did not change."
	}
	return value, err
}

// locate finds a planned move's targets on the present screen.
func (r *run) locate(ctx context.Context, asked *prefetch.Call, planned adapters.Move) (target.Located, error) {
	call, w := planned.Call.With("context", r.question.Context), r.with.Observer.Watcher
	if r.question.Goal.DeepLocate {
		call = call.With("deepLocate", true)
	}
	search := target.Search{Call: call, Names: call.Targets(), Known: map[string]target.Answer{}, Deadline: w.RetryEnds()}
	for name, spot := range planned.Spots {
		search.Known[name] = target.Answer{Raw: asked.Picture.Raw, Spot: spot, Edited: asked.Edited}
		if call.Prompt(name).Text == "" { // a bare point cannot be asked about a second time
			search.Source = func(context.Context, action.Call, []string, observe.Picture) (map[string]target.Answer, error) {
				return nil, errors.New("the screen changed before it could be touched")
			}
		}
	}
	return r.with.Finder.Find(ctx, search)
}

func (r *run) excerpt(value any) string {
	return clip.Bytes(r.with.Redactor.Text(fmt.Sprint(value)), longestFeedback)
}
