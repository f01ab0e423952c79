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

	"droidscene/ground"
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

func TestAPictureKeepsEverythingInItsPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		height, zoom := 100+random.IntN(900), 0.3+random.Float64()*1.7
		edge := 10 + random.IntN(height-20)
		f := FromImage(imaging.Paste(imaging.New(16, height, color.White), imaging.New(16, edge, color.Black), image.Point{}), Info{})
		layout := ground.ImageRule{}.Fit(f.Bounds(), zoom)
		picture, err := jpeg.Decode(bytes.NewReader(f.JPEG(layout, 90)))
		require.NoError(t, err)
		require.Equal(t, layout.Prepared, picture.Bounds().Size())
		dark := 0
		for y := range layout.Prepared.Y {
			if r, _, _, _ := picture.At(1, y).RGBA(); r < 0x8000 {
				dark++
			}
		}
		require.InDelta(t, float64(edge*layout.Content.Y)/float64(height), dark, 1.5)
	}
}
