package screen

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangesBoundExactlyWhatDiffers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		size := image.Pt(1+random.IntN(200), 1+random.IntN(100))
		plain := imaging.New(size.X, size.Y, color.White)
		corner := image.Pt(random.IntN(size.X), random.IntN(size.Y))
		box := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1+random.IntN(size.X-corner.X), 1+random.IntN(size.Y-corner.Y)))}
		marked := imaging.Paste(plain, imaging.New(box.Dx(), box.Dy(), color.NRGBA{R: 255, G: 254, B: 255, A: 255}), corner)

		a, b := FromImage(plain, Info{}), FromImage(marked, Info{})
		require.Equal(t, []image.Rectangle{box}, Changes(a, b, a.Bounds()))
		require.Empty(t, Changes(a, b, image.Rect(0, 0, box.Min.X, size.Y)))
		require.NotEqual(t, a.ID(), b.ID())
		require.Equal(t, marked.Pix, b.Image(b.Bounds()).Pix)
	}
}

func TestAlphaIsIgnored(t *testing.T) {
	assert.Equal(t, NewRow([]byte{1, 2, 3, 0}), NewRow([]byte{1, 2, 3, 255}))
}

func TestARowDoesNotKeepItsBuffer(t *testing.T) {
	buffer := []byte{9, 8, 7, 255}
	row := NewRow(buffer)
	buffer[0] = 0
	assert.Equal(t, "\x09\x08\x07\xff", row.Pix())
}

func TestBlackLooksOnlyAtTheApp(t *testing.T) {
	img := imaging.Paste(imaging.New(20, 40, color.White), imaging.New(20, 20, color.Black), image.Pt(0, 5))
	info := Info{App: image.Rect(0, 5, 20, 35), Keyboard: image.Rect(0, 25, 20, 40)}
	assert.True(t, FromImage(img, info).Black())
	img.Set(19, 12, color.Gray{Y: 30})
	assert.False(t, FromImage(img, info).Black(), "a dark theme is not a black screen")
}

func TestJPEGIsShapedFirst(t *testing.T) {
	f := FromImage(imaging.New(40, 80, color.White), Info{})
	config, err := jpeg.DecodeConfig(bytes.NewReader(f.JPEG(image.Rect(0, 0, 40, 20), 80, func(img *image.NRGBA) *image.NRGBA {
		return imaging.Resize(img, 20, 0, imaging.Box)
	})))
	require.NoError(t, err)
	assert.Equal(t, image.Pt(20, 10), image.Pt(config.Width, config.Height))
}
