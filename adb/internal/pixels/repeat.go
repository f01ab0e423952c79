package pixels

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

// A Decoder decodes compressed captures. Most show a screen that has not changed,
// and come as the very bytes of the last one, so those are not decoded again.
type Decoder struct{ last atomic.Pointer[decoded] }

type decoded struct {
	encoded []byte
	picture Picture
}

// maxRemembered is the size past which a capture is decoded as it arrives.
const maxRemembered = 4 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Decode is like the function of that name. It is safe for concurrent use.
func (d *Decoder) Decode(r io.Reader, longHeader bool) (Picture, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(r, maxRemembered))
	if err != nil {
		return Picture{}, err
	}
	if n == maxRemembered {
		return Decode(io.MultiReader(buffer, r), longHeader)
	}
	if last := d.last.Load(); last != nil && bytes.Equal(last.encoded, buffer.Bytes()) {
		return last.picture, nil
	}
	encoded := bytes.Clone(buffer.Bytes())
	picture, err := Decode(buffer, longHeader)
	if err == nil {
		d.last.Store(&decoded{encoded, picture})
	}
	return picture, err
}
