package mask

import (
	"context"
	"image"
	"slices"
	"strings"

	"droidscene/adb"
	"droidscene/internal/secret"
	"droidscene/screen"
)

// Views returns the views of raw with the secrets taken out of their texts, whoever typed them.
// What a picture blanks, they leave out. If raw is nil or black, as for a secure window, whatever has a secret's shape goes.
func (m *Masks) Views(raw *screen.Frame, views []adb.View) []adb.View {
	_ = m.lock(context.Background()) // a device that cannot give its note gives no views either
	defer m.mu.Unlock()
	if raw != nil && raw.Black() {
		raw = nil
	}
	l, blanked := m.state.lookup(), []image.Rectangle(nil)
	if raw != nil && !m.state.idle() {
		for _, p := range m.state.read(raw).placements {
			if !p.password {
				blanked = append(blanked, p.visible())
			}
		}
	}
	typed, own := l.redactor(), m.state.redactor
	views = slices.Clone(views)
	for i, v := range views {
		isBlanked, atPlace := false, raw == nil
		if raw != nil {
			for _, seen := range onFrame(views[i:i+1], raw) {
				isBlanked = slices.ContainsFunc(blanked, func(box image.Rectangle) bool { return middle(box).In(seen.Bounds) })
				atPlace = isBlanked || slices.ContainsFunc(l.places, func(p place) bool { return p.holds(raw, seen) })
			}
		}
		shapes := l.rare
		if atPlace || v.Editable() && m.state.earlier.Shown { // a field may have moved since
			shapes = l.shapes
		}
		if showsDots(v) {
			shapes = l.rare
		}
		clean := func(text string) string { return l.without(own.Text(text), typed, shapes, v.Editable()) }
		views[i].Text, views[i].Description = clean(v.Text), clean(v.Description)
		// A field may format a secret past recognition.
		if isBlanked && v.Editable() && views[i].Text == v.Text && textOf(v) != "" && !showsDots(v) && !l.isPlain(v.Text) {
			views[i].Text = Placeholder
		}
	}
	return views
}

// without takes the typed values, and whatever has one of the shapes, out of a text.
func (l lookup) without(text string, typed *secret.Redactor, shapes []secret.Shape, inField bool) string {
	hits := typed.Find(text)
	for _, s := range shapes {
		if inField && secret.ShapeOf(text) == s {
			hits = append(hits, secret.Hit{Start: 0, End: len(text), Label: Placeholder})
		} else {
			hits = append(hits, s.Find(text, Placeholder)...)
		}
	}
	return secret.Replace(text, slices.DeleteFunc(hits, func(h secret.Hit) bool {
		found := text[h.Start:h.End]
		return l.isPlain(found) || strings.HasPrefix(found, "${") && strings.HasSuffix(found, "}")
	}))
}
