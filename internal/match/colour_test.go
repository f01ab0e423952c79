package match

import (
	"image"
	"image/color"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"

	"droidscene/screen"
)

func TestAMissOnAWideColourDisplaySaysSo(t *testing.T) {
	page := func(red color.NRGBA, p3 bool) *screen.Frame {
		return screen.FromImage(imaging.Paste(imaging.New(200, 400, color.White), imaging.New(100, 40, red), image.Pt(50, 100)), screen.Info{P3: p3})
	}
	stored := FingerprintOf(page(color.NRGBA{R: 255, A: 255}, false))
	assert.ErrorContains(t, stored.Check(page(color.NRGBA{R: 234, G: 51, B: 35, A: 255}, true)), "Display P3")
}
