package sim

import (
	"fmt"
	"slices"
	"time"

	"droidscene/sim/internal/scene"
)

// A page is one activity on a back stack.
type page struct {
	screen Screen
	topic  string // the city of a ticket, or the title of a page of Settings
	scroll scroller
}

// plainScreen is the one page of an app from PhoneOptions.Packages.
const plainScreen Screen = "plain"

// appState is the app's data, and what it forgets when it is stopped.
type appState struct {
	run      int // counts stops, so that pending work can lapse
	user     string
	fields   map[string]*field
	switches map[string]bool
	tickets  []string
	dialog   *dialog
	loading  time.Time // since when the spinner shows
	rejected bool
	carousel scroller
	turned   time.Time // when the carousel last moved by itself
	gesture  string
	dropped  bool // the pin is in the drop zone
}

// A slide is the animation from one page to the next.
type slide struct {
	from  *scene.Scene
	start time.Time
	back  bool
}

func (p *Phone) page() *page {
	stack := p.tasks[p.front]
	return stack[len(stack)-1]
}

func (p *Phone) screen() Screen {
	switch {
	case p.asleep:
		return Off
	case p.locked:
		return Lock
	}
	return p.page().screen
}

// navigate makes a change of page, with its animation.
func (p *Phone) navigate(back bool, change func()) {
	if p.animation() > 0 {
		from := p.layoutPage()
		p.slide = slide{from.Scene, time.Now(), back}
	}
	p.blur()
	p.app.dialog, p.app.loading, p.app.turned, p.ripple = nil, time.Time{}, time.Now(), ripple{}
	change()
}

func (p *Phone) push(screen Screen, topic string) {
	p.navigate(false, func() { p.tasks[p.front] = append(p.tasks[p.front], &page{screen: screen, topic: topic}) })
}

// restart replaces the app's back stack with one page.
func (p *Phone) restart(screen Screen, back bool) {
	p.navigate(back, func() { p.tasks[App] = []*page{{screen: screen}} })
}

func (p *Phone) back() {
	switch stack := p.tasks[p.front]; {
	case p.keyboard:
		p.keyboard = false
	case p.locked || p.anr != "":
	case p.app.dialog != nil:
		p.closeDialog()
	case len(stack) > 1:
		p.navigate(true, func() { p.tasks[p.front] = stack[:len(stack)-1] })
	default:
		p.home()
	}
}

func (p *Phone) home() {
	if !p.locked && p.page().screen != Launcher {
		p.navigate(true, func() { p.front, p.tasks[LauncherApp] = LauncherApp, []*page{{screen: Launcher}} })
	}
}

// launch brings a package to the front, and reports whether it had to be started.
func (p *Phone) launch(pkg string) (cold bool) {
	p.facts.Launches = append(p.facts.Launches, pkg)
	if cold = p.tasks[pkg] == nil; cold {
		p.tasks[pkg] = []*page{{screen: firstScreen(pkg)}}
	}
	if p.front != pkg {
		p.navigate(false, func() { p.front = pkg })
	}
	return cold
}

func firstScreen(pkg string) Screen {
	switch pkg {
	case App:
		return SignIn
	case SettingsApp:
		return Settings
	case LauncherApp:
		return Launcher
	}
	return plainScreen
}

func (p *Phone) stop(pkg string) {
	if pkg == LauncherApp {
		return
	}
	if p.front == pkg {
		p.blur()
		p.front, p.tasks[LauncherApp], p.slide = LauncherApp, []*page{{screen: Launcher}}, slide{}
	}
	if p.anr == pkg {
		p.anr = ""
	}
	delete(p.tasks, pkg)
	if pkg == App {
		p.app = appState{run: p.app.run + 1, fields: p.app.fields, switches: p.app.switches, tickets: p.app.tickets}
		p.forget(emailField, passwordField, searchField, codeField)
	}
}

func (p *Phone) clearData() {
	p.stop(App)
	p.app.fields, p.app.switches, p.app.tickets = map[string]*field{}, map[string]bool{}, nil
}

// show jumps to a screen, with a likely way back.
func (p *Phone) show(screen Screen) {
	p.blur()
	p.app.dialog, p.slide, p.app.turned = nil, slide{}, time.Now()
	stack := []*page{{screen: screen, topic: Cities[0]}}
	switch screen {
	case Off:
		p.sleep()
		return
	case Lock:
		p.locked = true
		return
	case Launcher, Recents:
		p.front = LauncherApp
	case Settings:
		p.front, stack[0].topic = SettingsApp, ""
	case SignIn:
		p.front, p.app.user = App, ""
	case Home:
		p.front, p.app.user = App, "ada"
	default:
		p.front, p.app.user, stack = App, "ada", slices.Insert(stack, 0, &page{screen: Home})
	}
	p.tasks[p.front] = stack
}

var activities = map[Screen]string{
	Launcher: ".Launcher", Recents: ".RecentsActivity", Settings: ".Settings", plainScreen: ".MainActivity",
	SignIn: ".SignInActivity", Home: ".HomeActivity", Trains: ".TrainsActivity", Ticket: ".TicketActivity",
	Tickets: ".TicketsActivity", Profile: ".ProfileActivity", Map: ".MapActivity", Wallet: ".WalletActivity",
}

// activity is the foreground "package/.Class".
func (p *Phone) activity() string { return p.front + "/" + activities[p.page().screen] }

func mainActivity(pkg string) string { return pkg + "/" + activities[firstScreen(pkg)] }

const appPID = 4242

func (p *Phone) crash() {
	p.log("crash", 'E', "AndroidRuntime", fmt.Sprintf(`FATAL EXCEPTION: main
Process: %[1]s, PID: %[2]d
java.lang.IllegalStateException: no seat left
	at %[1]s.Booking.reserve(Booking.kt:57)
	at android.view.View.performClick(View.java:7659)`, App, appPID))
	p.stop(App)
}

func (p *Phone) notResponding(pkg string) {
	p.anr, p.crashed = pkg, false
	p.log("system", 'E', "ActivityManager", fmt.Sprintf("ANR in %s (%s)\nPID: %d\nReason: Input dispatching timed out", pkg, mainActivity(pkg), appPID))
}

// animation is how long a slide takes: no time if animations are switched off.
func (p *Phone) animation() time.Duration {
	if scale := p.settings["global/transition_animation_scale"]; scale == "0" || scale == "0.0" {
		return 0
	}
	return p.options.Costs.Animation
}

// progress is how far an animation has come, from 0 to 1. It goes in a few
// steps, so that the pictures on the way can be shared.
func progress(start time.Time, length time.Duration) float64 {
	const steps = 12
	if length <= 0 || time.Since(start) >= length {
		return 1
	}
	return float64(1+(steps-1)*time.Since(start)/length) / steps
}

func easeOut(t float64) float64 { return 1 - (1-t)*(1-t) }

// A scroller is a scroll position that may be gliding to its rest.
type scroller struct {
	from, rest, limit float64
	start             time.Time
	length            time.Duration
}

func (s *scroller) at() float64 {
	return min(s.from+(s.rest-s.from)*easeOut(progress(s.start, s.length)), s.limit)
}

func (s *scroller) gliding() bool { return s.from != s.rest && progress(s.start, s.length) < 1 }

// glide moves to a position over some time, and returns by how much that lay beyond an end.
func (s *scroller) glide(to float64, length time.Duration) (beyond float64) {
	s.from, s.rest, s.start, s.length = s.at(), min(max(to, 0), s.limit), time.Now(), length
	return to - s.rest
}

func (s *scroller) setLimit(limit float64) {
	s.limit = max(limit, 0)
	s.rest = min(s.rest, s.limit)
}
