package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"droidscene/event"
	"droidscene/internal/report/stats"
	"droidscene/internal/report/text"
)

// longestHistory is how many results a row of the table shows.
const longestHistory = 30

func (s *system) stats(c *cli.Context) error {
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	runs := flagOr(c, "runs", c.Int, stats.DefaultRuns)
	if runs == 0 {
		return errors.New("--runs must be 1 or more")
	}
	trends, unreadable := stats.Load(s.runDir(), runs)
	if unreadable != nil {
		s.printErr("warning: left out: %v", unreadable)
	}
	if trends.Runs == 0 {
		return fmt.Errorf("%s holds no results; run some scenarios first", s.runDir())
	}
	if c.Bool("json") {
		encoded, err := json.MarshalIndent(trends, "", "  ")
		if err == nil {
			_, err = fmt.Fprintln(s.stdout, text.CleanJSON(encoded))
		}
		return err
	}
	table := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "The last %s. TIME is the median; CALLS and TOKENS are the mean for one run.\n\n", text.Count(trends.Runs, "run"))
	fmt.Fprintln(table, "SCENARIO\tPASSED\tFLAKY\tTIME\tCALLS\tTOKENS\tOLDEST TO NEWEST")
	for _, sc := range trends.Scenarios {
		fmt.Fprintf(table, "%s\t%d of %d\t%d\t%s\t%.1f\t%d\t%s\n", text.Line(text.Join(" ", sc.File, sc.Example), 80),
			sc.Passed, len(sc.Results), sc.Flaky, text.Duration(sc.Took), sc.Calls, int(math.Round(sc.Tokens)), history(sc.Results))
	}
	if len(trends.Misses) > 0 {
		fmt.Fprintln(table, "\nNOT REPLAYED\tSTEP\tPLACE\tUSUAL REASON")
	}
	for _, m := range trends.Misses {
		place := text.Line(m.Place, 80)
		if m.Scenarios > 1 {
			place += ", in " + text.Count(m.Scenarios, "scenario")
		}
		fmt.Fprintf(table, "%d of %d\t%s\t%s\t%s\n", m.Times, m.Of, text.Line(m.Step, 60), place, text.Line(m.Why, 160))
	}
	return table.Flush()
}

func history(results []stats.Result) string {
	var marks strings.Builder
	for _, r := range results[max(0, len(results)-longestHistory):] {
		switch {
		case r.Flaky:
			marks.WriteString("~")
		case r.Status == event.Passed:
			marks.WriteString("✓")
		case r.Status == event.Failed:
			marks.WriteString("✗")
		default:
			marks.WriteString("!")
		}
	}
	return marks.String()
}
