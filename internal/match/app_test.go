package match

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"

	"droidscene/screen"
)

// A style is a way of laying out items. Each item has a title and a control that looks like the others'.
type style string

const (
	thumbnails style = "list with thumbnails"
	compact    style = "list of single lines"
	cards      style = "cards"
	titleAbove style = "borderless cards, title above"
	titleBelow style = "borderless cards, title below"
	pictured   style = "borderless cards, title above a placeholder"
	twoColumns style = "grid"
	product    style = "one product, title far above"
	form       style = "form"
	dialog     style = "dialog" // this and sheet show the first item over a list
	sheet      style = "sheet"
)

var styles = []style{thumbnails, compact, cards, titleAbove, titleBelow, pictured, twoColumns, product, form, dialog, sheet}

type item struct {
	title, price string
	photo        int
	typed        string // in a form
	tint         color.RGBA
	ripple       bool
}

// An app is the state of a made-up app, which knows where everything is.
type app struct {
	style   style
	theme   theme
	density int
	lossy   bool
	items   []item

	clock, search    string
	scroll           int // pixels
	banner           int // dp
	scrollBar, scrim uint8
	stripBar         uint8 // a horizontal scroll bar under the search field
	noise            image.Rectangle
	caretStyle       caretStyle
	advert           int
	footer           string
	focus            string // the title of the form's field that has the focus; else the search field has it
	caret, keyboard  bool
	swapped          bool            // a dialog's buttons
	menu, toast      image.Rectangle // a menu takes every tap; a toast, those on it
	activity, window string
}

const (
	headerButton = "the header's button"
	submitButton = "the form's button"
)

func randomApp(rng *rand.Rand, s style, density int) app {
	a := app{style: s, theme: pick(rng, themes), density: density, clock: "9:41", window: "main",
		caretStyle: pick(rng, caretStyles[:len(caretStyles)-1]), search: pick(rng, []string{"tea 2", "milk", "jar", "box 4", ""})}
	photos := rng.IntN(3) > 0
	for _, n := range rng.Perm(90)[:12] {
		// Few names and prices, so that items differ in little.
		it := item{title: fmt.Sprintf("%s %d", pick(rng, []string{"Mug", "Lamp"}), 10+n), price: pick(rng, []string{"$4.50", "$4.50", "$9.00"}), tint: a.theme.accent}
		if photos && s != pictured {
			it.photo = 1 + n
		}
		a.items = append(a.items, it)
	}
	if s == product {
		a.items = a.items[:2] // only the first shows
	}
	if s == form {
		a.items = a.items[:2+rng.IntN(3)]
		a.focus = "none"
	}
	return a
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func (a app) clone() app {
	a.items = slices.Clone(a.items)
	return a
}

func (a app) modal() bool { return a.style == dialog || a.style == sheet }

// A view is a painted app, with the ground truth.
type view struct {
	*screen.Frame
	controls map[string][]image.Rectangle // the usable ones, by what a prompt would call them
	titles   map[string]image.Rectangle
	clear    []string // those that a model could name: their whole item is in sight
}

type painter struct {
	*canvas
	app
	view
}

func (a app) paint() view {
	p := painter{newCanvas(a.density, a.theme), a, view{controls: map[string][]image.Rectangle{}, titles: map[string]image.Rectangle{}}}
	c, whole := p.canvas, p.clip
	c.caretStyle = a.caretStyle
	c.text(c.rect(16, 24, 150, 56), 20, c.ink, "Shop")
	c.button(c.rect(204, 34, 60, 36), c.accent, "Cart")
	p.control(headerButton, c.rect(204, 34, 60, 36), whole)
	top := 80
	if a.style != form {
		c.input(c.rect(16, top, 248, 40), "Search", a.search, a.caret && a.focus == "")
		c.scrollBar(c.rect(40, top+43, 120, 4), a.stripBar)
		top += 52
	}
	if a.banner > 0 {
		c.photo(c.rect(16, top, 248, a.banner), 99+a.advert)
		top += a.banner + 8
	}
	bottom := screenHeight - systemBar
	if a.footer != "" {
		bottom -= 20
		c.text(c.rect(16, bottom+4, 200, 14), 11, c.ink, a.footer)
	}
	c.clip = c.rect(0, top, screenWidth, bottom-top)
	p.list(c.px(top+8) - a.scroll)
	c.scrollBar(c.rectAt(screenWidth-4, c.px(top)+a.scroll/3, 4, 260), a.scrollBar)
	c.clip = whole
	if a.modal() {
		p.overlay()
	}
	if a.scrim > 0 {
		p.cover(whole, func() { c.fill(whole, color.RGBA{A: a.scrim}) })
	}
	if !a.toast.Empty() {
		p.cover(a.toast, func() { c.button(a.toast, rgb(90, 90, 90), "Saved") })
	}
	if !a.menu.Empty() {
		p.cover(whole, p.popup)
	}
	info := screen.Info{Activity: a.activity, Window: a.window, Lossy: a.lossy}
	if a.keyboard {
		info.Keyboard = c.rect(0, 380, screenWidth, screenHeight-380)
		p.cover(info.Keyboard, func() { c.button(info.Keyboard, c.field, "q w e r t y") })
	}
	c.addNoise(a.noise, 1)
	p.Frame = c.frame(a.clock, info)
	return p.view
}

func (p *painter) control(name string, box, item image.Rectangle) {
	if shown := box.Intersect(p.clip); !shown.Empty() {
		p.controls[name] = append(p.controls[name], shown)
	}
	if item.In(p.clip) {
		p.clear = append(p.clear, name)
	}
}

// cover paints something that shields the controls whose centre is under it.
func (p *painter) cover(r image.Rectangle, paint func()) {
	paint()
	for name, boxes := range p.controls {
		p.controls[name] = slices.DeleteFunc(boxes, func(box image.Rectangle) bool { return box.Min.Add(box.Max).Div(2).In(r) })
	}
	p.clear = slices.DeleteFunc(p.clear, func(name string) bool { return len(p.controls[name]) == 0 })
}

func (p *painter) list(y int) {
	c, items, s := p.canvas, p.items, p.style
	if p.modal() {
		items, s = items[1:], thumbnails
	} else if s == product {
		items = items[:1]
	}
	for i, it := range items {
		if y > c.clip.Max.Y {
			return
		}
		at := func(x, dy, w, h int) image.Rectangle { return c.rectAt(x, y+c.px(dy), w, h) }
		var whole, photo, title, price, control image.Rectangle
		switch s {
		case thumbnails:
			whole, photo, title, price, control = at(0, 0, 280, 80), at(16, 8, 64, 64), at(92, 14, 90, 24), at(92, 42, 90, 20), at(204, 22, 60, 36)
		case compact:
			whole, title, control = at(0, 0, 280, 48), at(16, 12, 90, 24), at(204, 8, 60, 32)
			c.fill(at(0, 47, 280, 1), c.field)
		case cards:
			whole, title, price, control = at(0, 0, 280, 116), at(28, 10, 90, 24), at(28, 34, 90, 20), at(192, 60, 60, 36)
			c.panel(at(16, 2, 248, 104), 12)
		case titleAbove:
			whole, title, price, control = at(0, 0, 280, 100), at(16, 0, 90, 24), at(16, 26, 90, 20), at(16, 52, 60, 32)
		case titleBelow:
			whole, control, price, title = at(0, 0, 280, 100), at(16, 0, 60, 32), at(16, 38, 90, 20), at(16, 60, 90, 24)
		case pictured:
			whole, title, photo, control = at(0, 0, 280, 196), at(16, 0, 90, 24), at(16, 30, 248, 110), at(16, 148, 60, 32)
		case twoColumns:
			x := 16 + i%2*132
			whole, photo, title, control = at(0, 0, 280, 136), at(x, 0, 116, 60), at(x, 64, 90, 24), at(x, 92, 60, 32)
		case product:
			whole, title, photo, control = at(0, 0, 280, 380), at(16, 0, 90, 24), at(16, 30, 248, 150), at(16, 330, 248, 44)
			for line, words := range []string{"Free delivery", "Returns within 30 days", "Two years of warranty", "In stock"} {
				c.text(at(16, 196+30*line, 200, 20), 14, c.ink, words)
			}
		case form:
			whole, title, control = at(0, 0, 280, 80), at(16, 0, 90, 20), at(16, 24, 248, 44)
		}
		if it.ripple {
			c.rounded(whole.Inset(c.px(4)), 30, color.RGBA{12, 12, 12, 24})
		}
		c.photo(photo, it.photo)
		c.text(title, 16, c.ink, it.title)
		if _, seen := p.titles[it.title]; !seen {
			p.titles[it.title] = title
		}
		if !price.Empty() {
			c.text(price, 14, c.ink, it.price)
		}
		if s == form {
			c.input(control, "Required", it.typed, p.caret && p.focus == it.title)
		} else {
			c.button(control, it.tint, "Add")
		}
		if s == form || it.tint == c.accent {
			p.control(it.title, control, whole)
		}
		if s != twoColumns || i%2 == 1 {
			y += whole.Dy()
		}
	}
	if s == form {
		submit := c.rectAt(16, y+c.px(8), 248, 44)
		c.button(submit, c.accent, "Send")
		p.control(submitButton, submit, submit)
	}
}

// overlay asks about the first item, whose title is far above the buttons.
func (p *painter) overlay() {
	c, it, top := p.canvas, p.items[0], 200
	p.cover(c.clip, func() { c.fill(c.clip, color.RGBA{A: 82}) })
	if p.style == dialog {
		c.panel(c.rect(24, top, 232, 250), 24)
	} else {
		top = []int{120, 320}[len(it.title)%2] // a tall sheet or a low one
		c.rounded(c.rect(0, top, screenWidth, screenHeight), 16, c.surface)
	}
	c.text(c.rect(40, top+16, 150, 28), 20, c.ink, "Delete "+it.title+"?")
	p.titles[it.title] = c.rect(40, top+16, 180, 28)
	for line := range 5 {
		c.text(c.rect(40, top+56+line*24, 150, 20), 14, c.ink, "This cannot be undone.")
	}
	keep, remove := c.rect(40, top+196, 80, 36), c.rect(160, top+196, 80, 36)
	if p.swapped {
		keep, remove = remove, keep
	}
	c.button(keep, c.accent, "Keep")
	c.button(remove, it.tint, "Delete")
	if it.tint == c.accent {
		p.control(it.title, remove, remove)
	}
}

func (p *painter) popup() {
	c := p.canvas
	c.panel(p.menu, 4)
	for y := p.menu.Min.Y + c.px(8); y+c.px(48) <= p.menu.Max.Y; y += c.px(48) {
		c.text(image.Rect(p.menu.Min.X+c.px(12), y, p.menu.Max.X, y+c.px(48)), 14, c.ink, "Sort")
	}
}
