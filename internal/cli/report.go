package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

func (s *system) rebuildReport(c *cli.Context) (err error) {
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	from, output, junit := cmp.Or(c.Args().First(), s.runDir()), c.String("output"), c.String("junit")
	run, missing := record.Find(from)
	isShard := missing == nil && run.IsShard()
	// A pattern such as results-* gives one name when the other shards, or all of them, left nothing.
	merging := c.NArg() > 1 || (output != "" || junit != "") && (isShard || missing != nil && c.NArg() == 1)
	var lost []record.Lost
	if merging {
		if from, lost, err = report.Merge(s.runDir(), append([]string{from}, c.Args().Tail()...)); err != nil {
			return err
		}
	} else if isShard {
		s.printErr("This is the report of one shard. To merge it with the others, name them all.")
	}
	for _, l := range lost {
		s.printErr("warning: %v", l.Err)
	}
	path, err := report.Rebuild(from, output)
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
	if err != nil {
		return err
	}
	s.printOut("%s", junit)
	s.printErr("%s", text.Tally(sum))
	if len(lost) == max(1, c.NArg()) {
		return errors.New("no record could be read, so these files hold only errors")
	}
	return nil
}
