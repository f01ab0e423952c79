package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"droidscene/action"
	"droidscene/adapters/reply"
	"droidscene/internal/suggest"
)

// standardPlanner is our own grammar, for any capable model.
type standardPlanner struct{}

func (standardPlanner) Screenshots(t Task) int {
	if t.DeepThink {
		return 2
	}
	return 1
}

func (standardPlanner) Read(t Task, text string, v View) (Decision, error) {
	plan, err := reply.ParsePlan(text)
	if err != nil {
		return Decision{}, err
	}
	d := Decision{Thought: plan.Thought, Log: plan.Log, Memory: plan.Memory}
	switch {
	case plan.Error != "":
		d.Done, d.Failed, d.Message = true, true, plan.Error
	case plan.End != nil:
		d.Done, d.Failed, d.Message = true, !plan.End.Success, plan.End.Message
	default:
		move, err := t.bind(plan, v)
		if err != nil {
			return Decision{}, err
		}
		d.Moves, d.Log = []Move{move}, cmp.Or(d.Log, move.Call.String())
	}
	return d, nil
}

func (t Task) bind(plan reply.Plan, v View) (move Move, err error) {
	def := t.Actions.FindFold(plan.Action)
	if def == nil {
		return Move{}, fmt.Errorf("%.40q is not one of the actions on offer%s", plan.Action, suggest.Hint(plan.Action, t.Actions.Spellings()))
	}
	move.Spots = map[string]action.Spot{}
	args := action.Args{}
	for name, value := range plan.Params {
		p, known := def.Param(name)
		switch {
		case !known && plan.Mended:
			// Mending a bare quote the wrong way turns the rest of its text into keys.
			return Move{}, errors.New("the parameters are not valid JSON: escape any quotes inside strings")
		case !known && strings.HasPrefix(name, coordinateKey(t.Coords)) && plan.Params["locate"] == nil && plan.Params["prompt"] == nil:
			// Ignoring these would send the action to the focused field or the whole screen.
			return Move{}, fmt.Errorf("%q belongs inside a TARGET", name)
		case !known || p.Option || value == nil || name != p.Name && plan.Params[p.Name] != nil:
		case p.Kind == action.Target || p.Kind == action.Words:
			if args[p.Name], err = t.target(value, p.Name, v, move.Spots); err != nil {
				return Move{}, fmt.Errorf("in %q: %w", name, err)
			}
		case p.Distance:
			pixels, err := p.Convert(value)
			if err != nil {
				return Move{}, fmt.Errorf("%q %w", name, err)
			}
			args[p.Name] = math.Round(v.DP(pixels.(float64)))
		default:
			args[p.Name] = value
		}
	}
	move.Call, err = def.Bind(args)
	return move, err
}

// target makes a Prompt of a planner's target, or nil of an empty one, and notes
// its spot. The model gives only words: pictures are the user's to name.
func (t Task) target(value any, param string, v View, spots map[string]action.Spot) (any, error) {
	object, isObject := value.(map[string]any)
	if isObject {
		value = field(object, "prompt", "description", "label")
	}
	text, isText := value.(string)
	if !isText && !isObject {
		return nil, errors.New(`want an object with a "prompt"`)
	}
	said, _ := reply.LocationIn(object, coordinateKey(t.Coords))
	if t.Inline && said.Value != nil {
		spot, err := v.Spot(said)
		if err != nil {
			return nil, err
		}
		spots[param] = spot
	} else if text == "" && len(object) > 0 {
		// Without its target an action would go to the focused field or the whole screen.
		return nil, errors.New(`the "prompt" is missing`)
	} else if text == "" {
		return nil, nil
	}
	prompt := action.Prompt{Text: text, DeepLocate: t.DeepLocate}
	for _, img := range t.Prompt.Images {
		if strings.Contains(strings.ToLower(text), strings.ToLower(img.Name)) {
			prompt.Images, prompt.Download = append(prompt.Images, img), t.Prompt.Download
		}
	}
	return prompt, nil
}
