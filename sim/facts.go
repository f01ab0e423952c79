package sim

import (
	"image"
	"maps"
	"slices"
	"time"
)

// Facts are what a phone has received, and the state that it is in. Points are
// in the space that "input" uses.
type Facts struct {
	Taps     []string      // the names of the elements tapped, such as "Book button of Porto"
	Missed   []image.Point // taps on nothing that reacts
	Strokes  []Stroke      // every finger from landing to lifting, taps included
	Gestures []string      // "double tap map", "long press map", "drag pin to drop zone", "pinch in", "pinch out", "pull down", "pull up"
	Keys     []int         // key codes pressed, without those of typed text
	SignIns  []Login       // every submitted sign-in, rejected ones too
	Bookings []string      // the cities of confirmed bookings
	Launches []string      // packages started
	Installs []Install
	Grants   []string // "package permission"
	Commands []string // each shell command line, as sent
	Unknown  []string // commands and services that the simulation lacks
	Captures int

	Screen    Screen
	Dialog    string            // "confirm", "promo", "offer", "anr", "crash" or empty
	Fields    map[string]string // by name, such as "Email field"; empty ones are left out
	Focus     string            // the field that has it
	Caret     int               // in runes
	Keyboard  bool
	Switches  map[string]bool // by name
	Scroll    int             // how far the page is scrolled, in dp
	AtEnd     bool            // it can scroll no further down
	Carousel  int             // how far the carousel is scrolled, in dp
	Clipboard string
	Preview   bool              // System UI previews the clipboard, as it does from API 33; it is not drawn
	Files     []string          // paths of the files that have been left on the phone
	Settings  map[string]string // those that differ from the start, such as "global/animator_duration_scale"; "null" if deleted
	Running   int               // shells and device sockets still open
}

// A Stroke is one finger's path.
type Stroke struct {
	From, To image.Point
	Duration time.Duration
	Flung    bool // it lifted fast enough to fling a list
}

// A Login is what the sign-in form held when it was submitted.
type Login struct{ Email, Password string }

// An Install is one app installed. An APK is any bytes that begin with "PK".
type Install struct {
	APKs     [][]byte
	GrantAll bool
}

// Facts returns a copy of the phone's record.
func (p *Phone) Facts() Facts {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.facts
	// The record only grows, so a clipped slice is as good as a copy.
	for _, list := range []*[]string{&f.Taps, &f.Gestures, &f.Bookings, &f.Launches, &f.Grants, &f.Commands, &f.Unknown} {
		*list = slices.Clip(*list)
	}
	f.Missed, f.Strokes, f.Keys = slices.Clip(f.Missed), slices.Clip(f.Strokes), slices.Clip(f.Keys)
	f.SignIns, f.Installs = slices.Clip(f.SignIns), slices.Clip(f.Installs)

	f.Screen, f.Dialog, f.Keyboard = p.screen(), p.dialogName(), p.keyboard
	f.Fields = map[string]string{}
	for name, field := range p.app.fields {
		if len(field.text) > 0 {
			f.Fields[name] = string(field.text)
		}
	}
	if p.focus != nil {
		f.Focus, f.Caret = p.focus.name, p.focus.caret
	}
	f.Switches = maps.Clone(p.app.switches)
	p.layout()
	page := p.page()
	f.Scroll, f.AtEnd, f.Carousel = int(page.scroll.rest), page.scroll.rest >= page.scroll.limit, int(p.app.carousel.rest)
	f.Clipboard, f.Preview, f.Files, f.Running = p.clipboard, p.clipPreview, p.files.List(), len(p.links)
	f.Settings = map[string]string{}
	for _, all := range []map[string]string{factorySettings, p.settings} {
		for key := range all {
			if p.settings[key] != factorySettings[key] {
				f.Settings[key] = p.setting(key)
			}
		}
	}
	if p.animatorScale != "" && p.animatorScale != "1" {
		f.Settings[animatorScale] = p.animatorScale
	}
	return f
}

// Box returns where an element is now, in the space that "input" uses. It is
// empty if the element is not on the screen.
func (p *Phone) Box(name string) image.Rectangle {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.layout().Elements {
		if e.Name == name {
			return e.Box.Pixels(p.scale())
		}
	}
	return image.Rectangle{}
}

// Center returns the middle of an element's Box.
func (p *Phone) Center(name string) image.Point {
	box := p.Box(name)
	return box.Min.Add(box.Max).Div(2)
}

// Image returns what the screen shows now, as a capture would. Do not change it.
func (p *Phone) Image() *image.RGBA {
	p.mu.Lock()
	view, size := p.layout(), p.captureSize()
	p.mu.Unlock()
	return view.Render(size).Image
}

// File returns the content of a file on the phone.
func (p *Phone) File(path string) (content []byte, ok bool) { return p.files.Read(path) }
