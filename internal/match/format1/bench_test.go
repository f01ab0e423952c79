package format1

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

// BenchmarkMatch times the first look at a frame of 1085x2325 pixels, a list with photos.
func BenchmarkMatch(b *testing.B) {
	a := randomApp(rand.New(rand.NewPCG(1, 1)), thumbnails, 620)
	for i := range a.items {
		a.items[i].photo = i + 1
	}
	before := a.paint()
	blinked, scrolled := a.after(func(a *app) { a.caret = true }), a.after(func(a *app) { a.scroll = 9 })
	box, patch := before.controls[a.items[2].title][0], before.patch(a.items[2].title)
	patch.source = nil // as in a Book
	fresh := func(v view) *screen.Frame {
		rows := make([]screen.Row, v.Size.Y)
		for y := range rows {
			rows[y] = v.Row(y)
		}
		return screen.New(rows, v.Info)
	}
	for _, c := range []struct {
		name string
		hit  func() bool
	}{
		{"same", func() bool { return Same(before.Frame, blinked.Frame) }},
		{"print", func() bool { return patch.Frame.Matches(fresh(blinked)) }},
		{"follow", func() bool { return missOf(patch, fresh(scrolled)) == nil }},
		{"follow again", func() bool { return missOf(patch, scrolled.Frame) == nil }},
		{"record", func() bool { return PatchOf(fresh(before), labelled(box)).Band != nil }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				require.True(b, c.hit())
			}
		})
	}
}
