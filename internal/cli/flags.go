package cli

import (
	"slices"

	"github.com/urfave/cli/v2"
)

// The headings of the help.
const (
	files    = "Choosing scenarios"
	devices  = "Devices"
	failures = "Failures and time limits"
	farm     = "Farm"
	model    = "Model"
	outputs  = "Output"
	dotenv   = "Variables and ./.env"
)

// optionFlag carries each --android.NAME and --agent.NAME.
const optionFlag = "scenario-option"

func runFlags() []cli.Flag {
	return slices.Concat(fileFlags(), optionFlags(), dotenvFlags(), limitFlags(), natsFlags("run on the farm whose NATS server is at `URL`"), []cli.Flag{
		listFlag(files, "tag", "only scenarios with this `TAG`, or any of a list with commas"),
		listFlag(files, "skip-tag", "leave out scenarios with this `TAG`"),
		textFlag(files, "shard", "only part `I/N` of the scenarios, from 1/N"),
		switchFlag(files, "last-failed", "only scenarios that did not pass last time"),

		listFlag(devices, "device", "run on the device with this `SERIAL`, on a list with commas, or on all"),
		switchFlag(devices, "each-device", "run every scenario on every chosen device, instead of sharing them out"),
		countFlag(devices, "concurrent", "run at most `N` scenarios at once", "one on each device"),
		adbFlag(), noAnimationsFlag(),

		countFlag(failures, "retry", "run a failed scenario up to `N` more times; a pass then shows as flaky", "0"),
		countFlag(failures, "repeat", "run every scenario `N` times, to find the flaky ones", "1"),
		switchFlag(failures, "fail-on-flaky", "exit with status 1 if a scenario passed only on a retry"),
		switchFlag(failures, "pause-on-failure", "keep the phone as it is when a step fails, and try the step again after you edit the file"),
		switchFlag(failures, "fail-fast", "start no more scenarios after one has failed"),
		switchFlag(failures, "continue-on-error", "go on after a failed scenario, whatever the batch file says"),
		timeFlag("timeout", "fail a scenario that takes longer than `TIME`, such as 5m"),
		stepTimeoutFlag(),

		switchFlag(model, "replay-only", "make no model call; a step that cannot be replayed is an error"),
		switchFlag(model, "shorten-sleeps", "end a sleep once the next step's remembered screen shows"),
		&cli.Uint64Flag{Category: dotenv, Name: "seed", Usage: "draw the same ${random.…} values as the run that printed the seed `N`", DefaultText: "a new one"},
		allowHostFlag(),

		noCacheFlag(), jsonFlag(), junitFlag(),
		textFlag(outputs, "summary", "write the JSON summary to `FILE` in the output folder"),

		// Midscene's flags for browsers, which scripts shared between platforms pass.
		&cli.BoolFlag{Name: "headed", Hidden: true},
		&cli.BoolFlag{Name: "keep-window", Hidden: true},
		&cli.BoolFlag{Name: "share-browser-context", Hidden: true},
	})
}

func fileFlags() []cli.Flag {
	return []cli.Flag{
		listFlag(files, "files", "one or more `PATTERNS`, in order; they replace a batch file's list"),
		textFlag(files, "config", "read the files and settings from the batch `FILE`"),
		textFlag(files, "setup", "run the scenario `FILE` first on each device; if it fails, the rest are skipped"),
		listFlag(files, "task", "only the task with this `NAME`; hooks still run"),
	}
}

func optionFlags() []cli.Flag {
	return []cli.Flag{&cli.StringSliceFlag{Name: optionFlag, Hidden: true, KeepSpace: true}}
}

func oneDeviceFlags() []cli.Flag {
	return []cli.Flag{listFlag(devices, "device", "use the device with this `SERIAL`"), adbFlag(), noAnimationsFlag(), stepTimeoutFlag()}
}

func dotenvFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Category: dotenv, Name: "env", Aliases: []string{"e"}, KeepSpace: true,
			Usage: "set a variable, as `NAME=VALUE`; it beats the environment and the file"},
		switchFlag(dotenv, "dotenv-override", "let the file beat the environment"),
		switchFlag(dotenv, "dotenv-debug", "say which variables came from the file, without their values"),
	}
}

func limitFlags() []cli.Flag {
	return []cli.Flag{
		countFlag(model, "max-calls", "make at most `N` model calls in all; 0 means none", "no cap"),
		countFlag(model, "max-tokens", "make no more model calls once `N` tokens are used", "no cap"),
		countFlag(model, "model-concurrency", "keep at most `N` model calls open at once", "16"),
	}
}

func natsFlags(usage string) []cli.Flag {
	return []cli.Flag{
		textFlag(farm, "nats", usage),
		textFlag(farm, "nats-creds", "sign in with the NATS credentials `FILE`"),
		textFlag(farm, "nats-nkey", "sign in with the NKey seed `FILE`"),
		textFlag(farm, "nats-ca", "trust the certificates in `FILE`"),
		textFlag(farm, "nats-cert", "present the TLS certificate `FILE`"),
		textFlag(farm, "nats-key", "the private key `FILE` of that certificate"),
	}
}

func allowHostFlag() cli.Flag {
	return switchFlag(files, "allow-host", "let scenarios run programs on this computer, with runHost")
}

func adbFlag() cli.Flag {
	return listFlag(devices, "adb", "use the adb server at `HOST:PORT`; repeat it for several")
}

func noAnimationsFlag() cli.Flag {
	return switchFlag(devices, "no-animations", "switch the system's animations off, and back on afterwards")
}

func stepTimeoutFlag() cli.Flag {
	return timeFlag("step-timeout", "fail a step that takes longer than `TIME`, such as 30s")
}

func noCacheFlag() cli.Flag {
	return switchFlag(model, "no-cache", "neither replay nor remember answers: always ask the model")
}

func jsonFlag() cli.Flag {
	return switchFlag(outputs, "json", "print events as JSON, one a line; the lines for people go to standard error")
}

func junitFlag() cli.Flag { return textFlag(outputs, "junit", "write JUnit XML to `FILE`") }

func switchFlag(category, name, usage string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, DisableDefaultText: true}
}

func textFlag(category, name, usage string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage}
}

func listFlag(category, name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Category: category, Name: name, Usage: usage}
}

func countFlag(category, name, usage, otherwise string) cli.Flag {
	return &cli.IntFlag{Category: category, Name: name, Usage: usage, DefaultText: otherwise}
}

func timeFlag(name, usage string) cli.Flag {
	return &cli.DurationFlag{Category: failures, Name: name, Usage: usage, DefaultText: "none"}
}
