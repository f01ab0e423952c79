package script

import (
	"errors"
	"maps"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/data"
)

// BindArgs checks the arguments of a step that comes from no file, as JSON gives
// them. It replaces each ${NAME} as a file's step would have it: secrets stay as
// their names, and their values are added to secrets.
func BindArgs(def *action.Def, args action.Args, o Options, secrets map[string]string) (action.Call, error) {
	r, step := newReader(o), Action{def: def, args: map[string]any{}}
	r.readBlocks(&node{})
	r.permit(def, &node{})
	for name, argument := range args {
		step.args[name], _ = data.Map(argument, func(text string) (any, error) {
			return r.argument(def, name, scalar(text, event.Place{})).each(func(p *piece) { p.typed = false }), nil
		})
	}
	if expression, isText := args[def.Main].(string); isText && hasExpression(def) {
		r.bindExpression(&step, scalar(expression, event.Place{}))
	}
	if len(r.errors) > 0 {
		return action.Call{}, errors.New(r.errors[0].Message)
	}
	maps.Copy(secrets, r.out.Secrets)
	call, err := step.Call(nil)
	if errors.Is(err, errNotYet) {
		err = errors.New("${run.…}, ${device.…} and ${random.…} have values only in a scenario")
	}
	return call, err
}
