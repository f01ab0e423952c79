package loop

import (
	"context"
	"image"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/screen"
)

// inquiries holds the questions asked ahead of their steps, and keeps the calls
// that this wastes to a small share of those that were needed.
type inquiries struct {
	open           map[string]*inquiry // by question id
	needed, wasted int
}

const neededPerWasted = 5

// affords reports whether the calls wasted so far, and risk more, stay within the share.
func (q *inquiries) affords(risk int) bool {
	return (q.wasted+risk)*neededPerWasted <= q.needed+len(q.open)
}

// take removes and returns the early inquiry into a question, if there is one.
func (q *inquiries) take(asked question) *inquiry {
	in := q.open[asked.id()]
	delete(q.open, asked.id())
	return in
}

func (q *inquiries) account(in *inquiry, used bool) []event.Exchange {
	if used {
		q.needed++
	} else {
		q.wasted++
	}
	return in.end(used)
}

// dropExcept ends the inquiries that none of the questions will use, and returns their calls.
func (q *inquiries) dropExcept(wanted []question) (calls []event.Exchange) {
	for id, in := range q.open {
		if !slices.ContainsFunc(wanted, func(w question) bool { return w.id() == id }) {
			delete(q.open, id)
			calls = append(calls, q.account(in, false)...)
		}
	}
	return calls
}

// edited tells the open inquiries of a field that has been typed into.
func (q *inquiries) edited(field image.Rectangle) {
	for _, in := range q.open {
		in.edited = append(in.edited, field)
	}
}

// askAhead asks the questions of the coming steps that are probably about frame
// f. current is the call that will run before them, if any.
func (r *run) askAhead(ctx context.Context, f *screen.Frame, current *action.Call) {
	if r.models == nil || r.inPopup || !r.ahead.affords(0) {
		return
	}
	untouched := !r.eye.ambient.any() // a query needs the very same frame
	previous := current
	for _, call := range r.next {
		if previous != nil {
			_, asks := queryTypes[previous.Name()]
			switch name := previous.Name(); {
			case asks, name == action.Locate, name == action.Record:
			case name == action.Input, name == action.ClearInput:
				untouched = false
			case sameList(*previous, call) && r.ahead.affords(1):
				untouched = false
			default:
				return // the screen will probably be another by then
			}
		}
		previous = &call
		for _, q := range r.questionsOf(call) {
			if q.target == nil && (!untouched || call.Name() == action.AssertToast) {
				return
			}
			if r.ahead.open[q.id()] != nil || r.memory.knows(r.keyOf(call, f)) {
				continue
			}
			if r.ahead.open == nil {
				r.ahead.open = map[string]*inquiry{}
			}
			r.ahead.open[q.id()] = r.ask(ctx, f, q)
		}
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
