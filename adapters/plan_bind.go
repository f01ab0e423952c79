package adapters

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/adapters/reply"
	"droidscene/internal/suggest"
)

// bind turns the standard planner's action into a Move.
func (t Task) bind(plan reply.Plan, v View) (move Move, err error) {
	def := t.Actions.FindFold(plan.Action)
	if def == nil {
		return Move{}, fmt.Errorf("%.40q is not one of the actions on offer%s", plan.Action, suggest.Hint(plan.Action, t.Actions.Spellings()))
	}
	params, err := knownParams(def, plan)
	if err != nil {
		return Move{}, err
	}
	move.Spots = map[string]action.Spot{}
	args := action.Args{}
	for name, value := range params {
		switch p, _ := def.Param(name); {
		case p.Kind == action.Target || p.Kind == action.Words:
			if args[name], err = t.target(value, name, v, move.Spots); err != nil {
				return Move{}, fmt.Errorf("in %q: %w", name, err)
			}
		case p.Distance:
			distance, err := p.Convert(value)
			if err != nil {
				return Move{}, fmt.Errorf("%q %w", name, err)
			}
			args[name] = math.Round(v.DP(t.pixels(distance.(float64), params["direction"], v)))
		default:
			args[name] = value
		}
	}
	move.Call, err = def.Bind(args)
	return move, err
}

// pixels converts a distance in the family's units to the picture's.
func (t Task) pixels(distance float64, direction any, v View) float64 {
	if t.Coords.Scale == 0 {
		return distance
	}
	side := v.Layout.Prepared.X
	if way := strings.ToLower(fmt.Sprint(direction)); direction == nil || way == "up" || way == "down" {
		side = v.Layout.Prepared.Y
	}
	return distance * float64(side) / t.Coords.Scale
}

var (
	// targetKeys belong inside a TARGET.
	targetKeys = slices.Concat(reply.PositionKeys, []string{"x", "y", "evidence", "anchors"})
	promptKeys = []string{"prompt", "description", "label"}
	remarkKeys = []string{"thought", "reason", "why", "log"}
)

// knownParams gives each of a reply's parameters its proper name. No key that may
// hold a target is dropped: the action would go to the focused field or the whole screen.
func knownParams(def *action.Def, plan reply.Plan) (map[string]any, error) {
	params, loose := map[string]any{}, map[string]any{}
	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(plan.Params)) {
		switch p, known := def.Param(name); {
		case plan.Params[name] == nil || known && p.Option:
		case known && (name == p.Name || plan.Params[p.Name] == nil):
			params[p.Name] = plan.Params[name]
		case known:
		case slices.Contains(targetKeys, name):
			loose[name] = plan.Params[name]
		case plan.Repaired:
			// Repairing a bare quote the wrong way turns the rest of its text into keys.
			return nil, errors.New("the parameters are not valid JSON: escape any quotes inside strings")
		default:
			unknown = append(unknown, name)
		}
	}
	var targets []string
	for _, p := range def.Params {
		if p.Kind == action.Target {
			targets = append(targets, p.Name)
		}
	}
	for _, name := range unknown {
		value := plan.Params[name]
		lacking := slices.ContainsFunc(targets, func(target string) bool { return isEmpty(params[target]) })
		switch object, _ := value.(map[string]any); {
		case isTarget(object) && len(targets) == 1 && lacking:
			params[targets[0]] = object
		case isTarget(object), lacking && !isScalar(value) && !slices.Contains(remarkKeys, name):
			return nil, fmt.Errorf("%s has no parameter %.40q; use the names that are listed for it", def.Name, name)
		}
	}
	if _, placed := reply.LocationIn(loose, "bbox"); placed {
		if len(targets) != 1 || params[targets[0]] == nil {
			return nil, errors.New("a position belongs inside a TARGET")
		}
		if object, isObject := params[targets[0]].(map[string]any); isObject {
			maps.Copy(loose, object)
		} else {
			loose["prompt"] = params[targets[0]]
		}
		params[targets[0]] = loose
	}
	return params, misplaced(def, params, targets)
}

// misplaced finds a parameter that a lost bracket has put inside a TARGET, where it would be ignored.
func misplaced(def *action.Def, params map[string]any, targets []string) error {
	for _, target := range targets {
		object, _ := params[target].(map[string]any)
		for name := range object {
			if p, known := def.Param(name); known && name == p.Name && !p.Option && params[name] == nil {
				return fmt.Errorf("%q belongs beside %q, not inside it", name, target)
			}
		}
	}
	return nil
}

func isTarget(object map[string]any) bool {
	_, placed := reply.LocationIn(object, "bbox")
	return placed || field(object, promptKeys...) != nil
}

func isEmpty(value any) bool {
	object, isObject := value.(map[string]any)
	return value == nil || value == "" || isObject && len(object) == 0
}

func isScalar(value any) bool {
	switch value.(type) {
	case bool, float64:
		return true
	}
	return false
}

// target makes a Prompt of a planner's target, or nil of an empty one, and notes
// its spot. The model gives only words: pictures are the user's to name.
func (t Task) target(value any, param string, v View, spots map[string]action.Spot) (any, error) {
	object, isObject := value.(map[string]any)
	if isObject {
		value = field(object, promptKeys...)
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
