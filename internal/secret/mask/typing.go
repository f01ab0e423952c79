package mask

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"droidscene/internal/gesture"
	"droidscene/screen"
)

// A typing is text that has gone to the device and has not been seen on its screen yet.
type typing struct {
	before *screen.Frame   // may be nil
	field  image.Rectangle // on before; empty if the text went to the focus
	values []string        // the secrets in it

	password bool // Android says that the field hides its text
	command  bool // it was part of a command, so it may never show
}

func (t typing) length() int {
	return utf8.RuneCountInString(strings.TrimSpace(strings.Join(t.values, "")))
}

// fieldOn returns where the field is on f, and how far it has moved.
func (t typing) fieldOn(f *screen.Frame) (field image.Rectangle, shift image.Point, ok bool) {
	if t.before == nil || t.field.Empty() || t.before.Size != f.Size {
		return field, shift, false
	}
	shift, ok = followField(t.before, t.field, f, image.Point{}, true)
	return t.field.Add(shift), shift, ok
}

// spotOn finds the secret on f by pixels alone, or returns nil.
func (t typing) spotOn(f *screen.Frame) *spot {
	field, shift, followed := t.fieldOn(f)
	if followed {
		if s := t.inField(f, field, shift); s != nil {
			return s
		}
	}
	if t.before == nil || t.before.Size != f.Size || t.before.Activity != f.Activity {
		return nil
	}
	// Wherever the focus was, a new row of as many dots is the password. On another page it may be a carousel's.
	area := gesture.Reach(f).Intersect(gesture.Reach(t.before))
	changes, height := screen.Changes(t.before, f, area), 0
	for _, change := range changes {
		if height += change.Dy(); height > area.Dy()/3 {
			return nil
		}
	}
	for _, change := range changes {
		dots := passwordDots(f, grow(change, f.Px(cellDP), f.Px(cellDP)), t.length())
		if dots != nil && len(dots) <= t.length() && remainderOf(f, cellsOf(f, dots), t.before, image.Point{}).share < 0.9 {
			return t.passwordSpot(f, dots, lineOfDots(f, dots, t.length()), image.Point{})
		}
	}
	return nil
}

// lineOfDots is a box for a row of dots that is the same for all passwords with as many painted dots.
func lineOfDots(f *screen.Frame, dots []mark, length int) blank {
	const halfHeightDP = 12
	first := dots[0].box
	pitch := max(dots[1].box.Min.X-first.Min.X, first.Dx()) + 1
	box := image.Rect(first.Min.X-f.Px(dotPaddingDP), middle(first).Y-f.Px(halfHeightDP), first.Min.X+(dotsFor(length)+dotGroup)*pitch, middle(first).Y+f.Px(halfHeightDP))
	return blank{box: box.Intersect(f.App), dots: dotsFor(length)}
}

func (t typing) passwordSpot(f *screen.Frame, dots []mark, b blank, shift image.Point) *spot {
	s := newSpot(f, dots, b)
	// The last character may still be showing.
	s.ink.Max.X, s.ink.Min.Y, s.ink.Max.Y = s.ink.Max.X+f.Px(cellDP), s.ink.Min.Y-f.Px(cellDP/2), s.ink.Max.Y+f.Px(cellDP/2)
	s.password = true
	for _, m := range letters(t.before, b.box.Sub(shift)) {
		s.hint = append(s.hint, m.box.Add(shift))
	}
	return s
}

func (t typing) inField(f *screen.Frame, field image.Rectangle, shift image.Point) *spot {
	// A model's box may hold only the field's hint, and the text reach beyond it.
	line := image.Rect(f.App.Min.X, field.Min.Y, f.App.Max.X, field.Max.Y)
	if field.Dy() >= f.Px(framedDP) {
		line = grow(line, 0, -f.Px(outlineDP))
	}
	b := fieldBlank(f, field, t.length())
	marks := letters(f, b.box)
	if beyond := extent(marks); !beyond.Empty() && !grow(beyond, f.Px(cellDP/2), 0).In(b.box) {
		marks = letters(f, line)
	}
	fresh := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return alike(f, m.box.Inset(-1), t.before, image.Point{}.Sub(shift)) })
	if text := extent(fresh); !text.In(b.box) {
		b.box = b.box.Union(snap(text, f.Px(2*cellDP)).Intersect(line))
	}
	if dots := passwordDots(f, b.box, t.length()); dots != nil {
		return t.passwordSpot(f, dots, b, shift)
	}
	if extent(fresh).Dx() < f.Px(3)*min(t.length(), longLength) {
		return nil
	}
	// Letters that are the same as the old text's may be the secret's all the same.
	return newSpot(f, slices.DeleteFunc(marks, func(m mark) bool { return !m.box.In(b.box) }), b)
}
