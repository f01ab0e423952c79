package cli

import (
	"github.com/urfave/cli/v2"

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
