package sim

import (
	"math"
	"strings"
	"time"

	"droidscene/sim/internal/scene"
)

type rect = scene.Rect

const (
	brand  scene.Color = 0x0F6B6B
	accent scene.Color = 0xE8613C
	tint   scene.Color = 0xDDEEEC
	paper  scene.Color = 0xF5F7F6
	white  scene.Color = 0xFFFFFF
	ink    scene.Color = 0x1A2427
	muted  scene.Color = 0x66757A
	border scene.Color = 0xC9D3D2
	danger scene.Color = 0xC0302B
	night  scene.Color = 0x11181A
	black  scene.Color = 0

	statusBarHeight = 24.0
	navBarHeight    = 48.0
	appBarHeight    = 56.0
	margin          = 16.0
)

func plain(size float64, c scene.Color) scene.Font { return scene.Font{Size: size, Color: c} }
func bold(size float64, c scene.Color) scene.Font {
	return scene.Font{Size: size, Bold: true, Color: c}
}

// A control is a part of the screen that takes touches.
type control struct {
	name string
	box  rect
	tap  func(x, y float64) // nil if a tap does nothing
	// scroller is what a drag moves, sideways if across.
	scroller *scroller
	across   bool
	pager    bool
}

// A canvas is a scene being drawn, with its controls.
type canvas struct {
	*scene.Scene
	controls []control
}

func (c *canvas) control(k control) {
	if k.box = k.box.Within(c.Clip); !k.box.Empty() {
		c.controls = append(c.controls, k)
	}
}

// under returns the topmost control at a point that suits, or the zero control.
func (c *canvas) under(x, y float64, suits func(control) bool) control {
	for i := len(c.controls) - 1; i >= 0; i-- {
		if k := c.controls[i]; k.box.Has(x, y) && suits(k) {
			return k
		}
	}
	return control{}
}

// tappable marks an element and has it take taps.
func (c *canvas) tappable(e scene.Element, tap func()) {
	c.Mark(e)
	c.control(control{name: e.Name, box: e.Box, tap: func(_, _ float64) { tap() }})
}

// label draws named text.
func (c *canvas) label(name string, x, y float64, text string, f scene.Font) {
	c.Mark(scene.Element{Name: name, Box: c.Text(x, y, text, f), Text: text, Class: "TextView"})
}

func (c *canvas) labelRight(name string, right, y float64, text string, f scene.Font) {
	c.label(name, right-scene.Width(text, f), y, text, f)
}

func (c *canvas) labelCentered(name string, x, y float64, text string, f scene.Font) {
	c.label(name, x-scene.Width(text, f)/2, y, text, f)
}

func (c *canvas) card(r rect) {
	c.Box(r.Move(0, 1), 14, border.Fade(0.6))
	c.Box(r, 14, white)
}

type buttonStyle struct{ fill, text scene.Color }

var (
	primary   = buttonStyle{brand, white}
	secondary = buttonStyle{tint, brand}
)

func (c *canvas) button(r rect, text string, style buttonStyle, tap func()) {
	c.namedButton(text+" button", r, text, style, tap)
}

func (c *canvas) namedButton(name string, r rect, text string, style buttonStyle, tap func()) {
	c.Box(r, 24, style.fill)
	c.Centered(r, text, bold(15, style.text))
	c.tappable(scene.Element{Name: name, Box: r, Text: text, Class: "Button"}, tap)
}

// toggle draws a label with a switch at the right end of r.
func (c *canvas) toggle(r rect, text string, on bool, flip func()) {
	_, y := r.Center()
	c.Text(r.X, y, text, plain(16, ink))
	track, color, knob := rect{X: r.Right() - 52, Y: y - 15, W: 52, H: 30}, border, 15.0
	if on {
		color, knob = brand, 37
	}
	c.Box(track, 15, color)
	c.Dot(track.X+knob, y, 11, white)
	c.tappable(scene.Element{Name: text + " switch", Box: track, Text: text, Class: "Switch", On: on}, flip)
}

func (c *canvas) spinner(x, y float64, since time.Time) {
	const dots = 8
	lead := int(time.Since(since)/(40*time.Millisecond)) % dots
	for i := range dots {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / dots)
		c.Dot(x+18*sin, y-18*cos, 4, brand.Fade(1-float64((lead-i+dots)%dots)/dots))
	}
	c.Mark(scene.Element{Name: "spinner", Box: rect{X: x - 22, Y: y - 22, W: 44, H: 44}, Class: "ProgressBar"})
	c.Busy = true
}

// logo draws the app's icon, the front of a train, in a square.
func (c *canvas) logo(r rect) {
	part := func(x, y, w, h float64) rect { return rect{X: r.X + x*r.W, Y: r.Y + y*r.W, W: w * r.W, H: h * r.W} }
	c.Box(r, r.W*0.28, accent)
	c.Box(part(0.27, 0.18, 0.46, 0.52), r.W*0.11, white)
	c.Box(part(0.34, 0.28, 0.32, 0.18), r.W*0.04, accent)
	for _, x := range []float64{0.34, 0.58} {
		c.Box(part(x, 0.54, 0.08, 0.08), r.W, accent)
		foot := part(x+0.04, 0.73, (x-0.46)*0.6, 0.1)
		c.Line(foot.X, foot.Y, foot.Right(), foot.Bottom(), r.W*0.05, white)
	}
}

func (c *canvas) chevron(x, y, direction float64, color scene.Color) {
	c.Line(x+3*direction, y, x-4*direction, y-7, 2, color)
	c.Line(x+3*direction, y, x-4*direction, y+7, 2, color)
}

func (c *canvas) statusBar(clock string) {
	const y = statusBarHeight / 2
	c.Mark(scene.Element{Name: "clock", Box: c.Text(margin, y, clock, bold(12, white)), Text: clock, System: true})
	right := c.Size.W - margin
	c.Box(rect{X: right - 20, Y: y - 5, W: 20, H: 10}, 3, white)
	for i := range 4 {
		height := 4 + 2*float64(i)
		c.Box(rect{X: right - 44 + 4*float64(i), Y: y + 5 - height, W: 3, H: height}, 1, white)
	}
}

func (c *canvas) navBar() {
	bar := rect{Y: c.Size.H - navBarHeight, W: c.Size.W, H: navBarHeight}
	x, y := bar.Center()
	c.Box(bar.Inset(-1).Move(0, 1), 0, night)
	c.chevron(x-80, y, -1, border)
	c.Dot(x, y, 7, border)
	c.Box(rect{X: x + 74, Y: y - 6, W: 12, H: 12}, 2, border)
}

func (c *canvas) keys(area rect) {
	c.Box(area, 0, 0xDDE3E4)
	width, height := (area.W-4)/10, (area.H-8)/4
	for row, letters := range []string{"qwertyuiop", "asdfghjkl", "zxcvbnm", " "} {
		for i, letter := range strings.Split(letters, "") {
			key := rect{X: area.W/2 + (float64(i)-float64(len(letters))/2)*width, Y: area.Y + 4 + float64(row)*height, W: width, H: height}
			if letter == " " {
				key.X, key.W = key.X-2*width, 5*width
			}
			c.Box(key.Inset(2.5), 6, white)
			texts := c.Texts // letters on keys are not something that the screen says
			c.Centered(key, letter, plain(16, ink))
			c.Texts = texts
		}
	}
}
