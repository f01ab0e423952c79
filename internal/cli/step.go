package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/event"
	"droidscene/internal/report"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

func (s *system) do(c *cli.Context) error {
	return s.oneStep(c, action.Act, action.Args{"deepThink": given(c, "deep-think"), "deepLocate": given(c, "deep-locate")})
}

func (s *system) tap(c *cli.Context) error {
	return s.oneStep(c, action.Tap, action.Args{"deepLocate": given(c, "deep-locate")})
}

func (s *system) assert(c *cli.Context) error { return s.oneStep(c, action.Assert, action.Args{}) }

func (s *system) ask(c *cli.Context) error {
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
func (s *system) oneStep(c *cli.Context, name string, args action.Args) error {
	def, words := action.Builtin.Find(name), strings.Join(c.Args().Slice(), " ")
	if strings.TrimSpace(words) == "" {
		return fmt.Errorf("the %s is missing. Use it to %s", strings.ToLower(c.Command.ArgsUsage), c.Command.Usage)
	}
	args[def.Main] = words
	setup, err := s.stepSetup(c)
	if err != nil {
		return err
	}
	call, secrets, err := setup.bind(def, args)
	if err != nil {
		return err
	}
	if err := s.checkModel(setup, call); err != nil {
		return err
	}
	if c.IsSet("save") && !script.IsYAML(c.String("save")) {
		return fmt.Errorf("--save needs a scenario file, whose name ends in .yaml, not %q", c.String("save"))
	}

	done, err := s.perform(c, setup, def, args)
	if err != nil {
		return err
	}
	if !c.Bool("json") && name != action.Assert { // its exit status is its answer
		s.printResult(done.Value)
	}
	if path := c.String("save"); path != "" {
		return s.save(path, def, args, done.Moves, secrets)
	}
	return nil
}

// perform runs the step on the chosen device, shows its progress, and returns its record if it passed.
func (s *system) perform(c *cli.Context, setup *stepSetup, def *action.Def, args action.Args) (*event.Step, error) {
	outputs := s.outputs(c)
	outputs.Terminal = s.stderr
	reporter, err := report.Open(outputs)
	if err != nil {
		return nil, err
	}
	var done *event.Step
	setup.host.Stage.Confirm = s.person.confirm(reporter)
	setup.host.Stage.Events = func(e event.Event) {
		if ended, ok := e.Body.(*event.StepEnded); ok {
			done = &ended.Step
		}
		reporter.Sink()(e)
	}
	p, err := setup.open(c.Context, "")
	var closeErr error
	if err == nil {
		_, err = p.Do(c.Context, def, args)
		closeErr = p.Close()
	}
	_, lost := reporter.Close()
	if done != nil && def.Name == action.Act {
		for i, move := range done.Moves {
			s.printErr("      %d. %s", i+1, text.Line(move.Label, 200))
		}
	}
	if closeErr != nil {
		s.printErr("warning: %v", closeErr)
	}
	switch {
	case err != nil && done != nil:
		return nil, exit{status: statusOf(err)} // its line has said why
	case err != nil:
		return nil, err
	case lost != nil:
		return nil, failure(lost)
	}
	return done, nil
}

// checkModel finds out, before a device is touched, whether the settings can serve the call.
func (s *system) checkModel(setup *stepSetup, call action.Call) error {
	models, err := adapters.FromEnv(s.getenv, setup.host.Stage.Gate)
	if err == nil && call.Locates() {
		return models.CanLocate()
	}
	return err
}

func (s *system) printResult(value any) {
	if answer, isText := value.(string); isText {
		s.printOut("%s", answer)
	} else if value != nil {
		encoded, _ := json.MarshalIndent(value, "", "  ") // it came from JSON
		s.printOut("%s", encoded)
	}
}
