package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/suggest"
)

// arrange returns args as a command, its flags, "--" and the rest.
func arrange(commands []*cli.Command, args []string) ([]string, error) {
	if len(args) == 0 || isHelp(args[0]) {
		return arrangeHelp(commands, args[min(1, len(args)):])
	}
	if slices.Contains([]string{"-v", "--version", "version"}, args[0]) {
		return []string{"--version"}, nil
	}
	command, args, err := pickCommand(commands, args)
	if err != nil {
		return nil, err
	}
	if command.SkipFlagParsing {
		return append([]string{command.Name}, args...), nil
	}
	line, err := sortArgs(command.Flags, args)
	if err != nil {
		return nil, fmt.Errorf("%w\n\"droidscene help %s\" lists the flags", err, command.Name)
	}
	if slices.Contains(line.flags, "--help=true") {
		return []string{"help", command.Name}, nil
	}
	return slices.Concat([]string{command.Name}, line.flags, []string{"--"}, line.positional), nil
}

func isHelp(word string) bool { return slices.Contains([]string{"help", "h", "-h", "--help"}, word) }

func arrangeHelp(commands []*cli.Command, topics []string) ([]string, error) {
	if len(topics) == 0 || isHelp(topics[0]) {
		return []string{"help"}, nil
	}
	if findCommand(commands, topics[0]) == nil {
		return nil, unknownCommand(commands, topics[0])
	}
	return []string{"help", topics[0]}, nil
}

// pickCommand takes the command out of args. It is the first word that is no
// flag or flag's value; if that is a path, the command is run.
func pickCommand(commands []*cli.Command, args []string) (*cli.Command, []string, error) {
	var every []cli.Flag
	for _, command := range commands {
		every = append(every, command.Flags...)
	}
	for i, word := range args {
		if word == "--" {
			break
		}
		if line, err := sortArgs(every, args[:i+1]); err != nil || len(line.positional) == 0 {
			continue
		}
		if command := findCommand(commands, word); command != nil {
			return command, slices.Delete(slices.Clone(args), i, i+1), nil
		}
		if _, err := os.Stat(word); err != nil && !strings.ContainsAny(word, `./\*?[{`) {
			return nil, nil, unknownCommand(commands, word)
		}
		break
	}
	return findCommand(commands, "run"), args, nil
}

func findCommand(commands []*cli.Command, name string) *cli.Command {
	for _, command := range commands {
		if command.HasName(name) {
			return command
		}
	}
	return nil
}

func commandNames(commands []*cli.Command) []string {
	var names []string
	for _, command := range commands {
		if !command.Hidden && command.Name != "help" {
			names = append(names, command.Name)
		}
	}
	return append(names, "help")
}

func unknownCommand(commands []*cli.Command, word string) error {
	hint := suggest.Hint(word, commandNames(commands))
	if hint == "" {
		hint = `; "droidscene help" lists the commands`
	}
	return fmt.Errorf("%q is neither a command nor a file or folder%s", word, hint)
}
