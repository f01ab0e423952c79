// Package observe is the one way by which a frame gets from the watcher to a
// model, the cache or a report: with every secret on it hidden.
package observe

import (
	"context"
	"errors"
	"time"

	"droidscene/adb"
	"droidscene/internal/secret/mask"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// A Picture is one frame of a state of the screen.
type Picture struct {
	State   *watch.State
	Raw     *screen.Frame // only for comparing with other raw frames
	Shown   *screen.Frame // may leave the engine
	Seen    time.Time     // how late the state was known to show, when the picture was made
	Guessed bool          // more than a secret may be blanked, so it must not be judged
}

// ErrScreenChanged means that the screen moved on during a slow look at it. Look again.
var ErrScreenChanged = mask.ErrScreenChanged

// Masks is what an Observer needs of mask.Masks.
type Masks interface {
	Hide(context.Context, *screen.Frame) (mask.Hidden, error)
	HideNow(*screen.Frame) (*screen.Frame, bool)
}

// An Observer makes pictures of what a watcher sees.
type Observer struct {
	Watcher *watch.Watcher
	Masks   Masks
	Grace   time.Duration // how long a dark screen gets to light up
}

// Quick makes a picture with no call to the device, if that is safe.
func (o Observer) Quick(s *watch.State) (Picture, bool) {
	if s == nil || s.Frame == nil {
		return Picture{State: s}, false
	}
	shown, ok := o.Masks.HideNow(s.Frame)
	if !ok {
		shown = nil
	}
	return Picture{State: s, Raw: s.Frame, Shown: shown, Seen: s.Last}, ok
}

// Of makes a picture of a state that has a frame. That may take a look at the
// device, so for a state that has passed it may give ErrScreenChanged.
func (o Observer) Of(ctx context.Context, s *watch.State) (Picture, error) {
	p, ok := o.Quick(s)
	switch current := s == o.Watcher.Current(); {
	case !current && ok:
		return p, nil
	case !current:
		return p, ErrScreenChanged
	case !ok:
		o.Watcher.Stop() // frames that are under way would be stale by the end
	}
	// Also if the picture is safe already: the masks learn only from the current screen.
	hidden, err := o.Masks.Hide(ctx, p.Raw)
	p.Shown, p.Guessed = hidden.Frame, hidden.Guessed
	return p, err
}

// Look returns the present screen once it meets a need. The picture has no frames if the device withholds them.
func (o Observer) Look(ctx context.Context, need watch.Need) (Picture, error) {
	for {
		s, err := o.Watcher.Await(ctx, need)
		if err != nil || s.Frame == nil {
			return Picture{State: s}, err
		}
		if p, err := o.Of(ctx, s); !errors.Is(err, ErrScreenChanged) {
			return p, err
		}
	}
}

// LookLit is Look for a step that has to see something.
func (o Observer) LookLit(ctx context.Context, need watch.Need) (Picture, error) {
	for deadline := time.Now().Add(o.Grace); ; {
		p, err := o.Look(ctx, need)
		if err != nil || !p.State.Dark() {
			return p, err
		}
		if !p.State.Last.Before(deadline) {
			return p, Unseen(p.State)
		}
		err = o.Watcher.Wait(ctx, func() bool { return o.Watcher.Current() != p.State || !p.State.Last.Before(deadline) }, deadline)
		if err != nil {
			return p, err
		}
	}
}

// Unseen says why there is nothing to see in a dark state.
func Unseen(s *watch.State) error {
	if s.Frame == nil {
		return s.Withheld
	}
	return adb.Unseen(s.Frame)
}

// Present returns the state that is showing, if it is still and has a frame.
func (o Observer) Present() (*watch.State, bool) {
	s := o.Watcher.Current()
	return s, o.Watcher.Allows(s, watch.Need{Purpose: watch.ToLook}) && s.Frame != nil
}
