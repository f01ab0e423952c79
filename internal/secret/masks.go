package secret

import (
	"context"
	"errors"
	"image"
	"sync"

	"droidscene/adb"
	"droidscene/screen"
)

// A Device is what masks need of an *adb.Device.
type Device interface {
	Capture(context.Context) (*screen.Frame, error)
	Views(context.Context) ([]adb.View, error)
	ReadNote(ctx context.Context, name string) (string, error)
	WriteNote(ctx context.Context, name, text string) error
}

// ErrScreenChanged means that the screen moved on while its views were being read. Look again.
var ErrScreenChanged = errors.New("the screen changed while a secret was being looked for")

// Hidden is a frame that may go to a model, the cache or a file.
type Hidden struct {
	Frame   *screen.Frame
	Guessed bool // more than a secret may be blanked, so the frame must not be judged
}

// Masks blanks the secrets on one device's screen. It is safe for concurrent use.
type Masks struct {
	dev Device

	mu    sync.Mutex
	known masks
	typed *typedSecret
	raw   *screen.Frame
	last  Hidden
}

// MasksOf returns the masks of a device.
func MasksOf(dev Device) *Masks { return &Masks{dev: dev} }

// Typing is called just before values are typed into field, which is empty if they go to the focus. before may be nil.
func (m *Masks) Typing(before *screen.Frame, field image.Rectangle, values []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if before != nil && !before.Black() {
		m.typed, m.raw = &typedSecret{before: before, field: field, values: values}, nil
	}
}

// Hide blanks the secrets on raw, which is the current, still frame. It may read the view hierarchy.
func (m *Masks) Hide(ctx context.Context, raw *screen.Frame) (Hidden, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.typed == nil {
		m.typed = m.known.lost(raw)
	}
	if t := m.typed; t != nil {
		boxes, found := t.inField(raw)
		if !found {
			views, _ := m.dev.Views(ctx)
			if err := ctx.Err(); err != nil {
				return Hidden{}, err
			}
			if boxes, found = t.inViews(views, raw), len(views) > 0; !found {
				boxes = t.anythingNew(raw)
			}
		}
		m.known.add(t, raw, boxes, !found)
		m.typed = nil
	}
	return m.apply(raw), nil
}

// HideNow is Hide for any frame, with no call to the device. It reports false if it cannot be sure.
func (m *Masks) HideNow(raw *screen.Frame) (*screen.Frame, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.typed != nil {
		return nil, false
	}
	hidden := m.apply(raw)
	return hidden.Frame, !hidden.Guessed
}

func (m *Masks) apply(raw *screen.Frame) Hidden {
	if m.raw != raw {
		m.raw, m.last = raw, Hidden{m.known.apply(raw), m.known.guessing()}
	}
	return m.last
}
