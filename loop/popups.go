package loop

import (
	"context"
	"fmt"

	"droidscene/action"
	"droidscene/internal/steplog"
)

const maxPopups = 3 // in one step

// popupRules runs a scenario's rules for what covers the app only sometimes.
type popupRules struct {
	rules   []Popup
	run     func(context.Context, action.Call) (any, error)
	log     *steplog.Log
	cleared int // in this step
}

func (p *popupRules) reset() { p.cleared = 0 }

// clear runs the first rule whose condition holds, and reports whether there was one.
func (p *popupRules) clear(ctx context.Context, during action.Call) (bool, error) {
	if p.log.InPopupRule || p.cleared >= maxPopups || during.Has("popups") && !during.Flag("popups") {
		return false, nil
	}
	p.log.InPopupRule = true
	defer func() { p.log.InPopupRule = false }()
	for _, rule := range p.rules {
		present, err := p.run(ctx, rule.When)
		if err != nil {
			return false, fmt.Errorf("pop-up rule %q: %w", rule.Name, err)
		}
		if present != true {
			continue
		}
		for _, call := range rule.Then {
			if _, err := p.run(ctx, call); err != nil {
				return false, fmt.Errorf("pop-up rule %q: %w", rule.Name, err)
			}
		}
		p.cleared++
		p.log.Note("the pop-up rule %q was applied", rule.Name)
		return true, nil
	}
	return false, nil
}
