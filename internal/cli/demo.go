package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/adb"
	"droidscene/internal/atomicfile"
	"droidscene/internal/script"
	"droidscene/scenarios"
	"droidscene/sim"
)

// demo is run, in a world of its own: the user's adb, model and .env play no part.
func (s *shell) demo(c *cli.Context) error {
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{sim.DemoPhone}})
	if err != nil {
		return err
	}
	defer lab.Close()
	// A folder of its own keeps the demo out of the user's cache and past results.
	dir := filepath.Join(s.runDir(), "demo")
	world := *s
	world.getenv = func(name string) string {
		switch {
		case name == "MIDSCENE_RUN_DIR":
			return dir
		case name == "NO_COLOR", name == "CI", strings.HasSuffix(name, "TERM"):
			return s.getenv(name)
		}
		return lab.Getenv(name)
	}

	path := filepath.Join(dir, "demo.yaml")
	if err := atomicfile.WriteBytes(path, scenarios.Demo); err != nil {
		return err
	}
	l, err := world.loadScenarios(selection{}, &script.Batch{Files: []string{path}})
	if err != nil {
		return err
	}
	r, err := world.prepare(c, l)
	if err != nil {
		return err
	}
	r.plan.Started.Simulated = true
	r.host.Servers = []*adb.Server{adb.NewServer(lab.Server.Addr())} // without this computer's adb or scrcpy
	// No other process can reach this phone, so its lock need not outlive it.
	if r.host.LockDir, err = os.MkdirTemp("", "droidscene-demo"); err != nil {
		return err
	}
	defer os.RemoveAll(r.host.LockDir)
	if err := world.execute(c.Context, r); err != nil {
		return err
	}
	printClean(r.outputs.Terminal, "\nThe phone and the model were simulated; the scenario is %s.\n"+
		"A second demo replays this one from the cache. For a real phone, start with \"droidscene doctor\".", path)
	return nil
}
