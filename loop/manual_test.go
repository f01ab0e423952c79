package loop_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/loop"
	"droidscene/replay"
	"droidscene/sim"
)

// Every Go name that a released manual shows must go on compiling.
var (
	_ func(context.Context, loop.Options) (*loop.Agent, error)                      = loop.Connect
	_ func(context.Context, func(string) string, loop.Options) (*loop.Agent, error) = loop.ConnectWith
	_ func(*adb.Device, *adapters.Models, loop.Options) *loop.Agent                 = loop.New
	_ func(context.Context, *loop.Agent, string) (int, error)                       = loop.Query[int]
	_ interface {
		Launch(context.Context, string) error
		Act(context.Context, string) error
		Tap(context.Context, string) error
		Input(context.Context, string, string) error
		Assert(context.Context, string) error
		WaitFor(context.Context, string, time.Duration) error
		Run(context.Context, string, action.Args) (any, error)
		Close()
	} = (*loop.Agent)(nil)

	_ = loop.Options{Custom: []loop.CustomAction{}, Secrets: map[string]string{}, Events: func(event.Event) {}, Patience: loop.Patience{Still: 1, Hold: 1, Reaction: 1, Settle: 1, Grace: 1}}
	_ = []error{&loop.AssertionError{}, &loop.CrashError{}, &adapters.NotFoundError{}, adb.ErrMaybeDelivered}
	_ = []any{(*adb.Server).Open, adapters.New, adapters.Register, adapters.Family{Map: nil, Locator: nil, Planner: nil}}

	_ = []any{sim.NewSample, sim.DemoPhone, sim.Animated, sim.USB, sim.WiFi, sim.Emulator, sim.Facts{}.Unknown, sim.Facts{}.Bookings, (*sim.Lab).Env}
	_ = []any{sim.PhoneOptions{API: 30, Screen: sim.Trains, Quirks: sim.Quirks{WrongDigit: true}}, sim.ModelOptions{Family: ""}, sim.Fault{DropAfter: true, Away: time.Second}}
	_ = []any{(*sim.Server).Restart, (*sim.Server).Stop, (*sim.Server).Add, (*sim.Model).Script, (*sim.Model).Intercept, (*sim.Model).Requests, (*sim.Model).Unknown}
	_ = []any{
		(*sim.Phone).SetQuirks, (*sim.Phone).Crash, (*sim.Phone).Hang, (*sim.Phone).HangSystemUI, (*sim.Phone).ShowOffer, (*sim.Phone).Toast,
		(*sim.Phone).Rotate, (*sim.Phone).SetOverride, (*sim.Phone).Fold, (*sim.Phone).Unplug, (*sim.Phone).Freeze, (*sim.Phone).SetState,
		(*sim.Phone).SetBoot, (*sim.Phone).Sleep, (*sim.Phone).FailNth, (*sim.Phone).Intercept, (*sim.Phone).InterceptLine,
	}
)

func TestTheManualsExampleOfReplay(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	for _, wantCalls := range []int{2, 1} {
		lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{{Screen: sim.Home}}})
		require.NoError(t, err)
		cache := replay.Open(ctx, replay.Dir(dir), t.Name(), replay.ReadWrite, nil)
		phone, err := loop.ConnectWith(ctx, lab.Getenv, loop.Options{Cache: cache})
		require.NoError(t, err)

		require.NoError(t, phone.Tap(ctx, "the Find trains button"))
		err = phone.WaitFor(ctx, `the screen shows "Atlantis"`, time.Millisecond)
		assert.Equal(t, event.CauseTimeout, loop.Describe(err).Cause)
		assert.Equal(t, wantCalls, lab.Model.Calls())
		phone.Close()
		require.NoError(t, errors.Join(cache.Save(context.Background()), lab.Close()))
	}
}
