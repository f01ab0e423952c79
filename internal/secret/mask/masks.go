// Package mask blanks secrets in pictures of a device's screen.
package mask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync"
	"time"

	"droidscene/adb"
	"droidscene/internal/secret"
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

// Masks blanks the secrets on one device's screen, also those that an earlier
// attempt, scenario or process typed. It is safe for concurrent use.
//
// A secret's text is followed by its pixels. Once one has gone into a field that
// shows its text, each frame with new text is also searched in the view hierarchy.
type Masks struct {
	dev Device

	mu      sync.Mutex // not held during a call to the device
	file    noteFile
	reading *noteCall // nil once the device's note has been taken in
	state   state
	changes int // how many times in a row the screen has changed during a search
}

// Of returns the masks of a device, and starts to read what is stored there. Call Close before the device is closed.
// A secret that an earlier user of the device typed is found by its value if r, which may be nil, knows that.
func Of(dev Device, r *secret.Redactor) *Masks {
	m := &Masks{dev: dev, file: noteFile{dev: dev}, state: state{redactor: r}}
	m.reading = m.file.read()
	return m
}

// Typing is called just before values are typed into field, which is empty if they go to the focus. before may be nil.
func (m *Masks) Typing(before *screen.Frame, field image.Rectangle, values []string) {
	m.expect(typing{before: before, field: field, values: values})
}

// Sending is called just before a command that holds values runs. They are searched for only if the screen then shows new text.
func (m *Masks) Sending(before *screen.Frame, values []string) {
	m.expect(typing{before: before, values: values, command: true})
}

func (m *Masks) expect(t typing) {
	if t.length() == 0 {
		return
	}
	// If the note cannot be read, the next Hide says so.
	_ = m.lock(context.Background())
	defer m.mu.Unlock()
	m.state.expect(t)
	m.save()
}

// InPassword says that the values last given to Typing go into a field that hides its text.
func (m *Masks) InPassword() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.state.pending) - 1; last >= 0 {
		m.state.pending[last].password = true
	}
}

// TypingPlain is Typing for text that is no secret. It ends the blank of a field that is overwritten, and spares a search.
func (m *Masks) TypingPlain(before *screen.Frame, field image.Rectangle, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.expectPlain(typing{before: before, field: field}, text)
}

// Launched says that an app has been launched, so the screen no longer follows from what an earlier user of the device did.
func (m *Masks) Launched() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.launched = true
}

// Text redacts a text that the device gave, such as its log, of the secrets that
// an earlier user of the device may have left on its screen.
func (m *Masks) Text(text string) string {
	_ = m.lock(context.Background()) // a device that cannot give its note gives no texts either
	defer m.mu.Unlock()
	if !m.state.earlier.Shown {
		return text
	}
	l := m.state.lookup()
	return l.without(text, l.redactor(), l.rare, false)
}

// Close waits until the device has the masks for its next user.
func (m *Masks) Close() error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	m.mu.Lock()
	last, written := m.file.last, m.file.written
	m.mu.Unlock()
	if !written {
		return nil
	}
	if err := last.wait(ctx); err != nil {
		return fmt.Errorf("later commands may show a secret that is on the screen: %w", err)
	}
	return nil
}

// lock takes the mutex, even if it fails, with the device's note taken in.
func (m *Masks) lock(ctx context.Context) error {
	m.mu.Lock()
	for m.reading != nil {
		reading := m.reading
		m.mu.Unlock()
		err := reading.wait(ctx)
		m.mu.Lock()
		switch {
		case m.reading != reading:
		case err == nil:
			m.reading, m.file.current = nil, strings.TrimSpace(reading.text)
			m.state.earlier = parseNote(m.file.current)
			m.state.misses = m.state.earlier.Misses
		default:
			if ctx.Err() == nil {
				m.reading = m.file.read()
			}
			return err
		}
	}
	return nil
}

func (m *Masks) save() {
	if m.reading == nil {
		m.file.write(m.state.note())
	}
}

// result is where a frame keeps its Hidden, for as long as it lives.
func (m *Masks) result(raw *screen.Frame) *Hidden {
	return screen.Derive(raw, m, func() *Hidden { return new(Hidden) })
}

// keep returns the same Frame as before if the pixels are the same.
func (m *Masks) keep(raw *screen.Frame, h Hidden) Hidden {
	kept := m.result(raw)
	if kept.Frame != nil && len(screen.Changes(kept.Frame, h.Frame, raw.Bounds())) == 0 {
		h.Frame = kept.Frame
	}
	*kept = h
	return h
}

// HideNow is Hide for a frame that may no longer be current. It does not look at
// the device, and reports false if it cannot be sure without.
func (m *Masks) HideNow(raw *screen.Frame) (*screen.Frame, bool) {
	err := m.lock(context.Background())
	defer m.mu.Unlock()
	if err != nil {
		return nil, false
	}
	if m.state.idle() {
		return raw, true
	}
	h := *m.result(raw)
	if h.Frame == nil {
		r := m.state.read(raw)
		if r.unsure() || len(r.unplaced) > 0 { // the first few characters may be showing
			return nil, false
		}
		h = m.keep(raw, r.hidden)
	}
	if h.Guessed {
		return nil, false
	}
	return h.Frame, true
}

// Hide blanks the secrets on raw, which is the current, still frame. It returns raw
// itself if there is nothing to hide, and the same Frame each time for the same raw.
func (m *Masks) Hide(ctx context.Context, raw *screen.Frame) (Hidden, error) {
	err := m.lock(ctx)
	defer m.mu.Unlock()
	if err != nil {
		return Hidden{}, err
	}
	if m.state.idle() {
		return Hidden{Frame: raw}, nil
	}
	if kept := m.result(raw); m.state.last == raw && kept.Frame != nil {
		return *kept, nil
	}
	r := m.state.read(raw)
	if r.unsure() && !m.state.guessedAlready(raw) {
		m.mu.Unlock()
		views, moved, err := m.search(ctx, raw, r.length)
		m.mu.Lock()
		if err != nil {
			return Hidden{}, err
		}
		// What keeps changing in a small part of the screen is a clock or a video, and will not stop.
		const tries = 3
		if m.changes++; moved > 0 && (m.changes == 1 || moved > raw.App.Dy()/3) {
			if views = nil; m.changes < tries {
				return Hidden{}, ErrScreenChanged
			}
		}
		m.changes = 0
		r = m.state.learn(m.state.read(raw), views)
	} else if r.unsure() {
		r = m.state.learn(r, nil)
	}
	m.state.accept(r)
	m.save()
	return m.keep(raw, r.hidden), nil
}

// search reads the views, which are nil if the device cannot give them, and says
// in how many rows a text of some length has come or gone since raw.
func (m *Masks) search(ctx context.Context, raw *screen.Frame, length int) (views []adb.View, moved int, err error) {
	views, err = m.dev.Views(ctx)
	if ctx.Err() != nil || errors.Is(err, adb.ErrUnreachable) {
		return nil, 0, cmp.Or(err, ctx.Err())
	}
	if len(views) == 0 {
		return nil, 0, nil
	}
	now, err := m.dev.Capture(ctx)
	if errors.Is(err, adb.ErrSecure) || err == nil && now.Size != raw.Size {
		return views, raw.Size.Y, nil
	}
	if err != nil {
		return nil, 0, err
	}
	// Rows do not count as known here: views that have scrolled are no longer where raw shows them.
	for _, pair := range [...][2]*screen.Frame{{raw, now}, {now, raw}} {
		height := 0
		for _, line := range (&checked{recent: pair[:1]}).newText(pair[1], length, nil) {
			height += line.Dy()
		}
		moved = max(moved, height)
	}
	return views, moved, nil
}
