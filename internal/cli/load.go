package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/env"
	"droidscene/internal/report/text"
	"droidscene/internal/script"
)

// A selection says which files to load, and how.
type selection struct {
	patterns  []string
	config    string
	setup     string
	options   []string // "android.name=value"
	tasks     []string
	checkOnly bool // secrets need no values
}

func selectionOf(c *cli.Context) selection {
	return selection{
		patterns: slices.Concat(c.Args().Slice(), c.StringSlice("files")),
		config:   c.String("config"), setup: c.String("setup"),
		options: c.StringSlice(optionFlag), tasks: c.StringSlice("task"), checkOnly: c.Command.Name == "check",
	}
}

// loaded is a selection's files, all of them valid.
type loaded struct {
	batch     script.Batch // zero without a batch file
	options   script.Options
	setup     *script.Scenario
	scenarios []*script.Scenario
}

// loadDotenv reads ./.env, and sets the variables of -e on top of it.
// Flags beat the batch file's settings, which are given as defaults.
func (s *system) loadDotenv(c *cli.Context, override, debug bool) error {
	settings, err := env.Load(".env", flagOr(c, "dotenv-override", c.Bool, override))
	if flagOr(c, "dotenv-debug", c.Bool, debug) {
		s.printErr(".env: %s", text.Count(len(settings), "variable"))
		for _, setting := range settings {
			if setting.Applied {
				s.printErr(".env: %s is set from the file", setting.Name)
			} else {
				s.printErr(".env: %s is already in the environment, which wins without --dotenv-override", setting.Name)
			}
		}
	}
	for _, setting := range c.StringSlice("env") {
		name, value, found := strings.Cut(setting, "=")
		if !found || os.Setenv(name, value) != nil {
			return errors.New("-e must be NAME=VALUE") // the word may be a secret
		}
	}
	return err
}

// flagOr returns the flag's value if it was given.
func flagOr[T any](c *cli.Context, name string, get func(string) T, otherwise T) T {
	if c.IsSet(name) {
		return get(name)
	}
	return otherwise
}

// loadFlagged reads .env and then the files that the command line selects.
func (s *system) loadFlagged(c *cli.Context) (*loaded, error) {
	// The batch file may use the variables of .env, and may also say how to read it.
	if err := s.loadDotenv(c, false, false); err != nil {
		return nil, err
	}
	chosen := selectionOf(c)
	batch, err := s.loadBatch(chosen)
	if err != nil {
		return nil, err
	}
	if batch.DotenvOverride && !c.IsSet("dotenv-override") || batch.DotenvDebug && !c.IsSet("dotenv-debug") {
		if err := s.loadDotenv(c, batch.DotenvOverride, batch.DotenvDebug); err != nil {
			return nil, err
		}
	}
	return s.loadScenarios(chosen, batch)
}

// loadBatch reads the batch file, or makes a batch of the patterns alone.
func (s *system) loadBatch(chosen selection) (*script.Batch, error) {
	if chosen.config != "" {
		batch, err := script.LoadBatch(chosen.config, script.Options{LookupEnv: env.LookupEnv}, chosen.patterns...)
		if err == nil {
			s.warn(batch.Warnings)
		}
		return batch, err
	}
	if len(chosen.patterns) == 0 {
		return nil, errors.New("name at least one scenario file, folder or glob, or a batch file with --config")
	}
	files, err := script.Expand(chosen.patterns)
	return &script.Batch{Files: files}, err
}

// scriptOptions puts the --android.* flags on top of a batch file's overrides.
func scriptOptions(overrides script.Overrides, flags []string) (script.Options, error) {
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if err := overrides.Set(name, value); err != nil {
			return script.Options{}, err
		}
	}
	return script.Options{LookupEnv: env.LookupEnv, Overrides: overrides}, nil
}

// loadScenarios reads every file, so that all mistakes show at once. With an error, it returns those that are valid.
func (s *system) loadScenarios(chosen selection, batch *script.Batch) (*loaded, error) {
	options, err := scriptOptions(batch.Overrides, chosen.options)
	l := &loaded{batch: *batch, options: options}
	if err != nil {
		return l, err
	}
	l.options.SecretsOptional = chosen.checkOnly
	var mistakes, withoutTask []error
	if path := cmp.Or(chosen.setup, batch.Setup); path != "" {
		if l.setup, err = script.Load(path, l.options); err != nil {
			mistakes = append(mistakes, err)
		} else {
			s.warn(l.setup.Warnings)
		}
	}
	l.options.Tasks = chosen.tasks
	known := map[string][]*script.Scenario{} // a file may be listed many times
	for _, path := range batch.Files {
		if _, read := known[path]; !read {
			switch known[path], err = script.LoadAll(path, l.options); {
			case err == nil:
				s.warn(known[path][0].Warnings) // each row of its examples has the same
			case errors.Is(err, script.ErrNoSuchTask):
				withoutTask = append(withoutTask, err)
			default:
				mistakes = append(mistakes, err)
			}
		}
		l.scenarios = append(l.scenarios, known[path]...)
	}
	if len(mistakes) == 0 && len(l.scenarios) == 0 {
		mistakes = withoutTask
	}
	return l, script.Join(mistakes...)
}

// reload reads a scenario's file again, as it was read before.
func (l *loaded) reload(scenario *script.Scenario) (*script.Scenario, error) {
	options := l.options
	if options.Row = scenario.Row; l.setup != nil && scenario.Job.File == l.setup.Job.File {
		options.Tasks = nil
	}
	return script.Load(scenario.Job.File, options)
}

// all lists the setup scenario, if there is one, and the others.
func (l *loaded) all() []*script.Scenario {
	if l.setup == nil {
		return l.scenarios
	}
	return append([]*script.Scenario{l.setup}, l.scenarios...)
}
