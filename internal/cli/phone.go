package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/play"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	"droidscene/loop"
	"droidscene/screen"
)

// A stepSetup holds the settings for steps that come without a file: from a command, or over MCP.
type stepSetup struct {
	host    suite.Host
	options script.Options
	serial  string // the one chosen by flags or the environment, if any
	notice  func(string)
}

func (s *system) stepSetup(c *cli.Context) (*stepSetup, error) {
	if err := s.loadDotenv(c, false, false); err != nil {
		return nil, err
	}
	serials, all := suite.ParseDevices(c.StringSlice("device"))
	if all || len(serials) > 1 {
		return nil, fmt.Errorf("%s works on one device; give --device one serial", c.Command.Name)
	}
	options, err := scriptOptions(nil, c.StringSlice(optionFlag))
	if err != nil {
		return nil, err
	}
	host, err := s.host(c)
	return &stepSetup{host: host, options: options, serial: cmp.Or(serials...), notice: func(line string) { s.printErr("%s", line) }}, err
}

// bind checks a step's arguments after replacing their variables. Secrets keep their names, and are returned.
func (setup *stepSetup) bind(def *action.Def, args action.Args) (action.Call, map[string]string, error) {
	secrets := map[string]string{}
	call, err := script.BindArgs(def, args, setup.options, secrets)
	return call, secrets, err
}

// A phone is a locked device with its agent.
type phone struct {
	*stepSetup
	session *play.Session
	unlock  func()
}

// open chooses a device, waits for its lock and readies it. An empty serial leaves the choice to the flags.
func (setup *stepSetup) open(ctx context.Context, serial string) (*phone, error) {
	blank, err := script.Blank(setup.options)
	if err != nil {
		return nil, err
	}
	servers := setup.host.Servers
	if blank.ADB != (script.ADB{}) {
		servers = []*adb.Server{suite.ServerFor(blank, servers[0])}
	}
	serial = cmp.Or(serial, setup.serial, blank.DeviceID, servers[0].Serial)
	all, err := listDevices(ctx, servers, serial)
	if err != nil {
		return nil, exit{suite.ExitUnreachable, err}
	}
	device, err := choose(ctx, all, serial)
	if err != nil {
		return nil, err
	}
	unlock, err := suite.Lock(ctx, device.server, device.Serial, setup.notice)
	if err != nil {
		return nil, exit{suite.ExitUnreachable, err}
	}
	stage := setup.host.Stage
	stage.Server, stage.Serial = device.server, device.Serial
	session, err := play.Open(ctx, blank, stage)
	if err != nil {
		unlock()
		return nil, failure(err)
	}
	return &phone{setup, session, unlock}, nil
}

// withDevice opens the chosen device for work that needs no model.
func (s *system) withDevice(c *cli.Context, work func(*phone) error) error {
	setup, err := s.stepSetup(c)
	if err != nil {
		return err
	}
	setup.host.Stage.Getenv = func(string) string { return "" } // so the model's settings may be wrong
	p, err := setup.open(c.Context, "")
	if err != nil {
		return err
	}
	err = work(p)
	if closeErr := p.Close(); closeErr != nil {
		s.printErr("warning: %v", closeErr)
	}
	return failure(err)
}

// Do implements mcp.Phone.
func (p *phone) Do(ctx context.Context, def *action.Def, args action.Args) (any, error) {
	call, secrets, err := p.bind(def, args)
	if err != nil {
		return nil, err
	}
	if call.NeedsModel() && p.session.NoModel != nil {
		return nil, p.session.NoModel
	}
	for name, value := range secrets {
		p.session.Agent.AddSecret(name, value)
	}
	// The agent knows only the secrets given to it, and an MCP server outlives its agents.
	value, err := p.session.Agent.Do(ctx, loop.Step{Call: call, Timeout: p.host.Stage.StepTimeout})
	return p.host.Stage.Redactor.Value(value), p.host.Stage.Redactor.Error(err)
}

// Screenshot implements mcp.Phone.
func (p *phone) Screenshot(ctx context.Context) (*screen.Frame, error) {
	return p.session.Agent.Screenshot(ctx)
}

// Serial implements mcp.Phone.
func (p *phone) Serial() string { return p.session.Device.Serial() }

// Close restores the device, whether or not the work was interrupted.
func (p *phone) Close() error {
	defer p.unlock()
	return p.session.Close(context.Background())
}

// failure gives an error of a device or a step the exit status that it would have in a run.
func failure(err error) error {
	if _, chosen := errors.AsType[exit](err); err == nil || chosen {
		return err
	}
	return exit{statusOf(err), err}
}

func statusOf(err error) int {
	var summary event.Summary
	summary.Count(event.Result{Status: loop.Describe(err).Cause.Status()})
	return suite.ExitStatus(summary, nil)
}
