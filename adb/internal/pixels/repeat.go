package pixels

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
)

// A Memo decodes compressed captures. Most show a screen that has not changed,
// and come as the very bytes of the last one, so those are not decoded again.
type Memo struct{ last atomic.Pointer[memoised] }

type memoised struct {
	encoded []byte
	picture Picture
}

// maxMemoised is the size past which a capture is decoded as it arrives.
const maxMemoised = 4 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Decode is like the function of that name. It is safe for concurrent use.
func (m *Memo) Decode(r io.Reader, longHeader bool) (Picture, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(r, maxMemoised))
	if err != nil {
		return Picture{}, err
	}
	if n == maxMemoised {
		return Decode(io.MultiReader(buffer, r), longHeader)
	}
	if last := m.last.Load(); last != nil && bytes.Equal(last.encoded, buffer.Bytes()) {
		return last.picture, nil
	}
	encoded := bytes.Clone(buffer.Bytes())
	picture, err := Decode(buffer, longHeader)
	if err == nil {
		m.last.Store(&memoised{encoded, picture})
	}
	return picture, err
}
