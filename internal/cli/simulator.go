package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/internal/suggest"
	"droidscene/sim"
)

// simulatorVariable holds, as JSON, the settings that lead to a running simulator.
const simulatorVariable = "DROIDSCENE_SIMULATOR"

const mostSimulatedPhones = 16

// simulatedFaults are the bugs that --fault can give the simulated app.
var simulatedFaults = map[string]func(*sim.Quirks){
	"wrong-total": func(q *sim.Quirks) { q.WrongDigit = true },
	"crash":       func(q *sim.Quirks) { q.CrashOn = "Confirm button" },
	"dead-button": func(q *sim.Quirks) { q.Dead = "Confirm button" },
	"popup":       func(q *sim.Quirks) { q.Offer = true },
	"slow":        func(q *sim.Quirks) { q.Loading = 8 * time.Second },
	"reordered":   func(q *sim.Quirks) { q.Reorder = true },
}

func faultNames() []string { return slices.Sorted(maps.Keys(simulatedFaults)) }

// simulator runs a command, by default the user's shell, with simulated phones and a stand-in model.
func (s *system) simulator(c *cli.Context) error {
	if c.Bool("describe") {
		_, err := fmt.Fprint(s.stdout, sim.Description)
		return err
	}
	phone, phones := sim.DemoPhone, flagOr(c, "phones", c.Int, 1)
	if phones < 1 || phones > mostSimulatedPhones {
		return fmt.Errorf("--phones must be from 1 to %d", mostSimulatedPhones)
	}
	for _, name := range c.StringSlice("fault") {
		add, known := simulatedFaults[strings.ToLower(name)]
		if !known {
			return fmt.Errorf("unknown fault %q%s", name, cmp.Or(suggest.Hint(name, faultNames()), "; there are "+strings.Join(faultNames(), ", ")))
		}
		add(&phone.Quirks)
	}
	words := c.Args().Slice()
	if len(words) == 0 {
		if s.person == nil {
			return errors.New("there is no terminal to open a shell on; give a command, as in: droidscene simulator -- droidscene run scenarios")
		}
		words = []string{cmp.Or(s.getenv("SHELL"), s.getenv("COMSPEC"), "sh")}
		s.printErr(`In this shell, droidscene uses a simulated phone and model. Type "exit" to leave it.`)
		defer s.printErr("The simulator has stopped.")
	}
	lab, err := sim.Start(sim.Options{Phones: slices.Repeat([]sim.PhoneOptions{phone}, phones)})
	if err != nil {
		return err
	}
	defer lab.Close()

	command := exec.CommandContext(c.Context, words[0], words[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, s.stdout, s.stderr
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // it still has results to write
	settings, _ := json.Marshal(lab.Env())                                        // a map of strings
	command.Env = append(os.Environ(), simulatorVariable+"="+string(settings))
	for name, value := range lab.Env() { // for adb itself, and for Go tests
		command.Env = append(command.Env, name+"="+value)
	}
	err = command.Run()
	if ended, ran := errors.AsType[*exec.ExitError](err); ran {
		return exit{status: max(1, ended.ExitCode())}
	}
	return err
}

// joinSimulator switches to the simulator that this process was started under, if any.
func (s *system) joinSimulator() error {
	encoded := s.getenv(simulatorVariable)
	if encoded == "" {
		return nil
	}
	var settings map[string]string
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return fmt.Errorf(`%s is for "droidscene simulator" to set; remove it from the environment`, simulatorVariable)
	}
	s.simulate(settings)
	return nil
}

var deviceOrModelSetting = regexp.MustCompile(`MODEL|OPENAI|ADB|ANDROID|SCRCPY|_USE_`)

// simulate takes all that chooses a device or a model from settings, so that neither
// the environment nor .env can lead a simulated run to a real phone or a paid model.
func (s *system) simulate(settings map[string]string) {
	getenv := s.getenv
	s.simulated, s.getenv = true, func(name string) string {
		if deviceOrModelSetting.MatchString(name) {
			return settings[name]
		}
		return getenv(name)
	}
}
