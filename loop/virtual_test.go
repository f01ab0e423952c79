package loop

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/watch"
	"droidscene/replay"
	"droidscene/screen"
)

// This file is a phone and a model for tests in virtual time, which run at the shipped timings.

const ms = time.Millisecond

type widgetKind int

const (
	caption widgetKind = iota
	button
	spinner
	countdown
	video
	ball // it crosses the screen without end
)

// A widget shows on its page from one age of the page until another.
type widget struct {
	kind        widgetKind
	text        string
	name        string // by which the model knows it, if not by its text
	of          string // the text of the widget that its name rests on
	x, y        int
	from, until time.Duration

	to                 string        // a tap leads to this page
	after, crash, deaf time.Duration // this much later; crashes the app this much later; is ignored on a page younger than this
}

func (w widget) box() image.Rectangle {
	size := map[widgetKind]image.Point{button: {120, 44}, spinner: {48, 48}, video: {328, 700}, ball: {24, 24}}[w.kind]
	if size.X == 0 {
		size = image.Pt(10*len(w.text), 20)
	}
	return image.Rectangle{Max: size}.Add(image.Pt(16+w.x, w.y))
}

func (w widget) String() string {
	return fmt.Sprintf("{%d %q y=%d %d-%d after=%d crash=%d}", w.kind, w.text, w.y, w.from/ms, w.until/ms, w.after/ms, w.crash/ms)
}

// An app is pages by name. It starts on "start".
type app map[string][]widget

type virtualPhone struct {
	app app

	mu       sync.Mutex
	page     string
	shown    time.Time
	taps     []string
	crashes  []adb.Crash
	onCrash  func(adb.Crash)
	captures int
	drawn    map[string][]widget // by frame id
}

var errNoViews = errors.New("a virtual phone has no views")

func (p *virtualPhone) Views(context.Context) ([]adb.View, error)        { return nil, errNoViews }
func (p *virtualPhone) ReadNote(context.Context, string) (string, error) { return "", nil }
func (p *virtualPhone) WriteNote(context.Context, string, string) error  { return nil }
func (p *virtualPhone) ClearDialog(context.Context, *screen.Frame, func(string) bool) (bool, error) {
	return false, nil
}

func (p *virtualPhone) WatchCrashes(ctx context.Context, found func(adb.Crash)) error {
	p.mu.Lock()
	p.onCrash = found
	p.mu.Unlock()
	<-ctx.Done()
	return ctx.Err()
}

func (p *virtualPhone) Crashes(context.Context) ([]adb.Crash, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.crashes), nil
}

// showing lists the widgets as they are now, each with the text that it is drawn from. It expects the lock.
func (p *virtualPhone) showing() (now []widget) {
	age := time.Since(p.shown)
	for _, w := range p.app[p.page] {
		switch w.kind {
		case spinner:
			w.text = fmt.Sprint("turn ", age/(83*ms)%12)
		case video:
			w.text = fmt.Sprint("scene ", age/(33*ms)%61)
		case countdown:
			w.text = fmt.Sprint(w.text, 999-age/time.Second)
		case ball:
			w.text, w.x = "o", int(age/(10*ms))%300
		case caption, button:
		}
		if age >= w.from && (w.until == 0 || age < w.until) {
			now = append(now, w)
		}
	}
	return now
}

// Capture costs what it does on a mid-range phone over USB.
func (p *virtualPhone) Capture(ctx context.Context) (*screen.Frame, error) {
	info := screen.Info{Taken: time.Now(), Activity: "com.example.app/.Main", Window: "main", App: image.Rect(0, 24, 360, 776)}
	if err := clock.Sleep(ctx, 70*ms); err != nil {
		return nil, err
	}
	p.mu.Lock()
	widgets := p.showing()
	info.Arrived = time.Now().Add(60 * ms)
	f := screen.New(paint(widgets), info)
	p.drawn[f.ID()], p.captures = widgets, p.captures+1
	p.mu.Unlock()
	return f, clock.Sleep(ctx, 280*ms)
}

var painted sync.Map

// paint draws each letter as a pattern of its own.
func paint(widgets []widget) []screen.Row {
	var key strings.Builder
	for _, w := range widgets {
		fmt.Fprint(&key, w.kind, w.text, w.box())
	}
	if rows, ok := painted.Load(key.String()); ok {
		return rows.([]screen.Row)
	}
	img := image.NewNRGBA(image.Rect(0, 0, 360, 800))
	fill := func(r image.Rectangle, grey uint8) {
		draw.Draw(img, r, image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
	}
	pattern := func(box image.Rectangle, seed string, dot int) {
		h := fnv.New64()
		h.Write([]byte(seed))
		random := rand.New(rand.NewPCG(h.Sum64(), 0))
		for y := box.Min.Y; y < box.Max.Y; y += dot {
			for x := box.Min.X; x < box.Max.X; x += dot {
				if random.IntN(2) == 0 {
					fill(image.Rect(x, y, x+dot, y+dot).Intersect(box), uint8(random.IntN(80)))
				}
			}
		}
	}
	fill(img.Rect, 255)
	for _, w := range widgets {
		at := w.box().Min
		if w.kind == button {
			fill(w.box(), 200)
			at = at.Add(image.Pt(12, 12))
		}
		if w.kind == spinner || w.kind == video || w.kind == ball {
			pattern(w.box(), w.text, 8)
			continue
		}
		for i, letter := range w.text {
			pattern(image.Rect(0, 4, 8, 16).Add(at).Add(image.Pt(10*i, 0)), string(letter), 2)
		}
	}
	rows := screen.RowsOf(img)
	painted.Store(key.String(), rows)
	return rows
}

func (p *virtualPhone) tap(_ context.Context, m *move) error {
	at := m.touch("locate")
	time.Sleep(60 * ms)
	p.mu.Lock()
	defer p.mu.Unlock()
	widgets := p.showing()
	i := slices.IndexFunc(widgets, func(w widget) bool { return w.kind == button && at.In(w.box()) })
	if i < 0 {
		p.taps = append(p.taps, "nothing")
		return nil
	}
	w := widgets[i]
	if p.taps = append(p.taps, w.called()); time.Since(p.shown) < w.deaf {
		return nil
	}
	later := func(d time.Duration, do func()) {
		time.AfterFunc(d, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			do()
		})
	}
	if w.to != "" {
		later(w.after+40*ms, func() { p.page, p.shown = w.to, time.Now() })
	}
	if w.crash > 0 {
		later(w.crash, func() {
			crash, found := adb.Crash{Package: "com.example.app", Log: "FATAL EXCEPTION"}, p.onCrash
			p.crashes = append(p.crashes, crash)
			time.AfterFunc(100*ms, func() { found(crash) })
		})
	}
	return nil
}

func (w widget) called() string {
	if w.name != "" {
		return w.name
	}
	return w.text
}

// virtualModel understands a widget's name, "shows TEXT", "lacks TEXT", and the goals "press NAME" and "if NAME, press it".
type virtualModel struct {
	phone     *virtualPhone
	think     time.Duration
	noAnchors bool
	misreads  bool // it finds every statement true
	calls     int
}

func (m *virtualModel) see(ctx context.Context, r adapters.Request) ([]widget, error) {
	m.phone.mu.Lock()
	widgets := m.phone.drawn[r.Frame.ID()]
	m.calls++
	m.phone.mu.Unlock()
	err := clock.Sleep(ctx, m.think)
	if err == nil {
		r.OnCall(event.Exchange{Took: event.Millis(m.think)})
	}
	return widgets, err
}

func (m *virtualModel) anchors(widgets []widget, text string) action.Anchors {
	anchors := action.Anchors{Given: !m.noAnchors}
	for _, w := range widgets {
		if w.text == text && !m.noAnchors {
			anchors.Boxes = append(anchors.Boxes, w.box())
		}
	}
	return anchors
}

func (m *virtualModel) find(widgets []widget, name string) (action.Spot, error) {
	i := slices.IndexFunc(widgets, func(w widget) bool { return w.called() == name })
	if i < 0 {
		return action.Spot{}, &adapters.NotFoundError{Target: name}
	}
	return action.Spot{Box: widgets[i].box(), Evidence: action.ByLabel, Anchors: m.anchors(widgets, widgets[i].of)}, nil
}

func (m *virtualModel) Locate(ctx context.Context, r adapters.Request, p action.Prompt) (action.Spot, error) {
	widgets, err := m.see(ctx, r)
	if err != nil {
		return action.Spot{}, err
	}
	return m.find(widgets, p.Text)
}

func (m *virtualModel) Extract(ctx context.Context, r adapters.Request, q adapters.Query) (adapters.Answer, error) {
	widgets, err := m.see(ctx, r)
	verb, text, _ := strings.Cut(q.Prompt.Text, " ")
	answer := adapters.Answer{Evidence: action.ByApp, Value: ""}
	if i := slices.IndexFunc(widgets, func(w widget) bool { return w.name == q.Prompt.Text }); i >= 0 {
		answer.Value, text = widgets[i].text, widgets[i].text
	}
	there := slices.ContainsFunc(widgets, func(w widget) bool { return w.text == text })
	if q.Type == adapters.Statement || q.Type == adapters.Boolean {
		answer.Value = there == (verb == "shows") || m.misreads
	}
	answer.Anchors = m.anchors(widgets, text)
	answer.Anchors.All = !there && !m.noAnchors
	return answer, err
}

func (m *virtualModel) Plan(g adapters.Goal) (adapters.Planning, error) {
	return &virtualPlanning{model: m, goal: g.Prompt.Text}, nil
}

type virtualPlanning struct {
	model           *virtualModel
	goal            string
	pressed, before bool
}

func (p *virtualPlanning) Discard() { p.pressed = p.before }

func (p *virtualPlanning) Next(ctx context.Context, r adapters.Request, progress adapters.Progress) (adapters.Decision, error) {
	widgets, err := p.model.see(ctx, r)
	if p.before = p.pressed; err != nil || p.pressed || len(progress.Replayed) > 0 {
		return adapters.Decision{Done: true}, err
	}
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(p.goal, ", press it"), "if "), "press ")
	spot, err := p.model.find(widgets, name)
	switch {
	case err != nil && strings.HasPrefix(p.goal, "if "):
		return adapters.Decision{Done: true}, nil
	case err != nil:
		return adapters.Decision{Moves: []adapters.Move{{Call: step("sleep", 500)}}}, nil
	}
	p.pressed = true
	return adapters.Decision{Moves: []adapters.Move{{Call: step("aiTap", name), Spots: map[string]action.Spot{"locate": spot}}}}, nil
}

// step binds a call from its name, its main argument, and then names and values.
func step(name string, main any, more ...any) action.Call {
	def := action.Builtin.Find(name)
	args := action.Args{def.Main: main}
	for i := 0; i < len(more); i += 2 {
		args[more[i].(string)] = more[i+1]
	}
	call, err := def.Bind(args)
	if err != nil {
		panic(err)
	}
	return call
}

// memoryStore keeps a cache between virtual runs.
type memoryStore struct {
	data   []byte
	writes int
}

func (s *memoryStore) Load(context.Context, string) ([]byte, error) { return s.data, nil }

func (s *memoryStore) Update(_ context.Context, _ string, change func([]byte) ([]byte, error)) (err error) {
	s.data, err = change(s.data)
	s.writes++
	return err
}

// A trial is how a scenario is run.
type trial struct {
	model   virtualModel
	store   *memoryStore // nil for no cache
	options Options
}

type outcome struct {
	err      error
	values   []any // of the queries
	taps     []string
	steps    []event.Step
	calls    int
	captures int
	took     time.Duration
}

func (o outcome) cause() event.Cause {
	if o.err == nil {
		return ""
	}
	return Describe(o.err).Cause
}

func (o outcome) notes() (all []string) {
	for _, s := range o.steps {
		all = append(all, s.Notes...)
	}
	return all
}

// run plays the calls as a scenario does.
func (how trial) run(t *testing.T, pages app, calls ...action.Call) (o outcome) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, began := t.Context(), time.Now()
		phone := &virtualPhone{app: pages, page: "start", shown: began, drawn: map[string][]widget{}}
		model, options := &how.model, how.options
		model.phone = phone
		if how.store != nil {
			options.Cache = replay.Open(ctx, how.store, "test", replay.ReadWrite, func(text string) { t.Error(text) })
		}
		options.Events = func(e event.Event) {
			if ended, ok := e.Body.(*event.StepEnded); ok {
				o.steps = append(o.steps, ended.Step)
			}
		}
		a := assemble(world{screen: phone, models: model, scope: []string{"virtual"}, rounds: 20, slots: watch.NewSlots()}, options)
		a.handlers[action.Tap] = handler{perform: a.actor.tapping(phone.tap)}
		for i := 0; i < len(calls) && o.err == nil; i++ {
			var value any
			value, o.err = a.Do(ctx, Step{Call: calls[i], Next: calls[i+1:]})
			if calls[i].Def.Judges && !calls[i].Def.Asserts {
				o.values = append(o.values, value)
			}
		}
		if o.err == nil {
			o.err = a.Finish(ctx)
		}
		a.Close()
		if o.took = time.Since(began); o.err == nil {
			require.NoError(t, options.Cache.Save(ctx))
		}
		time.Sleep(time.Minute) // for the app's own timers
		phone.mu.Lock()
		defer phone.mu.Unlock()
		o.taps, o.calls, o.captures = phone.taps, model.calls, phone.captures
	})
	return o
}

func thinking(d time.Duration) trial { return trial{model: virtualModel{think: d}} }

// recordedOn returns a trial whose cache holds two passing runs, on the apps given in turn.
func recordedOn(t *testing.T, calls []action.Call, apps ...app) trial {
	t.Helper()
	how := trial{model: virtualModel{think: 2 * time.Second}, store: &memoryStore{}}
	for i := range 2 {
		require.NoError(t, how.run(t, apps[i%len(apps)], calls...).err, "recording")
	}
	return how
}
