package cli

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

func (s *shell) check(c *cli.Context) error {
	l, err := s.loadFlagged(c)
	if err == nil {
		s.saySound(l)
	}
	return err
}

func (s *shell) saySound(l *loaded) {
	s.say("%s checked, no errors", text.Count(len(l.all()), "scenario"))
}

func (s *shell) schema(*cli.Context) error {
	_, err := s.stdout.Write(script.Schema())
	return err
}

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

// runDir holds report/, output/, cache/ and log/.
func (s *shell) runDir() string { return cmp.Or(s.getenv("MIDSCENE_RUN_DIR"), "droidscene_run") }
