package adapters

import (
	"fmt"
	"slices"

	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
)

// A pointLocator asks a model in the one format that it was trained to point in.
// Such a model gives no evidence and no anchors.
type pointLocator struct {
	system    string // may be empty
	user      func(target string) string
	textFirst bool                                      // the words come before the screenshot
	read      func(text string) (reply.Location, error) // nil reads JSON or a bare pair of numbers
	format    any                                       // the response_format that the server is to enforce
}

func (pointLocator) Sections() bool { return false }

func (p pointLocator) Messages(s Search) []chat.Message {
	system, words := p.system, p.user(s.Target)
	if system != "" {
		system += background(s.Context)
	} else {
		words += background(s.Context)
	}
	parts := []chat.Part{s.Screenshot, chat.Text(words)}
	if p.textFirst {
		slices.Reverse(parts)
	}
	return []chat.Message{chat.System(system), chat.User(slices.Concat(s.References, parts)...)}
}

func (p pointLocator) Read(_ Search, text string) (reply.Location, error) {
	if p.read == nil {
		return reply.ParseLocation(text, "point")
	}
	return p.read(text)
}

// after makes a user's message of a fixed start and the target.
func after(start string) func(string) string {
	return func(target string) string { return start + target }
}

// chose is the reason for "not found" when a model would swipe or go back to look for the target.
func chose(call reply.Call) string { return fmt.Sprintf("the model chose %.40q, not a tap", call.Name) }
