package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/suggest"
)

// commandFirst returns args with the name of their command at the front.
func commandFirst(commands []*cli.Command, args []string) ([]string, error) {
	switch {
	case len(args) == 0, isHelp(args[0]) && (len(args) == 1 || isHelp(args[1])):
		return []string{"help"}, nil
	case isHelp(args[0]) && findCommand(commands, args[1]) == nil:
		return nil, unknownCommand(commands, args[1])
	case isHelp(args[0]):
		return []string{"help", args[1]}, nil
	case slices.Contains([]string{"-v", "--version", "version"}, args[0]):
		return []string{"--version"}, nil
	}
	command, args, err := pickCommand(commands, args)
	if err != nil {
		return nil, err
	}
	return append([]string{command.Name}, args...), nil
}

func isHelp(word string) bool { return slices.Contains([]string{"help", "h", "-h", "--help"}, word) }

// pickCommand takes the command out of args: the first word that is no flag or
// flag's value. If that word is a path, or there is none, the command is run.
func pickCommand(commands []*cli.Command, args []string) (*cli.Command, []string, error) {
	var every []cli.Flag
	for _, command := range commands {
		every = append(every, command.Flags...)
	}
	at := 0
	for at < len(args) && args[at] != "--" && isFlag(args[at]) {
		found, _ := readFlag(every, args[at:]) // the command reports a bad flag
		at += found.words
	}
	if at < len(args) && args[at] != "--" {
		word := args[at]
		if command := findCommand(commands, word); command != nil {
			return command, slices.Delete(slices.Clone(args), at, at+1), nil
		}
		if _, err := os.Stat(word); at == 0 && err != nil && !strings.ContainsAny(word, `./\*?[{`) {
			return nil, nil, unknownCommand(commands, word)
		}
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
