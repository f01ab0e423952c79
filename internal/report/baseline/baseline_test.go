package baseline

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

func TestEveryChangeIsBoxedAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	encode := func(picture image.Image) []byte {
		var out bytes.Buffer
		require.NoError(t, jpeg.Encode(&out, picture, nil))
		return out.Bytes()
	}
	for range 40 {
		picture := image.NewGray(image.Rect(0, 0, 60+random.IntN(80), 100+random.IntN(100)))
		size, before := picture.Rect.Size().Mul(2), encode(picture)
		var marks []image.Rectangle
		for range random.IntN(4) {
			at := image.Pt(random.IntN(picture.Rect.Dx()), random.IntN(picture.Rect.Dy()))
			mark := image.Rectangle{at, at.Add(image.Pt(3, 3))}.Intersect(picture.Rect)
			draw.Draw(picture, mark, image.White, image.Point{}, draw.Src)
			marks = append(marks, image.Rectangle{mark.Min.Mul(2), mark.Max.Mul(2)})
		}
		found, err := changes(before, encode(picture), event.Frame{Width: size.X, Height: size.Y})
		require.NoError(t, err)
		var boxes []image.Rectangle
		for _, b := range found {
			box := image.Rect(b[0], b[1], b[2]+1, b[3]+1)
			assert.True(t, box.In(image.Rectangle{Max: size}) && slices.ContainsFunc(marks, box.Overlaps), "%v for %v", box, marks)
			boxes = append(boxes, box)
		}
		for _, mark := range marks {
			assert.True(t, slices.ContainsFunc(boxes, mark.In), "%v is not in %v", mark, boxes)
		}
	}
}

func TestPruneKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	for age := range 4 {
		path, when := filepath.Join(dir, fmt.Sprint(age, ".zip")), time.Now().Add(-time.Duration(age)*time.Hour)
		require.NoError(t, os.WriteFile(path, make([]byte, 10), 0o666))
		require.NoError(t, os.Chtimes(path, when, when))
	}
	prune(dir, 25)
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	assert.Equal(t, []string{filepath.Join(dir, "0.zip"), filepath.Join(dir, "1.zip")}, left)
}
