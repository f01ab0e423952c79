package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report/rundir"
	"droidscene/internal/report/text"
)

func (s *system) clean(c *cli.Context) error {
	if !c.IsSet("older-than") {
		return errors.New("say what is old, as in: droidscene clean --older-than 30d")
	}
	age, err := parseAge(c.String("older-than"))
	if err != nil {
		return err
	}
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	old, err := rundir.Old(s.runDir(), time.Now().Add(-age))
	verb, records, reports, bytes := "removed", 0, 0, int64(0)
	if c.Bool("dry-run") {
		verb = "would remove"
	}
	for _, entry := range old {
		if c.Bool("dry-run") {
			s.printOut("%s", entry.Path)
		} else if failed := os.RemoveAll(entry.Path); failed != nil {
			err = errors.Join(err, failed)
			continue
		}
		if bytes += entry.Bytes; entry.IsRecord {
			records++
		} else {
			reports++
		}
	}
	s.printOut("%s %s and %s from %s (%.1f MB)", verb, text.Count(records, "record"), text.Count(reports, "report"), s.runDir(), float64(bytes)/1e6)
	return failure(err)
}

// parseAge reads a time that may also be in days.
func parseAge(value string) (time.Duration, error) {
	if days, found := strings.CutSuffix(strings.ToLower(value), "d"); found {
		if n, err := strconv.ParseUint(days, 10, 16); err == nil {
			return time.Duration(n) * 24 * time.Hour, nil
		}
	} else if age, err := time.ParseDuration(value); err == nil && age >= 0 {
		return age, nil
	}
	return 0, fmt.Errorf("--older-than must be an age with its unit, such as 30d or 12h, not %q", value)
}
