package sim

import (
	"image"
	"time"
)

// The packages on every phone.
const (
	App         = "com.example.railhop"
	SettingsApp = "com.android.settings"
	LauncherApp = "com.android.launcher3"
)

// A Screen is one page of the app or of the system.
type Screen string

// The screens. The package comment lists what is on them.
const (
	Launcher Screen = "launcher"
	Recents  Screen = "recents"
	Lock     Screen = "lock"
	Off      Screen = "off" // asleep
	Settings Screen = "settings"
	SignIn   Screen = "sign-in"
	Home     Screen = "home"
	Trains   Screen = "trains"
	Ticket   Screen = "ticket"
	Tickets  Screen = "tickets"
	Profile  Screen = "profile"
	Map      Screen = "map"
	Wallet   Screen = "wallet"
)

// The pixel formats of a raw capture, by Android's numbers.
const (
	RGBA8888 = 1 + iota
	RGBX8888
	RGB888
	RGB565
	BGRA8888
)

// PhoneOptions describe a phone. The zero value is a small, instant phone with Android 14.
type PhoneOptions struct {
	Serial   string      // default: sim-1, sim-2, … in the order of joining a server
	Model    string      // default: "Sim Phone"
	API      int         // 23 to 36; default 34. Secure windows are refused up to 34, and black from 35
	Size     image.Point // the panel, upright; default 360x800
	Override image.Point // as set by "wm size"
	Density  int         // of the size in use; the default makes the short side 360 dp
	Rotation int         // quarter turns
	Costs    Costs       // default: Instant
	Quirks   Quirks
	Screen   Screen // where it starts; default Launcher. Past SignIn, ada@example.com is signed in

	PixelFormat  int    // default RGBA8888
	CaptureNoise string // text that screencap prints before the image
	Foldable     bool   // two panels, of which screencap's default is the dark one
	Display      int    // if not 0, the app is on this logical display, and display 0 shows wallpaper

	Asleep bool
	Locked bool   // implied by PIN
	PIN    string // digits

	State       string // as adb lists it; default "device". Others: "unauthorized", "offline", …
	Boot        Boot
	Remote      bool     // unlisted until a client connects to Serial, which is a host:port
	DenyInput   bool     // as on a Xiaomi, injected events and changes of secure and global settings are refused
	ADBKeyboard bool     // ADBKeyBoard is installed, but not enabled
	TerseIME    bool     // "dumpsys input_method" names neither the focused view nor its caret
	Emulator    bool     // from API 34, its keyboard's stylus sheet takes the typed keys unless handwriting is off
	ATD         bool     // an Automated Test Device image: apps draw nothing until debug.hwui.drawing_enabled is 1
	TV          bool     // apps have only a LEANBACK_LAUNCHER icon
	DebugIcon   bool     // a leak detector gives the app a second icon
	Without     []string // tools that are missing, such as "gzip"
	Packages    []string // more apps, each with one plain screen
}

// Boot is how far a phone has started.
type Boot int

// The stages of starting.
const (
	Booted       Boot = iota
	Booting           // sys.boot_completed is unset, and no service answers
	InputMissing      // sys.boot_completed is 1, but the input service is not there
)

// Quirks are ways in which the app differs from its usual self. They can change at any time.
type Quirks struct {
	Content Content

	Shift      int    // dp by which a banner pushes each page's content down
	Reorder    bool   // neighbouring trains swap places
	Swap       bool   // a dialog's two buttons swap places
	WrongDigit bool   // the ticket's total is one euro too high
	Dead       string // an element that takes taps and does nothing, such as "Confirm button"
	CrashOn    string // an element whose tap crashes the app
	HangOn     string // an element whose tap makes the app stop responding

	Slow       time.Duration // added between a tap and its effect, with nothing to see meanwhile
	Loading    time.Duration // added to the spinner's time when signing in and booking
	LateFocus  time.Duration // between the tap on a field and its taking the focus
	Ticker     bool          // the app bar has a counter that differs in every capture
	Carousel   time.Duration // the carousel moves on by a card this often; see also Phone.TurnCarousel
	Offer      bool          // the offer dialog covers Home after signing in; see also Phone.ShowOffer
	ToastFor   time.Duration // default 2 s
	LoseKeys   bool          // the Card number field loses every fourth key of a burst
	NoPaste    bool          // fields refuse to paste
	NoKeyboard bool          // no keyboard appears, as with a hardware one
	EscHides   bool          // the keyboard takes Escape, as a few vendors' do; Android passes it to the app
	Pinyin     bool          // the keyboard turns letters into Chinese when a space or a digit follows, and holds them back until then
	NoCopy     bool          // the clipboard keeps its old text when scrcpy-server sets it
	Flutter    bool          // all fields are one view to the keyboard, and ignore the paste key
	CardMask   bool          // the Card number field takes up to 16 digits, and puts them in groups of four
	EchoCard   bool          // the tickets screen shows the card number in its payment line
	Pager      bool          // the carousel is a pager: it has twice the touch slop, and comes to rest on a card
	Video      bool          // the app shows a video on a hardware plane, which captures as black
}

// Costs are how long a phone, its link and its app take. Zero means no time.
type Costs struct {
	RoundTrip time.Duration // opening a service
	Shell     time.Duration // starting a shell
	Tool      time.Duration // a command that calls a system service
	VM        time.Duration // a command that starts a Java VM, as "input" does before API 31
	Dump      time.Duration // uiautomator dump
	Capture   time.Duration // screencap, before any encoding
	PNG, JPEG time.Duration // for each megapixel
	Gzip      float64       // bytes a second
	Link      float64       // bytes a second, shared by all of a phone's streams

	Reaction  time.Duration // from a tap to its effect
	Animation time.Duration // a slide or ripple; flings and scroll bars last in proportion
	Backend   time.Duration // the spinner, when signing in and booking
	Blink     time.Duration // half a period of the caret; zero keeps it lit
	Gestures  bool          // "input swipe" blocks for its duration instead of only claiming it
}

// The cost profiles. USB makes a 1080x2400 screen cost what has been published
// for mid-range phones; docs/simulator.md has the figures. The app's times are assumed.
var (
	Instant = Costs{}
	USB     = linked(time.Millisecond, 25e6, 60e6, 170*time.Millisecond)
	WiFi    = linked(10*time.Millisecond, 5e6, 60e6, 170*time.Millisecond)
	// Emulator has a fast link and a slow processor.
	Emulator = linked(time.Millisecond, 200e6, 40e6, 230*time.Millisecond)
	// Animated has a free link and tools, and an app that moves, briskly.
	Animated = Costs{Reaction: 10 * time.Millisecond, Animation: 80 * time.Millisecond,
		Backend: 120 * time.Millisecond, Blink: 100 * time.Millisecond}
)

func linked(roundTrip time.Duration, link, gzip float64, png time.Duration) Costs {
	const ms = time.Millisecond
	return Costs{RoundTrip: roundTrip, Shell: 15 * ms, Tool: 40 * ms, VM: 380 * ms, Dump: 2100 * ms,
		Capture: 130 * ms, PNG: png, JPEG: 30 * ms, Gzip: gzip, Link: link,
		Reaction: 40 * ms, Animation: 280 * ms, Backend: 500 * ms, Blink: 500 * ms, Gestures: true}
}

// DemoPhone is the phone of the demo: sharp enough to look at, with an app that moves.
var DemoPhone = PhoneOptions{Size: image.Pt(720, 1600), Costs: Costs{Capture: 30 * time.Millisecond,
	Reaction: USB.Reaction, Animation: USB.Animation, Backend: USB.Backend, Blink: USB.Blink}}
