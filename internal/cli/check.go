package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

func (s *system) check(c *cli.Context) error {
	l, err := s.loadFlagged(c)
	if err == nil {
		s.printChecked(l)
	}
	return err
}

func (s *system) printChecked(l *loaded) {
	var unset []string
	for _, scenario := range l.all() {
		unset = append(unset, scenario.UnsetSecrets...)
	}
	if slices.Sort(unset); len(unset) > 0 {
		s.printErr("not set, and needed for a run: %s", strings.Join(slices.Compact(unset), ", "))
	}
	s.printOut("%s checked, no errors", text.Count(len(l.all()), "scenario"))
}

func (s *system) schema(*cli.Context) error {
	_, err := s.stdout.Write(script.Schema())
	return err
}
