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

func (s *shell) do(c *cli.Context) error {
	return s.oneStep(c, action.Act, action.Args{"deepThink": given(c, "deep-think"), "deepLocate": given(c, "deep-locate")})
}

func (s *shell) tap(c *cli.Context) error {
	return s.oneStep(c, action.Tap, action.Args{"deepLocate": given(c, "deep-locate")})
}

func (s *shell) assert(c *cli.Context) error { return s.oneStep(c, action.Assert, action.Args{}) }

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
	call, secrets, err := b.bind(def, args)
	if err != nil {
		return err
	}
	if err := s.checkModel(b, call); err != nil {
		return err
	}
	if c.IsSet("save") && !script.IsYAML(c.String("save")) {
		return fmt.Errorf("--save needs a scenario file, whose name ends in .yaml, not %q", c.String("save"))
	}

	done, err := s.perform(c, b, def, args)
	if err != nil {
		return err
	}
	if !c.Bool("json") && name != action.Assert { // its exit status is its answer
		s.sayResult(done.Value)
	}
	if path := c.String("save"); path != "" {
		return s.save(path, def, args, done.Moves, secrets)
	}
	return nil
}

// perform runs the step on the chosen device, shows its progress, and returns its record if it passed.
func (s *shell) perform(c *cli.Context, b *bench, def *action.Def, args action.Args) (*event.Step, error) {
	outputs := s.outputs(c)
	outputs.Terminal = s.stderr
	reporter, err := report.Open(outputs)
	if err != nil {
		return nil, err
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
	var closeErr error
	if err == nil {
		_, err = p.Do(c.Context, def, args)
		closeErr = p.Close()
	}
	_, lost := reporter.Close()
	if done != nil && def.Name == action.Act {
		for i, move := range done.Moves {
			s.remark("      %d. %s", i+1, text.Line(move.Label, 200))
		}
	}
	if closeErr != nil {
		s.remark("warning: %v", closeErr)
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
func (s *shell) checkModel(b *bench, call action.Call) error {
	models, err := adapters.FromEnv(s.getenv, b.host.Stage.Gate)
	if err == nil && call.Locates() {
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
