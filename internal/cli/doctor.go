package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/eval"
	"droidscene/internal/report/text"
	"droidscene/internal/suite"
)

// A checkup prints findings, and keeps the exit status that each problem calls for.
type checkup struct {
	*system
	deviceTest bool
	reports    int // how many device tests have been written up
	problems   []int
}

func (k *checkup) ok(format string, args ...any)   { k.printOut("  ok    "+format, args...) }
func (k *checkup) note(format string, args ...any) { k.printOut("  note  "+format, args...) }

func (k *checkup) problem(status int, err error) {
	k.problems = append(k.problems, status)
	k.printOut("  FAIL  %v", err)
}

func (s *system) doctor(c *cli.Context) error {
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	k := &checkup{system: s, deviceTest: c.Bool("device-test")}
	s.printOut("droidscene %s", versionLine())
	checks := []func(*cli.Context){k.scrcpy, k.adb}
	if !k.deviceTest && !c.Bool("no-model") {
		checks = append(checks, k.model)
	}
	for _, check := range checks {
		if check(c); c.Err() != nil {
			return c.Err()
		}
	}
	if len(k.problems) > 0 {
		s.printOut("\n%s to mend.", text.Count(len(k.problems), "problem"))
		return exit{status: slices.Min(k.problems)}
	}
	s.printOut("\nReady.")
	return nil
}

func (k *checkup) scrcpy(c *cli.Context) {
	k.printOut("\nscrcpy-server")
	// --fix prefers the pinned release to that of an installed scrcpy, which may be older.
	if path := adb.FindScrcpy(k.getenv); path != "" && (!c.Bool("fix") || k.getenv("SCRCPY_SERVER_PATH") != "") {
		k.ok("%s", path)
	} else if !c.Bool("fix") {
		k.note(`not found; pinching and text beyond ASCII need it, and "droidscene doctor --fix" downloads it`)
	} else if path, err := adb.FetchScrcpy(c.Context, adb.PinnedScrcpy, k.getenv); err != nil {
		k.problem(suite.ExitFailed, err)
	} else {
		k.ok("%s is downloaded, and its SHA-256 is right", path)
	}
}

func (k *checkup) adb(c *cli.Context) {
	k.printOut("\nadb")
	servers, err := k.servers(c)
	if err != nil {
		k.problem(suite.ExitUsage, err)
		return
	}
	servers = slices.DeleteFunc(servers, func(server *adb.Server) bool {
		protocol, err := server.Version(c.Context)
		if err != nil {
			k.problem(suite.ExitUnreachable, err)
			return true
		}
		k.ok("the server at %s answers (version %d)", server.Addr, protocol)
		return false
	})
	if len(servers) == 0 {
		return
	}
	serials, _ := suite.ParseDevices(c.StringSlice("device"))
	all, err := listDevices(c.Context, servers, serials...)
	if err != nil {
		k.problem(suite.ExitUnreachable, err)
	}
	if len(all) == 0 && len(serials) == 0 {
		serials = []string{""}
	}
	for _, serial := range serials {
		if !slices.ContainsFunc(all, func(d attached) bool { return d.Serial == serial }) {
			_, err := choose(c.Context, all, serial)
			k.problem(suite.ExitUnreachable, err)
		}
	}
	for _, d := range all {
		if len(serials) == 0 || slices.Contains(serials, d.Serial) {
			d.describe(c.Context)
			k.printOut("\ndevice %s", text.Device(event.Device{Serial: d.Serial, Model: d.Model, Release: d.Release, API: d.API}))
			if err := k.device(c.Context, d); err != nil {
				k.problem(suite.ExitUnreachable, err)
			}
		}
	}
}

func (k *checkup) device(ctx context.Context, d attached) (err error) {
	if d.Trouble != "" {
		return errors.New(d.Trouble)
	}
	// The notice comes only if there is a wait, and a checkup does not wait.
	brief, giveUp := context.WithCancel(ctx)
	defer giveUp()
	unlock, err := suite.Lock(brief, d.server, d.Serial, func(string) { giveUp() })
	if errors.Is(err, context.Canceled) {
		k.note("another droidscene is using it, so it was left alone")
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	if k.deviceTest {
		return k.testDevice(ctx, d)
	}
	device, err := d.server.Open(ctx, d.Serial, adb.Options{Notice: func(what string) { k.note("%s", what) }})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close(context.WithoutCancel(ctx))) }()

	started := time.Now()
	switch frame, err := device.Capture(ctx); {
	case errors.Is(err, adb.ErrBlack):
		k.note("%v", err)
	case err != nil:
		return err
	case frame.Black():
		k.note("%v", adb.Unseen(frame))
	default:
		k.ok("captured %dx%d at %d dpi in %s", frame.Size.X, frame.Size.Y, frame.Density, text.Duration(event.Millis(time.Since(started))))
	}

	const keycodeUnknown = 0 // needs the same permission as a tap, and does nothing
	if err := device.Press(ctx, []int{keycodeUnknown}, 1); err != nil {
		return err
	}
	k.ok("it takes input")

	method, err := device.UnicodeMethod(ctx)
	if err != nil {
		return fmt.Errorf("typing: %w", err)
	}
	if method == "" {
		k.note(`it can type only plain ASCII; run "droidscene doctor --fix" for any text`)
	} else {
		k.ok("it can type any text, through %s", method)
	}
	return nil
}

func (k *checkup) model(c *cli.Context) {
	k.printOut("\nmodel")
	models, err := adapters.FromEnv(k.getenv, nil)
	if err != nil {
		k.problem(suite.ExitUsage, err)
	} else if err := eval.Calibrate(c.Context, k.stdout, models); errors.Is(err, adapters.ErrUnavailable) {
		k.problem(suite.ExitUnreachable, err)
	} else if err != nil {
		k.problem(suite.ExitFailed, err)
	}
}
