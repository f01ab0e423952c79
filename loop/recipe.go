package loop

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/internal/match"
	"droidscene/replay"
	"droidscene/screen"
)

// A recipe is the plan that a pursuit leaves in the cache. It ends before the
// first move that a later run must not repeat unasked.
type recipe struct {
	key    string
	goal   string
	moves  []replay.Move
	closed bool
	// pausedOn is the scene of the last move, if that was a Sleep.
	pausedOn *scene
}

func (r *recipe) close() { r.closed = true }

// reach notes the scene of the next decision. A pause that ended in another one was
// a wait for it, which a replay makes anyway; any other pause is part of the plan.
func (r *recipe) reach(s *scene) {
	if r.pausedOn != nil && r.pausedOn != s {
		r.moves = r.moves[:len(r.moves)-1]
	}
	r.pausedOn = nil
}

func (r *recipe) add(recorded replay.Move, storable bool, m *move, decision adapters.Decision, redact func(string) string) {
	r.reach(m.scene)
	call, value := m.call, m.call.Text("value")
	dated := !r.gives(value) && strings.Contains(value, strconv.Itoa(time.Now().Year()))
	if !storable || dated || call.Def.Result || redact(call.String()) != call.String() {
		r.close()
	}
	if r.closed {
		return
	}
	recorded.Args, recorded.Log, recorded.Memory = plainArgs(call), redact(decision.Log), redact(decision.Memory)
	r.moves = append(r.moves, recorded)
	if call.Name() == action.Sleep {
		r.pausedOn = m.scene
	}
}

// gives reports whether the goal itself holds a value, and not just as part of a longer word or number.
func (r *recipe) gives(value string) bool {
	whole, err := regexp.Compile(`(^|[^\p{Latin}\d])` + regexp.QuoteMeta(value) + `($|[^\p{Latin}\d])`)
	return value == "" || err == nil && whole.MatchString(r.goal)
}

// remember stores the recipe of a goal that the model saw met on frame f.
func (p *pursuit) remember(s *scene, f *screen.Frame) {
	p.recipe.reach(s)
	entry := &replay.Entry{Moves: p.recipe.moves}
	if !p.recipe.closed && s != nil && !s.restless {
		entry.Frame, entry.Wait, entry.Thought = match.FingerprintOf(f), p.eye.delay(s), p.Redact(p.record.Thought)
	} else if len(entry.Moves) == 0 {
		return
	}
	p.memory.record(p.recipe.key, entry)
}

// replay follows a recorded plan for as long as each screen is as remembered, and reports whether it got to the end.
func (p *pursuit) replay(ctx context.Context) (done bool, err error) {
	s, err := p.eye.lookLit(ctx)
	if err != nil {
		return false, err
	}
	p.saw(s.frame)
	p.recipe = recipe{key: p.keyOf(p.call, s.frame), goal: p.call.Prompt("prompt").Text}
	entry, err := p.recallEntry(ctx, p.recipe.key, func(e *replay.Entry) recollection { return p.stage(e, 0) })
	if entry == nil || err != nil {
		return false, err
	}
	for i := range entry.Moves {
		if ok, err := p.repeat(ctx, &entry.Moves[i]); !ok || err != nil {
			return false, err
		}
		if _, miss, err := p.recall(ctx, []recollection{p.stage(entry, i+1)}, 1); miss != nil || err != nil {
			if miss != nil {
				p.miss("after " + entry.Moves[i].Name + ", " + miss.Error())
			}
			return false, err
		}
	}
	p.hit()
	p.memory.use(entry)
	p.record.Thought = entry.Thought
	return true, nil
}

// stage is what must hold before a plan's nth move or, past the last one, for its completion.
func (p *pursuit) stage(entry *replay.Entry, n int) recollection {
	if n == len(entry.Moves) {
		return recollection{frame: entry.Frame, wait: entry.Wait}
	}
	move := &entry.Moves[n]
	value, _ := move.Args["value"].(string)
	// What the model read off the screen, to type or to keep, holds for that screen alone.
	return remembered(move, p.recipe.gives(value) && move.Memory == "")
}

// repeat performs a recorded move. It reports false, having done nothing, if the move is no longer possible.
func (p *pursuit) repeat(ctx context.Context, recorded *replay.Move) (bool, error) {
	call, err := p.restore(recorded)
	if err != nil {
		p.miss("the recorded plan cannot be used: " + err.Error())
		return false, nil
	}
	at, ok := p.aimRecorded(call, recorded)
	if !ok {
		p.miss(errOtherFrame.Error())
		return false, nil
	}
	m := &move{call: call, aim: at}
	if err := p.perform(ctx, m); err != nil {
		return false, err
	}
	p.hit()
	p.recipe.moves = append(p.recipe.moves, *recorded)
	p.progress.Replayed = append(p.progress.Replayed, strings.TrimSpace(call.String()+": "+recorded.Log))
	if recorded.Memory != "" && !slices.Contains(p.progress.Memory, recorded.Memory) {
		p.progress.Memory = append(p.progress.Memory, recorded.Memory)
	}
	p.progress.Feedback = p.outcome(m)
	return true, nil
}

// restore checks a recorded move as it would a planner's: a cache file can be edited.
func (p *pursuit) restore(recorded *replay.Move) (action.Call, error) {
	args := action.Args{}
	for name, value := range recorded.Args {
		if _, isTarget := recorded.Targets[name]; isTarget {
			text, _ := value.(string)
			value = action.Prompt{Text: text}
		}
		args[name] = value
	}
	call, err := p.offered.Bind(recorded.Name, args)
	if err != nil {
		return call, err
	}
	return call, p.permit(call)
}
