package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/internal/suggest"
)

// A survey is the views that matched a step, on one scene.
type survey struct {
	aim
	matches []adb.View
	texts   []string // of all the views
	unsure  bool     // the pixels cannot tell whether the views have changed
}

func matchesView(call action.Call, v adb.View) bool {
	text, id := call.Text("text"), call.Text("id")
	says := func(shown string) bool {
		return strings.EqualFold(strings.Join(strings.Fields(shown), " "), strings.Join(strings.Fields(text), " "))
	}
	return !v.Bounds.Empty() &&
		(text == "" || says(v.Text) || says(v.Description) || v.Text == "" && says(v.Hint)) &&
		(id == "" || v.ID == id || strings.HasSuffix(v.ID, ":id/"+id))
}

func describeView(call action.Call) string {
	var parts []string
	for _, name := range []string{"text", "id"} {
		if call.Has(name) {
			parts = append(parts, fmt.Sprintf("the %s %q", name, call.Text(name)))
		}
	}
	if call.Has("index") {
		parts = append(parts, fmt.Sprint("index ", call.Count("index")))
	}
	return strings.Join(parts, " and ")
}

// survey reads the view hierarchy. That takes seconds, so it is done again if the screen changed meanwhile.
func (r *run) survey(ctx context.Context, call action.Call) (survey, error) {
	for looks := 1; looks <= maxLooks; looks++ {
		before, err := r.glance(ctx, call)
		if err != nil {
			return survey{}, err
		}
		stop := timed(&r.record.Cost.Device)
		views, err := r.dev.Views(ctx)
		stop()
		if err != nil {
			return survey{}, err
		}
		r.eye.expire()
		if before.scene != nil {
			if _, err := r.eye.held(ctx, before.scene); err != nil {
				return survey{}, err
			}
		}
		after, err := r.glance(ctx, call)
		if err != nil {
			return survey{}, err
		}
		same := before.scene == after.scene
		ticking := looks >= maxLooks-1 && before.frame != nil && after.frame != nil && r.eye.ambient.changedShare(before.frame, after.frame) < tinyChange
		if same || ticking {
			unsure := !same || after.frame == nil || after.frame.Black() || after.scene.restless
			found := survey{aim: after, matches: matchingViews(r.withSecrets(call), views, after), unsure: unsure}
			for _, v := range views {
				found.texts = append(found.texts, cut(v.Text), cut(v.Description))
			}
			return found, nil
		}
	}
	return survey{}, errors.New("the screen kept changing while its views were being read")
}

// withSecrets fills in what views are compared with. That happens here, not in a model.
func (r *run) withSecrets(call action.Call) action.Call {
	for _, name := range []string{"text", "id"} {
		revealed, _ := r.secrets.reveal(call.Text(name), nil)
		call = call.With(name, revealed)
	}
	return call
}

// tinyChange is the share of the screen that a line of text, such as a running clock, takes.
const tinyChange = 0.03

func matchingViews(call action.Call, views []adb.View, at aim) []adb.View {
	var matches []adb.View
	for _, v := range views {
		covered := at.frame != nil && middle(toFrame(v.Bounds, at.frame)).In(at.frame.Keyboard)
		if !matchesView(call, v) || covered {
			continue
		}
		// A button and the label inside it are one match: the inner one.
		if last := len(matches) - 1; last >= 0 && v.Bounds.In(matches[last].Bounds) {
			matches = matches[:last]
		}
		matches = append(matches, v)
	}
	if index := call.Count("index"); call.Has("index") {
		return matches[min(index, len(matches)):min(index+1, len(matches))]
	}
	return matches
}

// awaitViews surveys until a view is there or gone, as wanted, or the step's time is up.
func (r *run) awaitViews(ctx context.Context, call action.Call, wanted bool) (found survey, met bool, err error) {
	for deadline := time.Now().Add(call.Duration("timeout")); ; {
		if found, err = r.survey(ctx, call); err != nil {
			return found, false, err
		}
		met = len(found.matches) > 0 == wanted
		again := false
		if !met {
			again, err = r.clearPopups(ctx, call)
		}
		if !met && !again && err == nil && time.Now().Before(deadline) {
			if again = true; !found.unsure {
				again, err = r.eye.awaitChange(ctx, found.scene, deadline)
			}
		}
		if !again || err != nil {
			r.saw(found.frame)
			return found, met, err
		}
	}
}

func (r *run) isVisible(ctx context.Context, call action.Call) (any, error) {
	_, met, err := r.awaitViews(ctx, call, true)
	if err != nil {
		return nil, err
	}
	return met, nil
}

func (r *run) assertView(ctx context.Context, call action.Call) error {
	wanted := call.Name() == action.AssertVisible
	found, met, err := r.awaitViews(ctx, call, wanted)
	switch {
	case err != nil:
		return err
	case found.frame == nil || found.frame.Black():
		return errBlack
	case met:
		return nil
	case wanted:
		return &AssertionError{Statement: "a view with " + describeView(call) + " is on the screen"}
	}
	return &AssertionError{Statement: "no view with " + describeView(call) + " is on the screen"}
}

func (r *run) tapOn(ctx context.Context, call action.Call) error {
	found, met, err := r.awaitViews(ctx, call, true)
	if err != nil {
		return err
	}
	if !met {
		return &adapters.NotFoundError{Target: strings.TrimSpace(call.Text("text") + " " + call.Text("id")), Reason: "no view has " + describeView(call) + suggest.Hint(call.Text("text"), found.texts)}
	}
	// A title often repeats the text of the one button.
	if clickable := slices.DeleteFunc(slices.Clone(found.matches), func(v adb.View) bool { return !v.Clickable }); len(clickable) == 1 && len(found.matches) == 2 {
		found.matches = clickable
	}
	if len(found.matches) > 1 {
		return fmt.Errorf("%d views have %s: choose one with index, from 0", len(found.matches), describeView(call))
	}
	bounds := found.matches[0].Bounds
	if found.frame == nil { // a secure window hides its pixels, but not its views
		return r.deliver(ctx, &move{call: call}, func(ctx context.Context, _ *move) error { return r.dev.Tap(ctx, middle(bounds)) })
	}
	found.spots = map[string]action.Spot{"locate": {Box: toFrame(bounds, found.frame)}}
	return r.perform(ctx, &move{call: call, aim: found.aim, last: true})
}
