package mask

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"droidscene/adb"
	"droidscene/ground"
	"droidscene/internal/secret"
	"droidscene/screen"
)

// Placeholder is what stands for a secret among other words, in a blank or a text.
const Placeholder = "••••"

// A lookup finds secrets in the view hierarchy of one frame.
type lookup struct {
	frame *screen.Frame
	views []adb.View // with their bounds in the frame's pixels

	values []string
	shapes []secret.Shape // of secrets whose value is unknown; they count only at a place where one showed
	rare   []secret.Shape // these count anywhere
	places []place
	plain  []string // what has been typed that is no secret
}

// onFrame keeps the views that can be seen on f, and gives them their bounds there.
func onFrame(views []adb.View, f *screen.Frame) (seen []adb.View) {
	for _, v := range views {
		box := image.Rectangle{Min: ground.ToDevice(v.Bounds.Min, f.Input, f.Size), Max: ground.ToDevice(v.Bounds.Max, f.Input, f.Size)}
		if box.Max.Y > f.Keyboard.Min.Y && box.Overlaps(f.Keyboard) && f.Keyboard.Dx() >= f.App.Dx() {
			box.Max.Y = f.Keyboard.Min.Y
		}
		if v.Bounds = box; !box.Empty() {
			seen = append(seen, v)
		}
	}
	return seen
}

// textOf is what a view shows. Flutter gives that as the description.
func textOf(v adb.View) string {
	if v.Editable() && v.Text == v.Hint {
		return ""
	}
	return cmp.Or(v.Text, v.Description)
}

// showsDots reports whether a view is a filled password field.
func showsDots(v adb.View) bool {
	dots := strings.Count(v.Text, "•") + strings.Count(v.Text, "●") + strings.Count(v.Text, "*")
	return dots > 0 && dots >= utf8.RuneCountInString(v.Text)-1
}

// A finding is a view that shows a secret.
type finding struct {
	index int // in views
	blank blank
}

func (l lookup) findings() (found []finding) {
	hits := l.valueHits()
	for i, v := range l.views {
		text := textOf(v)
		if hits[i] = append(hits[i], l.shapeHits(v)...); len(hits[i]) == 0 && !l.holdsPart(v) {
			continue
		}
		// A container may repeat the text of what is in it.
		if last := len(found) - 1; last >= 0 && l.views[found[last].index].Text == "" && v.Bounds.In(l.views[found[last].index].Bounds) {
			found = found[:last]
		}
		b, rest := fieldBlank(l.frame, v.Bounds, secret.ShapeOf(text).Length), secret.Replace(text, hits[i])
		if !v.Editable() && strings.ContainsFunc(rest, inText) {
			b = textBlank(l.frame, v.Bounds, rest)
		}
		// Pictures and other views within it go too.
		b.guessed = b.guessed || !v.Editable() && v.Bounds.Dy() > l.frame.App.Dy()/3
		found = append(found, finding{i, b})
	}
	return found
}

// shows reports whether a view has one of these values.
func (l lookup) shows(values ...string) bool {
	return len(lookup{frame: l.frame, views: l.views, values: values}.findings()) > 0
}

// focusedPassword returns the spot of the filled password field that has the focus, or nil.
func (l lookup) focusedPassword(length int) *spot {
	i := slices.IndexFunc(l.views, func(v adb.View) bool { return v.Focused && showsDots(v) })
	if i < 0 {
		return nil
	}
	b := fieldBlank(l.frame, l.views[i].Bounds, length)
	s := newSpot(l.frame, letters(l.frame, b.box), b)
	s.password = true
	return s
}

func inText(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

func (l lookup) redactor() *secret.Redactor {
	r := secret.NewRedactor()
	for _, value := range l.values {
		r.AddAs(Placeholder, value)
	}
	return r
}

// valueHits searches all texts as one, since a code may be spread over a view for each group or digit.
func (l lookup) valueHits() [][]secret.Hit {
	var all strings.Builder
	var indexes, starts []int
	for i, v := range l.views {
		if text := textOf(v); text != "" {
			indexes, starts = append(indexes, i), append(starts, all.Len())
			all.WriteString(text + "\n")
		}
	}
	text, hits := all.String(), make([][]secret.Hit, len(l.views))
	starts = append(starts, len(text))
	viewAt := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i - 1
	}
	shapeAt := func(i int) secret.Shape {
		if i < 0 || i >= len(indexes) {
			return secret.Shape{}
		}
		return secret.ShapeOf(text[starts[i]:starts[i+1]])
	}
	for _, h := range l.redactor().Find(text) {
		first, last := viewAt(h.Start), viewAt(h.End-1)
		// The keys 1 to 4 of a keypad are not the PIN 1234.
		if first < last && shapeAt(first).Length == 1 && (shapeAt(first-1) == shapeAt(first) || shapeAt(last+1) == shapeAt(last)) {
			continue
		}
		for i := first; i <= last; i++ {
			hits[indexes[i]] = append(hits[indexes[i]], secret.Hit{Start: max(h.Start, starts[i]) - starts[i], End: min(h.End, starts[i+1]-1) - starts[i], Label: Placeholder})
		}
	}
	return hits
}

// holdsPart reports whether a field has a secret in a format of its own, among other letters, or cut short.
func (l lookup) holdsPart(v adb.View) bool {
	const leastPart = 4
	bare := func(text string) string {
		return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !inText(c) }), ""))
	}
	text := bare(textOf(v))
	return v.Editable() && text != "" && !l.isPlain(textOf(v)) && slices.ContainsFunc(l.values, func(value string) bool {
		value = bare(value)
		return text == value || len(value) >= leastPart && strings.Contains(text, value) ||
			len(text) >= max(leastPart, len(value)*2/3) && strings.HasPrefix(value, text) && strings.ContainsFunc(text, unicode.IsDigit)
	})
}

func (l lookup) isPlain(text string) bool {
	return slices.ContainsFunc(l.plain, func(plain string) bool { return secret.Ungroup(plain) == secret.Ungroup(text) })
}

func (l lookup) shapeHits(v adb.View) (hits []secret.Hit) {
	shapes, text := l.rare, textOf(v)
	if slices.ContainsFunc(l.places, func(p place) bool { return p.holds(l.frame, v) }) {
		shapes = l.shapes
	}
	for _, s := range shapes {
		if v.Editable() && secret.ShapeOf(text) == s {
			hits = append(hits, secret.Hit{Start: 0, End: len(text), Label: Placeholder})
		} else {
			hits = append(hits, s.Find(text, Placeholder)...)
		}
	}
	return slices.DeleteFunc(hits, func(h secret.Hit) bool { return l.isPlain(text[h.Start:h.End]) })
}

// underOthers reports whether a text that is drawn later, such as a menu's, lies over a view.
func (l lookup) underOthers(index int) bool {
	box := l.views[index].Bounds
	return slices.ContainsFunc(l.views[index+1:], func(v adb.View) bool { return v.Text != "" && v.Bounds.Overlaps(box) && !v.Bounds.In(box) })
}

// contradicts reports whether the views have another text where a spot seems to be.
func (l lookup) contradicts(p placement) bool {
	at := middle(p.visible())
	// A field may format a secret past recognition. While its pixels are untouched, they count for more.
	untouched := p.whole(l.frame) && !p.doubted
	return slices.ContainsFunc(l.views, func(v adb.View) bool {
		if v.Editable() {
			return at.In(v.Bounds) && !untouched && (!p.password || !showsDots(v))
		}
		return at.In(v.Bounds) && v.Text != "" && (!untouched || p.moved != image.Point{})
	})
}
