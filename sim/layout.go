package sim

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"droidscene/sim/internal/scene"
)

// A dialog asks a question, and has up to two buttons.
type dialog struct {
	name, title, message string
	field                string
	buttons              []choice
}

type choice struct {
	text string
	do   func()
}

// A ripple is the mark that a tap leaves for a moment.
type ripple struct {
	box   rect
	start time.Time
}

// layout draws what the screen shows now.
func (p *Phone) layout() *canvas {
	if p.asleep {
		return p.blank(Off, black)
	}
	c := p.layoutPage()
	if t := progress(p.slide.start, p.animation()); t < 1 && p.slide.from != nil {
		dx := math.Round(c.Size.W * (1 - easeOut(t)))
		if p.slide.back {
			dx = -dx
		}
		c.Slide(dx, p.slide.from)
		for i := range c.controls {
			c.controls[i].box = c.controls[i].box.Move(dx, 0)
		}
	}
	if t := progress(p.ripple.start, p.animation()); t < 1 {
		c.Box(p.ripple.box, 24, ink.Fade(0.2*(1-t)))
	}
	if p.anr != "" {
		p.drawDialog(c, p.anrDialog())
	}
	if area := p.keyboardBox(); !area.Empty() {
		c.keys(area)
		c.tappable(scene.Element{Name: "keyboard", Box: area, System: true}, func() {})
	}
	p.drawToast(c)
	p.drawBars(c)
	return c
}

func (p *Phone) drawToast(c *canvas) {
	if p.toast != "" && time.Now().Before(p.toastEnd) {
		width := scene.Width(p.toast, plain(14, white)) + 40
		box := rect{X: (c.Size.W - width) / 2, Y: c.Size.H - navBarHeight - 64, W: width, H: 40}
		c.Box(box, 20, ink)
		c.Centered(box, p.toast, plain(14, white))
		c.Mark(scene.Element{Name: "toast", Box: box, Text: p.toast, System: true})
	}
}

func (p *Phone) blank(screen Screen, color scene.Color) *canvas {
	display := p.display()
	c := &canvas{Scene: scene.New(display.W, display.H)}
	c.Screen = string(screen)
	c.Box(display.Inset(-1), 0, color)
	return c
}

func (p *Phone) drawBars(c *canvas) {
	c.statusBar(p.clock)
	c.navBar()
	for i, key := range []choice{{"system Back button", p.back}, {"system Home button", p.home}, {"system Recents button", p.recents}} {
		box := rect{X: c.Size.W/2 - 120 + 80*float64(i), Y: c.Size.H - navBarHeight, W: 80, H: navBarHeight}
		c.tappable(scene.Element{Name: key.text, Box: box, System: true}, key.do)
	}
}

// keyboardBox is empty unless a keyboard with keys shows.
func (p *Phone) keyboardBox() rect {
	if !p.keyboard || p.usingADBKeyboard() {
		return rect{}
	}
	display := p.display()
	height := math.Round(min(display.H*0.33, 240))
	return rect{Y: display.H - navBarHeight - height, W: display.W, H: height}
}

// window is the area between the status bar and the keyboard or navigation bar.
func (p *Phone) window() rect {
	display := p.display()
	return rect{Y: statusBarHeight, W: display.W, H: display.H - statusBarHeight - navBarHeight - p.keyboardBox().H}
}

// layoutPage draws the foreground page with its dialog, and nothing of the system's.
func (p *Phone) layoutPage() *canvas {
	screen := p.screen()
	c := p.blank(screen, paper)
	switch screen {
	case Lock:
		p.drawLock(c)
	case Launcher, Recents:
		p.drawLauncher(c)
	default:
		p.drawScrolling(c, p.page())
		if p.app.dialog != nil {
			p.drawDialog(c, p.app.dialog)
		}
		if !p.app.loading.IsZero() {
			c.Box(p.window(), 0, paper.Fade(0.8))
			c.controls = nil
			x, y := p.window().Center()
			c.spinner(x, y, p.app.loading)
		}
	}
	c.Mark(scene.Element{Name: string(screen) + " screen", Box: p.window(), Class: "FrameLayout"})
	return c
}

// drawScrolling draws an app bar and, below it, a page that scrolls if it must.
func (p *Phone) drawScrolling(c *canvas, pg *page) {
	title, draw := p.content(pg)
	const barBottom = statusBarHeight + appBarHeight
	const y = barBottom - appBarHeight/2
	c.Box(rect{W: c.Size.W + 1, H: barBottom}, 0, brand)
	x := margin
	if len(p.tasks[p.front]) > 1 {
		c.chevron(26, y, -1, white)
		c.tappable(scene.Element{Name: "Back button", Box: rect{X: 4, Y: y - 22, W: 44, H: 44}, Text: "Back", Class: "ImageButton"},
			func() { p.keyboard = false; p.back() })
		x = 52
	}
	c.label("title", x, y, title, bold(20, white))
	if p.quirks.Ticker {
		c.labelRight("ticker", c.Size.W-margin, y, fmt.Sprintf("Live %02d", p.facts.Captures%100), bold(16, white))
	}

	body := p.drawContent(c, rect{Y: barBottom, W: c.Size.W, H: p.window().Bottom() - barBottom})
	c.Clip = body
	c.control(control{box: body, scroller: &pg.scroll})
	offset := p.snap(pg.scroll.at())
	top := body.Y - offset
	if shift := float64(p.quirks.Shift); shift > 0 {
		banner := rect{Y: top, W: body.W, H: shift}
		c.Box(banner, 0, 0xFFE9C7)
		c.Centered(banner, "Some trains run late today", plain(min(13, shift*0.7), ink))
		top += shift
	}
	bottom := draw(c, rect{X: margin, Y: top + margin, W: body.W - 2*margin})
	height := bottom + margin - (body.Y - offset)
	pg.scroll.setLimit(math.Round(height - body.H))
	c.Busy = pg.scroll.gliding()

	fade := progress(pg.scroll.start.Add(pg.scroll.length), 2*p.animation())
	if pg.scroll.limit > 0 && fade < 1 {
		thumb := rect{X: body.W - 6, Y: body.Y + offset/height*body.H, W: 4, H: body.H * body.H / height}
		c.Box(thumb, 2, ink.Fade(0.5*(1-max(fade, 0))))
	}
	c.Clip = c.Size
}

// snap rounds a scroll position to whole pixels.
func (p *Phone) snap(dp float64) float64 { return math.Round(dp*p.scale()) / p.scale() }

func (p *Phone) drawDialog(c *canvas, d *dialog) {
	c.Box(c.Size.Inset(-1), 0, black.Fade(0.45))
	c.Cover(0)
	c.controls = nil
	box := rect{W: min(c.Size.W-48, 320), H: 172}
	if d.field != "" {
		box.H += 28
	}
	x, y := p.window().Center()
	box.X, box.Y = x-box.W/2, math.Round(y-box.H/2)
	c.Box(box, 24, white)
	c.Mark(scene.Element{Name: d.name + " dialog", Box: box, Class: "FrameLayout"})
	inner := box.Inset(22)
	c.label("dialog title", inner.X, inner.Y+14, d.title, bold(19, ink))
	if d.field != "" {
		p.drawField(c, rect{X: inner.X, Y: inner.Y + 44, W: inner.W, H: 50}, d.field)
	} else {
		c.label("dialog message", inner.X, inner.Y+50, d.message, plain(15, muted))
	}
	width := (inner.W - 12) / 2
	for i, b := range d.buttons {
		place, style := len(d.buttons)-1-i, secondary // places count from the right
		if place == 0 {
			style = primary
		}
		if p.quirks.Swap && len(d.buttons) == 2 {
			place = i
		}
		c.button(rect{X: inner.Right() - width - float64(place)*(width+12), Y: inner.Bottom() - 44, W: width, H: 44}, b.text, style, b.do)
	}
}

func (p *Phone) dialogName() string {
	switch {
	case p.anr != "":
		return p.anrDialog().name
	case p.app.dialog != nil:
		return p.app.dialog.name
	}
	return ""
}

func (p *Phone) openDialog(d *dialog) {
	p.blur()
	p.app.dialog, p.ripple = d, ripple{}
}

func (p *Phone) closeDialog() { p.openDialog(nil) }

func (p *Phone) anrDialog() *dialog {
	who := cmp.Or(map[string]string{App: "Railhop", systemUI: "System UI"}[p.anr], "An app")
	if p.crashed {
		return &dialog{name: "crash", title: who + " keeps stopping", buttons: []choice{{"Close app", func() { p.anr = "" }}}}
	}
	return &dialog{name: "anr", title: who + " isn't responding", message: "Do you want to close it?",
		buttons: []choice{{"Close app", func() { p.stop(p.anr) }}, {"Wait", func() { p.anr = "" }}}}
}

func (p *Phone) showToast(text string) {
	p.toast, p.toastEnd = text, time.Now().Add(cmp.Or(p.quirks.ToastFor, 2*time.Second))
}
