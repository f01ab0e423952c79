package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/report"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

func (s *shell) do(c *cli.Context) error {
	return s.oneStep(c, action.Act, action.Args{"deepThink": given(c, "deep-think"), "deepLocate": given(c, "deep-locate")})
}

func (s *shell) tap(c *cli.Context) error {
	return s.oneStep(c, action.Tap, action.Args{"deepLocate": given(c, "deep-locate")})
}

func (s *shell) ask(c *cli.Context) error {
	steps := map[string]string{"string": action.String, "number": action.NumberQuery, "boolean": action.Boolean, "data": action.Query}
	step, known := steps[strings.ToLower(cmp.Or(c.String("as"), "string"))]
	if !known {
		return fmt.Errorf("--as must be string, number, boolean or data, not %q", c.String("as"))
	}
	return s.oneStep(c, step, action.Args{})
}

// given is a switch as a step's argument: absent unless it is on.
func given(c *cli.Context, name string) any {
	if c.Bool(name) {
		return true
	}
	return nil
}

// oneStep runs a step whose main argument is the command's words. Standard output gets only its result.
func (s *shell) oneStep(c *cli.Context, name string, args action.Args) error {
	def, words := action.Builtin.Find(name), strings.Join(c.Args().Slice(), " ")
	if strings.TrimSpace(words) == "" {
		return fmt.Errorf("the %s is missing. Use it to %s", strings.ToLower(c.Command.ArgsUsage), c.Command.Usage)
	}
	args[def.Main] = words
	b, err := s.bench(c)
	if err != nil {
		return err
	}
	call, _, err := b.bind(def, args)
	if err != nil {
		return err
	}
	if err := s.checkModel(b, call); err != nil {
		return err
	}
	if info, err := os.Stat(c.String("save")); err == nil && info.IsDir() {
		return fmt.Errorf("--save needs a file, and %s is a folder", c.String("save"))
	}

	outputs := s.outputs(c)
	outputs.Terminal = s.stderr
	reporter, err := report.Open(outputs)
	if err != nil {
		return err
	}
	var done *event.Step
	b.host.Stage.Confirm = s.person.confirm(reporter)
	b.host.Stage.Events = func(e event.Event) {
		if ended, ok := e.Body.(*event.StepEnded); ok {
			done = &ended.Step
		}
		reporter.Sink()(e)
	}
	p, err := b.open(c.Context, "")
	var value any
	var closeErr error
	if err == nil {
		value, err = p.Do(c.Context, def, args)
		closeErr = p.Close()
	}
	_, lost := reporter.Close()
	if closeErr != nil {
		s.remark("warning: %v", closeErr)
	}
	switch {
	case err != nil && done != nil:
		return exit{status: statusOf(err)} // its line has said why
	case err != nil:
		return err
	case lost != nil:
		return failure(lost)
	}
	if !c.Bool("json") {
		s.sayResult(value)
	}
	if path := c.String("save"); path != "" {
		calls := callsOf(call, done.Moves)
		if err := script.Append(path, text.Line(words, 100), calls); err != nil {
			return failure(fmt.Errorf("the step was done but not saved: %w", err))
		}
		s.remark("saved %s to %s", text.Count(len(calls), "step"), path)
	}
	return nil
}

// checkModel finds out, before a device is touched, whether the settings can serve the call.
func (s *shell) checkModel(b *bench, call action.Call) error {
	models, err := s.models(b.host.Stage.Gate)
	if err == nil && (len(call.Targets()) > 0 || call.Name() == action.Act) {
		return models.CanLocate()
	}
	return err
}

func (s *shell) sayResult(value any) {
	if answer, isText := value.(string); isText {
		s.say("%s", answer)
	} else if value != nil {
		encoded, _ := json.MarshalIndent(value, "", "  ") // it came from JSON
		s.say("%s", encoded)
	}
}

// callsOf returns the steps that repeat what call did. A goal becomes its moves,
// unless one of them was aimed at a bare position, which no words would find again.
func callsOf(call action.Call, moves []event.Move) []action.Call {
	if call.Name() != action.Act || len(moves) == 0 {
		return []action.Call{call}
	}
	var calls []action.Call
	for _, move := range moves {
		step, err := action.New(move.Name, move.Args)
		if err != nil {
			return []action.Call{call}
		}
		for _, target := range step.Targets() {
			if step.Prompt(target).Text == "" {
				return []action.Call{call}
			}
		}
		calls = append(calls, step)
	}
	return calls
}
