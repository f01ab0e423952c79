package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/report/stats"
)

func (s *system) commands() []*cli.Command {
	oneStep := func(own ...cli.Flag) []cli.Flag {
		return slices.Concat(own, oneDeviceFlags(), optionFlags(), limitFlags(), dotenvFlags())
	}
	save := textFlag(outputs, "save", "add what was done to the scenario `FILE`, which is created if need be")
	deepLocate := switchFlag(model, "deep-locate", "take a second, closer look at each target")
	commands := []*cli.Command{
		{Name: "run", Usage: "run scenarios (the default command)", ArgsUsage: "PATH...", Action: s.run,
			Description: pathHelp, Flags: runFlags(),
			OnUsageError: func(c *cli.Context, err error, _ bool) error { return s.notStarted(c, nil, err) }},
		{Name: "check", Usage: "find the mistakes in scenarios, without a device or a model", ArgsUsage: "PATH...", Action: s.check,
			Description: pathHelp, Flags: slices.Concat(fileFlags(), optionFlags(), dotenvFlags())},
		{Name: "init", Usage: "write a first project: a scenario, the schema, .env.example and a CI workflow", ArgsUsage: "[FOLDER]", Action: s.initProject,
			Flags: []cli.Flag{switchFlag("", "simulator", "let the workflow use the simulator, and not an emulator and a model")}},
		s.importCommand(),
		{Name: "simulator", Usage: "open a shell, or run a command, with a simulated phone and model", ArgsUsage: "[-- COMMAND...]", Action: s.simulator,
			Flags: []cli.Flag{countFlag("", "phones", "simulate `N` phones", "1"),
				listFlag("", "fault", "give the app a bug, by `NAME`: "+strings.Join(faultNames(), ", ")),
				switchFlag("", "describe", "only list the app's screens and elements, and the wording that the stand-in model understands")}},
		{Name: "demo", Usage: "run an example on a simulated phone with a simulated model", Action: s.demo,
			Flags: []cli.Flag{noCacheFlag(), jsonFlag(), junitFlag()}},
		{Name: "devices", Usage: "list the devices and their states", Action: s.devices,
			Flags: append(dotenvFlags(), adbFlag(), switchFlag(outputs, "json", "print a JSON array"))},
		{Name: "doctor", Usage: "check adb, each device and the model, and say what to mend", Action: s.doctor,
			Flags: append(dotenvFlags(), adbFlag(),
				listFlag(devices, "device", "check only the device with this `SERIAL`"),
				switchFlag(devices, "device-test", "try each device feature on the Settings app, with no model, and write a file for a bug report"),
				switchFlag(model, "no-model", "do not check the model"),
				switchFlag(devices, "fix", "download scrcpy-server, which types any text and pinches"))},
		{Name: "eval", Usage: "score the model on labelled screens", ArgsUsage: "[FOLDER]", Action: callsModel(s.eval),
			Description: "Without a folder, the screens are drawn by the simulated phone.",
			Flags: slices.Concat(limitFlags(), dotenvFlags(), []cli.Flag{deepLocate,
				countFlag(model, "limit", "ask at most `N` questions", "all"),
				&cli.Float64Flag{Category: model, Name: "shrink", Usage: "divide each picture's size by `F`", DefaultText: "as in a run"},
				switchFlag(outputs, "verbose", "print every answer, not only the wrong ones")})},
		{Name: "do", Usage: `reach one goal: do "open Wi-Fi settings"`, ArgsUsage: "GOAL", Action: callsModel(s.do),
			Flags: oneStep(save, jsonFlag(), deepLocate, switchFlag(model, "deep-think", "plan with sub-goals, and locate separately"))},
		{Name: "tap", Usage: `tap one element: tap "the Sign in button"`, ArgsUsage: "TARGET", Action: callsModel(s.tap),
			Flags: oneStep(save, jsonFlag(), deepLocate)},
		{Name: "ask", Usage: `ask about the screen: ask "what is the total?"`, ArgsUsage: "QUESTION", Action: callsModel(s.ask),
			Flags: oneStep(save, jsonFlag(), textFlag(outputs, "as", "the answer's `TYPE`: string (the default), number, boolean or data"))},
		{Name: "assert", Usage: `check the screen: assert "the cart has two items"`, ArgsUsage: "STATEMENT", Action: callsModel(s.assert),
			Flags: oneStep(save, jsonFlag())},
		{Name: "views", Usage: "list the screen's views with their texts and ids, for tapOn and assertVisible", Action: s.views,
			Flags: slices.Concat(oneDeviceFlags(), optionFlags(), dotenvFlags(), []cli.Flag{switchFlag(outputs, "json", "print a JSON array")})},
		{Name: "screenshot", Usage: "save the screen as a picture", ArgsUsage: "[FILE]", Action: s.screenshot,
			Description: `FILE ends in .png or .jpg, and "-" writes a PNG to standard output. The default is screenshot-DATE_TIME.png.`,
			Flags:       slices.Concat(oneDeviceFlags(), optionFlags(), dotenvFlags())},
		{Name: "mcp", Usage: "serve the steps to a coding agent, over MCP on standard input and output", Action: s.mcp, Flags: oneStep(allowHostFlag())},
		{Name: "worker", Usage: "offer this computer's devices to a farm", Action: s.worker,
			Flags: slices.Concat(natsFlags("take scenarios from the NATS server at `URL`"), limitFlags(), dotenvFlags(), []cli.Flag{adbFlag(), noAnimationsFlag(),
				switchFlag(farm, "allow-host", "let submitted scenarios use runHost and http from this computer"),
				listFlag(devices, "device", "offer only the device with this `SERIAL`, or a list with commas"),
				textFlag(farm, "name", "the worker's `NAME` in results; by default the host's")})},
		{Name: "report", Usage: "rebuild a run's report from its record, or merge the records of several shards", ArgsUsage: "[RECORD...]", Action: s.rebuildReport,
			Description: "A RECORD is a folder under droidscene_run/log, or a run directory, whose newest record is taken.\nThe default is the newest run.",
			Flags:       []cli.Flag{&cli.StringFlag{Category: outputs, Name: "output", Aliases: []string{"o"}, Usage: "write the report to `FILE`"}, junitFlag()}},
		{Name: "stats", Usage: "show each scenario's passes, time and cost over the last runs, and what misses replay", Action: s.stats,
			Flags: []cli.Flag{countFlag("", "runs", "look at the last `N` runs", strconv.Itoa(stats.DefaultRuns)), switchFlag("", "json", "print a JSON object")}},
		{Name: "clean", Usage: "remove old records and reports, and nothing else", Action: s.clean,
			Flags: []cli.Flag{textFlag("", "older-than", "remove those older than `AGE`, such as 30d or 12h (required)"),
				switchFlag("", "dry-run", "only list what would be removed")}},
		{Name: "schema", Usage: "print the JSON Schema of scenario files, for editors", Action: s.schema},
		{Name: "completion", Usage: "print a completion script for bash, zsh, fish or powershell", ArgsUsage: "SHELL", Action: s.completion},
		{Name: "__complete", Hidden: true, ArgsUsage: "WORD... =CURRENT", SkipFlagParsing: true, Action: s.complete},
	}
	for _, command := range commands {
		command.HideHelpCommand = true // "ask help" is a question
		if !command.SkipFlagParsing {
			command.SkipFlagParsing, command.Action = true, withFlags(command.Action)
		}
	}
	return commands
}

const pathHelp = `A PATH is a file, a folder or a glob. Flags may come before or after the paths.
Any option of a scenario's android: or agent: block can be given as a flag, such as
--android.deviceId emulator-5554 or --android.device-id emulator-5554.`
