package pixels

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/screen"
)

// picture has runs of equal rows, and only colours that RGB 565 holds exactly.
func picture(random *rand.Rand) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 1+random.IntN(300), 1+random.IntN(12)))
	for i := 0; i < len(img.Pix); i += 4 {
		r, g, b := byte(random.IntN(32)), byte(random.IntN(64)), byte(random.IntN(32))
		copy(img.Pix[i:], []byte{r<<3 | r>>2, g<<2 | g>>4, b<<3 | b>>2, 255})
	}
	for i := img.Stride; i < len(img.Pix); i += img.Stride {
		if random.IntN(2) == 0 {
			copy(img.Pix[i:], img.Pix[i-img.Stride:i])
		}
	}
	return img
}

func raw(img *image.NRGBA, format int, longHeader bool) []byte {
	out, _ := binary.Append(nil, binary.LittleEndian, []int32{int32(img.Rect.Dx()), int32(img.Rect.Dy()), int32(format), 1})
	if !longHeader {
		out = out[:12]
	}
	for p := range slices.Chunk(img.Pix, 4) {
		out = append(out, map[int][]byte{rgba8888: p, rgbx8888: {p[0], p[1], p[2], 0}, rgb888: p[:3], bgra8888: {p[2], p[1], p[0], 255},
			rgb565: binary.LittleEndian.AppendUint16(nil, uint16(p[0]>>3)<<11|uint16(p[1]>>2)<<5|uint16(p[2]>>3))}[format]...)
	}
	return out
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(data)
	w.Close()
	return out.Bytes()
}

func TestEveryHeaderFormatAndWrapping(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	for i := range 80 {
		img, long := picture(random), i%2 == 0
		noise := []byte([]string{"", "[Warning] Multiple displays were found\r\n"}[random.IntN(2)])
		data := slices.Concat(noise, raw(img, 1+i%5, long))
		switch random.IntN(4) {
		case 0:
			var encoded bytes.Buffer
			require.NoError(t, png.Encode(&encoded, img))
			data = slices.Concat(noise, encoded.Bytes())
		case 1, 2:
			data = slices.Concat(noise, zipped(data))
		}
		got, err := Decode(iotest.HalfReader(bytes.NewReader(data)), long)
		require.NoError(t, err)
		require.True(t, slices.Equal(screen.RowsOf(img), got.Rows), "case %d", i)
		require.False(t, got.Lossy)

		_, err = Decode(bytes.NewReader(data[:random.IntN(len(data)-4)]), long)
		require.Error(t, err, "case %d, cut short", i)
	}
}

func TestAWrongGuessAtTheHeaderIsNeverAShiftedPicture(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	for _, long := range []bool{true, false} {
		_, err := Decode(bytes.NewReader(raw(img, rgbx8888, long)), !long)
		assert.ErrorIs(t, err, ErrHeaderLength)
	}
}

func TestJPEGIsLossy(t *testing.T) {
	var data bytes.Buffer
	require.NoError(t, jpeg.Encode(&data, image.NewGray(image.Rect(0, 0, 9, 5)), nil))
	got, err := Decode(&data, true)
	require.NoError(t, err)
	assert.True(t, got.Lossy)
	assert.Len(t, got.Rows, 5)
}

func TestTextInPlaceOfAnImage(t *testing.T) {
	_, err := Decode(bytes.NewReader(append([]byte("no "), zipped([]byte("luck"))...)), true)
	assert.Equal(t, &NoImageError{"no luck"}, err)
}

func FuzzDecode(f *testing.F) {
	data := raw(image.NewNRGBA(image.Rect(0, 0, 3, 2)), rgb565, true)
	f.Add(data)
	f.Add(zipped(data))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := Decode(bytes.NewReader(data), true); err == nil {
			require.NotEmpty(t, got.Rows)
			for _, row := range got.Rows {
				require.Len(t, row.Pix(), len(got.Rows[0].Pix()))
			}
		}
	})
}

func TestDisplayP3IsConvertedToSRGB(t *testing.T) {
	colours := [][2][3]byte{{{234, 51, 35}, {255, 0, 0}}, {{117, 251, 76}, {0, 255, 0}}, {{0, 0, 245}, {0, 0, 255}}, {{255, 0, 0}, {255, 0, 0}}}
	for grey := range 256 {
		g := [3]byte{byte(grey), byte(grey), byte(grey)}
		colours = append(colours, [2][3]byte{g, g})
	}
	data, _ := binary.Append(nil, binary.LittleEndian, []int32{int32(len(colours)), 1, rgb888, 2})
	for _, c := range colours {
		data = append(data, c[0][:]...)
	}
	got, err := Decode(bytes.NewReader(data), true)
	require.NoError(t, err)
	assert.True(t, got.P3)
	for x, c := range colours {
		// Near zero, one level of P3 is several of sRGB.
		assert.InDeltaSlice(t, c[1][:], []byte(got.Rows[0].Pix()[4*x:][:3]), map[bool]float64{true: 4}[x < 4], c)
	}
}
