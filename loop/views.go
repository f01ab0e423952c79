package loop

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/ground"
	"droidscene/internal/gesture"
	"droidscene/internal/label"
	"droidscene/internal/observe"
	"droidscene/internal/secret"
	"droidscene/internal/steplog"
	"droidscene/internal/suggest"
	"droidscene/internal/target"
	"droidscene/internal/verdict"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// viewSteps runs the steps that read Android's view hierarchy. That takes the
// model's place as the source of answers, so they are timed and replayed by the same rules.
type viewSteps struct {
	dev      screenDevice
	commands *commands
	actor    *actor
	checker  *checker
	observer observe.Observer
	secrets  *secret.Values
	log      *steplog.Log

	lastRead *screen.Frame // the frame whose views are kept, since reading them takes seconds
	kept     []adb.View
}

// read returns the views of a picture, or observe.ErrScreenChanged if the screen is or becomes another.
func (v *viewSteps) read(ctx context.Context, p observe.Picture) ([]adb.View, error) {
	w := v.observer.Watcher
	if p.Raw == v.lastRead {
		return v.kept, nil
	}
	changed := func() bool {
		return slices.ContainsFunc(append(slices.Clone(w.History()), w.Current()), func(s *watch.State) bool {
			return !s.First.Before(p.State.First) && (s.Frame == nil || w.ChangedShare(p.Raw, s.Frame) > 0)
		})
	}
	if p.State != w.Current() && changed() {
		return nil, observe.ErrScreenChanged
	}
	defer steplog.Time(&v.log.Step.Cost.Device)()
	var views []adb.View
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		views, err = v.dev.Views(ctx)
	}()
	watchErr := w.During(ctx, done, time.Time{}, nil)
	<-done
	if ended := time.Now(); watchErr == nil {
		watchErr = w.Wait(ctx, func() bool { return !w.Current().Last.Before(ended) }, ended)
	}
	switch {
	case watchErr != nil:
		return nil, watchErr
	case changed():
		return nil, observe.ErrScreenChanged
	case err == nil:
		v.lastRead, v.kept = p.Raw, views
	}
	return views, err
}

// choose returns the views that a step names. Secrets are compared here, not in a model. f may be nil.
func (v *viewSteps) choose(call action.Call, views []adb.View, f *screen.Frame) (matches []adb.View) {
	text, _ := v.secrets.Reveal(call.Text("text"), nil)
	id, _ := v.secrets.Reveal(call.Text("id"), nil)
	says := func(shown string) bool { return label.Fold(shown) == label.Fold(text) }
	for _, view := range views {
		named := (text == "" || says(view.Text) || says(view.Description) || view.Text == "" && says(view.Hint)) &&
			(id == "" || view.ID == id || strings.HasSuffix(view.ID, ":id/"+id))
		if !named || view.Bounds.Empty() || f != nil && gesture.Middle(toFrame(view.Bounds, f)).In(f.Keyboard) {
			continue
		}
		// A button and the label inside it are one match: the inner one.
		if last := len(matches) - 1; last >= 0 && view.Bounds.In(matches[last].Bounds) {
			matches = matches[:last]
		}
		matches = append(matches, view)
	}
	if index := call.Count("index"); call.Has("index") {
		return matches[min(index, len(matches)):min(index+1, len(matches))]
	}
	return matches
}

// chooseOne is choose for a step that needs exactly one view.
func (v *viewSteps) chooseOne(call action.Call, views []adb.View, f *screen.Frame) (adb.View, error) {
	matches := v.choose(call, views, f)
	// A title often repeats the text of the one button.
	if clickable := slices.DeleteFunc(slices.Clone(matches), func(v adb.View) bool { return !v.Clickable }); len(clickable) == 1 && len(matches) == 2 {
		matches = clickable
	}
	if len(matches) > 1 {
		return adb.View{}, fmt.Errorf("%d views have %s: choose one with index, from 0", len(matches), describeView(call))
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	var texts []string
	for _, view := range views {
		texts = append(texts, cut(view.Text), cut(view.Description))
	}
	return adb.View{}, &adapters.NotFoundError{
		Target: strings.TrimSpace(call.Text("text") + " " + call.Text("id")), Reason: "no view has " + describeView(call) + suggest.Hint(call.Text("text"), texts),
	}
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

// toFrame maps a view's bounds to frame pixels.
func toFrame(bounds image.Rectangle, f *screen.Frame) image.Rectangle {
	return image.Rectangle{Min: ground.ToDevice(bounds.Min, f.Input, f.Size), Max: ground.ToDevice(bounds.Max, f.Input, f.Size)}
}

// deadline is until when a step's view may take to come or go.
func (v *viewSteps) deadline(call action.Call) time.Time {
	return v.observer.Watcher.From().Add(call.Duration("timeout"))
}

// holds judges whether a view is there, or with wanted false, that it is not.
func (v *viewSteps) holds(ctx context.Context, call action.Call, wanted bool, rule verdict.Rule) (bool, error) {
	rule.Certain = true
	rule.Source = func(ctx context.Context, call action.Call, p observe.Picture, _ []observe.Picture, _ bool) (adapters.Answer, error) {
		views, err := v.read(ctx, p)
		matches := v.choose(call, views, p.Raw)
		answer := adapters.Answer{Value: len(matches) > 0 == wanted, Evidence: action.ByApp, Anchors: action.Anchors{Given: true, All: true}}
		if len(matches) > 0 && !call.Has("index") {
			answer.Anchors = action.Anchors{Given: true, Boxes: []image.Rectangle{toFrame(matches[0].Bounds, p.Raw)}}
		}
		return answer, err
	}
	answer, err := v.checker.ask(ctx, call, rule)
	return answer.Value == true, err
}

func (v *viewSteps) assertVisible(ctx context.Context, call action.Call) (any, error) {
	met, err := v.holds(ctx, call, true, v.checker.until(call, v.deadline(call)))
	if err == nil && !met {
		err = &AssertionError{Statement: "a view with " + describeView(call) + " is on the screen"}
	}
	return nil, err
}

func (v *viewSteps) assertNotVisible(ctx context.Context, call action.Call) (any, error) {
	met, err := v.holds(ctx, call, false, v.checker.until(call, v.deadline(call)))
	if err == nil && !met {
		err = &AssertionError{Statement: "no view with " + describeView(call) + " is on the screen"}
	}
	return nil, err
}

func (v *viewSteps) isVisible(ctx context.Context, call action.Call) (any, error) {
	if dark, err := v.isDark(ctx); dark || err != nil {
		views, err := v.readUnseen(ctx, call, err)
		return len(v.choose(call, views, nil)) > 0, err
	}
	rule := verdict.Rule{Kind: verdict.Query, Interval: v.checker.patience.Reaction, Popups: true}
	if call.Duration("timeout") > 0 {
		rule.Deadline = v.deadline(call)
	}
	return v.holds(ctx, call, true, rule)
}

func (v *viewSteps) tapOn(ctx context.Context, call action.Call) (any, error) {
	if dark, err := v.isDark(ctx); dark || err != nil {
		views, err := v.readUnseen(ctx, call, err)
		if err != nil {
			return nil, err
		}
		view, err := v.chooseOne(call, views, nil)
		if err != nil {
			return nil, err
		}
		tap := func(ctx context.Context, _ *move) error { return v.commands.dev.Tap(ctx, gesture.Middle(view.Bounds)) }
		return nil, v.actor.perform(ctx, &move{call: call}, v.actor.sending(tap))
	}
	search := target.Search{Call: call, Names: []string{"locate"}, Deadline: v.deadline(call)}
	search.Source = func(ctx context.Context, call action.Call, _ []string, p observe.Picture) (map[string]target.Sighting, error) {
		views, err := v.read(ctx, p)
		if err != nil {
			return nil, err
		}
		view, err := v.chooseOne(call, views, p.Raw)
		if err != nil {
			return nil, err
		}
		spot := action.Spot{Box: toFrame(view.Bounds, p.Raw), Evidence: action.ByLabel, Anchors: action.Anchors{Given: true}}
		if call.Has("index") {
			spot.Evidence = action.ByPosition
		}
		return map[string]target.Sighting{"locate": {Raw: p.Raw, Spot: spot}}, nil
	}
	return v.actor.act(ctx, search, v.actor.tapping(v.commands.tap))
}

// isDark reports whether the screen hides its pixels. A secure window still shows its views.
func (v *viewSteps) isDark(ctx context.Context) (bool, error) {
	s, err := v.observer.Watcher.Await(ctx, watch.Need{Purpose: watch.ToLook})
	return err == nil && s.Dark(), err
}

// readUnseen reads the views of a dark screen, until the step's view is there or its time is up.
func (v *viewSteps) readUnseen(ctx context.Context, call action.Call, err error) (views []adb.View, _ error) {
	for deadline := v.deadline(call); err == nil; {
		last := time.Now().After(deadline)
		if views, err = v.dev.Views(ctx); last || len(v.choose(call, views, nil)) > 0 {
			break
		}
	}
	return views, err
}
