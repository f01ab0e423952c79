package screen

import (
	"bytes"
	"runtime"

	"github.com/disintegration/imaging"

	"droidscene/ground"
)

// resizers bounds how many pictures are being made at once, however many devices run.
var resizers = func() chan *ground.Resizer {
	free := make(chan *ground.Resizer, min(runtime.GOMAXPROCS(0), 3))
	for range cap(free) {
		free <- new(ground.Resizer)
	}
	return free
}()

// JPEG encodes the picture that a layout makes of the frame.
func (f *Frame) JPEG(layout ground.Layout, quality int) []byte {
	resizer := <-resizers
	defer func() { resizers <- resizer }()
	var out bytes.Buffer
	// Encoding to memory fails only past 65535 pixels a side, which no frame reaches.
	_ = imaging.Encode(&out, resizer.Draw(layout, func(y int) string { return f.rows[y].Pix() }), imaging.JPEG, imaging.JPEGQuality(quality))
	return out.Bytes()
}
