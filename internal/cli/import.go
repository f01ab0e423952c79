package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"droidscene/internal/maestro"
	"droidscene/internal/report/text"
)

func (s *system) importCommand() *cli.Command {
	return &cli.Command{Name: "import", Usage: "convert Maestro's flows into scenarios", ArgsUsage: "maestro PATH -o DIR", Action: s.importFlows,
		Description: "PATH is a flow or a folder. What cannot be converted stays in place, as a step that check refuses.",
		Flags: []cli.Flag{&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the scenarios into the folder `DIR` (required)"},
			switchFlag("", "force", "replace files that are already there")}}
}

func (s *system) importFlows(c *cli.Context) error {
	dir := c.String("output")
	if c.NArg() != 2 || c.Args().First() != "maestro" || dir == "" {
		return errors.New("write: droidscene import maestro PATH -o DIR")
	}
	result, err := maestro.Convert(c.Args().Get(1), dir)
	if err == nil {
		err = result.Write(c.Bool("force"))
	}
	if err != nil {
		return err
	}
	flows, whole, unreadable, notes := 0, 0, 0, result.Notes
	for _, f := range result.Files {
		if notes = append(notes, f.Notes...); f.Source == "" {
			continue
		}
		if flows++; f.Whole() {
			whole++
		} else if f.Unreadable {
			unreadable++
		}
	}
	for _, unconverted := range []bool{false, true} {
		for _, note := range notes {
			if note.Unconverted == unconverted {
				s.printOut("%-13s  %s", map[bool]string{false: "note", true: "not converted"}[unconverted], note)
			}
		}
	}
	s.printOut("%s written to %s: %d whole, %d with steps left to write", text.Count(flows, "flow"), dir, whole, flows-whole)
	s.printOut("Next: droidscene check %s", dir)
	if unreadable > 0 {
		return fmt.Errorf("%s could not be read; see above", text.Count(unreadable, "flow"))
	}
	return nil
}
