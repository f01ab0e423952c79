package cli

import (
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

// A commandLine is the arguments sorted into the one order that urfave/cli reads.
// People and Midscene's scripts use more: no command, flags after paths,
// --camelCase, --no-switch, "--switch false", "--files a b" and --android.name.
type commandLine struct {
	flags      []string // each as --name=value
	positional []string
}

func sortArgs(flags []cli.Flag, args []string) (commandLine, error) {
	var line commandLine
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			line.positional = append(line.positional, args...)
			return line, nil
		case isFlag(word):
			used, err := line.addFlag(flags, word, args)
			if err != nil {
				return line, err
			}
			args = args[used:]
		default:
			line.positional = append(line.positional, word)
		}
	}
	return line, nil
}

// isFlag leaves out "-", and prompts such as "-50% off".
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(name) > 1 && name[0] == '-' && !strings.Contains(name, " ") && (name[1] < '0' || name[1] > '9')
}

// addFlag adds the flag in word, and says how many of the following words were its values.
func (line *commandLine) addFlag(flags []cli.Flag, word string, following []string) (used int, err error) {
	name, value, inline := strings.Cut(strings.TrimLeft(word, "-"), "=")
	if end := slices.IndexFunc(following, isFlag); end >= 0 {
		following = following[:end]
	}
	flag, negated := findFlag(flags, name)
	_, isSwitch := flag.(*cli.BoolFlag)
	group, _, dotted := strings.Cut(name, ".")
	takesOptions := slices.ContainsFunc(flags, func(f cli.Flag) bool { return f.Names()[0] == optionFlag })
	isOption := dotted && takesOptions && (group == "android" || group == "agent")
	switch {
	case dotted && takesOptions && slices.Contains(otherPlatforms, group):
		if !inline && len(following) > 0 && !looksLikeScenario(following[0]) {
			used = 1
		}
		return used, nil
	case isOption:
		isSwitch = script.IsSwitch(name)
	case flag == nil:
		return 0, fmt.Errorf("unknown flag --%s%s", name, suggest.Hint("--"+name, flagNames(flags)))
	default:
		name = flag.Names()[0]
	}

	switch {
	case inline:
	case isSwitch && (len(following) == 0 || following[0] != "true" && following[0] != "false"):
		value = "true"
	case len(following) == 0:
		return 0, fmt.Errorf("--%s needs a value", name)
	default:
		value, used = following[0], 1
	}
	if isOption {
		line.flags = append(line.flags, "--"+optionFlag+"="+name+"="+value)
		return used, nil
	}
	if value, err = checkValue(flag, value, negated); err != nil {
		return 0, fmt.Errorf("--%s must be %w", name, err)
	}
	line.flags = append(line.flags, "--"+name+"="+value)
	if name == "files" {
		for _, pattern := range following[used:] {
			line.flags = append(line.flags, "--files="+pattern)
		}
		used = len(following)
	}
	return used, nil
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
