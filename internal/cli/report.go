package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report"
	"droidscene/internal/report/text"
)

func (s *system) rebuildReport(c *cli.Context) (err error) {
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	from, junit := cmp.Or(c.Args().First(), s.runDir()), c.String("junit")
	merging := c.NArg() > 1
	if merging {
		if from, err = report.Merge(s.runDir(), c.Args().Slice()); err != nil {
			return err
		}
	}
	path, err := report.Rebuild(from, c.String("output"))
	if err != nil {
		return err
	}
	s.printOut("%s", path)
	if merging {
		junit = cmp.Or(junit, strings.TrimSuffix(path, filepath.Ext(path))+".junit.xml")
	}
	if junit == "" {
		return nil
	}
	sum, err := report.RebuildJUnit(from, junit)
	if err == nil {
		s.printOut("%s", junit)
		s.printErr("%s", text.Tally(sum))
	}
	return err
}
