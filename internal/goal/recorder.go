package goal

import (
	"errors"
	"regexp"

	"droidscene/action"
	"droidscene/internal/reuse"
	"droidscene/internal/secret"
	"droidscene/internal/watch"
	"droidscene/replay"
)

// A planRecorder collects the plan that a goal leaves in the cache. The plan
// ends before the first move that a later run must not repeat unasked.
type planRecorder struct {
	words   string // the goal and its context
	entries reuse.Entries
	from    *replay.Entry // the recorded plan that this run has kept to so far, if any
	moves   []replay.Move
	closed  bool
	// pausedOn is the state in which the last move began, if that was a pause.
	pausedOn *watch.State
}

// severalParts guesses at a goal that one action will not meet.
var severalParts = regexp.MustCompile(`(?i)\b(and|then|with)\b|[,;，；]|然后|并|再`)

func (p *planRecorder) close() { p.closed = true }

// reach notes the state of the next decision. A pause that ended in another one was
// a wait for it, which a replay makes anyway; any other pause is part of the plan.
func (p *planRecorder) reach(s *watch.State) {
	if p.pausedOn != nil && p.pausedOn != s {
		p.moves = p.moves[:len(p.moves)-1]
	}
	p.pausedOn = nil
}

// earlier is the recorded plan's move at this point, or nil.
func (p *planRecorder) earlier() *replay.Move {
	if p.from == nil || len(p.moves) >= len(p.from.Moves) {
		return nil
	}
	return &p.from.Moves[len(p.moves)]
}

func (p *planRecorder) add(call action.Call, move replay.Move, in *watch.State) {
	if p.closed {
		return
	}
	if call.Def.Effect == action.NoEffect {
		p.pausedOn = in
	} else if earlier := p.earlier(); earlier == nil || earlier.Name != move.Name {
		p.from = nil
	}
	p.moves = append(p.moves, move)
}

var errOwnValue = errors.New("the plan types a value that is not in the goal")

// refuses says why a move must not be replayed, if it must not.
func (p *planRecorder) refuses(call action.Call, redactor *secret.Redactor) error {
	switch {
	case !p.gives(call):
		return errOwnValue
	case call.Def.Result:
		return errors.New("the plan reads a command's output")
	case redactor.Holds(call.PlainArgs()):
		return errors.New("the plan holds a secret")
	}
	return nil
}

// gives reports whether the goal itself holds what a call types, and not just
// as part of a longer word or number. Any other value was made up, or read off that day's screen.
func (p *planRecorder) gives(call action.Call) bool {
	if call.Def == nil || call.Text("value") == "" {
		return true
	}
	whole, err := regexp.Compile(`(^|[^\p{Latin}\d])` + regexp.QuoteMeta(call.Text("value")) + `($|[^\p{Latin}\d])`)
	return err == nil && whole.MatchString(p.words)
}
