package loop

import (
	"context"
	"fmt"

	"droidscene/action"
)

const maxPopups = 3 // in one step

// clearPopups runs the first pop-up rule whose condition holds, and reports whether there was one.
func (r *run) clearPopups(ctx context.Context, during action.Call) (bool, error) {
	if r.inPopup || r.cleared >= maxPopups || during.Has("popups") && !during.Flag("popups") {
		return false, nil
	}
	r.inPopup = true
	defer func() { r.inPopup = false }()
	for _, rule := range r.options.Popups {
		present, err := r.do(ctx, rule.When)
		if err != nil {
			return false, fmt.Errorf("pop-up rule %q: %w", rule.Name, err)
		}
		if present != true {
			continue
		}
		for _, call := range rule.Then {
			if _, err := r.do(ctx, call); err != nil {
				return false, fmt.Errorf("pop-up rule %q: %w", rule.Name, err)
			}
		}
		r.cleared++
		r.note("the pop-up rule %q was applied", rule.Name)
		return true, nil
	}
	return false, nil
}
