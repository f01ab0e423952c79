package sim

import (
	"image"
	"strings"
	"sync/atomic"
	"time"
)

// A Fault changes what happens to one command. The zero value changes nothing.
type Fault struct {
	Delay time.Duration // before anything else
	Hang  bool          // never answer

	// With any of these three, the command does not run, and they are its result.
	Stdout, Stderr string
	Exit           int

	DropBefore bool          // the connection breaks, and the command does not run
	DropAfter  bool          // the command runs, but the connection breaks before it answers
	Kill       bool          // with DropAfter, the shell dies even if it ignores hang-ups, as it always does with DropBefore
	Away       time.Duration // with a drop, the phone is unplugged for this long

	After func() // called once the command has run
}

// Intercept has hook called before every command that is not built into the
// shell, with its arguments joined by spaces: "input tap 10 20". Messages to
// scrcpy-server come as "scrcpy touch down 10 20", "scrcpy key up 66",
// "scrcpy text …" and "scrcpy clipboard …". The hook may call the phone's
// methods, and may be called concurrently. Hooks add up; remove takes this one away.
func (p *Phone) Intercept(hook func(command string) Fault) (remove func()) {
	return p.addHook(&p.hooks, hook)
}

// InterceptLine is Intercept for whole command lines, as a client sends them.
func (p *Phone) InterceptLine(hook func(line string) Fault) (remove func()) {
	return p.addHook(&p.lineHooks, hook)
}

func (p *Phone) addHook(hooks *[]func(string) Fault, hook func(string) Fault) (remove func()) {
	var removed atomic.Bool
	p.change(func() {
		*hooks = append(*hooks, func(command string) Fault {
			if removed.Load() {
				return Fault{}
			}
			return hook(command)
		})
	})
	return func() { removed.Store(true) }
}

// FailNth applies a fault to the nth command from now, counting from 1, that
// begins with prefix. With n = 0 it applies to all of them.
func (p *Phone) FailNth(prefix string, n int, fault Fault) (remove func()) {
	var seen atomic.Int64
	return p.Intercept(func(command string) Fault {
		if strings.HasPrefix(command, prefix) && (n == 0 || seen.Add(1) == int64(n)) {
			return fault
		}
		return Fault{}
	})
}

// SetQuirks replaces the app's quirks.
func (p *Phone) SetQuirks(q Quirks) { p.change(func() { p.quirks = q }) }

// Rotate turns the display to a number of quarter turns from upright.
func (p *Phone) Rotate(quarterTurns int) {
	p.change(func() { p.rotation, p.rotationHeld = quarterTurns&3, quarterTurns&3 != 0 })
}

// SetOverride is "wm size". The zero size resets it.
func (p *Phone) SetOverride(size image.Point) { p.change(func() { p.override = size }) }

// Fold makes a foldable's other panel the lit one.
func (p *Phone) Fold() { p.change(func() { p.folded = !p.folded }) }

// SetBoot moves the phone to a stage of starting.
func (p *Phone) SetBoot(stage Boot) { p.change(func() { p.boot = stage }) }

// SetState changes the state that adb lists, such as "offline" or "device".
// Any but "device" breaks the phone's connections.
func (p *Phone) SetState(state string) {
	p.mu.Lock()
	p.state = state
	if state != online {
		for l := range p.links {
			l.drop()
		}
	}
	server := p.server
	p.mu.Unlock()
	if server != nil {
		server.changed.notify()
	}
}

// Unplug takes the phone off its server's list and breaks its connections.
func (p *Phone) Unplug() { p.SetState(unplugged) }

// Replug brings the phone back, as it was.
func (p *Phone) Replug() { p.SetState(online) }

// Freeze leaves the phone listed, but it runs no command until Thaw.
func (p *Phone) Freeze() { p.change(func() { p.frozen = true }) }

// Thaw ends a Freeze.
func (p *Phone) Thaw() { p.change(func() { p.frozen = false }) }

// Sleep turns the screen off, and locks it if the phone has a lock.
func (p *Phone) Sleep() { p.change(p.sleep) }

// Crash crashes the app: its stack goes to logcat, and the launcher shows.
func (p *Phone) Crash() { p.change(p.crash) }

// Hang makes the app stop responding: logcat and a dialog say so.
func (p *Phone) Hang() { p.change(func() { p.notResponding(App) }) }

// SetStarting says whether the app in front has yet to show a window. A key
// that comes meanwhile makes it count as not responding.
func (p *Phone) SetStarting(starting bool) { p.change(func() { p.starting = starting }) }

// HangSystemUI covers the screen with the "System UI isn't responding" dialog,
// which has a Wait button and a Close app button.
func (p *Phone) HangSystemUI() { p.change(func() { p.notResponding(systemUI) }) }

// ShowCrashDialog covers the screen with the "keeps stopping" dialog about a package, which has a Close app button.
func (p *Phone) ShowCrashDialog(pkg string) { p.change(func() { p.anr, p.crashed = pkg, true }) }

// ShowPassword has the Password field show its text, or hide it again.
func (p *Phone) ShowPassword(shown bool) {
	p.change(func() { p.field(passwordField).revealed = shown })
}

// Log adds a line to a logcat buffer: "main", "system" or "crash". Priority is a letter such as 'E'.
func (p *Phone) Log(buffer string, priority byte, tag, message string) {
	p.change(func() { p.log(buffer, priority, tag, message) })
}

// ShowOffer opens the offer dialog over the app.
func (p *Phone) ShowOffer() { p.change(p.offer) }

// Toast shows a toast.
func (p *Phone) Toast(text string) { p.change(func() { p.showToast(text) }) }

// TurnCarousel moves the carousel on by one card.
func (p *Phone) TurnCarousel() { p.change(p.turnCarousel) }

// Show goes straight to a screen.
func (p *Phone) Show(screen Screen) { p.change(func() { p.show(screen) }) }

// SetField puts text in a field, such as "Name field", without any typing.
func (p *Phone) SetField(name, text string) {
	p.change(func() { p.field(name).set(text) })
}

// Reset clears the record and the app's data, and returns to the starting
// screen, ready for another run. Quirks, hooks, files and settings stay.
func (p *Phone) Reset() {
	p.change(func() {
		p.facts = Facts{}
		p.clearData()
		p.anr, p.toast = "", ""
		p.show(p.options.Screen)
	})
}

// SetClock changes the time in the status bar, which otherwise stands at 9:41.
func (p *Phone) SetClock(text string) { p.change(func() { p.clock = text }) }
