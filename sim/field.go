package sim

import (
	"slices"
	"strings"
	"time"

	"droidscene/sim/internal/scene"
)

const (
	emailField    = "Email field"
	passwordField = "Password field"
	searchField   = "Search field"
	nameField     = "Name field"
	cardField     = "Card number field"
	notesField    = "Notes field"
	codeField     = "Code field"
)

// fieldOrder is the way that Tab goes.
var fieldOrder = map[string]string{emailField: passwordField, nameField: cardField, cardField: notesField}

// A field is a text field. The selection lies between its anchor and its caret.
type field struct {
	name          string
	text          []rune
	caret, anchor int
	edited        time.Time // the caret blinks from then
	burst         int       // how many keys have come in quick succession
	lastKey       time.Time
	composing     bool // the keyboard is holding letters back
	caretMoved    bool // since the field took the focus; older releases report no caret until then
	revealed      bool // a password is shown in clear
}

func (p *Phone) field(name string) *field {
	if p.app.fields[name] == nil {
		p.app.fields[name] = &field{name: name}
	}
	return p.app.fields[name]
}

func (p *Phone) forget(names ...string) {
	for _, name := range names {
		if f := p.app.fields[name]; f != nil {
			f.set("")
		}
	}
}

func (p *Phone) blur() { p.focus, p.keyboard = nil, false }

func (p *Phone) focusOn(f *field) {
	if p.focus != f {
		f.composing, f.caretMoved = false, false
	}
	p.focus, p.keyboard, f.edited = f, !p.quirks.NoKeyboard, time.Now()
}

func (f *field) secret() bool    { return (f.name == passwordField || f.name == pinField) && !f.revealed }
func (f *field) multiline() bool { return f.name == notesField }

func (f *field) set(text string) {
	f.text = []rune(text)
	f.move(len(f.text), false)
}

func (f *field) selection() (from, to int) { return min(f.caret, f.anchor), max(f.caret, f.anchor) }

func (f *field) move(to int, selecting bool) {
	to = min(max(to, 0), len(f.text))
	f.caretMoved = f.caretMoved || to != f.caret
	if f.caret, f.edited = to, time.Now(); !selecting {
		f.anchor = f.caret
	}
}

// insert replaces the selection.
func (f *field) insert(text string) {
	if !f.multiline() {
		text = strings.ReplaceAll(text, "\n", " ")
	}
	from, to := f.selection()
	runes := []rune(text)
	f.text = slices.Replace(f.text, from, to, runes...)
	f.move(from+len(runes), false)
}

// erase removes the selection or, without one, the rune before (-1) or after (1) the caret.
func (f *field) erase(side int) {
	if f.caret == f.anchor {
		f.move(f.caret+side, true)
	}
	f.insert("")
}

// line returns the ends of the line that holds a position.
func (f *field) line(at int) (start, end int) {
	for start = at; start > 0 && f.text[start-1] != '\n'; start-- {
	}
	for end = at; end < len(f.text) && f.text[end] != '\n'; end++ {
	}
	return start, end
}

// shown is the text as it is drawn.
func (f *field) shown() []rune {
	if f.secret() {
		return slices.Repeat([]rune{'•'}, len(f.text))
	}
	return f.text
}

// A textLine is a run of a field's text that fits its width.
type textLine struct{ start, end int }

// wrap breaks the text into lines, and returns as many as fit, up to the caret's.
func (f *field) wrap(width float64, fit int, font scene.Font) []textLine {
	text, lines, used := f.shown(), []textLine{{}}, 0.0
	for i, r := range text {
		advance := scene.Width(string(r), font)
		if r != '\n' && used+advance > width {
			lines, used = append(lines, textLine{i, i}), 0
		}
		if r == '\n' {
			lines, used = append(lines, textLine{i + 1, i + 1}), 0
		} else {
			lines[len(lines)-1].end, used = i+1, used+advance
		}
	}
	first := max(slices.IndexFunc(lines, func(l textLine) bool { return l.end >= f.caret })+1-fit, 0)
	return lines[first:min(first+fit, len(lines))]
}

func (p *Phone) drawField(c *canvas, r rect, name string) {
	const lineHeight = 22
	f, font, hint := p.field(name), plain(16, ink), strings.TrimSuffix(name, " field")
	focused, edge, thickness := p.focus == f, border, 1.0
	if focused {
		edge, thickness = brand, 2
	}
	c.Box(r, 12, edge)
	c.Box(r.Inset(thickness), 12-thickness, white)

	left, middle, fit := r.X+14, r.Y+min(r.H, 52)/2, max(int(r.H-16)/lineHeight, 1)
	if len(f.text) == 0 {
		c.Text(left+2, middle, hint, plain(16, muted))
	}
	text, lines := f.shown(), f.wrap(r.W-28, fit, font)
	xOf := func(l textLine, at int) float64 {
		return left + scene.Width(string(text[l.start:min(max(at, l.start), l.end)]), font)
	}
	blink := p.options.Costs.Blink
	caretLit := focused && f.caret == f.anchor && (blink == 0 || time.Since(f.edited)/blink%2 == 0)
	from, to := f.selection()
	for i, l := range lines {
		y := middle + float64(i)*lineHeight
		if focused {
			c.Box(rect{X: xOf(l, from), Y: y - 11, W: xOf(l, to) - xOf(l, from), H: lineHeight}, 0, brand.Fade(0.25))
		}
		if l.end > l.start {
			c.Text(left, y, string(text[l.start:l.end]), font)
		}
		if caretLit && f.caret >= l.start && f.caret <= l.end {
			c.Box(rect{X: xOf(l, f.caret), Y: y - 10, W: 2, H: 20}, 0, brand)
			caretLit = false
		}
	}

	c.Mark(scene.Element{Name: name, Box: r, Text: string(text), Hint: hint, Class: "EditText", Focused: focused, Secret: f.secret()})
	c.control(control{name: name, box: r, tap: func(x, y float64) {
		l := lines[min(max(int((y-middle+lineHeight/2)/lineHeight), 0), len(lines)-1)]
		at := l.start
		for at < l.end && at < len(text) && xOf(l, at+1) < x+4 {
			at++
		}
		p.after(p.quirks.LateFocus, func() {
			p.focusOn(f)
			f.move(at, false)
		})
	}})
}
