package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/internal/script"
	"droidscene/internal/suggest"
)

// urfave/cli declares the flags, holds their values and prints the help. It does
// not split the command line, because it stops at the first path and knows one
// spelling. The manual allows flags after paths, --camelCase, --no-switch,
// "--switch false", "--files a b" and --android.name.

// parseFlags sets c's flags from its words, and returns a context whose arguments
// are the other words. It reads on after a mistake, so that outputs such as --junit are known.
func parseFlags(c *cli.Context) (*cli.Context, error) {
	var arguments []string
	var mistake error
	for words := c.Args().Slice(); len(words) > 0; {
		switch {
		case words[0] == "--":
			arguments, words = append(arguments, words[1:]...), nil
		case isFlag(words[0]):
			found, err := readFlag(c.Command.Flags, words)
			for _, value := range found.values {
				err = errors.Join(err, c.Set(found.name, value))
			}
			mistake, words = cmp.Or(mistake, err), words[found.words:]
		default:
			arguments, words = append(arguments, words[0]), words[1:]
		}
	}
	rest := flag.NewFlagSet(c.Command.Name, flag.ContinueOnError)
	_ = rest.Parse(append([]string{"--"}, arguments...)) // nothing after "--" can be wrong
	parsed := cli.NewContext(c.App, rest, c)
	parsed.Command = c.Command
	if mistake != nil {
		mistake = fmt.Errorf("%w\n\"droidscene help %s\" lists the flags", mistake, c.Command.Name)
	}
	return parsed, mistake
}

// isFlag leaves out "-", and prompts such as "-50% off".
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > 1 && name[0] == '-' && !strings.Contains(name, " ") && (name[1] < '0' || name[1] > '9')
}

// A givenFlag is one flag of a command line.
type givenFlag struct {
	name   string // as declared
	values []string
	words  int // how many it takes up, at least one
}

// readFlag reads the flag that words begin with.
func readFlag(flags []cli.Flag, words []string) (givenFlag, error) {
	name, value, inline := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	found, following := givenFlag{words: 1}, words[1:]
	if end := slices.IndexFunc(following, isFlag); end >= 0 {
		following = following[:end]
	}
	flag, negated := findFlag(flags, name)
	_, isSwitch := flag.(*cli.BoolFlag)
	group, _, dotted := strings.Cut(name, ".")
	takesOptions := dotted && slices.ContainsFunc(flags, func(f cli.Flag) bool { return f.Names()[0] == optionFlag })
	isOption := takesOptions && (group == "android" || group == "agent")
	switch {
	case takesOptions && slices.Contains(otherPlatforms, group):
		if !inline && len(following) > 0 && !looksLikeScenario(following[0]) {
			found.words++
		}
		return found, nil
	case isOption:
		isSwitch = script.IsSwitch(name)
	case flag == nil:
		return found, fmt.Errorf("unknown flag --%s%s", name, suggest.Hint("--"+name, flagNames(flags)))
	default:
		name = flag.Names()[0]
	}

	switch {
	case inline:
	case isSwitch && (len(following) == 0 || following[0] != "true" && following[0] != "false"):
		value = "true"
	case len(following) == 0:
		return found, fmt.Errorf("--%s needs a value", name)
	default:
		value, following = following[0], following[1:]
		found.words++
	}
	if isOption {
		return givenFlag{optionFlag, []string{name + "=" + value}, found.words}, nil
	}
	values := []string{value}
	if found.name = name; name == "files" {
		values, found.words = append(values, following...), found.words+len(following)
	}
	for _, value := range values {
		value, err := checkValue(flag, value, negated)
		if err != nil {
			return found, fmt.Errorf("--%s must be %w", name, err)
		}
		found.values = append(found.values, value)
	}
	return found, nil
}

var otherPlatforms = []string{"web", "ios", "harmony", "computer"}

func looksLikeScenario(word string) bool {
	info, err := os.Stat(word)
	return script.IsYAML(word) || err == nil && info.IsDir()
}

// findFlag ignores case and dashes. A switch is negated if it was found by putting "no" before it or taking it away.
func findFlag(flags []cli.Flag, name string) (flag cli.Flag, negated bool) {
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "-", "")) }
	for _, f := range append(slices.Clip(flags), cli.HelpFlag) {
		_, isSwitch := f.(*cli.BoolFlag)
		for _, known := range f.Names() {
			if fold(known) == fold(name) {
				return f, false
			}
			if isSwitch && (fold("no"+known) == fold(name) || fold(known) == fold("no"+name)) {
				flag, negated = f, true
			}
		}
	}
	return flag, negated
}

// flagNames lists flags as they are typed.
func flagNames(flags []cli.Flag) []string {
	names := []string{"--help"}
	for _, f := range flags {
		if name := f.Names()[0]; name == optionFlag {
			for _, option := range script.OverrideNames() {
				names = append(names, "--"+option)
			}
		} else if visible, ok := f.(cli.VisibleFlag); ok && visible.IsVisible() && name != "help" {
			names = append(names, "--"+name)
		}
	}
	return names
}

// checkValue returns value as urfave/cli should read it. An error reads on from "must be".
func checkValue(flag cli.Flag, value string, negated bool) (string, error) {
	switch flag.(type) {
	case *cli.BoolFlag:
		on, err := strconv.ParseBool(value)
		if err != nil {
			return "", fmt.Errorf("true or false, not %q", value)
		}
		return strconv.FormatBool(on != negated), nil
	case *cli.IntFlag:
		// The flag package would read 010 as octal.
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return "", fmt.Errorf("a whole number, 0 or more, not %q", value)
		}
		return strconv.Itoa(n), nil
	case *cli.Uint64Flag:
		n, err := strconv.ParseUint(value, 10, 64)
		if err != nil || n == 0 {
			return "", fmt.Errorf("a whole number, 1 or more, not %q", value)
		}
		return strconv.FormatUint(n, 10), nil
	case *cli.Float64Flag:
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			return "", fmt.Errorf("a number, not %q", value)
		}
	case *cli.DurationFlag:
		if d, err := time.ParseDuration(value); err != nil || d < 0 {
			return "", fmt.Errorf("a time with its unit, such as 30s or 5m, not %q", value)
		}
	default:
		// An unset shell variable must not quietly mean "any device" or "no file".
		if strings.TrimSpace(value) == "" {
			return "", fmt.Errorf("given a value, not %q", value)
		}
	}
	return value, nil
}
