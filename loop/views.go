package loop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/ground"
	"droidscene/internal/gesture"
	"droidscene/internal/observe"
	"droidscene/internal/secret"
	"droidscene/internal/secret/mask"
	"droidscene/internal/selector"
	"droidscene/internal/steplog"
	"droidscene/internal/target"
	"droidscene/internal/verdict"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// viewSteps runs the steps that read Android's view hierarchy. That takes the
// model's place as the source of answers, so they are timed and replayed by the same rules.
type viewSteps struct {
	reader   viewReader
	commands *commands
	actor    *actor
	checker  *checker
	observer observe.Observer
	secrets  *secret.Values
	masks    *mask.Masks
	log      *steplog.Log
}

// A viewStep is one call of such a step.
type viewStep struct {
	*viewSteps
	call     action.Call
	selector *selector.Selector
}

// handle makes a step's handler.
func (v *viewSteps) handle(run func(viewStep, context.Context) (any, error)) handler {
	return handler{run: func(ctx context.Context, call action.Call) (any, error) {
		chosen, err := selector.New(call, v.secrets)
		if err != nil {
			return nil, err
		}
		return run(viewStep{v, call, chosen}, ctx)
	}}
}

// toFrame maps a view's bounds to frame pixels.
func toFrame(bounds image.Rectangle, f *screen.Frame) image.Rectangle {
	return image.Rectangle{Min: ground.ToDevice(bounds.Min, f.Input, f.Size), Max: ground.ToDevice(bounds.Max, f.Input, f.Size)}
}

// find returns the step's views, or a *adapters.NotFoundError. f may be nil.
func (s viewStep) find(views []adb.View, f *screen.Frame) ([]selector.Match, error) {
	covered := func(p image.Point) bool { return f != nil && ground.ToDevice(p, f.Input, f.Size).In(f.Keyboard) }
	if matches := s.selector.Find(selector.NewHierarchy(views, covered)); len(matches) > 0 {
		return matches, nil
	}
	return nil, s.notFound("no view has " + s.selector.String() + s.selector.Hint(selector.NewHierarchy(s.masks.Views(f, views), covered)))
}

func (s viewStep) notFound(reason string) error {
	var names []string
	for _, p := range action.ViewNames {
		names = append(names, s.call.Text(p.Name))
	}
	name := strings.Join(strings.Fields(strings.Join(names, " ")), " ")
	if name == "" {
		name = "the view"
	}
	return &adapters.NotFoundError{Target: name, Reason: reason}
}

func (s viewStep) findOn(ctx context.Context, p observe.Picture) ([]selector.Match, error) {
	views, err := s.reader.read(ctx, p)
	if errors.Is(err, adb.ErrNoViews) {
		err = cmp.Or(s.reader.awaitStill(ctx, p, s.isOutOfTime, s.deadline()), err)
	}
	if err != nil {
		return nil, err
	}
	return s.find(views, p.Raw)
}

// forModel puts the step to the model as a call of another, if err says that the hierarchy cannot be read and a picture will do.
func (s viewStep) forModel(err error, step string, inWords func(*selector.Selector) string) (action.Call, bool) {
	words := inWords(s.selector)
	if !errors.Is(err, adb.ErrNoViews) || words == "" || s.actor.calls.Models == nil || len(s.secrets.Named(words)) > 0 {
		return action.Call{}, false
	}
	s.log.Note("the view hierarchy could not be read, so the model looked for %s", s.selector)
	call, err := action.New(step, action.Args{"prompt": words})
	return call, err == nil
}

// deadline is until when the step's view may take to come or go.
func (s viewStep) deadline() time.Time {
	return s.observer.Watcher.From().Add(s.call.Duration("timeout"))
}

// isOutOfTime reports whether the step can wait no longer for motion to stop.
// Unless it has a timeout of its own, motion that the last action began gets all its time.
func (s viewStep) isOutOfTime() bool {
	if s.log.InPopupRule && s.call.Name() == action.IsVisible { // it is about the present screen
		return true
	}
	w := s.observer.Watcher
	isStrict := s.call.Has("timeout") && s.call.Def.Asserts
	return !time.Now().Before(s.deadline()) && (isStrict || w.Allows(w.Current(), watch.Need{Purpose: watch.ToJudge}))
}

// presence says whether the view is in a picture. If not, the answer's thought says why.
func (s viewStep) presence(ctx context.Context, p observe.Picture) (adapters.Answer, error) {
	matches, err := s.findOn(ctx, p)
	answer := adapters.Answer{Value: err == nil, Evidence: action.ByApp, Anchors: action.Anchors{Given: true, All: true}}
	if missing, ok := errors.AsType[*adapters.NotFoundError](err); ok {
		answer.Thought, err = missing.Reason, nil
	} else if question, ok := s.forModel(err, action.Assert, (*selector.Selector).AsStatement); ok {
		if answer, err = s.actor.calls.Query(ctx, question, p, nil, false); s.call.Def.Asserts {
			answer.Evidence = "" // a model can misread, so its verdict is not stored as certain
		}
	} else if err == nil && s.selector.IsByName() {
		answer.Anchors = action.Anchors{Given: true, Boxes: []image.Rectangle{toFrame(matches[0].Bounds, p.Raw)}}
	}
	return answer, err
}

// judge has the step judged with answers from source.
func (s viewStep) judge(ctx context.Context, rule verdict.Rule, source func(context.Context, observe.Picture) (adapters.Answer, error)) (adapters.Answer, error) {
	rule.Certain = true
	rule.Source = func(ctx context.Context, _ action.Call, p observe.Picture, _ []observe.Picture, _ bool) (adapters.Answer, error) {
		return source(ctx, p)
	}
	return s.checker.ask(ctx, s.call, rule)
}

// scrollTo scrolls until the view is on the screen, if the step asks for that.
func (s viewStep) scrollTo(ctx context.Context) error {
	if !s.call.Has("scroll") {
		return nil
	}
	search := scrollSearch{act: s.actor, call: s.call, deadline: s.deadline()}
	search.remembered = func(p observe.Picture) bool {
		answer, entry, _ := s.actor.memory.Lookup(s.call, p.Shown).Answer(p.Shown, false)
		return entry != nil && answer.Value != false
	}
	search.find = func(ctx context.Context, p observe.Picture) (bool, error) {
		answer, err := s.presence(ctx, p)
		if err == nil && answer.Value != true {
			err = s.notFound(answer.Thought)
		}
		return s.selector.IsByName(), err
	}
	return search.run(ctx)
}

func (s viewStep) assertVisible(ctx context.Context) (any, error) {
	statement := "a view with " + s.selector.String() + " is on the screen"
	err := s.scrollTo(ctx)
	if missing, ok := errors.AsType[*adapters.NotFoundError](err); ok {
		return nil, &AssertionError{Statement: statement, Reason: missing.Reason}
	} else if err != nil {
		return nil, err
	}
	answer, err := s.judge(ctx, s.checker.until(s.call, s.deadline()), s.presence)
	if err == nil && answer.Value != true {
		err = &AssertionError{Statement: statement, Reason: strings.TrimPrefix(strings.TrimPrefix(answer.Thought, "no view has "+s.selector.String()), "; ")}
	}
	return nil, err
}

func (s viewStep) assertNotVisible(ctx context.Context) (any, error) {
	answer, err := s.judge(ctx, s.checker.until(s.call, s.deadline()), func(ctx context.Context, p observe.Picture) (adapters.Answer, error) {
		answer, err := s.presence(ctx, p)
		answer.Value, answer.Anchors = answer.Value == false, action.Anchors{Given: true, All: true}
		return answer, err
	})
	if err == nil && answer.Value != true {
		err = &AssertionError{Statement: "no view with " + s.selector.String() + " is on the screen"}
	}
	return nil, err
}

// query is the rule for a step that reads the screen, and waits while the answer is false.
func (s viewStep) query() verdict.Rule {
	rule := verdict.Rule{Kind: verdict.Query, Interval: s.checker.patience.Reaction, Popups: true}
	if s.call.Duration("timeout") > 0 {
		rule.Deadline = s.deadline()
	}
	return rule
}

func (s viewStep) isVisible(ctx context.Context) (any, error) {
	visible, err := s.isPresent(ctx)
	if s.log.InPopupRule && errors.Is(err, adb.ErrNoViews) { // the step that the rule was to help may well do without it
		s.log.Warn("the pop-up rule for " + s.selector.String() + " was passed over: " + err.Error())
		return false, nil
	} else if err != nil {
		return nil, err
	}
	return visible, nil
}

func (s viewStep) isPresent(ctx context.Context) (bool, error) {
	if dark, err := s.isDark(ctx); err != nil {
		return false, err
	} else if dark {
		_, err := s.findUnseen(ctx)
		if is[*adapters.NotFoundError](err) {
			return false, nil
		}
		return err == nil, err
	}
	answer, err := s.judge(ctx, s.query(), s.presence)
	return answer.Value == true, err
}

func (s viewStep) readText(ctx context.Context) (any, error) {
	if err := s.scrollTo(ctx); err != nil {
		return nil, err
	}
	answer, err := s.judge(ctx, s.query(), func(ctx context.Context, p observe.Picture) (adapters.Answer, error) {
		answer := adapters.Answer{Value: false, Evidence: action.ByApp, Anchors: action.Anchors{Given: true, All: true}}
		matches, err := s.findOn(ctx, p)
		if missing, ok := errors.AsType[*adapters.NotFoundError](err); ok {
			answer.Thought = missing.Reason
			return answer, nil
		} else if err != nil {
			return answer, err
		}
		view, err := s.selector.Choose(matches)
		// This agent's own secrets are named later, which also keeps the answer out of the cache.
		if answer.Value = selector.Text(view); !s.commands.redactor.Holds(answer.Value) {
			answer.Value = selector.Text(s.masks.Views(p.Raw, []adb.View{view})[0])
		}
		return answer, err
	})
	if err == nil && answer.Value == false {
		err = s.notFound(answer.Thought)
	}
	if err != nil {
		return nil, err
	}
	return answer.Value, nil
}

func (s viewStep) tapOn(ctx context.Context) (any, error) {
	if dark, err := s.isDark(ctx); err != nil {
		return nil, err
	} else if dark {
		return nil, s.tapUnseen(ctx)
	}
	perform := s.actor.sending
	if !s.call.Has("duration") && s.call.Count("times") == 1 {
		perform = s.actor.tapping
	}
	search := target.Search{Call: s.call, Names: []string{"locate"}, Deadline: s.deadline(), Source: s.findTarget}
	return s.actor.act(ctx, search, perform(func(ctx context.Context, m *move) error { return s.press(ctx, m.touch("locate")) }))
}

// findTarget is the target.Source of a tap.
func (s viewStep) findTarget(ctx context.Context, _ action.Call, names []string, p observe.Picture) (map[string]target.Answer, error) {
	matches, err := s.findOn(ctx, p)
	if question, ok := s.forModel(err, action.Locate, (*selector.Selector).AsTarget); ok {
		seen, err := s.actor.finder.LookOnce(ctx, target.Search{Call: question, Names: names}, p)
		if missing, ok := errors.AsType[*adapters.NotFoundError](err); ok {
			err = s.notFound(missing.Reason)
		}
		return seen, err
	} else if err != nil {
		return nil, err
	}
	view, err := s.selector.Choose(matches)
	if err != nil {
		return nil, err
	}
	spot := action.Spot{Box: toFrame(view.Bounds, p.Raw), Evidence: action.ByLabel, Anchors: action.Anchors{Given: true}}
	if !s.selector.IsByName() {
		spot.Evidence = action.ByPosition
	}
	return map[string]target.Answer{"locate": {Raw: p.Raw, Spot: spot}}, nil
}

func (s viewStep) press(ctx context.Context, at image.Point) error {
	switch dev := s.commands.dev; {
	case s.call.Has("duration"):
		return dev.LongPress(ctx, at, s.call.Duration("duration"))
	case s.call.Count("times") == 2:
		return dev.DoubleTap(ctx, at)
	default:
		return dev.Tap(ctx, at)
	}
}

// isDark reports whether the screen hides its pixels. A secure window still shows its views.
func (s viewStep) isDark(ctx context.Context) (bool, error) {
	state, err := s.observer.Watcher.Await(ctx, watch.Need{Purpose: watch.ToLook})
	return err == nil && state.Dark(), err
}

// findUnseen reads the views of a dark screen, until the step's view is there or its time is up.
func (s viewStep) findUnseen(ctx context.Context) ([]selector.Match, error) {
	for deadline := s.deadline(); ; {
		last := time.Now().After(deadline)
		views, err := s.reader.dev.Views(ctx)
		if errors.Is(err, adb.ErrNoViews) && !last && !s.log.InPopupRule { // a spinner may be turning unseen
			if err = s.observer.Watcher.Refresh(ctx); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if matches, err := s.find(views, nil); err == nil || last {
			return matches, err
		}
	}
}

func (s viewStep) tapUnseen(ctx context.Context) error {
	matches, err := s.findUnseen(ctx)
	if err != nil {
		return err
	}
	view, err := s.selector.Choose(matches)
	if err != nil {
		return err
	}
	press := func(ctx context.Context, _ *move) error { return s.press(ctx, gesture.Middle(view.Bounds)) }
	return s.actor.carryOut(ctx, &move{call: s.call}, s.actor.sending(press))
}
