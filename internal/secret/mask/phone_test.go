package mask

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"droidscene/adb"
	"droidscene/internal/gesture"
	"droidscene/internal/secret"
	"droidscene/screen"
)

// A widget is a text or a field, placed in dp.
type widget struct {
	x, y, width int
	text, hint  string // a widget with a hint is a field
	password    bool
}

// A phone draws pages of widgets. It has what the simulator's app has not: menus, and texts of any kind.
type phone struct {
	t       testing.TB
	density int

	page       []*widget
	focus      *widget
	caret      bool
	scroll     int
	dimmed     bool
	menu       image.Rectangle // a window of its own, in dp
	keyboard   bool
	unreadable bool
	onDump     func()
	dumps      int

	mu    sync.Mutex
	notes map[string]string
}

func (p *phone) px(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(p.density).Div(160), Max: r.Max.Mul(p.density).Div(160)}
}

func (p *phone) box(w *widget) image.Rectangle {
	height := 22
	if w.hint != "" {
		height = 52
	}
	return p.px(image.Rect(w.x, w.y-p.scroll, w.x+w.width, w.y-p.scroll+height))
}

func (w *widget) shown() string {
	if w.password {
		return strings.Repeat("•", len(w.text))
	}
	return w.text
}

func (p *phone) frame() *screen.Frame {
	img := image.NewRGBA(p.px(image.Rect(0, 0, 360, 640)))
	fill := func(r image.Rectangle, c color.Color) {
		draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Over)
	}
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: 16, DPI: float64(p.density) * 72 / 160})
	dp := func(n int) int { return n * p.density / 160 }
	write := func(x, y int, text string, grey uint8) int {
		pen := font.Drawer{Dst: img, Src: image.NewUniform(color.Gray{Y: grey}), Face: face, Dot: fixed.P(x, y+dp(6))}
		pen.DrawString(text)
		return pen.Dot.X.Round()
	}
	fill(img.Rect, color.Gray{Y: 245})
	for _, w := range p.page {
		box := p.box(w)
		if w.hint == "" {
			write(box.Min.X, middle(box).Y, w.text, 20)
			continue
		}
		outline, thickness := color.Color(color.Gray{Y: 170}), 1
		if w == p.focus {
			outline, thickness = color.RGBA{B: 200, A: 255}, 2
		}
		fill(box, outline)
		fill(box.Inset(dp(thickness)), color.White)
		if w.text == "" {
			write(box.Min.X+dp(14), middle(box).Y, w.hint, 120)
		}
		if end := write(box.Min.X+dp(14), middle(box).Y, w.shown(), 20); w == p.focus && p.caret {
			fill(image.Rect(end, middle(box).Y-dp(10), end+dp(2), middle(box).Y+dp(10)), outline)
		}
	}
	if p.dimmed {
		fill(img.Rect, color.NRGBA{A: 130})
	}
	if menu := p.px(p.menu); !menu.Empty() {
		fill(menu.Inset(-dp(2)), color.NRGBA{A: 40})
		fill(menu, color.White)
		for y := menu.Min.Y + dp(16); y < menu.Max.Y; y += dp(30) {
			write(menu.Min.X+dp(16), y, "Save as a draft", 20)
		}
	}
	info := screen.Info{Density: p.density}
	if p.keyboard {
		info.Keyboard = p.px(image.Rect(0, 400, 360, 640))
		fill(info.Keyboard, color.Gray{Y: 220})
		write(dp(100), info.Keyboard.Min.Y+dp(24), p.focus.shown(), 20)
	}
	return screen.FromImage(img, info)
}

func (p *phone) Capture(context.Context) (*screen.Frame, error) { return p.frame(), nil }

func (p *phone) Views(context.Context) ([]adb.View, error) {
	if p.dumps++; p.onDump != nil {
		p.onDump()
	}
	if p.unreadable {
		return nil, errors.New("cannot read the view hierarchy")
	}
	if !p.menu.Empty() {
		return []adb.View{{Text: "Save as a draft", Bounds: p.px(p.menu)}}, nil
	}
	views := []adb.View{{Bounds: p.px(image.Rect(0, 0, 360, 640))}}
	for _, w := range p.page {
		v := adb.View{Text: w.shown(), Hint: w.hint, Bounds: p.box(w), Focused: w == p.focus, Password: w.password}
		if w.hint != "" {
			if v.Class = "android.widget.EditText"; w.text == "" {
				v.Text = w.hint
			}
		}
		views = append(views, v)
	}
	return views, nil
}

func (p *phone) ReadNote(_ context.Context, name string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.notes[name], nil
}

func (p *phone) WriteNote(_ context.Context, name, text string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notes[name] = text
	return nil
}

func label(y int, text string) *widget { return &widget{x: 16, y: y, width: 328, text: text} }

func input(y int, hint string) *widget {
	return &widget{x: 16, y: y, width: 328, hint: hint, password: hint == "Password"}
}

// A user types on a phone and looks at it, through masks.
type user struct {
	*phone
	masks                *Masks
	name, card, password *widget
	redactor             *secret.Redactor
	pictures             []string
}

func newUser(t testing.TB, density int) *user {
	u := &user{name: input(80, "Name"), card: input(160, "Card number"), password: input(240, "Password")}
	u.phone = &phone{t: t, density: density, notes: map[string]string{}}
	u.masks = Of(u.phone, nil)
	u.showForm()
	return u
}

// eachDensity runs a test on a coarse screen and on a sharp one.
func eachDensity(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	for _, density := range []int{160, 280} {
		test(t, newUser(t, density))
		if t.Failed() {
			t.Fatalf("at %d dpi", density)
		}
	}
}

func (u *user) showForm() {
	u.page = []*widget{label(30, "Your payment details"), u.name, u.card, u.password, label(320, "All fields are needed")}
}

func (u *user) show(texts ...string) {
	u.page, u.focus = nil, nil
	for i, text := range texts {
		u.page = append(u.page, label(40+67*i, text))
	}
}

// nextProcess leaves nothing but the phone.
func (u *user) nextProcess() {
	require.NoError(u.t, u.masks.Close())
	u.masks, u.dumps = Of(u.phone, u.redactor), 0
}

func (u *user) typeSecret(field *widget, value string) Hidden {
	u.look()
	u.masks.Typing(u.frame(), u.box(field), []string{value})
	u.focus, field.text = field, value
	return u.look()
}

func (u *user) typePlain(field *widget, text string) Hidden {
	u.look()
	u.masks.TypingPlain(u.frame(), u.box(field), text)
	u.focus, field.text = field, text
	return u.look()
}

func (u *user) look() Hidden {
	for {
		h, err := u.masks.Hide(u.t.Context(), u.frame())
		if !errors.Is(err, ErrScreenChanged) {
			require.NoError(u.t, err)
			u.pictures = append(u.pictures, h.Frame.ID())
			return h
		}
	}
}

// assertBlanked checks that these widgets, and nothing else, are painted over.
func (u *user) assertBlanked(h Hidden, widgets ...*widget) {
	u.t.Helper()
	changes := screen.Changes(u.frame(), h.Frame, gesture.Reach(h.Frame))
	var all image.Rectangle
	for _, w := range widgets {
		all = all.Union(u.box(w))
		assert.NotEmpty(u.t, screen.Changes(u.frame(), h.Frame, u.box(w)), "%q is not blanked", w.text)
	}
	for _, change := range changes {
		assert.True(u.t, change.In(all), "%v is painted over", change)
	}
	assert.False(u.t, h.Guessed)
}
