package cli

import (
	"bytes"
	"image/jpeg"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

// The SDK's client drives the real process, and would stop at a line on standard output that is not the protocol's.
func TestMCPSession(t *testing.T) {
	w := newWorkspace(t, sim.PhoneOptions{}, sim.PhoneOptions{Screen: sim.SignIn})
	const password = `it's "$ecret" 4711`
	server := w.command("mcp", "--no-animations")
	server.Env = append(server.Env, "PASSWORD="+password, "GITHUB_ACTIONS=true")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	type args = map[string]any
	var picture []byte
	call := func(passes bool, tool string, arguments args) (text string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		picture = nil
		for _, content := range result.Content {
			switch content := content.(type) {
			case *sdk.TextContent:
				text += content.Text + "\n"
			case *sdk.ImageContent:
				picture = content.Data
			}
		}
		require.Equal(t, passes, !result.IsError, text)
		require.NotContains(t, text, "4711")
		return text
	}

	require.Regexp(t, `sim-2 +device +Sim Phone`, call(true, "devices", nil))
	require.Contains(t, call(false, "screenshot", nil), "sim-2")
	call(true, "screenshot", args{"device": "sim-2"})
	size, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	require.NoError(t, err)
	require.Equal(t, [2]int{360, 800}, [2]int{size.Width, size.Height})

	call(true, "aiInput", args{"locate": "the Email field", "value": "ada@example.com", "screenshot": false})
	require.Nil(t, picture)
	call(true, "aiInput", args{"locate": "the Password field", "value": "${PASSWORD}"})
	call(true, "aiTap", args{"locate": "the Sign in button"})
	require.NotNil(t, picture)
	require.Equal(t, []sim.Login{{Email: "ada@example.com", Password: password}}, w.Phones[1].Facts().SignIns)
	require.Equal(t, "Hello, ada\n", call(true, "aiString", args{"prompt": "the greeting"}))
	require.Contains(t, call(true, "runAdbShell", args{"command": `echo "<${PASSWORD}>"`}), "<${PASSWORD}>")
	call(false, "aiAssert", args{"prompt": `the screen shows "Goodbye"`})
	require.NotNil(t, picture)
	require.Contains(t, call(false, "aiTap", args{"locat": "x"}), `did you mean "locate"?`)

	w.write("bad.yaml", "android:\ntasks:\n  - name: a\n    flow:\n      - aiTpa: x\n")
	require.Contains(t, call(false, "check", args{"paths": []string{"bad.yaml"}}), `bad.yaml:5:9: unknown step "aiTpa"`)
	w.write("good.yaml", "android:\ntasks:\n  - name: a\n    flow:\n      - aiTap: the Profile button\n")
	require.Contains(t, call(true, "run", args{"paths": []string{"good.yaml"}}), ".html")
	require.Equal(t, sim.Profile, w.Phones[1].Facts().Screen)

	call(true, "AndroidBackButton", nil)
	require.NotEmpty(t, w.Phones[1].Facts().Settings)
	require.NoError(t, session.Close())
	require.Empty(t, w.Phones[1].Facts().Settings)
	require.Zero(t, w.Phones[0].Facts().Captures)
}
