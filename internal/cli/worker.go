package cli

import (
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/adapters"
	"droidscene/event"
	"droidscene/internal/fleet"
	"droidscene/internal/suite"
)

func (s *system) worker(c *cli.Context) error {
	link, err := linkOf(c)
	if err != nil {
		return err
	}
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	host, err := s.host(c)
	if err != nil {
		return err
	}
	if _, err := adapters.FromEnv(s.getenv, host.Stage.Gate); errors.Is(err, adapters.ErrNotConfigured) {
		s.printErr("warning: no model is set up, so this worker can run only scenarios that need none or bring their own")
	} else if err != nil {
		return err
	}
	err = fleet.Work(c.Context, fleet.Worker{Link: link, Name: c.String("name"), Host: host, Devices: c.StringSlice("device"),
		Log: func(line string) { s.printErr("%s %s", time.Now().Format(time.DateTime), line) }})
	if err != nil {
		return exit{suite.ExitStatus(event.Summary{}, err), err}
	}
	return nil
}
