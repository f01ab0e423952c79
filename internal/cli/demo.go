package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"droidscene/internal/atomicfile"
	"droidscene/internal/report/rundir"
	"droidscene/internal/script"
	"droidscene/scenarios"
	"droidscene/sim"
)

// demo runs the example scenario on the simulator. The user's adb, model and .env play no part.
func (s *system) demo(c *cli.Context) error {
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{sim.DemoPhone}})
	if err != nil {
		return err
	}
	defer lab.Close()
	// A folder of its own keeps the demo out of the user's cache and past results.
	dir := filepath.Join(s.runDir(), "demo")
	if err := rundir.IgnoreInGit(s.runDir()); err != nil {
		return err
	}
	demo := *s
	demo.getenv = func(name string) string {
		switch {
		case name == "MIDSCENE_RUN_DIR":
			return dir
		case name == "NO_COLOR", name == "CI", strings.HasSuffix(name, "TERM"):
			return s.getenv(name)
		}
		return ""
	}
	demo.simulate(lab.Env())

	path := filepath.Join(dir, "demo.yaml")
	if err := atomicfile.WriteBytes(path, scenarios.Demo); err != nil {
		return err
	}
	l, err := demo.loadScenarios(selection{}, &script.Batch{Files: []string{path}})
	if err != nil {
		return err
	}
	r, err := demo.prepare(c, l)
	if err != nil {
		return err
	}
	// No other process can reach this phone, so its lock need not outlive it.
	if r.host.LockDir, err = os.MkdirTemp("", "droidscene-demo"); err != nil {
		return err
	}
	defer os.RemoveAll(r.host.LockDir)
	if err := demo.execute(c.Context, r); err != nil {
		return err
	}
	printClean(r.outputs.Terminal, "\nThe phone and the model were simulated; the scenario is %s.\n"+
		"A second demo replays this one from the cache. For a real phone, start with \"droidscene doctor\".", path)
	return nil
}
