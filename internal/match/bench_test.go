package match

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

// BenchmarkMatch times the first look at a frame of 1085x2325 pixels: a list with
// thumbnails, and one that is half grainy photographs.
func BenchmarkMatch(b *testing.B) {
	for name, s := range map[string]style{"list": thumbnails, "photos": twoColumns} {
		a := randomApp(rand.New(rand.NewPCG(1, 1)), s, 620)
		for i := range a.items {
			a.items[i].photo = i + 1
		}
		a.banner = map[style]int{twoColumns: 90}[s]
		before := a.paint()
		blinked, scrolled := a.after(func(a *app) { a.caret = true }), a.after(func(a *app) { a.scroll = 9 })
		spot := labelled(before.controls[a.items[2].title][0])
		target := TargetOf(before.Frame, spot)
		target.source = nil // as in a cache
		fresh := func(v view) *screen.Frame { return repainted(v.Frame, []repaint{{}}) }
		for _, c := range []struct {
			name string
			hit  func() bool
		}{
			{"same", func() bool { return Same(before.Frame, blinked.Frame) }},
			{"changes", func() bool { return !Same(before.Frame, scrolled.Frame) }},
			{"fingerprint", func() bool { return !FingerprintOf(fresh(before)).IsZero() }},
			{"check", func() bool { return target.Frame.Check(fresh(blinked)) == nil }},
			{"check another", func() bool { return target.Frame.Check(fresh(scrolled)) != nil }},
			{"record", func() bool { return TargetOf(fresh(before), spot).around != nil }},
			{"follow", func() bool { return missOf(target, fresh(scrolled)) == nil }},
		} {
			b.Run(name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					require.True(b, c.hit())
				}
			})
		}
	}
}
