package loop

import (
	"cmp"
	"context"
	"image"
	"time"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/secret"
	"droidscene/internal/watch"
	"droidscene/replay"
)

// Options configure an Agent. The zero value is ready to use.
type Options struct {
	Events event.Sink
	Frames bool          // emit an event.Frame for each picture that a step refers to
	Cache  *replay.Cache // nil turns replay off; whoever opened it saves it

	// Secrets holds values by name. A step writes one as ${NAME}, and only the device gets the value.
	Secrets map[string]string
	// Redactor is for droidscene's own commands, which keep each scenario's secrets out of the others' outputs.
	Redactor *secret.Redactor
	// Contexts is background for the model, by a step's YAML spelling or "default".
	Contexts map[string]string

	ReplanLimit     int           // how often a goal may be planned again; 0 leaves it to the model's family
	WaitAfterAction time.Duration // a fixed pause after each action, on top of waiting for a still screen
	Shrink          float64       // divides the size of the picture that the model gets
	UseDeviceTime   bool          // give the planner the device's clock instead of this computer's
	ExposeShell     bool          // offer RunAdbShell to the planner, which text on a screen can steer
	AllowHost       bool          // let runHost steps run programs on this computer

	// WatchAfterAction is the watch time: whatever the app does this long after
	// an action counts, however fast the model or a replay is. nil means Patience.Reaction.
	WatchAfterAction *time.Duration
	ShortenSleeps    bool // end a sleep once the next step's remembered screen is showing
	ReplayOnly       bool // ask no model: a step that cannot be replayed is an error

	Popups []Popup
	Custom []CustomAction
	// SaveFile keeps the file of a pullFile step. Without it that step fails.
	SaveFile FileSaver
	// Confirm asks a person to approve a tap or to take over. Without it such a request fails the step.
	Confirm  func(ctx context.Context, message string) error
	Patience Patience
}

// A Popup is a rule for something that covers the app only sometimes. Rules are
// tried when a step is about to fail, and before a goal is planned.
type Popup struct {
	Name string
	When action.Call // aiBoolean or isVisible
	Then []action.Call
}

// A CustomAction is a step of your own. With Def.Planner set, the planner may choose it.
type CustomAction struct {
	Def *action.Def
	// Run gets the place to touch for each Target parameter that was given.
	Run func(ctx context.Context, dev *adb.Device, call action.Call, at map[string]image.Point) (any, error)
}

// Patience holds the limits of the agent's waits. Each wait ends as soon as its condition holds.
type Patience struct {
	Still    time.Duration // a screen is still when two frames this far apart are the same (120 ms)
	Hold     time.Duration // how long typing, a scroll or a command may take to show its effect (500 ms)
	Reaction time.Duration // how long a tap or a key may take to show any (2 s)
	Settle   time.Duration // how long after an action new motion, such as a spinner, holds the next action back (4 s)
	Motion   time.Duration // and a verdict (15 s)
	Grace    time.Duration // how long after Reaction a missing target or a false assertion may come right (3 s)
}

func (p Patience) withDefaults() Patience {
	return Patience{
		Still:    cmp.Or(p.Still, 120*time.Millisecond),
		Hold:     cmp.Or(p.Hold, 500*time.Millisecond),
		Reaction: cmp.Or(p.Reaction, 2*time.Second),
		Settle:   cmp.Or(p.Settle, 4*time.Second),
		Motion:   cmp.Or(p.Motion, 15*time.Second),
		Grace:    cmp.Or(p.Grace, 3*time.Second),
	}
}

func (o Options) limits() watch.Limits {
	p, watchTime := o.Patience, o.Patience.Reaction
	if o.WatchAfterAction != nil {
		watchTime = *o.WatchAfterAction
	}
	return watch.Limits{Still: p.Still, Settle: p.Settle, Motion: p.Motion, Watch: watchTime, Retry: max(p.Reaction+p.Grace, watchTime)}
}
