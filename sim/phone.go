package sim

import (
	"cmp"
	"context"
	"image"
	"maps"
	"slices"
	"sync"
	"time"

	"droidscene/sim/internal/scene"
	"droidscene/sim/internal/shell"
)

const (
	online    = "device"
	unplugged = "unplugged"
	systemUI  = "com.android.systemui"
)

// A Phone is a simulated Android device. Its methods are safe for concurrent
// use; the unexported ones that touch its state expect mu to be held.
type Phone struct {
	options PhoneOptions
	files   *shell.Files
	shell   *shell.Shell
	changed signal

	mu               sync.Mutex
	facts            Facts
	quirks           Quirks
	hooks, lineHooks []func(string) Fault

	// The link.
	server            *Server
	aliasOf           *Phone // if not nil, this is only a second serial of that phone
	serial, state     string
	transport         int
	connected, frozen bool
	links             map[*link]bool
	linkFree          time.Time
	sockets           map[string]chan *link

	// The system.
	boot           Boot
	rotation       int
	override       image.Point
	folded         bool
	asleep, locked bool
	settings       map[string]string
	config         State
	switched       time.Time // when a radio last was
	packages       []string
	session        *Install // the install that is being gathered
	logs           []logLine
	logged         int // how many lines there have ever been
	clipboard      string
	clipPreview    bool
	starting       bool   // the app in front has no window yet
	animatorScale  string // in force, which deleting the setting does not change
	clock          string
	anr            string // the package that a dialog says is not responding or, if crashed is set, has stopped
	crashed        bool
	drawing        bool // apps draw
	rotationHeld   bool // the app or the sensor has turned the display, whatever user_rotation says

	// What is on the screen.
	front    string             // the foreground package
	tasks    map[string][]*page // each running package's back stack
	app      appState
	focus    *field
	keyboard bool
	toast    string
	toastEnd time.Time
	slide    slide
	ripple   ripple
	touches  touches
}

// NewPhone makes a phone. Attach it to a Server to use it.
func NewPhone(o PhoneOptions) *Phone {
	o.Model, o.API, o.Screen = cmp.Or(o.Model, "Sim Phone"), cmp.Or(o.API, 34), cmp.Or(o.Screen, Launcher)
	o.Size, o.PixelFormat = cmp.Or(o.Size, image.Pt(360, 800)), cmp.Or(o.PixelFormat, RGBA8888)
	inUse := cmp.Or(o.Override, o.Size)
	o.Density = cmp.Or(o.Density, min(inUse.X, inUse.Y)*160/360)
	o.Locked = o.Locked || o.PIN != ""
	p := &Phone{options: o, files: shell.NewFiles(), quirks: o.Quirks,
		serial: o.Serial, state: cmp.Or(o.State, online), connected: !o.Remote,
		links: map[*link]bool{}, sockets: map[string]chan *link{},
		boot: o.Boot, rotation: o.Rotation & 3, override: o.Override, asleep: o.Asleep, locked: o.Locked,
		settings: maps.Clone(factorySettings), clock: "9:41", drawing: !o.ATD, rotationHeld: o.Rotation&3 != 0,
		packages: slices.Concat([]string{App, SettingsApp, LauncherApp, systemUI}, o.Packages),
		tasks:    map[string][]*page{LauncherApp: {{screen: Launcher}}}, front: LauncherApp}
	if o.ADBKeyboard {
		p.packages = append(p.packages, adbKeyboardApp)
	}
	p.shell = &shell.Shell{Files: p.files, Programs: p.programs(), Around: p.around, Unknown: p.unknown, IgnoreHangup: ignoreHangup}
	p.clearData()
	p.show(o.Screen)
	return p
}

// Serial is the phone's name to adb.
func (p *Phone) Serial() string { return locked(&p.mu, func() string { return p.serial }) }

func (p *Phone) change(do func()) {
	p.mu.Lock()
	do()
	p.mu.Unlock()
	p.changed.notify()
}

func (p *Phone) unknown(command string) {
	p.change(func() { p.facts.Unknown = append(p.facts.Unknown, command) })
}

// after has the app do something later, unless it is stopped first.
func (p *Phone) after(d time.Duration, do func()) {
	if d <= 0 {
		do()
		return
	}
	run := p.app.run
	time.AfterFunc(d, func() {
		p.change(func() {
			if p.app.run == run {
				do()
			}
		})
	})
}

// until waits for a condition on the phone's state.
func (p *Phone) until(ctx context.Context, holds func() bool) error {
	for {
		changed := p.changed.wait()
		if locked(&p.mu, holds) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (p *Phone) turned(size image.Point) image.Point {
	if p.rotation%2 == 1 {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// inputSize is the size of the space that touches are given in.
func (p *Phone) inputSize() image.Point { return p.turned(cmp.Or(p.override, p.options.Size)) }

// captureSize is the size of a screenshot: old releases ignore an override.
func (p *Phone) captureSize() image.Point {
	if p.options.API <= 27 {
		return p.turned(p.options.Size)
	}
	return p.inputSize()
}

// scale is input pixels a dp.
func (p *Phone) scale() float64 { return float64(p.options.Density) / 160 }

// display is the whole screen in dp.
func (p *Phone) display() scene.Rect {
	size := p.inputSize()
	return scene.Rect{W: float64(size.X) / p.scale(), H: float64(size.Y) / p.scale()}
}

func (p *Phone) sleep() { p.asleep, p.locked = true, p.options.Locked }
