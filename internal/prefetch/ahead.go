package prefetch

import (
	"context"
	"image"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/match"
	"droidscene/internal/observe"
	"droidscene/internal/watch"
	"droidscene/screen"
)

// A CacheStatus is what the cache says of a coming step, given the present screen.
type CacheStatus int

const (
	Unrecorded CacheStatus = iota // it knows nothing of it
	Stale                         // the model will have to be asked
	Replayable
	Idle   // it is replayable, and is a goal that needs no action
	NotYet // the screen that it needs is still to come
)

// Early calls stop while more than one has been wasted for this many needed, after the first.
const neededPerWasted = 5

// mostlyChanged is the share of the screen past which an early answer about a target is not worth waiting for.
const mostlyChanged = 0.6

func (p *Prefetcher) affords(risk int) bool {
	return (p.wasted+risk-1)*neededPerWasted <= p.needed+len(p.open)
}

// Expect names the steps that are certain to follow the one that is about to run.
func (p *Prefetcher) Expect(next []action.Call) { p.next = next }

// Next returns those steps.
func (p *Prefetcher) Next() []action.Call { return p.next }

// Ahead asks the questions of the coming steps that are probably about this
// picture. first is the call that will run before them, if it has yet to act.
func (p *Prefetcher) Ahead(ctx context.Context, about observe.Picture, first *action.Call) {
	w := p.Observer.Watcher
	if p.Models == nil || about.Shown == nil || about.Guessed || about.State.Dark() || p.Log.InPopupRule || !w.Allows(about.State, watch.Need{Purpose: watch.ToDecide}) {
		return
	}
	previous, touched, starts := first, false, w.From()
	for _, call := range p.next {
		if previous != nil && previous.Def.Effect != action.NoEffect {
			if !p.keepsThePage(*previous, call) {
				return
			}
			touched = true
		}
		previous, starts = &call, starts.Add(call.Duration("timeMs"))
		if time.Until(starts) > p.lead() || !p.affords(0) {
			return
		}
		questions := p.Questions(call)
		if len(questions) == 0 {
			continue
		}
		if touched && questions[0].Target == nil {
			return // only a target can be followed to a screen that has been touched since
		}
		status := p.CacheStatus(call, about)
		if status == NotYet || call.Has("scroll") && status != Unrecorded {
			return
		}
		if status == Unrecorded || status == Stale && !touched {
			for _, q := range questions {
				p.askEarly(ctx, about, q)
			}
		}
		if call.Has("scroll") {
			return
		}
		if status == Idle || status != Replayable && questions[0].Conditional() {
			previous = nil // it will probably do nothing
		}
	}
}

// keepsThePage guesses whether an action leaves the page there for the next.
func (p *Prefetcher) keepsThePage(first, next action.Call) bool {
	return first.Def.Effect == action.EditEffect || sameList(first, next) && p.affords(1)
}

// lead is how long before a sleep's end the next questions go out. Any sooner, they might be about a screen that passes.
func (p *Prefetcher) lead() time.Duration {
	const unknown = 3 * time.Second
	if p.usual == 0 {
		return unknown
	}
	return p.usual*5/4 + time.Second/2
}

// askEarly replaces an early call about a screen that has passed.
func (p *Prefetcher) askEarly(ctx context.Context, about observe.Picture, q Question) {
	c := p.Take(q, about)
	if c == nil {
		c = p.Ask(ctx, about, q)
	}
	p.open = append(p.open, c)
}

// Take returns the early call whose answer to a question may hold on a picture, or nil. The caller must check that it does.
func (p *Prefetcher) Take(q Question, about observe.Picture) (found *Call) {
	id := q.id()
	p.open = slices.DeleteFunc(p.open, func(c *Call) bool {
		if c.id != id || found != nil || c.Picture.State.First.After(about.State.First) {
			return false
		}
		if share := p.Observer.Watcher.ChangedShare(c.Picture.Raw, about.Raw); share == 0 || q.Query == nil && share < mostlyChanged {
			found = c
		} else {
			p.Drop(c)
		}
		return true
	})
	return found
}

// Overtaken reports whether another page has come up since a call's picture was taken.
func (p *Prefetcher) Overtaken(c *Call) bool {
	now, ok := p.Observer.Present()
	return ok && p.Observer.Watcher.ChangedShare(c.Picture.Raw, now.Frame) >= mostlyChanged
}

// Edited tells the early calls of a field that is being typed into.
func (p *Prefetcher) Edited(field image.Rectangle, on *screen.Frame) {
	const labelDP = 12 // a model's box may hold only the field's hint, and its label floats above
	for _, c := range p.open {
		c.Edited = append(c.Edited, image.Rect(0, field.Min.Y-on.Px(labelDP), on.Size.X, field.Max.Y+on.Px(labelDP)))
	}
}

// DropExcept ends the early calls that none of these steps will use.
func (p *Prefetcher) DropExcept(steps []action.Call) {
	wanted := map[string]bool{}
	for _, call := range steps {
		for _, q := range p.Questions(call) {
			wanted[q.id()] = true
		}
	}
	p.open = slices.DeleteFunc(p.open, func(c *Call) bool {
		if !wanted[c.id] {
			p.Drop(c)
		}
		return !wanted[c.id]
	})
}

// Query answers a call's query about a picture. The later ones will be asked
// about if the answer is no, so their calls start now. With none, and if this is
// probably the screen that the next steps are about, so do theirs.
func (p *Prefetcher) Query(ctx context.Context, call action.Call, about observe.Picture, later []observe.Picture, likely bool) (adapters.Answer, error) {
	q := p.Questions(call)[0]
	for c := p.Take(q, about); ; c = nil {
		if c == nil {
			c = p.Ask(ctx, about, q)
		}
		for _, picture := range later {
			if !slices.ContainsFunc(p.open, func(open *Call) bool { return open.id == c.id && match.Same(open.Picture.Raw, picture.Raw) }) {
				p.open = append(p.open, p.Ask(ctx, picture, q))
			}
		}
		if likely && len(later) == 0 {
			p.Ahead(ctx, about, nil)
		}
		if answered, err := p.Await(ctx, c, nil); !answered {
			return adapters.Answer{}, err
		}
		if c.Err != nil || StillHolds(c.Answer, c.Picture, about, p.Observer.Watcher) {
			return c.Answer, p.Use(c)
		}
		p.Drop(c)
	}
}

// sameList guesses that two taps are on one screen when their descriptions
// differ only in part, as "the switch for Wi-Fi" and "the switch for NFC" do.
func sameList(a, b action.Call) bool {
	if a.Name() != action.Tap || b.Name() != action.Tap {
		return false
	}
	first, second := strings.Fields(a.Prompt("locate").Text), strings.Fields(b.Prompt("locate").Text)
	shared := 0
	for _, word := range second {
		if slices.Contains(first, word) {
			shared++
		}
	}
	return shared >= 3 && shared < len(second) && 2*shared > len(second)
}
