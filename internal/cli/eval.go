package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"droidscene/adapters"
	"droidscene/internal/eval"
	"droidscene/internal/suite"
)

func (s *system) eval(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("name one folder, or none for the simulated phone's screens")
	}
	if atLeastOne := c.Float64("shrink") >= 1; c.IsSet("shrink") && !atLeastOne {
		return errors.New("--shrink must be 1 or more")
	}
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	models, err := adapters.FromEnv(s.getenv, gateOf(c))
	if err != nil {
		return err
	}
	_, err = eval.Run(c.Context, s.stdout, models, eval.Options{Folder: c.Args().First(), Limit: c.Int("limit"),
		Shrink: c.Float64("shrink"), DeepLocate: c.Bool("deep-locate"), Verbose: c.Bool("verbose")})
	if errors.Is(err, adapters.ErrUnavailable) || errors.Is(err, adapters.ErrBudget) {
		return exit{suite.ExitUnreachable, err}
	}
	return err
}
