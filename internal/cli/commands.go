package cli

import (
	"slices"

	"github.com/urfave/cli/v2"
)

func (s *shell) commands() []*cli.Command {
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
		{Name: "demo", Usage: "run an example on a simulated phone with a simulated model", Action: s.demo,
			Flags: []cli.Flag{noCacheFlag(), jsonFlag(), junitFlag()}},
		{Name: "devices", Usage: "list the devices and their states", Action: s.devices,
			Flags: append(dotenvFlags(), adbFlag(), switchFlag(outputs, "json", "print a JSON array"))},
		{Name: "doctor", Usage: "check adb, each device and the model, and say what to mend", Action: s.doctor,
			Flags: append(dotenvFlags(), adbFlag(),
				listFlag(devices, "device", "check only the device with this `SERIAL`"),
				switchFlag(devices, "fix", "download scrcpy-server, which types any text and pinches"))},
		{Name: "eval", Usage: "score the model on labelled screens", ArgsUsage: "[FOLDER]", Action: s.eval,
			Description: "Without a folder, the screens are drawn by the simulated phone.",
			Flags: slices.Concat(limitFlags(), dotenvFlags(), []cli.Flag{deepLocate,
				countFlag(model, "limit", "ask at most `N` questions", "all"),
				&cli.Float64Flag{Category: model, Name: "shrink", Usage: "divide each picture's size by `F`", DefaultText: "as in a run"},
				switchFlag(outputs, "verbose", "print every answer, not only the wrong ones")})},
		{Name: "do", Usage: `reach one goal: do "open Wi-Fi settings"`, ArgsUsage: "GOAL", Action: s.do,
			Flags: oneStep(save, jsonFlag(), deepLocate, switchFlag(model, "deep-think", "plan with sub-goals, and locate separately"))},
		{Name: "tap", Usage: `tap one element: tap "the Sign in button"`, ArgsUsage: "TARGET", Action: s.tap,
			Flags: oneStep(save, jsonFlag(), deepLocate)},
		{Name: "ask", Usage: `ask about the screen: ask "what is the total?"`, ArgsUsage: "QUESTION", Action: s.ask,
			Flags: oneStep(save, jsonFlag(), textFlag(outputs, "as", "the answer's `TYPE`: string (the default), number, boolean or data"))},
		{Name: "screenshot", Usage: "save the screen as a picture", ArgsUsage: "[FILE]", Action: s.screenshot,
			Description: `FILE ends in .png or .jpg, and "-" writes a PNG to standard output. The default is screenshot-DATE_TIME.png.`,
			Flags:       slices.Concat(oneDeviceFlags(), optionFlags(), dotenvFlags())},
		{Name: "mcp", Usage: "serve the steps to a coding agent, over MCP on standard input and output", Action: s.mcp, Flags: oneStep()},
		{Name: "worker", Usage: "offer this computer's devices to a farm", Action: s.worker,
			Flags: slices.Concat(natsFlags("take scenarios from the NATS server at `URL`"), limitFlags(), dotenvFlags(), []cli.Flag{adbFlag(), noAnimationsFlag(),
				listFlag(devices, "device", "offer only the device with this `SERIAL`, or a list with commas"),
				textFlag(farm, "name", "the worker's `NAME` in results; by default the host's")})},
		{Name: "report", Usage: "rebuild the HTML report from a run's record, as after a killed run", ArgsUsage: "[RECORD]", Action: s.rebuildReport,
			Description: "RECORD is a folder under droidscene_run/log. The default is the newest.",
			Flags:       []cli.Flag{&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the report to `FILE`"}}},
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
