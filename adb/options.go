package adb

import (
	"cmp"
	"time"
)

// Options say how a device is to be used. The zero value suits most phones.
type Options struct {
	// DisplayID is the logical display to capture and touch. With 0, a device
	// whose default display is dark while another is lit is used through the lit one.
	DisplayID int
	// PIN unlocks the lock screen. It is tried once, and appears in no error.
	PIN string
	// AppNames adds to the built-in names that Launch and Terminate know.
	AppNames map[string]string
	// NoAnimations switches the system's animations off until Close.
	NoAnimations bool
	// NoAutofill switches the password manager's suggestions and its offers to save off until Close.
	NoAutofill bool

	// KeepKeyboard leaves the keyboard up after typing, unless a Typing says otherwise.
	KeepKeyboard bool
	// EscapeFirst tries Escape before Back to hide the keyboard. Most keyboards
	// pass Escape on to the app, where it closes a dialog or takes the focus away.
	EscapeFirst bool
	// AlwaysPaste sends even plain text through scrcpy-server or ADBKeyBoard when one is at hand.
	AlwaysPaste bool
	// TypeDelay is the pause after each character, unless a Typing gives its own.
	TypeDelay time.Duration

	// Format fixes the capture format. By default it is chosen by measuring.
	Format Format
	// Scrcpy is the path of the scrcpy-server file; by default, the Server's.
	Scrcpy string

	// BootTimeout bounds the wait for a device that is still starting (3 min).
	BootTimeout time.Duration
	// DropTimeout bounds the wait for a device or server that has dropped out (15 s).
	DropTimeout time.Duration
	// HangTimeout is how long a device may stay silent before it counts as hung (20 s).
	HangTimeout time.Duration
	// FocusTimeout bounds the wait for a sign that a tapped field has the focus (1.5 s).
	FocusTimeout time.Duration

	// Notice is told, in a sentence, of each thing done unasked, such as waking the screen.
	Notice func(string)
}

func (o Options) withDefaults() Options {
	o.BootTimeout = cmp.Or(o.BootTimeout, 3*time.Minute)
	o.DropTimeout = cmp.Or(o.DropTimeout, 15*time.Second)
	o.HangTimeout = cmp.Or(o.HangTimeout, 20*time.Second)
	o.FocusTimeout = cmp.Or(o.FocusTimeout, 1500*time.Millisecond)
	if o.Notice == nil {
		o.Notice = func(string) {}
	}
	return o
}
