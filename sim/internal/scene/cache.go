package scene

import (
	"container/list"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// A recent keeps the most recently used values up to a total weight.
type recent[V any] struct {
	limit int

	mu     sync.Mutex
	weight int
	order  list.List // of *entry[V], newest first
	byKey  map[any]*list.Element
}

type entry[V any] struct {
	key    any
	value  func() V
	weight int
}

// get returns the value for key, which it makes only once however many ask.
func (c *recent[V]) get(key any, make func() (V, int)) V {
	c.mu.Lock()
	at := c.byKey[key]
	if at == nil {
		e := &entry[V]{key: key}
		e.value = sync.OnceValue(func() V {
			v, weight := make()
			c.admit(e, weight)
			return v
		})
		if c.byKey == nil {
			c.byKey = map[any]*list.Element{}
		}
		at = c.order.PushFront(e)
		c.byKey[key] = at
	}
	c.order.MoveToFront(at)
	c.mu.Unlock()
	return at.Value.(*entry[V]).value()
}

func (c *recent[V]) admit(e *entry[V], weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := c.byKey[e.key]; at == nil || at.Value != e {
		return
	}
	e.weight = weight
	for c.weight += weight; c.weight > c.limit; {
		oldest := c.order.Remove(c.order.Back()).(*entry[V])
		delete(c.byKey, oldest.key)
		c.weight -= oldest.weight
	}
}

// values lists what is kept, newest first.
func (c *recent[V]) values() []V {
	c.mu.Lock()
	var ready []func() V
	for at := c.order.Front(); at != nil; at = at.Next() {
		if e := at.Value.(*entry[V]); e.weight > 0 {
			ready = append(ready, e.value)
		}
	}
	c.mu.Unlock()
	values := make([]V, len(ready))
	for i, value := range ready {
		values[i] = value()
	}
	return values
}

// The caches are shared by all phones, which mostly show the same screens.
var (
	pictures   = recent[*image.RGBA]{limit: 160 << 20}
	encodings  = recent[[]byte]{limit: 64 << 20}
	thumbnails = recent[*thumbnail]{limit: 96 << 20}
)

// Encoded returns encode's result, which is remembered under key for a while.
func Encoded(key any, encode func() []byte) []byte {
	return encodings.get(key, func() ([]byte, int) {
		data := encode()
		return data, cap(data) + 1
	})
}

// A Picture is a rendered scene. Equal pictures have equal IDs.
type Picture struct {
	ID    uint64
	Image *image.RGBA // shared: do not change it
}

// Render draws the scene, which must not change afterwards, and makes it known to every Recogniser.
func (s *Scene) Render(size image.Point) Picture {
	id := s.hash(size)
	img := pictures.get(id, func() (*image.RGBA, int) {
		img := s.paint(size)
		return img, len(img.Pix)
	})
	thumbnails.get(id, func() (*thumbnail, int) {
		p := thumbnailOf(s, img)
		return p, len(p.fine.pix) + 16<<10
	})
	return Picture{id, img}
}

func (s *Scene) hash(size image.Point) uint64 {
	data := fmt.Appendln(make([]byte, 0, 16<<10), size, s.Size, s.Screen, s.Busy)
	for _, sh := range s.shapes {
		for _, v := range [...]float64{sh.at.X, sh.at.Y, sh.at.W, sh.at.H, sh.clip.X, sh.clip.Y, sh.clip.W, sh.clip.H, sh.size, float64(sh.color)} {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
		data = append(append(data, sh.text...), 0, byte(sh.kind))
	}
	for _, e := range s.Elements {
		data = append(append(data, e.Text...), 0)
	}
	return xxhash.Sum64(data)
}
