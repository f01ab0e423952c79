package cli

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report"
)

func (s *shell) rebuildReport(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("name one record, or none for the newest")
	}
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	path, err := report.Rebuild(cmp.Or(c.Args().First(), s.runDir()), c.String("output"))
	if err == nil {
		s.say("%s", path)
	}
	return err
}
