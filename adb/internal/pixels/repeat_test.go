package pixels

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

func TestAMemoNeverGivesAnEarlierPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	pictures := []*image.NRGBA{picture(random), picture(random), picture(random)}
	var memo Decoder
	for range 40 {
		img := pictures[random.IntN(len(pictures))]
		data := zipped(raw(img, rgba8888, true))
		got, err := memo.Decode(bytes.NewReader(data), true)
		require.NoError(t, err)
		require.True(t, slices.Equal(screen.RowsOf(img), got.Rows))
		_, err = memo.Decode(bytes.NewReader(data[:len(data)/2]), true)
		require.Error(t, err)
	}
}

func TestAMemoReadsPastWhatItKeeps(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 1024, 1100))
	img.Pix[len(img.Pix)-2] = 9
	got, err := new(Decoder).Decode(bytes.NewReader(append([]byte("\x00\x04\x00\x00\x4c\x04\x00\x00\x01\x00\x00\x00"), img.Pix...)), false)
	require.NoError(t, err)
	require.True(t, slices.Equal(screen.RowsOf(img), got.Rows))
}
