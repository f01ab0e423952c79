package loop_test

import (
	"context"
	"flag"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/looptest"
	"droidscene/loop"
	"droidscene/replay"
	"droidscene/sim"
)

// These tests mostly wait, so more of them can run at once than there are cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0))))
	m.Run()
}

// A session is an agent on a simulated phone, with the events that it emitted.
type session struct {
	*sim.Lab
	*loop.Agent
	t    testing.TB
	book *replay.Cache

	mu     sync.Mutex
	events []event.Event
}

type setup struct {
	phone   sim.PhoneOptions
	model   sim.ModelOptions
	options loop.Options
	cache   string // a folder; empty for none
	env     map[string]string
}

func start(t testing.TB, how setup) *session {
	t.Helper()
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{how.phone}, Model: how.model})
	require.NoError(t, err)
	s := &session{Lab: lab, t: t}
	o := how.options
	if o.Patience == (loop.Patience{}) {
		o.Patience = looptest.Brisk
	}
	if o.WatchAfterAction == nil {
		o.WatchAfterAction = &looptest.Brisk.Reaction
	}
	o.Events = func(e event.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, e)
	}
	if how.cache != "" {
		s.book = replay.Open(t.Context(), replay.Dir(how.cache), "test", replay.ReadWrite, func(text string) { t.Error(text) })
		o.Cache = s.book
	}
	getenv := func(name string) string {
		if value, ok := how.env[name]; ok {
			return value
		}
		if name == "MIDSCENE_MODEL_RETRY_INTERVAL" {
			return "1"
		}
		return lab.Getenv(name)
	}
	s.Agent, err = loop.ConnectWith(t.Context(), getenv, o)
	require.NoError(t, err)
	t.Cleanup(func() {
		s.Agent.Close()
		assert.NoError(t, lab.Close())
	})
	return s
}

func on(t *testing.T, screen sim.Screen) *session {
	t.Helper()
	return start(t, setup{phone: sim.PhoneOptions{Screen: screen}})
}

// call binds a step from its name, its main argument, and then names and values.
func call(name string, args ...any) action.Call {
	def, bound := action.Builtin.Find(name), action.Args{}
	if len(args)%2 == 1 {
		bound[def.Main], args = args[0], args[1:]
	}
	for i := 0; i < len(args); i += 2 {
		bound[args[i].(string)] = args[i+1]
	}
	c, err := def.Bind(bound)
	if err != nil {
		panic(err)
	}
	return c
}

// play runs calls as a scenario would, up to the first error, and returns the last value.
func (s *session) play(calls ...action.Call) (value any, err error) {
	for i, c := range calls {
		if value, err = s.Do(s.t.Context(), loop.Step{Call: c, Next: calls[i+1:]}); err != nil {
			return value, err
		}
	}
	return value, s.book.Save(context.Background())
}

func (s *session) must(calls ...action.Call) any {
	s.t.Helper()
	value, err := s.play(calls...)
	require.NoError(s.t, err)
	assert.Empty(s.t, s.Phone.Facts().Missed, "taps on nothing")
	return value
}

func (s *session) fails(cause event.Cause, calls ...action.Call) error {
	s.t.Helper()
	_, err := s.play(calls...)
	require.Error(s.t, err)
	assert.Equal(s.t, cause, loop.Describe(err).Cause, err.Error())
	return err
}

// idle pauses as a caller does who changes the phone between two steps, so that the next one looks afresh.
func (s *session) idle() { time.Sleep(3 * looptest.Brisk.Still) }

// thinkOn holds a model's answer back until the agent has had a frame from after now.
func (s *session) thinkOn() sim.Reply {
	seen := s.Phone.Facts().Captures
	assert.Eventually(s.t, func() bool { return s.Phone.Facts().Captures >= seen+3 }, time.Minute, 5*time.Millisecond)
	return sim.Reply{}
}

func bodies[T any](s *session) (all []T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.events {
		if body, ok := e.Body.(*T); ok {
			all = append(all, *body)
		}
	}
	return all
}

func (s *session) lastStep() event.Step {
	steps := bodies[event.StepEnded](s)
	return steps[len(steps)-1].Step
}

func booking(city string) []action.Call {
	return []action.Call{
		call("launch", sim.App),
		call("aiInput", "the Email field", "value", "ada@example.com"),
		call("aiInput", "the Password field", "value", "open sesame"),
		call("aiTap", "the Sign in button"),
		call("aiWaitFor", `the screen shows "Hello, ada"`),
		call("aiTap", "the Find trains button"),
		call("aiTap", "the Book button of "+city),
		call("aiTap", "the Confirm button"),
		call("aiAssert", `the screen shows "Booking confirmed"`),
		call("aiNumber", "the total"),
	}
}

func plan(name, params string) sim.Reply {
	return sim.Reply{Content: "<action-type>" + name + "</action-type><action-param-json>" + params + "</action-param-json>"}
}

var done = sim.Reply{Content: `<complete success="true">done</complete>`}
