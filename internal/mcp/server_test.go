package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/screen"
)

// These tests are about when a phone is opened and closed. Package cli tests the tools against simulated ones.
type fakePhone struct {
	opened, closed atomic.Int32
	pictures       atomic.Int32
	do             func(context.Context, action.Args) (any, error)
	closeErr       error
	serial         string
}

func (c *fakePhone) open(_ context.Context, device string) (Phone, error) {
	c.opened.Add(1)
	c.serial = cmp.Or(device, "only")
	return c, nil
}

func (c *fakePhone) PrintViews(context.Context, io.Writer) error { return nil }

func (c *fakePhone) Serial() string { return c.serial }

func (c *fakePhone) Do(ctx context.Context, _ *action.Def, args action.Args) (any, error) {
	return c.do(ctx, args)
}
func (c *fakePhone) Screenshot(context.Context) (*screen.Frame, error) {
	c.pictures.Add(1)
	return nil, adb.ErrSecure
}

func (c *fakePhone) Close() error { c.closed.Add(1); return c.closeErr }

func connect(t *testing.T, ctx context.Context, phone *fakePhone, b Backend) (*mcp.ClientSession, <-chan error) {
	t.Parallel()
	b.Open = phone.open
	ours, theirs := mcp.NewInMemoryTransports()
	served := make(chan error, 1)
	go func() { served <- Serve(ctx, b, ours) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return session, served
}

func call(t *testing.T, session *mcp.ClientSession, tool, args string) (string, bool) {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	require.NoError(t, err)
	return result.Content[0].(*mcp.TextContent).Text, !result.IsError
}

func echo(_ context.Context, args action.Args) (any, error) { return args["value"], nil }

func TestEveryStepIsAToolWithItsParameters(t *testing.T) {
	session, _ := connect(t, t.Context(), &fakePhone{}, Backend{AllowHost: true})
	schemas := map[string]*jsonschema.Schema{}
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		encoded, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		schema := new(jsonschema.Schema)
		require.NoError(t, json.Unmarshal(encoded, schema))
		_, err = schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
		require.NoError(t, err, tool.Name)
		schemas[tool.Name] = schema
	}
	for _, def := range action.Builtin {
		if !notTools[def.Name] {
			require.Contains(t, schemas, def.Key())
		}
	}
	require.Equal(t, []string{"locate"}, schemas["aiTap"].Required)
	require.Contains(t, schemas["aiScroll"].Properties["direction"].Enum, "down")
	require.Equal(t, []string{"paths"}, schemas["run"].Required)
}

func TestHostStepsNeedTheFlag(t *testing.T) {
	phone := &fakePhone{do: echo}
	session, _ := connect(t, t.Context(), phone, Backend{})
	for _, tool := range []string{"http", "runHost"} {
		text, passed := call(t, session, tool, `{}`)
		require.False(t, passed)
		require.Contains(t, text, "--allow-host")
	}
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		require.NotContains(t, []string{"http", "runHost"}, tool.Name)
	}
	require.Zero(t, phone.opened.Load())
}

func TestMappingsMayComeAsJSONText(t *testing.T) {
	session, _ := connect(t, t.Context(), &fakePhone{do: func(_ context.Context, args action.Args) (any, error) { return args, nil }}, Backend{AllowHost: true})
	text, _ := call(t, session, "http", `{"headers": {"A": "b"}, "json": "{\"id\": 12345678901234567890}"}`)
	require.Equal(t, `{"headers":{"A":"b"},"json":{"id":12345678901234567890}}`, text)
	text, _ = call(t, session, "http", `{"headers": {}, "json": {}}`)
	require.Equal(t, `{"json":{}}`, text, "without its body, the request would be a GET")
	text, _ = call(t, session, "http", `{"json": "{id: 1}"}`)
	require.Equal(t, `"json" must be written as JSON`, text)
}

func TestAPhoneIsKeptUntilAnotherOrARunNeedsIt(t *testing.T) {
	phone := &fakePhone{do: echo}
	session, _ := connect(t, t.Context(), phone, Backend{Run: func(_ context.Context, w io.Writer, _ Run) error {
		_, err := fmt.Fprint(w, "open: ", phone.opened.Load()-phone.closed.Load())
		return err
	}})
	text, passed := call(t, session, "aiInput", `{"device": "a", "value": 12345678901234567890}`)
	require.Equal(t, "12345678901234567890", text)
	require.True(t, passed, "a step does not fail for lack of a picture")
	call(t, session, "aiInput", `{}`)
	require.EqualValues(t, 1, phone.opened.Load())
	call(t, session, "aiInput", `{"device": "b"}`)
	require.EqualValues(t, 2, phone.opened.Load())
	text, _ = call(t, session, "run", `{"paths": ["a.yaml"]}`)
	require.Equal(t, "open: 0", text)
}

func TestTheClientHearsOnceThatItsSettingsAreGone(t *testing.T) {
	session, _ := connect(t, t.Context(), &fakePhone{do: echo}, Backend{Run: func(context.Context, io.Writer, Run) error { return nil }})
	noted := func(tool, args string) bool {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		require.NoError(t, err)
		return result.Content[len(result.Content)-1].(*mcp.TextContent).Text == settingsUndone
	}
	for tool, args := range map[string]string{"run": `{"paths": ["a.yaml"]}`, "views": `{"device": "another"}`} {
		require.False(t, noted("setDevice", `{"darkMode": true}`))
		require.True(t, noted(tool, args), tool)
		require.False(t, noted(tool, args), tool)
	}
}

func TestAnIdlePhoneIsReleased(t *testing.T) {
	phone := &fakePhone{do: echo}
	session, _ := connect(t, t.Context(), phone, Backend{Idle: time.Nanosecond})
	call(t, session, "aiInput", `{}`)
	require.Eventually(t, func() bool { return phone.closed.Load() == 1 }, time.Minute, time.Millisecond)
}

func TestALostPhoneIsOpenedAfresh(t *testing.T) {
	phone := &fakePhone{do: func(context.Context, action.Args) (any, error) { return nil, adb.ErrUnreachable }}
	session, _ := connect(t, t.Context(), phone, Backend{})
	for range 2 {
		_, passed := call(t, session, "aiInput", `{}`)
		require.False(t, passed)
	}
	require.EqualValues(t, 2, phone.opened.Load())
}

func TestASignalEndsAStepAndRestoresThePhone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	phone := &fakePhone{do: func(ctx context.Context, _ action.Args) (any, error) {
		interrupt()
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	session, served := connect(t, ctx, phone, Backend{})
	_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "aiInput"}) // the answer may not get out
	require.ErrorIs(t, <-served, context.Canceled)
	require.EqualValues(t, 1, phone.closed.Load())
}

func TestALongAnswerKeepsItsEnds(t *testing.T) {
	text := answer("start"+strings.Repeat("é", maxAnswer), io.EOF).Content[0].(*mcp.TextContent).Text
	require.Less(t, len(text), maxAnswer+100)
	require.Regexp(t, `^starté+\n\[the middle is left out\]\né+\nEOF$`, text)
}
