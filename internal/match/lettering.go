package match

import (
	"image"

	"droidscene/screen"
)

// sameLettering reports whether box shows the same letters or icon on two
// frames while the picture behind them has changed, as a video's controls do.
// They are known by their one colour, which is the commonest among the pixels that stayed.
func sameLettering(a, b *screen.Frame, box image.Rectangle) bool {
	stayed, changed := map[string]int{}, 0
	var ink string
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if p := pixel(a, x, y); !alike(a, p, pixel(b, x, y)) {
				changed++
			} else if stayed[p]++; stayed[p] > stayed[ink] {
				ink = p
			}
		}
	}
	if 2*changed < size(box) || 50*stayed[ink] < size(box) {
		return false
	}
	differing := 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			p, q := pixel(a, x, y), pixel(b, x, y)
			if p == ink && gap(a, q, ink) > inkContrast || q == ink && gap(a, p, ink) > inkContrast {
				differing++
			}
		}
	}
	return 200*differing <= stayed[ink]
}
