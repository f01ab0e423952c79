package cli

import (
	"slices"
	"strings"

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
	var unset []string
	for _, scenario := range l.all() {
		unset = append(unset, scenario.UnsetSecrets...)
	}
	if slices.Sort(unset); len(unset) > 0 {
		s.remark("not set, and needed for a run: %s", strings.Join(slices.Compact(unset), ", "))
	}
	s.say("%s checked, no errors", text.Count(len(l.all()), "scenario"))
}

func (s *shell) schema(*cli.Context) error {
	_, err := s.stdout.Write(script.Schema())
	return err
}
