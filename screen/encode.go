package screen

import (
	"bytes"
	"runtime"

	"github.com/disintegration/imaging"

	"droidscene/ground"
)

// workbenches bounds how many pictures are being made at once, however many devices run.
var workbenches = make(chan struct{}, runtime.GOMAXPROCS(0))

// JPEG encodes the picture that a layout makes of the frame.
func (f *Frame) JPEG(layout ground.Layout, quality int) []byte {
	workbenches <- struct{}{}
	defer func() { <-workbenches }()
	var out bytes.Buffer
	// Encoding to memory fails only past 65535 pixels a side, which no frame reaches.
	_ = imaging.Encode(&out, layout.Draw(func(y int) string { return f.rows[y].Pix() }), imaging.JPEG, imaging.JPEGQuality(quality))
	return out.Bytes()
}
