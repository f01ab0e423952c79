package loop

import (
	"context"
	"encoding/json"
	"slices"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/screen"
)

// judgeMoments looks for a moment since the last action at which a statement
// was true. A toast may be gone long before a model has answered.
func (r *run) judgeMoments(ctx context.Context, call action.Call) (adapters.Answer, error) {
	if _, err := r.eye.look(ctx); err != nil {
		return adapters.Answer{}, err
	}
	var last reading
	for judged := 0; last.Value != true; judged++ {
		for judged == len(r.eye.moments) {
			s, err := r.eye.lookLit(ctx)
			if err != nil {
				return adapters.Answer{}, err
			}
			if judged == 0 && len(r.eye.moments) == 0 {
				r.eye.moments = append(r.eye.moments, s.frame)
			}
			if judged < len(r.eye.moments) {
				break
			}
			if changed, err := r.eye.awaitChange(ctx, s, r.eye.acted.Add(r.options.Patience.Settle)); err != nil || !changed || judged == maxMoments {
				r.conclude(last)
				return last.Answer, err
			}
		}
		var err error
		if last, err = r.readMoment(ctx, call, judged); err != nil {
			return adapters.Answer{}, err
		}
	}
	r.conclude(last)
	return last.Answer, nil
}

func (r *run) readMoment(ctx context.Context, call action.Call, nth int) (read reading, err error) {
	f := r.eye.moments[nth]
	read = reading{scene: &scene{first: f.Taken}, frame: f, key: r.keyOf(call, f)}
	entries, _ := r.memory.entries(read.key)
	for _, entry := range entries {
		if i := slices.IndexFunc(r.eye.moments, func(f *screen.Frame) bool { return entry.Frame.Check(f) == nil }); i >= 0 && json.Unmarshal(entry.Value, &read.Value) == nil {
			read.frame, read.Thought, read.recalled = r.eye.moments[i], entry.Thought, entry
			return read, nil
		}
	}
	if f.Black() {
		return read, errBlack
	}
	r.miss(missReason(read.key, len(entries)).Error())
	read.Answer, err = r.query(ctx, call, f)
	return read, err
}
