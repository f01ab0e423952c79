package script

import (
	"errors"
	"maps"

	"droidscene/action"
	"droidscene/event"
)

// BindArgs checks the arguments of a step that comes from no file, as JSON gives
// them. It replaces each ${NAME} as a file's step would have it: secrets stay as
// their names, and their values are added to secrets.
func BindArgs(def *action.Def, args action.Args, o Options, secrets map[string]string) (action.Call, error) {
	r, step := newReader(o), Action{def: def, args: map[string]any{}}
	r.readBlocks(&node{})
	r.permit(def, &node{})
	for name, argument := range args {
		step.args[name], _ = mapTree(argument, func(text string) (any, error) {
			if isCommand(def, name) {
				return r.command(scalar(text, event.Place{})), nil
			}
			return r.template(scalar(text, event.Place{}), false), nil
		})
	}
	if len(r.errors) > 0 {
		return action.Call{}, errors.New(r.errors[0].Message)
	}
	maps.Copy(secrets, r.out.Secrets)
	return step.Call(nil)
}
