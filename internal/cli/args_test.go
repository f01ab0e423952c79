package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/urfave/cli/v2"
)

// arranged runs a command line up to its action, and spells out what that is given.
func arranged(line string) (got string, err error) {
	var help strings.Builder
	app := (&system{stdout: &help}).app()
	for _, command := range app.Commands {
		command.OnUsageError, command.Action = nil, withFlags(func(c *cli.Context) error {
			words := []string{c.Command.Name}
			for _, f := range c.Command.Flags {
				name := f.Names()[0]
				values := c.StringSlice(name)
				if values == nil && c.IsSet(name) {
					values = []string{c.String(name)}
				}
				for _, value := range values {
					words = append(words, "--"+name+"="+value)
				}
			}
			got = strings.Join(slices.Concat(words, []string{"--"}, c.Args().Slice()), " ")
			return nil
		})
	}
	args, err := commandFirst(app.Commands, strings.Split(line, " "))
	if err == nil {
		err = app.Run(append([]string{"droidscene"}, args...))
	}
	return got + regexp.MustCompile(`droidscene( \w+)?`).FindString(help.String()), err
}

func TestArgumentsInAnyOrderAndSpelling(t *testing.T) {
	for line, want := range map[string]string{
		"a.yaml":                                     "run -- a.yaml",
		"run a.yaml --retry 2 b.yaml":                "run --retry=2 -- a.yaml b.yaml",
		"--device run a.yaml":                        "run --device=run -- a.yaml",
		"--device x check.yaml":                      "run --device=x -- check.yaml",
		"--json --device x tap OK":                   "tap --json=true --device=x -- OK",
		"--files a.yaml {b,c}.yaml a.yaml --retry=1": "run --files=a.yaml --files={b,c}.yaml --files=a.yaml --retry=1 --",
		"--config x.yaml --continueOnError":          "run --config=x.yaml --continue-on-error=true --",
		"--continue-on-error false a.yaml":           "run --continue-on-error=false -- a.yaml",
		"--no-continue-on-error a.yaml":              "run --continue-on-error=false -- a.yaml",
		"--no-cache a.yaml":                          "run --no-cache=true -- a.yaml",
		"--cache=false a.yaml":                       "run --no-cache=true -- a.yaml",
		"a.yaml --retry 010":                         "run --retry=10 -- a.yaml",
		"--android.device-id 192.0.2.1:5555 a.yaml":  "run --scenario-option=android.device-id=192.0.2.1:5555 -- a.yaml",
		"--android.autoDismissKeyboard a.yaml":       "run --scenario-option=android.autoDismissKeyboard=true -- a.yaml",
		"--web.viewportWidth 800 --ios.x a.yaml":     "run -- a.yaml",
		"--headed --keep-window a.yaml":              "run --headed=true --keep-window=true -- a.yaml",
		"run -- --odd.yaml":                          "run -- --odd.yaml",
		"tap -50%":                                   "tap -- -50%",
		"ask help":                                   "ask -- help",
		"screenshot -":                               "screenshot -- -",
		"report -o x.html":                           "report --output=x.html --",
		"check a.yaml -h":                            "droidscene check",
		"--help":                                     "droidscene",
		"help -h":                                    "droidscene",
		"version":                                    "droidscene version",
	} {
		got, err := arranged(line)
		require.NoError(t, err, line)
		require.Equal(t, want, got, line)
	}
}

func TestBadArguments(t *testing.T) {
	for line, want := range map[string]string{
		"chek a.yaml":             `did you mean "check"?`,
		"help docter":             `did you mean "doctor"?`,
		"frobnicate":              `"droidscene help" lists the commands`,
		"a.yaml --devcie x":       `unknown flag --devcie; did you mean "--device"?`,
		"--devcie x a.yaml":       `unknown flag --devcie; did you mean "--device"?`,
		"--androd.deviceId x":     `did you mean "--android.deviceId"?`,
		"devices --retry 1":       "unknown flag --retry",
		"a.yaml --device":         "--device needs a value",
		"a.yaml --junit --json":   "--junit needs a value",
		"a.yaml --device=":        "--device must be given a value",
		"--retry -1 a.yaml":       `--retry must be a whole number, 0 or more, not "-1"`,
		"run --timeout 30 a.yaml": `--timeout must be a time with its unit, such as 30s or 5m, not "30"`,
		"--files a.yaml ":         "--files must be given a value",
		"a.yaml --json=maybe":     "--json must be true or false",
	} {
		_, err := arranged(line)
		require.ErrorContains(t, err, want, line)
	}
}

func FuzzArrange(f *testing.F) {
	f.Add("run --files a b --android.deviceId=x -- -y")
	f.Add("--no-json false --web.x")
	f.Fuzz(func(t *testing.T, line string) {
		once, err := arranged(line)
		if err != nil || strings.HasPrefix(once, "droidscene") {
			return
		}
		twice, err := arranged(once)
		require.NoError(t, err)
		require.Equal(t, once, twice)
	})
}

func TestCompletions(t *testing.T) {
	for line, want := range map[string]string{
		"d":                     "demo devices doctor do",
		"help sch":              "schema",
		"completion f":          "fish",
		"run a.yaml --sha":      "--shard",
		"a.yaml --junit x --ea": "--each-device",
		"doctor --f":            "--fix",
		"--android.deviceI":     "--android.deviceId",
		"run ":                  "",
	} {
		words := strings.Split(line, " ")
		last := len(words) - 1
		require.Equal(t, want, strings.Join(completions(new(system).commands(), words[:last], words[last]), " "), line)
	}
}

func TestTheManualHasEveryCommandAndFlagOfRun(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	require.NoError(t, err)
	for _, name := range commandNames(new(system).commands()) {
		require.Regexp(t, "`(droidscene )?"+name+`\b`, string(manual))
	}
	for _, flag := range runFlags() {
		if name := flag.Names()[0]; name != optionFlag {
			require.Regexp(t, "`--"+name+"[` ]", string(manual))
		}
	}
}
