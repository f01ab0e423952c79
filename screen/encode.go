package screen

import (
	"bytes"
	"runtime"

	"github.com/disintegration/imaging"

	"droidscene/ground"
)

// easels bounds how many pictures are being made at once, however many devices run.
var easels = func() chan *ground.Easel {
	free := make(chan *ground.Easel, min(runtime.GOMAXPROCS(0), 3))
	for range cap(free) {
		free <- new(ground.Easel)
	}
	return free
}()

// JPEG encodes the picture that a layout makes of the frame.
func (f *Frame) JPEG(layout ground.Layout, quality int) []byte {
	easel := <-easels
	defer func() { easels <- easel }()
	var out bytes.Buffer
	// Encoding to memory fails only past 65535 pixels a side, which no frame reaches.
	_ = imaging.Encode(&out, easel.Draw(layout, func(y int) string { return f.rows[y].Pix() }), imaging.JPEG, imaging.JPEGQuality(quality))
	return out.Bytes()
}
