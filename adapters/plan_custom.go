package adapters

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"droidscene/action"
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
	tr.Log = tr.Thought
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
