package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/urfave/cli/v2"

	"droidscene/internal/mcp"
	"droidscene/internal/play"
)

func (s *system) mcp(c *cli.Context) error {
	setup, err := s.stepSetup(c)
	if err != nil {
		return err
	}
	setup.host.Stage.RunID = play.NewRunID()
	setup.host.Stage.SaveFile = play.SaveUnder(play.FilesDir(s.runDir(), setup.host.Stage.RunID))
	// Standard output belongs to the protocol, so each tool gets a system that prints into its answer.
	answering := func(w io.Writer) *system {
		tool := *s
		tool.person, tool.stdout, tool.stderr = nil, w, w
		tool.getenv = func(name string) string {
			if name == "GITHUB_ACTIONS" {
				return ""
			}
			return s.getenv(name)
		}
		return &tool
	}
	load := func(tool *system, paths, tasks []string) (*loaded, error) {
		chosen := selection{patterns: paths, tasks: tasks, options: c.StringSlice(optionFlag)}
		batch, err := tool.loadBatch(chosen)
		if err != nil {
			return nil, err
		}
		return tool.loadScenarios(chosen, batch)
	}
	err = mcp.Serve(c.Context, mcp.Backend{
		Version: version(), AllowHost: setup.host.Stage.AllowHost,
		Open: func(ctx context.Context, serial string) (mcp.Phone, error) { return setup.open(ctx, serial) },
		Devices: func(ctx context.Context, w io.Writer) error {
			return answering(w).printDevices(ctx, setup.host.Servers, false)
		},
		Check: func(_ context.Context, w io.Writer, paths []string) error {
			l, err := load(answering(w), paths, nil)
			if err == nil {
				answering(w).printChecked(l)
			}
			return err
		},
		Run: func(ctx context.Context, w io.Writer, in mcp.Run) error {
			tool := answering(w)
			l, err := load(tool, in.Paths, in.Tasks)
			if err != nil {
				return err
			}
			for _, sc := range l.all() {
				for name, place := range sc.HostSteps {
					if !setup.host.Stage.AllowHost {
						return fmt.Errorf("%s: %w", place, mcp.HostRefusal(name))
					}
				}
			}
			r, err := tool.prepare(c, l)
			if err != nil {
				return err
			}
			r.host.Stage.Gate = setup.host.Stage.Gate // the caps are the server's, not each call's
			r.host.Stage.Redactor = setup.host.Stage.Redactor
			if in.Device != "" {
				r.plan.Devices = []string{in.Device}
			}
			if in.NoCache {
				r.host.Stage.Store = nil
			}
			return tool.execute(ctx, r)
		},
	}, &sdk.StdioTransport{})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil // clients stop a server by either means
	}
	return failure(err)
}
