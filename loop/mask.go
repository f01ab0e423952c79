package loop

import (
	"image"
	"image/color"
	"slices"
	"sync"

	"droidscene/screen"
)

// masks blanks the fields that secrets were typed into, on every frame and before
// anything else sees it. The model, the cache and the report so all get one picture.
type masks struct {
	mu     sync.Mutex // the device's typing looks at frames from a goroutine of its own
	fields []*secretField
	typing *typedSecret
}

// A typedSecret is one whose place is not known yet. Until the screen has
// settled, it is taken to be wherever a frame has something new.
type typedSecret struct {
	before *screen.Frame
	field  image.Rectangle // empty if the text went to the focus
	found  []*secretField
}

// A secretField is recognised by the strokes of its text, so that its blank
// follows it through scrolling and dimming, and goes when the text does.
type secretField struct {
	box     image.Rectangle
	strokes []edge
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
	suggestionsDP  = 56 // a keyboard's top row repeats what is being typed
	maxFields      = 16
)

// expect announces that a secret is about to be typed.
func (m *masks) expect(before *screen.Frame, field image.Rectangle) {
	m.settled()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.typing = &typedSecret{before: before, field: field}
}

// settled fixes the place of the secret just typed, as the last frame showed it.
func (m *masks) settled() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.typing != nil {
		m.fields = append(m.fields, m.typing.found...)
		m.fields, m.typing = m.fields[max(0, len(m.fields)-maxFields):], nil
	}
}

func (m *masks) learning() bool { return m.typing != nil }

func (m *masks) any() bool { return m.typing != nil || len(m.fields) > 0 }

// preview blanks the known fields only, so that a frame can be compared with one from before the typing began.
func (m *masks) preview(f *screen.Frame) *screen.Frame {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.blankKnown(f)
}

func (m *masks) apply(f *screen.Frame) *screen.Frame {
	m.mu.Lock()
	defer m.mu.Unlock()
	f = m.blankKnown(f)
	if t := m.typing; t != nil {
		t.found = nil
		boxes := t.boxes(f)
		blanked := blank(f, boxes)
		for _, box := range boxes {
			t.found = append(t.found, &secretField{box: box, strokes: newEdges(t.before, f, box), page: blanked, empty: t.before})
		}
		f = blanked
	}
	return f
}

func (m *masks) blankKnown(f *screen.Frame) *screen.Frame {
	var boxes []image.Rectangle
	var present []*secretField
	for _, field := range m.fields {
		if field.find(f) {
			boxes, present = append(boxes, field.box.Add(image.Pt(0, field.shift))), append(present, field)
		}
	}
	f = blank(f, boxes)
	for _, field := range present {
		field.page = f
	}
	return f
}

// boxes returns where on f the typed text may be: in its field, unless the page has moved.
func (t *typedSecret) boxes(f *screen.Frame) []image.Rectangle {
	area := reach(f)
	if f.Size != t.before.Size {
		return []image.Rectangle{area}
	}
	old := map[screen.Row]bool{}
	for y := range t.before.Size.Y {
		old[t.before.Row(y)] = true
	}
	var fresh []image.Rectangle
	moved := false
	for _, box := range screen.Changes(t.before, f, area) {
		isNew := false
		for y := box.Min.Y; y < box.Max.Y && !isNew; y++ {
			isNew = !old[f.Row(y)]
		}
		if isNew {
			fresh = append(fresh, box)
		} else if box.Max.Y <= t.field.Max.Y && !box.Overlaps(t.field) {
			moved = true
		}
	}
	field := t.field
	inField := false
	for _, box := range fresh {
		if box.Min.Y < t.field.Max.Y && box.Max.Y > t.field.Min.Y {
			if inField = true; !box.In(t.field.Inset(-f.Px(outlineDP))) {
				field = field.Union(snap(box, f.Px(gridDP)))
			}
		}
	}
	if inField && !moved || len(fresh) == 0 && !field.Empty() {
		if field.Dy() >= f.Px(framedDP) {
			field = field.Inset(f.Px(outlineDP)) // with its outline, a model still sees a field
		}
		return []image.Rectangle{field.Intersect(area)}
	}
	for i, box := range fresh {
		// A fixed width keeps the blank from telling the secret's length, or varying with the caret.
		fresh[i] = snap(image.Rect(area.Min.X, box.Min.Y, area.Max.X, box.Max.Y), f.Px(gridDP)).Intersect(area)
	}
	return fresh
}

// snap grows a box to a grid.
func snap(box image.Rectangle, grid int) image.Rectangle {
	return image.Rectangle{Min: box.Min.Div(grid).Mul(grid), Max: box.Max.Add(image.Pt(grid-1, grid-1)).Div(grid).Mul(grid)}
}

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
			if c := contrast(f, at); max(c, -c) >= strongContrast && (before.Size != f.Size || contrast(before, at) != c) {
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
	return !emptied && f.Activity == s.page.Activity && samePage(s.page, f, s.box.Add(image.Pt(0, s.shift)))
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

// blank paints each box over, as a filled password field of a fixed length.
func blank(f *screen.Frame, boxes []image.Rectangle) *screen.Frame {
	if len(boxes) == 0 {
		return f
	}
	rows := make([]screen.Row, f.Size.Y)
	for y := range rows {
		rows[y] = f.Row(y)
	}
	paint := func(box image.Rectangle, dotted bool) {
		box = box.Intersect(f.Bounds())
		paper := commonColor(f, box)
		ink := color.NRGBA{R: 32, G: 32, B: 32}
		if int(paper.R)+int(paper.G)+int(paper.B) < 3*128 {
			ink = color.NRGBA{R: 224, G: 224, B: 224}
		}
		pix := make([]byte, 4*f.Size.X)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			copy(pix, rows[y].Pix())
			for x := box.Min.X; x < box.Max.X; x++ {
				c := paper
				if dotted && inDot(f, image.Pt(x-box.Min.X, y-middle(box).Y)) {
					c = ink
				}
				pix[4*x], pix[4*x+1], pix[4*x+2] = c.R, c.G, c.B
			}
			rows[y] = screen.NewRow(pix)
		}
	}
	for _, box := range slices.Backward(boxes) {
		paint(box, true)
	}
	if keys := f.Keyboard; !keys.Empty() {
		paint(image.Rect(keys.Min.X, keys.Min.Y, keys.Max.X, keys.Min.Y+f.Px(suggestionsDP)), false)
	}
	return screen.New(rows, f.Info)
}

// inDot takes a point relative to the middle of a field's left edge.
func inDot(f *screen.Frame, p image.Point) bool {
	const dots = 8
	pitch, radius := max(f.Px(6), 3), max(f.Px(2), 1)
	if p.X -= f.Px(12); p.X < 0 || p.X >= dots*pitch {
		return false
	}
	dx := p.X%pitch - pitch/2
	return dx*dx+p.Y*p.Y <= radius*radius
}

func commonColor(f *screen.Frame, box image.Rectangle) (common color.NRGBA) {
	counts := map[color.NRGBA]int{}
	for y := box.Min.Y; y < box.Max.Y; y += 3 {
		for x := box.Min.X; x < box.Max.X; x += 7 {
			c := f.At(x, y)
			if counts[c]++; counts[c] > counts[common] {
				common = c
			}
		}
	}
	return common
}
