package secret

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"droidscene/adb"
	"droidscene/ground"
	"droidscene/screen"
)

// placeholder is what a blank shows in place of a secret among other words.
const placeholder = "••••"

// A lookup finds secrets in the view hierarchy of one frame.
type lookup struct {
	frame *screen.Frame
	views []adb.View // with their bounds in the frame's pixels

	values []string
	shapes []shape // of secrets whose value is unknown; they count only at a place where one showed
	rare   []shape // these count anywhere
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
		b, rest := fieldBlank(l.frame, v.Bounds, shapeOf(text).Length), replace(text, hits[i])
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

func (l lookup) redactor() *Redactor {
	r := NewRedactor()
	for _, value := range l.values {
		r.add(placeholder, value)
	}
	return r
}

// valueHits searches all texts as one, since a code may be spread over a view for each group or digit.
func (l lookup) valueHits() [][]hit {
	var all strings.Builder
	var indexes, starts []int
	for i, v := range l.views {
		if text := textOf(v); text != "" {
			indexes, starts = append(indexes, i), append(starts, all.Len())
			all.WriteString(text + "\n")
		}
	}
	text, hits := all.String(), make([][]hit, len(l.views))
	starts = append(starts, len(text))
	viewAt := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i - 1
	}
	shapeAt := func(i int) shape {
		if i < 0 || i >= len(indexes) {
			return shape{}
		}
		return shapeOf(text[starts[i]:starts[i+1]])
	}
	for _, h := range l.redactor().find(text) {
		first, last := viewAt(h.start), viewAt(h.end-1)
		// The keys 1 to 4 of a keypad are not the PIN 1234.
		if text[h.start:h.end] == placeholder || first < last && shapeAt(first).Length == 1 && (shapeAt(first-1) == shapeAt(first) || shapeAt(last+1) == shapeAt(last)) {
			continue
		}
		for i := first; i <= last; i++ {
			hits[indexes[i]] = append(hits[indexes[i]], hit{max(h.start, starts[i]) - starts[i], min(h.end, starts[i+1]-1) - starts[i], placeholder})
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
	return slices.ContainsFunc(l.plain, func(plain string) bool { return ungroup(plain) == ungroup(text) })
}

func (l lookup) shapeHits(v adb.View) (hits []hit) {
	shapes, text := l.rare, textOf(v)
	if slices.ContainsFunc(l.places, func(p place) bool { return p.holds(l.frame, v) }) {
		shapes = l.shapes
	}
	for _, s := range shapes {
		if v.Editable() && shapeOf(text) == s {
			hits = append(hits, hit{0, len(text), placeholder})
		} else {
			hits = append(hits, s.find(text)...)
		}
	}
	return slices.DeleteFunc(hits, func(h hit) bool { return l.isPlain(text[h.start:h.end]) })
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
