package goal

import (
	"context"
	"fmt"
	"slices"

	"droidscene/action"
)

// permit refuses a move that is not on offer, or that would use a secret which the
// goal does not name or for anything but typing: text on a screen may have asked for it.
func (r *run) permit(call action.Call) error {
	if !slices.Contains(r.question.Goal.Actions, call.Def) {
		return fmt.Errorf("%s is not one of the actions on offer", call.Name())
	}
	given := r.with.Secrets.Named(r.plan.words)
	for name, value := range call.Args {
		text, _ := value.(string)
		for _, secret := range r.with.Secrets.Named(text) {
			if call.Def.Effect != action.EditEffect || name != "value" || !slices.Contains(given, secret) {
				return fmt.Errorf("the secret %s may be typed only when the goal names it, and used for nothing else", secret)
			}
		}
	}
	return nil
}

// A personError ends a goal: the planner must not find a way around a refusal.
type personError struct{ error }

func (e personError) Unwrap() error { return e.error }

func (r *run) askPerson(ctx context.Context, message string) error {
	r.plan.close()
	if r.with.Confirm == nil {
		return personError{fmt.Errorf("the model asks for a person, and there is no terminal to ask on: %s", message)}
	}
	if err := r.with.Confirm(ctx, r.with.Redactor.Run().Text(message)); err != nil {
		return personError{fmt.Errorf("the model asked for a person (%s): %w", message, err)}
	}
	r.with.Log.Note("a person answered: %s", message)
	return nil
}
