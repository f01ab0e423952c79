package target

import (
	"context"

	"droidscene/action"
	"droidscene/internal/observe"
)

// LookOnce asks for a search's targets on one picture, and waits for nothing.
// It gives a *adapters.NotFoundError if one is missing, and observe.ErrScreenChanged if the screen has moved on.
func (f Finder) LookOnce(ctx context.Context, search Search, p observe.Picture) (map[string]Sighting, error) {
	if search.Source == nil {
		search.Source = func(ctx context.Context, call action.Call, names []string, on observe.Picture) (map[string]Sighting, error) {
			return f.askModel(ctx, call, names, on, false)
		}
	}
	seen, err := search.Source(ctx, search.Call, search.Names, p)
	if err == nil && len(seen) < len(search.Names) {
		err = observe.ErrScreenChanged
	}
	return seen, err
}
