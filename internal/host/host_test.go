//go:build unix

package host

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/internal/secret"
)

func run(t *testing.T, timeout string, argv ...string) (any, error) {
	secrets := secret.NewValues(secret.NewRedactor())
	secrets.Add("TOKEN", "a b; $HOME '")
	call, err := action.New(action.RunHost, action.Args{"command": argv, "timeout": timeout})
	require.NoError(t, err)
	return Run(t.Context(), call, secrets)
}

func TestArgumentsArriveAsTheyAre(t *testing.T) {
	out, err := run(t, "1m", "printf", "<%s>", "${TOKEN}", "", "*")
	require.NoError(t, err)
	assert.Equal(t, "<a b; $HOME '><><*>", out)

	out, err = run(t, "1m", "echo", `{"id": 7}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"id": json.Number("7")}, out)
}

func TestFailures(t *testing.T) {
	_, err := run(t, "1m", "sh", "-c", "echo no seed >&2; exit 3")
	var exit *ExitError
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, []string{"the program ended with exit status 3", "no seed\n"}, []string{exit.Error(), exit.Stderr})

	_, err = run(t, "1m", "./no-such-program")
	assert.ErrorContains(t, err, "cannot be started")
	_, err = run(t, "50ms", "sh", "-c", "sleep 60; echo late")
	assert.ErrorContains(t, err, "did not end within 50ms")
	_, err = run(t, "1m", "head", "-c", "9000000", "/dev/zero")
	assert.ErrorContains(t, err, "more than 8 MiB")
}
