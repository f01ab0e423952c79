package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"droidscene/action"
	"droidscene/adapters/reply"
)

// Move binds one of the actions on offer, for a custom planner. Each of points
// gives the position of a target, by its parameter's name, as the model wrote it.
func (t Task) Move(name string, args action.Args, v View, points map[string]string) (move Move, err error) {
	def := t.Actions.Find(name)
	if def == nil {
		return Move{}, fmt.Errorf("%s is not available here", name)
	}
	all := action.Args{}
	maps.Copy(all, args)
	move.Spots = map[string]action.Spot{}
	for param, text := range points {
		if move.Spots[param], err = v.Point(text); err != nil {
			return Move{}, err
		}
		all[param] = action.Prompt{}
	}
	move.Call, err = def.Bind(all)
	return move, err
}

// A translation gathers the moves for one reply, and its first error.
type translation struct {
	Decision
	task Task
	view View
	err  error
}

func (tr *translation) add(name string, args action.Args, points map[string]string) {
	move, err := tr.task.Move(name, args, tr.view, points)
	tr.Moves, tr.err = append(tr.Moves, move), cmp.Or(tr.err, err)
}

func (tr *translation) touch(name, point string) {
	tr.add(name, nil, map[string]string{"locate": point})
}

// stroke moves a finger slowly enough that a list stops near where the model meant.
func (tr *translation) stroke(start, end string) {
	tr.add(action.Swipe, action.Args{"duration": 1000}, map[string]string{"start": start, "end": end})
}

// write types into the focused field, and leaves the keyboard up as these models expect.
func (tr *translation) write(text, mode string) {
	tr.add(action.Input, action.Args{"value": text, "mode": mode, "autoDismissKeyboard": false}, nil)
}

// typeText adds text to the field at a point, or with none to the focused one.
func (tr *translation) typeText(text, point string) {
	if text == "" {
		tr.err = cmp.Or(tr.err, errors.New("the text to type is missing"))
	}
	tr.add(action.Input, action.Args{"value": text, "mode": "typeOnly", "autoDismissKeyboard": false}, optionalTarget(point))
}

// scroll reveals one side of the area at a point, or with none of the screen.
func (tr *translation) scroll(side, point string) {
	tr.add(action.Scroll, action.Args{"direction": side}, optionalTarget(point))
}

func optionalTarget(point string) map[string]string {
	if point == "" {
		return nil
	}
	return map[string]string{"locate": point}
}

// button presses a system button, or a key by Android's name for it.
func (tr *translation) button(name string) {
	name = strings.TrimPrefix(strings.ToLower(name), "keycode_")
	steps := map[string]string{"back": action.Back, "home": action.Home, "menu": action.RecentApps, "recent": action.RecentApps, "clear": action.ClearInput}
	if step, ok := steps[name]; ok {
		tr.add(step, nil, nil)
	} else {
		tr.add(action.KeyboardPress, action.Args{"keyName": strings.ReplaceAll(name, "_", "")}, nil)
	}
}

func (tr *translation) wait(seconds string) {
	tr.add(action.Sleep, action.Args{"timeMs": millis(seconds, 1)}, nil)
}

// millis converts the number of seconds in a text, if it has one.
func millis(seconds string, otherwise float64) float64 {
	if n, _ := reply.NumbersIn(seconds); len(n) == 1 {
		return 1000 * n[0]
	}
	return 1000 * otherwise
}

func (tr *translation) askPerson(message string) {
	tr.Moves = append(tr.Moves, Move{Confirm: cmp.Or(message, tr.Thought, "the model asks a person to take over")})
}

func (tr *translation) unknown(name string) {
	tr.err = cmp.Or(tr.err, fmt.Errorf("%.40q is not one of the actions on offer", name))
}

func (tr *translation) result() (Decision, error) {
	if tr.err != nil {
		return Decision{}, tr.err
	}
	tr.Log = cmp.Or(tr.Log, tr.Thought)
	return tr.Decision, nil
}

// instruction is the goal in the plain text that custom planners take.
func (t Task) instruction() string {
	lines := []string{t.Prompt.Text}
	if t.Context != "" {
		lines = append(lines, t.Context)
	}
	if strings.Contains(t.Prompt.Text+t.Context, "${") {
		lines = append(lines, secretRule)
	}
	return strings.Join(lines, "\n")
}

// fill completes the user's prompt, or else ours.
func (t Task) fill(ours, date string) string {
	return strings.NewReplacer("{instruction}", t.instruction(), "{language}", cmp.Or(t.Language, "English"), "{date}", date).
		Replace(cmp.Or(t.Template, ours))
}

// withInstruction is fill for a prompt that must hold the goal, even if the user's has no place for it.
func (t Task) withInstruction(ours, date string) string {
	if t.Template != "" && !strings.Contains(t.Template, "{instruction}") {
		t.Template += "\n{instruction}"
	}
	return t.fill(ours, date)
}

func (p Progress) date() string { return p.Now.Format(time.DateOnly) }

// numbered lists what was done in rounds, for a planner that takes its history as text.
func numbered(rounds []Round) string {
	var lines []string
	for _, r := range rounds {
		for _, step := range append(slices.Clip(r.Replayed), r.Decision.Log) {
			lines = append(lines, fmt.Sprintf("Step %d: %s", len(lines)+1, step))
		}
	}
	return strings.Join(lines, "\n")
}
