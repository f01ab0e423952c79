package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/event"
	"droidscene/internal/fleet"
	"droidscene/internal/play"
	"droidscene/internal/report"
	"droidscene/internal/report/text"
	"droidscene/internal/suite"
)

// A run is a plan with all that it needs, checked and ready.
type run struct {
	plan    suite.Plan
	host    suite.Host
	farm    fleet.Submission // used in place of host if it has a URL
	outputs report.Options
	paused  *loaded // with --pause-on-failure, how to read a file again
}

func (s *system) run(c *cli.Context) error {
	l, err := s.loadFlagged(c)
	if err != nil {
		return s.notStarted(c, l, err)
	}
	r, err := s.prepare(c, l)
	if err == nil {
		err = s.execute(c.Context, r)
	}
	if ended, ran := errors.AsType[exit](err); err == nil || ran && ended.status != suite.ExitUsage {
		return err
	}
	return s.notStarted(c, l, err)
}

// notStarted keeps an earlier run's files from being taken for the results of
// this one, which err has stopped. l holds the files that could be read, or is nil.
func (s *system) notStarted(c *cli.Context, l *loaded, err error) error {
	l = cmp.Or(l, &loaded{})
	var jobs []event.Job
	for _, scenario := range l.all() {
		jobs = append(jobs, scenario.Job)
	}
	outputs := report.Options{RunDir: s.runDir(), JUnit: c.String("junit"), Summary: cmp.Or(c.String("summary"), l.batch.Summary)}
	if stale := report.NotStarted(outputs, jobs, err); stale != nil {
		s.printErr("warning: an earlier run's results are still there: %v", stale)
	}
	return err
}

// prepare settles flags against the batch file, and checks the model settings. It touches no device.
func (s *system) prepare(c *cli.Context, l *loaded) (*run, error) {
	if err := s.checkRunFlags(c); err != nil {
		return nil, err
	}
	chosen, err := suite.Select(l.scenarios, suite.Selection{Tags: c.StringSlice("tag"), SkipTags: c.StringSlice("skip-tag"),
		Shard: c.String("shard"), LastFailed: c.Bool("last-failed"), RunDir: s.runDir()})
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		s.printErr("nothing to run: the flags select none of the %s", text.Count(len(l.scenarios), "scenario"))
	}
	l.scenarios = chosen
	goOn := flagOr(c, "continue-on-error", c.Bool, l.batch.ContinueOnError == nil || *l.batch.ContinueOnError)
	r := &run{outputs: s.outputs(c), plan: suite.Plan{
		Scenarios: chosen, Setup: l.setup,
		Devices: c.StringSlice("device"), EachDevice: c.Bool("each-device"),
		Retry:      flagOr(c, "retry", c.Int, l.batch.Retry),
		Repeat:     c.Int("repeat"),
		FailFast:   flagOr(c, "fail-fast", c.Bool, !goOn),
		Concurrent: flagOr(c, "concurrent", c.Int, l.batch.Concurrent),
		RunDir:     s.runDir(), Grace: s.grace,
		Started: event.RunStarted{Version: version(), Simulated: s.simulated && !c.IsSet("nats"), Shard: c.String("shard"),
			ShortenSleeps: c.Bool("shorten-sleeps"), FailOnFlaky: c.Bool("fail-on-flaky")},
	}}
	r.outputs.RunDir, r.outputs.JUnit = s.runDir(), c.String("junit")
	r.outputs.Summary = cmp.Or(c.String("summary"), l.batch.Summary)
	if c.IsSet("config") {
		r.outputs.Summary = cmp.Or(r.outputs.Summary, fmt.Sprintf("%s-%d.json", text.Stem(c.String("config")), time.Now().UnixMilli()))
	}

	if c.Bool("pause-on-failure") {
		r.paused, r.plan.Retry = l, 0 // the person decides what is tried again
	}

	link, err := linkOf(c)
	if err != nil {
		return nil, err
	}
	if link.URL != "" {
		return r, r.useFarm(c, link, l)
	}
	return r, s.useHost(c, r, l)
}

const mostRepeats = 1000

func (s *system) checkRunFlags(c *cli.Context) error {
	for _, pair := range [][2]string{{"fail-fast", "continue-on-error"}, {"replay-only", "no-cache"}} {
		if c.Bool(pair[0]) && c.Bool(pair[1]) {
			return fmt.Errorf("--%s and --%s say opposite things; keep one", pair[0], pair[1])
		}
	}
	if n := flagOr(c, "repeat", c.Int, 1); n < 1 || n > mostRepeats {
		return fmt.Errorf("--repeat must be from 1 to %d", mostRepeats)
	}
	switch {
	case !c.Bool("pause-on-failure"):
	case c.IsSet("nats"):
		return errors.New("--pause-on-failure works only with this computer's devices, not with --nats")
	case s.person == nil:
		return errors.New("--pause-on-failure needs a terminal, where someone can answer")
	}
	return nil
}

func (r *run) useFarm(c *cli.Context, link fleet.Link, l *loaded) error {
	for _, name := range []string{"adb", "model-concurrency", "allow-host"} {
		if c.IsSet(name) {
			return fmt.Errorf("--%s has no effect with --nats; give it to each worker", name)
		}
	}
	r.farm = fleet.Submission{Link: link, Overrides: l.options.Overrides, Tasks: l.options.Tasks,
		Settings: fleet.Settings{NoCache: c.Bool("no-cache"), NoAnimations: c.Bool("no-animations"), Frames: true,
			ShortenSleeps: c.Bool("shorten-sleeps"), ReplayOnly: replayOnly(c), Seed: seedOf(c),
			StepTimeout: c.Duration("step-timeout"), Timeout: c.Duration("timeout")},
		MaxCalls: c.Int("max-calls"), MaxTokens: c.Int("max-tokens")}
	return nil
}

func (s *system) useHost(c *cli.Context, r *run, l *loaded) (err error) {
	if r.host, err = s.host(c); err != nil {
		return err
	}
	r.host.Stage.Frames = true
	if !c.Bool("no-cache") {
		r.host.Stage.Store = s.cache()
	}
	for _, scenario := range l.all() {
		if err := play.Permit(scenario, r.host.Stage); err != nil {
			return err
		}
		if r.host.Stage.ReplayOnly {
			continue
		}
		if _, err := play.Models(scenario, s.getenv, r.host.Stage.Gate); err != nil {
			return err
		}
	}
	return nil
}

// outputs are those that write no files. With --json, standard output is for machines alone.
func (s *system) outputs(c *cli.Context) report.Options {
	if c.Bool("json") {
		return report.Options{Terminal: s.stderr, JSON: s.stdout, Getenv: s.getenv}
	}
	return report.Options{Terminal: s.stdout, Getenv: s.getenv}
}

// execute runs the plan and writes its results, also when ctx ends.
func (s *system) execute(ctx context.Context, r *run) error {
	reporter, err := report.Open(r.outputs)
	if err != nil {
		return err
	}
	r.plan.Events = reporter.Sink()
	var summary event.Summary
	if r.farm.Link.URL != "" {
		summary, err = fleet.Run(ctx, r.plan, r.farm)
	} else {
		r.host.Stage.Confirm = s.person.confirm(reporter)
		if r.paused != nil {
			r.host.Stage.Pause = s.person.pause(reporter, r.paused.reload)
		}
		summary, err = suite.Run(ctx, r.plan, r.host)
	}
	status := suite.ExitStatus(summary, err)
	if r.plan.Started.FailOnFlaky && summary.Flaky > 0 && (status == suite.ExitPassed || status == suite.ExitUnreachable) {
		status = suite.ExitFailed
	}
	if errors.Is(err, context.Canceled) {
		err = nil // the results say so
	}
	if _, lost := reporter.Close(); lost != nil {
		status, err = cmp.Or(status, suite.ExitFailed), errors.Join(err, lost)
	}
	if status == suite.ExitPassed {
		return nil
	}
	return exit{status, err}
}
