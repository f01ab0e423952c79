package screen

import (
	"bytes"
	"image"
	"runtime"

	"github.com/disintegration/imaging"
)

// workbenches bounds how many full-size copies exist at once, however many devices run.
var workbenches = make(chan struct{}, runtime.GOMAXPROCS(0))

// JPEG encodes the part of the frame within area, after shape has resized or padded it.
func (f *Frame) JPEG(area image.Rectangle, quality int, shape func(*image.NRGBA) *image.NRGBA) []byte {
	workbenches <- struct{}{}
	defer func() { <-workbenches }()
	var out bytes.Buffer
	// Encoding to memory fails only past 65535 pixels a side, which no frame reaches.
	_ = imaging.Encode(&out, shape(f.Image(area)), imaging.JPEG, imaging.JPEGQuality(quality))
	return out.Bytes()
}
