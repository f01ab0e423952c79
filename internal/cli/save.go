package cli

import (
	"fmt"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

// save adds a step that passed to a scenario. args are as typed, so that variables stay variables.
func (s *system) save(path string, def *action.Def, args action.Args, moves []event.Move, secrets map[string]string) error {
	typed, err := def.Bind(args)
	if err != nil {
		return err
	}
	calls := []action.Call{typed}
	if steps := stepsOf(moves, secrets); def.Name == action.Act && len(steps) > 0 {
		calls = steps
	}
	name := strings.Join(strings.Fields(fmt.Sprint(args[def.Main])), " ")
	if err := script.Append(path, name, calls); err != nil {
		return failure(fmt.Errorf("the step was done but not saved: %w", err))
	}
	s.printErr("saved %s to %s", text.Count(len(calls), "step"), path)
	return nil
}

// stepsOf returns the steps that repeat a goal's moves, or none if a file could not say them truly:
// if a target was a bare position, or the model wrote text that would be read as a variable.
func stepsOf(moves []event.Move, secrets map[string]string) []action.Call {
	var calls []action.Call
	for _, move := range moves {
		call, err := action.New(move.Name, move.Args)
		if err != nil {
			return nil
		}
		for _, target := range call.Targets() {
			if call.Prompt(target).Text == "" {
				return nil
			}
		}
		written := fmt.Sprint(call.Args)
		for name := range secrets {
			written = strings.ReplaceAll(written, "${"+name+"}", "")
		}
		if strings.Contains(written, "${") {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}
