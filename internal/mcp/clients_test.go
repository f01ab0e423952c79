package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/loop"
)

func TestSchemasSuitEveryProvider(t *testing.T) {
	session, _ := connect(t, t.Context(), &fakePhone{}, Backend{AllowHost: true})
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		assert.Regexp(t, `^[a-zA-Z]\w{0,39}$`, tool.Name)
		encoded, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		assert.Contains(t, string(encoded), `"properties":{`, tool.Name)
		assert.NotRegexp(t, `"type":\[|"(anyOf|oneOf|allOf|\$ref)"`, string(encoded), tool.Name)
		assert.Equal(t, 1, strings.Count(string(encoded), `"type":"object"`), tool.Name)
	}
}

// rawClient writes the messages itself, since the SDK's client waits for each answer and hides stray ones.
func rawClient(t *testing.T, phone *fakePhone) (client mcp.Connection, send func(format string, args ...any)) {
	ours, theirs := mcp.NewInMemoryTransports()
	go func() { _ = Serve(t.Context(), Backend{Open: phone.open}, ours) }()
	client, err := theirs.Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	send = func(format string, args ...any) {
		message, err := jsonrpc.DecodeMessage(fmt.Appendf(nil, `{"jsonrpc":"2.0",`+format+`}`, args...))
		assert.NoError(t, err)
		assert.NoError(t, client.Write(t.Context(), message))
	}
	send(`"id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, err = client.Read(t.Context())
	require.NoError(t, err)
	send(`"method":"notifications/initialized"`)
	return client, send
}

func TestACancelledCallGetsNoAnswerAndTakesNoPicture(t *testing.T) {
	t.Parallel()
	started := make(chan struct{})
	phone := &fakePhone{do: func(ctx context.Context, args action.Args) (any, error) {
		if args["value"] == "slow" {
			close(started)
			<-ctx.Done()
		}
		return nil, ctx.Err()
	}}
	client, send := rawClient(t, phone)
	send(`"id":1,"method":"tools/call","params":{"name":"aiInput","arguments":{"value":"slow"}}`)
	send(`"id":"queued","method":"tools/call","params":{"name":"aiInput","arguments":{"value":"x","screenshot":false}}`)
	<-started
	send(`"method":"notifications/cancelled","params":{"requestId":"queued"}`)
	send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	send(`"id":3,"method":"tools/call","params":{"name":"aiInput","arguments":{"value":"x","screenshot":false}}`)
	message, err := client.Read(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 3, message.(*jsonrpc.Response).ID.Raw())
	assert.Zero(t, phone.pictures.Load())
}

func TestEmptyArgumentsCountAsAbsent(t *testing.T) {
	var got any
	session, _ := connect(t, t.Context(), &fakePhone{do: func(_ context.Context, args action.Args) (any, error) {
		got = args
		return nil, nil
	}}, Backend{Run: func(_ context.Context, _ io.Writer, in Run) error {
		got = in
		return nil
	}})
	for _, c := range []struct {
		tool, args string
		want       any
	}{
		{"tapOn", `{"text": "OK", "id": "", "index": null, "below": { }, "device": "", "screenshot": null}`, action.Args{"text": "OK"}},
		{"aiInput", `{"locate": "", "value": "", "mode": ""}`, action.Args{"value": ""}},
		{"aiInput", `{"value": null, "mode": "clear"}`, action.Args{"mode": "clear"}},
		{"run", `{"paths": ["a.yaml"], "device": null, "tasks": [], "noCache": null}`, Run{Paths: []string{"a.yaml"}}},
	} {
		text, passed := call(t, session, c.tool, c.args)
		require.True(t, passed, text)
		assert.Equal(t, c.want, got)
	}
	text, _ := call(t, session, "screenshot", `{"device": null}`)
	assert.Equal(t, adb.ErrSecure.Error(), text, "it reached the phone")
}

func TestCallsSentTogetherRunInTheirOrder(t *testing.T) {
	t.Parallel()
	var typed, want []any
	client, send := rawClient(t, &fakePhone{do: func(_ context.Context, args action.Args) (any, error) {
		typed = append(typed, args["value"])
		return nil, nil
	}})
	const calls = 100
	send(`"id":"slip","method":"tools/call","params":{"name":7}`) // no handler sees it, and it must not hold up the rest
	for i := range calls {
		want = append(want, fmt.Sprint(i))
		// Long arguments take longer to reach a handler.
		send(`"id":%d,"method":"tools/call","params":{"name":"aiInput","arguments":{"value":"%[1]d","context":"%*s"}}`, i, (i+1)%2*10_000, "")
	}
	for range calls + 1 {
		_, err := client.Read(t.Context())
		require.NoError(t, err)
	}
	require.Equal(t, want, typed)
}

func TestACancelledCallMakesWayForTheNext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session, _ := connect(t, t.Context(), &fakePhone{do: func(ctx context.Context, args action.Args) (any, error) {
		if args["value"] == nil {
			cancel()
			<-ctx.Done()
		}
		return args["value"], ctx.Err()
	}}, Backend{})
	_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "aiInput"})
	require.ErrorIs(t, err, context.Canceled)
	text, _ := call(t, session, "aiInput", `{"value": "next"}`)
	require.Equal(t, "next", text)
}

func TestALongCallReportsProgress(t *testing.T) {
	t.Parallel()
	heard := make(chan *mcp.ProgressNotificationParams, 1)
	var progress *mcp.ProgressNotificationParams
	phone := &fakePhone{do: func(context.Context, action.Args) (any, error) { progress = <-heard; return nil, nil }}
	ours, theirs := mcp.NewInMemoryTransports()
	go func() { _ = Serve(t.Context(), Backend{Open: phone.open, ProgressEvery: time.Millisecond}, ours) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			select {
			case heard <- r.Params:
			default:
			}
		}}).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	defer session.Close()
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "aiInput", Meta: mcp.Meta{"progressToken": "mine"}})
	require.NoError(t, err)
	require.Equal(t, "mine", progress.ProgressToken)
	require.Positive(t, progress.Progress)
}

// Opening it afresh would undo what setDevice has set.
func TestNamingThePhoneInUseKeepsItOpen(t *testing.T) {
	phone := &fakePhone{do: echo}
	session, _ := connect(t, t.Context(), phone, Backend{})
	call(t, session, "aiInput", `{}`)
	call(t, session, "aiInput", `{"device": "only"}`)
	require.EqualValues(t, 1, phone.opened.Load())
}

func TestNoAnswerIsBlank(t *testing.T) {
	session, _ := connect(t, t.Context(), &fakePhone{do: echo}, Backend{})
	text, _ := call(t, session, "runAdbShell", `{"value": "\n"}`)
	require.Equal(t, `"\n"`, text)
}

func TestACrashComesWithItsStack(t *testing.T) {
	crash := &loop.CrashError{Crash: adb.Crash{Package: "com.example", Log: "at Notes.save(Notes.kt:7)"}}
	session, _ := connect(t, t.Context(), &fakePhone{do: func(context.Context, action.Args) (any, error) { return nil, crash }}, Backend{})
	text, passed := call(t, session, "aiInput", `{}`)
	require.False(t, passed)
	require.Equal(t, "com.example crashed\nat Notes.save(Notes.kt:7)", text)
}

func TestAFailureToRestoreIsNotTakenForAPlainStop(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	phone := &fakePhone{do: echo, closeErr: errors.New("animations are still off")}
	session, served := connect(t, ctx, phone, Backend{})
	call(t, session, "aiInput", `{}`)
	interrupt()
	require.Equal(t, phone.closeErr, <-served)
}
