package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	session, _ := connect(t, t.Context(), &counter{}, Backend{})
	count := 0
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		count++
		assert.Regexp(t, `^[a-zA-Z]\w{0,39}$`, tool.Name)
		encoded, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		assert.Contains(t, string(encoded), `"properties":{`, tool.Name)
		assert.NotRegexp(t, `"type":\[|"(anyOf|oneOf|allOf|\$ref)"`, string(encoded), tool.Name)
	}
	assert.LessOrEqual(t, count, 40, "some releases of Cursor drop the rest")
}

// The SDK's client waits for each answer, so this one writes the messages itself.
func TestCallsSentTogetherRunInTheirOrder(t *testing.T) {
	t.Parallel()
	var typed, want []any
	phone := &counter{do: func(_ context.Context, args action.Args) (any, error) {
		typed = append(typed, args["value"])
		return nil, nil
	}}
	ours, theirs := mcp.NewInMemoryTransports()
	go func() { _ = Serve(t.Context(), Backend{Open: phone.open}, ours) }()
	client, err := theirs.Connect(t.Context())
	require.NoError(t, err)
	defer client.Close()
	send := func(format string, args ...any) {
		message, err := jsonrpc.DecodeMessage(fmt.Appendf(nil, `{"jsonrpc":"2.0",`+format+`}`, args...))
		assert.NoError(t, err)
		assert.NoError(t, client.Write(t.Context(), message))
	}
	send(`"id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, err = client.Read(t.Context())
	require.NoError(t, err)
	send(`"method":"notifications/initialized"`)

	const calls = 100
	send(`"id":"slip","method":"tools/call","params":{"name":7}`) // no handler sees it, and it must not hold up the rest
	for i := range calls {
		want = append(want, fmt.Sprint(i))
		// Long arguments take longer to reach a handler.
		send(`"id":%d,"method":"tools/call","params":{"name":"aiInput","arguments":{"value":"%[1]d","context":"%*s"}}`, i, (i+1)%2*10_000, "")
	}
	for range calls + 1 {
		_, err = client.Read(t.Context())
		require.NoError(t, err)
	}
	require.Equal(t, want, typed)
}

func TestACancelledCallMakesWayForTheNext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session, _ := connect(t, t.Context(), &counter{do: func(ctx context.Context, args action.Args) (any, error) {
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
	phone := &counter{do: func(context.Context, action.Args) (any, error) { progress = <-heard; return nil, nil }}
	ours, theirs := mcp.NewInMemoryTransports()
	go func() { _ = Serve(t.Context(), Backend{Open: phone.open, Pulse: time.Millisecond}, ours) }()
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

// Opening it afresh would forget which fields hold secrets.
func TestNamingThePhoneInUseKeepsItOpen(t *testing.T) {
	phone := &counter{do: echo}
	session, _ := connect(t, t.Context(), phone, Backend{})
	call(t, session, "aiInput", `{}`)
	call(t, session, "aiInput", `{"device": "only"}`)
	require.EqualValues(t, 1, phone.opened.Load())
}

func TestNoAnswerIsBlank(t *testing.T) {
	session, _ := connect(t, t.Context(), &counter{do: echo}, Backend{})
	text, _ := call(t, session, "runAdbShell", `{"value": "\n"}`)
	require.Equal(t, `"\n"`, text)
}

func TestACrashComesWithItsStack(t *testing.T) {
	crash := &loop.CrashError{Crash: adb.Crash{Package: "com.example", Log: "at Notes.save(Notes.kt:7)"}}
	session, _ := connect(t, t.Context(), &counter{do: func(context.Context, action.Args) (any, error) { return nil, crash }}, Backend{})
	text, passed := call(t, session, "aiInput", `{}`)
	require.False(t, passed)
	require.Equal(t, "com.example crashed\nat Notes.save(Notes.kt:7)", text)
}

func TestAFailureToRestoreIsNotTakenForAPlainStop(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	phone := &counter{do: echo, closeErr: errors.New("animations are still off")}
	session, served := connect(t, ctx, phone, Backend{})
	call(t, session, "aiInput", `{}`)
	interrupt()
	require.Equal(t, phone.closeErr, <-served)
}
