package mask

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"image"

	"github.com/cespare/xxhash/v2"

	"droidscene/adb"
	"droidscene/internal/gesture"
	"droidscene/internal/secret"
	"droidscene/screen"
)

const (
	noteName    = "masks"
	noteVersion = 1
	maxShapes   = 8
)

// A note tells the next user of a device that a secret may be on its screen.
// It is kept on the device, and holds only numbers: no text and no pixel of a secret.
type note struct {
	Version int            `json:"version"`
	Shapes  []secret.Shape `json:"shapes"`
	Shown   bool           `json:"shown,omitempty"`  // one went into a field that shows its text
	Misses  int            `json:"misses,omitempty"` // the pages that have been searched since one was last seen
	Places  []place        `json:"places,omitempty"`
	Page    uint64         `json:"page,omitempty"` // the hash of the last frame, blanked
}

// A place is a spot as another process can know it.
type place struct {
	Screen   image.Point     `json:"screen"`
	Box      image.Rectangle `json:"box"`
	Above    uint64          `json:"above"`          // the hash of the rows above it, blanked
	Width    int             `json:"width"`          // of its text, in cells
	Dots     int             `json:"dots,omitempty"` // 0 for a secret among other words
	Password bool            `json:"password,omitempty"`
}

func hashRows(f *screen.Frame, top, bottom int) uint64 {
	top = min(max(top, f.App.Min.Y), f.Size.Y)
	data, _ := binary.Append(nil, binary.LittleEndian, rowHashes(f)[top:max(top, min(bottom, f.Size.Y))]) // any []uint64 can be encoded
	return xxhash.Sum64(data)
}

func hashPage(f *screen.Frame) uint64 { return hashRows(f, 0, gesture.Reach(f).Max.Y) }

func hashAbove(f *screen.Frame, box image.Rectangle) uint64 {
	const heightDP = 64
	return hashRows(f, box.Min.Y-f.Px(heightDP), box.Min.Y-f.Px(cellDP))
}

func widthInCells(f *screen.Frame, box image.Rectangle) int {
	return extent(letters(f, box)).Dx() / f.Px(cellDP)
}

func placeOf(p placement, raw, hidden *screen.Frame) place {
	box := p.box()
	return place{raw.Size, box, hashAbove(hidden, box), widthInCells(raw, box), p.blank.dots, p.password}
}

// onPage reports whether f, with the places above this one blanked, is the page that it was on.
func (p place) onPage(f *screen.Frame) bool {
	return f.Size == p.Screen && p.Box.In(f.Bounds()) && hashAbove(f, p.Box) == p.Above
}

// holds reports whether a view stands where the secret did.
func (p place) holds(f *screen.Frame, v adb.View) bool {
	if v.Editable() && f.Size == p.Screen {
		// A keyboard may have moved the page.
		return middle(p.Box).In(v.Bounds) || v.Focused && distance(v.Bounds.Dx(), p.Box.Dx()) <= f.Px(cellDP)
	}
	return middle(p.Box).In(v.Bounds) && p.onPage(f)
}

// A noteFile reads and writes a device's note in the background, so that no step waits for it.
type noteFile struct {
	dev     Device
	current string // what the device has, once the last call is done
	written bool
	last    *noteCall
}

type noteCall struct {
	done chan struct{}
	text string
	err  error
}

// start runs call after the earlier ones. The device's own limits end it.
func (n *noteFile) start(call func(context.Context) (string, error)) *noteCall {
	earlier, c := n.last, &noteCall{done: make(chan struct{})}
	n.last = c
	go func() {
		defer close(c.done)
		if earlier != nil {
			<-earlier.done
		}
		c.text, c.err = call(context.Background())
	}()
	return c
}

func (c *noteCall) wait(ctx context.Context) error {
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (n *noteFile) read() *noteCall {
	return n.start(func(ctx context.Context) (string, error) { return n.dev.ReadNote(ctx, noteName) })
}

// parseNote takes a note that it cannot read, such as a later version's, to mean that a card number may be showing.
func parseNote(text string) (n note) {
	if text != "" && (json.Unmarshal([]byte(text), &n) != nil || n.Version != noteVersion) {
		return note{Shapes: []secret.Shape{{Length: 16, Digits: true}}, Shown: true}
	}
	n.Shapes, n.Places = newest(n.Shapes, maxShapes), newest(n.Places, maxSpots)
	for i := range n.Places {
		n.Places[i].Dots = max(0, n.Places[i].Dots)
	}
	return n
}

// write removes the note if it has no shapes.
func (n *noteFile) write(content note) {
	text := ""
	if content.Version = noteVersion; len(content.Shapes) > 0 {
		encoded, _ := json.Marshal(content) // numbers can always be encoded
		text = string(encoded)
	}
	if text == n.current {
		return
	}
	n.current, n.written = text, true
	n.start(func(ctx context.Context) (string, error) { return "", n.dev.WriteNote(ctx, noteName, text) })
}

func newest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }
