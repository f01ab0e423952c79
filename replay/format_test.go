package replay

import (
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

func recordedFrame(t *testing.T, name string) *screen.Frame {
	file, err := os.Open("testdata/format1/" + name + ".png")
	require.NoError(t, err)
	defer file.Close()
	img, err := png.Decode(file)
	require.NoError(t, err)
	return screen.FromImage(img, screen.Info{App: image.Rect(0, 24, 280, 576), Activity: "com.example/.Main", Window: "main"})
}

// The files in testdata stand for users' caches: never write them anew.
// They pin the way that pixels are hashed as well as the JSON.
func TestFormat1StillReplaysAndBecomesFormat2(t *testing.T) {
	s := newFolder(t)
	require.NoError(t, os.CopyFS(s.path, os.DirFS("testdata/format1")))
	for range 2 {
		cache := s.open(ReadWrite)
		for _, entry := range replayFormat1(t, cache) {
			cache.Used(entry)
		}
		require.NoError(t, cache.Save(t.Context()))
		assert.True(t, strings.HasPrefix(s.read(), `{"droidscene-replay":2}`))
	}
	assert.Empty(t, s.warnings)
}

func replayFormat1(t *testing.T, cache *Cache) (used []*Entry) {
	recorded, scrolled := recordedFrame(t, "recorded"), recordedFrame(t, "scrolled")

	verdicts := cache.Lookup(Key("aiAssert", "the shop is open"))
	require.Len(t, verdicts, 1)
	assert.JSONEq(t, "true", string(verdicts[0].Value))
	assert.True(t, verdicts[0].Agreed)
	assert.Equal(t, 250*time.Millisecond, verdicts[0].Wait)
	assert.NoError(t, verdicts[0].Frame.Check(recorded))
	assert.Error(t, verdicts[0].Frame.Check(scrolled))

	plans := cache.Lookup(Key("ai", "add the second item, then open the cart"))
	require.Len(t, plans, 1)
	require.Len(t, plans[0].Moves, 2)
	for i, want := range []image.Rectangle{image.Rect(192, 307, 252, 343), image.Rect(204, 34, 264, 70)} {
		box, err := plans[0].Moves[i].Targets["locate"].Find(scrolled, nil)
		require.NoError(t, err)
		assert.Equal(t, want, box)
	}
	list := cache.Lookup(Key("aiTap", "the second Add button"))
	require.Len(t, list, 1)
	_, err := list[0].Moves[0].Targets["locate"].Find(scrolled, nil)
	assert.ErrorContains(t, err, "not known by a label")

	borderless := cache.Lookup(Key("aiTap", "Add, under its title"))
	require.Len(t, borderless, 1)
	box, err := borderless[0].Moves[0].Targets["locate"].Find(recordedFrame(t, "borderless-scrolled"), nil)
	require.NoError(t, err)
	assert.Equal(t, image.Rect(16, 383, 76, 415), box)
	return slices.Concat(verdicts, plans, list, borderless)
}

func TestFormat2StillReplays(t *testing.T) {
	t.Parallel()
	recorded, scrolled := recordedFrame(t, "recorded"), recordedFrame(t, "scrolled")
	cache := Open(t.Context(), Dir("testdata/format2"), "shop", ReadOnly, func(w string) { t.Error(w) })

	verdict := cache.Lookup(Key("aiAssert"))[0]
	assert.NoError(t, verdict.Frame.Check(recorded))
	assert.Error(t, verdict.Frame.Check(scrolled))
	assert.NoError(t, verdict.Frame.Holds(scrolled, verdict.Anchors, verdict.Live))

	box, err := cache.Lookup(Key("aiTap"))[0].Moves[0].Targets["locate"].Find(scrolled, nil)
	require.NoError(t, err)
	assert.Equal(t, image.Rect(192, 307, 252, 343), box)
}
