package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"

	"github.com/urfave/cli/v2"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/internal/fleet"
	"droidscene/internal/play"
	"droidscene/internal/secret"
	"droidscene/internal/suite"
	"droidscene/replay"
)

// These functions serve every command: a flag that a command lacks reads as its zero value.

const defaultModelConcurrency = 16

// host describes this computer's adb servers, and how scenarios are played on it.
func (s *system) host(c *cli.Context) (suite.Host, error) {
	servers, err := s.servers(c)
	return suite.Host{Servers: servers, Stage: play.Stage{
		Getenv: s.getenv, Gate: gateOf(c), Redactor: secret.NewRedactor(),
		Device:      adb.Options{NoAnimations: c.Bool("no-animations")},
		StepTimeout: c.Duration("step-timeout"), Timeout: c.Duration("timeout"),
		ShortenSleeps: c.Bool("shorten-sleeps"), ReplayOnly: replayOnly(c), AllowHost: c.Bool("allow-host"), Seed: seedOf(c),
		Patience: s.patience,
	}}, err
}

func (s *system) servers(c *cli.Context) ([]*adb.Server, error) {
	usual, err := adb.ServerFromEnv(s.getenv)
	if s.simulated && err == nil {
		if c.IsSet("adb") {
			return nil, errors.New("--adb would lead out of the simulator; leave that first")
		}
		usual = adb.NewServer(usual.Addr) // without this computer's adb or scrcpy
	}
	if err != nil || !c.IsSet("adb") {
		return []*adb.Server{usual}, err
	}
	var servers []*adb.Server
	seen := map[string]bool{}
	for _, address := range c.StringSlice("adb") {
		_, port, _ := net.SplitHostPort(address)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return nil, fmt.Errorf("--adb must be HOST:PORT, such as localhost:5037, not %q", address)
		}
		server := usual.At(address)
		if !seen[server.Addr] {
			servers = append(servers, server)
		}
		seen[server.Addr] = true
	}
	return servers, nil
}

func gateOf(c *cli.Context) *adapters.Gate {
	return adapters.NewGate(adapters.Limits{
		Concurrent: flagOr(c, "model-concurrency", c.Int, defaultModelConcurrency),
		MaxCalls:   c.Int("max-calls"), MaxTokens: c.Int("max-tokens"),
	})
}

// replayOnly reports whether the flags allow no model call.
func replayOnly(c *cli.Context) bool {
	isZero := func(name string) bool { return c.IsSet(name) && c.Int(name) == 0 }
	return c.Bool("replay-only") || isZero("max-calls") || isZero("max-tokens")
}

// callsModel marks a command that has no cache to replay from.
func callsModel(run cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if replayOnly(c) {
			return fmt.Errorf("%s needs the model, and a limit of 0 allows no call; leave the flag out for no limit", c.Command.Name)
		}
		return run(c)
	}
}

func seedOf(c *cli.Context) uint64 { return c.Uint64("seed") }

// runDir holds report/, output/, cache/ and log/.
func (s *system) runDir() string { return cmp.Or(s.getenv("MIDSCENE_RUN_DIR"), "droidscene_run") }

func (s *system) cache() replay.Store { return replay.Dir(filepath.Join(s.runDir(), "cache")) }

func linkOf(c *cli.Context) (fleet.Link, error) {
	link := fleet.Link{URL: c.String("nats"), Creds: c.String("nats-creds"), NKey: c.String("nats-nkey"),
		CA: c.String("nats-ca"), Cert: c.String("nats-cert"), Key: c.String("nats-key")}
	if link.URL == "" && (link != fleet.Link{} || c.Command.Name == "worker") {
		return link, errors.New("--nats is missing: the farm's address, such as nats://localhost:4222")
	}
	return link, nil
}
