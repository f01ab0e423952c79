package replay_test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/loop"
	"droidscene/replay"
	"droidscene/sim"
)

// The last release with format 1 recorded this cache on the simulator, whose pictures it therefore pins.
func TestARecordedBookingOfFormat1ReplaysWhole(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{{Size: image.Pt(720, 1600)}}})
	require.NoError(t, err)
	defer lab.Close()
	cache := replay.Open(ctx, replay.Dir(dir), "booking", replay.ReadWrite, func(w string) { t.Error(w) })
	phone, err := loop.ConnectWith(ctx, lab.Getenv, loop.Options{Cache: cache})
	require.NoError(t, err)
	defer phone.Close()

	require.NoError(t, phone.Launch(ctx, sim.App))
	for _, step := range [][2]string{
		{"ai", `sign in as "ada@example.com" with password "correct-horse"`},
		{"aiWaitFor", `the screen shows "Hello, ada"`},
		{"aiTap", "the Find trains button"},
		{"aiQuery", "the destinations in the list"},
		{"aiTap", "the Book button for Porto"},
		{"aiTap", "the Confirm button"},
		{"aiAssert", `the total is "€59.00"`},
	} {
		_, err := phone.Run(ctx, step[0], action.Args{action.Builtin.Find(step[0]).Main: step[1]})
		require.NoError(t, err, step)
	}
	assert.Equal(t, []string{"Porto"}, lab.Phone.Facts().Bookings)
	assert.Zero(t, lab.Model.Calls())

	require.NoError(t, cache.Save(ctx))
	saved, err := os.ReadFile(filepath.Join(dir, "booking.replay.jsonl"))
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(saved), `{"droidscene-replay":2}`))
}
