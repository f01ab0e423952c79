package secret

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"droidscene/screen"
)

// masks blanks the fields that secrets were typed into, on every frame and before
// anything else sees it. The model, the cache and the report so all get one picture.
type masks struct {
	mu     sync.Mutex // the device's typing looks at frames from a goroutine of its own
	fields []*secretField
}

// A secretField is recognised by the strokes of its text, so that its blank
// follows it through scrolling and dimming, and goes when the text does.
type secretField struct {
	box     image.Rectangle
	strokes []edge
	values  []string
	dots    int           // painted over it
	guessed bool          // it may be something other than a field
	shown   bool          // on the last frame
	page    *screen.Frame // where it was last recognised, blanked
	shift   int           // how far down it was there
	empty   *screen.Frame // before it was typed into
}

// An edge is a place where brightness steps up or down towards the right.
type edge struct {
	at     image.Point
	rising bool
}

const (
	maxEdges       = 200
	strongContrast = 40
	faintContrast  = 8
	gridDP         = 8
	framedDP       = 36 // a box this tall holds more than a line of text
	outlineDP      = 3
	dotGroup       = 4
	maxFields      = 16
)

// add learns the fields at boxes on f, which is not blanked.
func (m *masks) add(t *typedSecret, f *screen.Frame, boxes []image.Rectangle, guessed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A model sees that the field is about as full as it should be, and no one learns the exact length.
	dots := (utf8.RuneCountInString(strings.Join(t.values, "")) + dotGroup - 1) / dotGroup * dotGroup
	for _, box := range boxes {
		if !guessed && box.Dy() >= f.Px(framedDP) {
			box = box.Inset(f.Px(outlineDP)) // with its outline, a model still sees a field
		}
		strokes := newEdges(t.before, f, box)
		if len(strokes) == 0 { // the text was there already
			strokes = newEdges(nil, f, box)
		}
		m.fields = slices.DeleteFunc(m.fields, func(old *secretField) bool { return old.shown && middle(old.place()).In(box) })
		m.fields = append(m.fields, &secretField{box: box, strokes: strokes, values: t.values, dots: dots, guessed: guessed, page: f, empty: t.before})
	}
	if extra := len(m.fields) - maxFields; extra > 0 && !guessed {
		m.fields = m.fields[extra:]
	}
}

// lost returns the secrets that showed before the screen turned or folded into f. They have to be found again.
func (m *masks) lost(f *screen.Frame) (t *typedSecret) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, field := range m.fields {
		if field.shown && field.page.Size != f.Size {
			t = cmp.Or(t, &typedSecret{before: field.page})
			t.values, field.shown = append(t.values, field.values...), false
		}
	}
	return t
}

// guessing reports whether the last frame may have had more than a field blanked.
func (m *masks) guessing() bool {
	return slices.ContainsFunc(m.fields, func(field *secretField) bool { return field.guessed && field.shown })
}

func (m *masks) apply(f *screen.Frame) *screen.Frame {
	m.mu.Lock()
	defer m.mu.Unlock()
	var shown []*secretField
	for _, field := range m.fields {
		if field.shown = field.find(f); field.shown {
			shown = append(shown, field)
		}
	}
	f = blank(f, shown)
	for _, field := range shown {
		field.page = f
	}
	return f
}

func (s *secretField) place() image.Rectangle { return s.box.Add(image.Pt(0, s.shift)) }

func contrast(f *screen.Frame, at image.Point) int {
	luma := func(c color.NRGBA) int { return (2*int(c.R) + 5*int(c.G) + int(c.B)) / 8 }
	return luma(f.At(at.X+1, at.Y)) - luma(f.At(at.X-1, at.Y))
}

// newEdges samples the strokes within box that were not there before.
func newEdges(before, f *screen.Frame, box image.Rectangle) []edge {
	var all []edge
	if box.Dy() >= f.Px(framedDP-2*outlineDP) {
		box = box.Inset(f.Px(gridDP)) // an outline is the same on every field
	}
	box = box.Intersect(f.Bounds().Inset(1))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			at := image.Pt(x, y)
			if c := contrast(f, at); max(c, -c) >= strongContrast && (before == nil || before.Size != f.Size || contrast(before, at) != c) {
				all = append(all, edge{at, c > 0})
			}
		}
	}
	sample := make([]edge, min(len(all), maxEdges))
	for i := range sample {
		sample[i] = all[i*len(all)/len(sample)]
	}
	return sample
}

// find reports whether the field may still show its secret on f, and notes where.
func (s *secretField) find(f *screen.Frame) bool {
	if f.Size != s.page.Size {
		return false
	}
	best := s.strokesAt(f, s.shift)
	first, last := 1-s.box.Max.Y, f.Size.Y-s.box.Min.Y
	if best > 0 { // it is still here, so a look-alike elsewhere must not draw the blank away
		first, last = s.shift-f.Px(gridDP), s.shift+f.Px(gridDP)
	}
	for shift := first; shift < last && best < len(s.strokes); shift++ {
		if seen := s.strokesAt(f, shift); seen > best {
			best, s.shift = seen, shift
		}
	}
	if best > 0 {
		return true
	}
	// Text can also slide within its field, or be shown in clear. On the same page, only an empty field is safe.
	emptied := s.shift == 0 && len(screen.Changes(s.empty, f, s.box)) == 0
	return !emptied && f.Activity == s.page.Activity && samePage(s.page, f, s.place())
}

// strokesAt counts the strokes that are on f at a shift, or is 0 unless most of them are.
func (s *secretField) strokesAt(f *screen.Frame, shift int) int {
	missing := 0
	for _, e := range s.strokes {
		at, c := e.at.Add(image.Pt(0, shift)), 0
		if at.In(f.Bounds()) {
			c = contrast(f, at)
		}
		if e.rising && c >= faintContrast || !e.rising && c <= -faintContrast {
			continue
		}
		if missing++; missing > len(s.strokes)*2/5 {
			return 0
		}
	}
	return len(s.strokes) - missing
}

// samePage reports whether most of what was drawn outside the rows of box is unchanged.
func samePage(a, b *screen.Frame, box image.Rectangle) bool {
	drawn, kept := 0, 0
	area := reach(a).Intersect(reach(b))
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		if (y < box.Min.Y || y >= box.Max.Y) && (a.Row(y) != a.Row(y-1) || b.Row(y) != b.Row(y-1)) {
			if drawn++; a.Row(y) == b.Row(y) {
				kept++
			}
		}
	}
	return kept*10 >= drawn*6
}
