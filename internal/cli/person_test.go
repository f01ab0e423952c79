package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// typist answers each question as soon as it is on the screen.
type typist struct {
	strings.Builder
	keys    io.Writer
	answers []string
}

func (t *typist) Write(p []byte) (int, error) {
	if strings.Contains(string(p), "[y/N]") && len(t.answers) > 0 {
		_, _ = io.WriteString(t.keys, t.answers[0])
		t.answers = t.answers[1:]
	}
	return t.Builder.Write(p)
}

func TestOnlyAYesApproves(t *testing.T) {
	keyboard, keys := io.Pipe()
	screen := &typist{keys: keys, answers: []string{" Yes\r\n", "\n", "yesterday\n"}}
	p := newPerson(keyboard, screen)
	require.NoError(t, p.ask(t.Context(), "pay \x1b[2J now"))
	require.NotContains(t, screen.String(), "\x1b")
	require.EqualError(t, p.ask(t.Context(), "pay"), "you declined: pay")
	require.Error(t, p.ask(t.Context(), "pay"))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, p.ask(cancelled, "pay"), context.Canceled)

	// A yes that comes after its question has gone does not approve the next one.
	_, _ = io.WriteString(keys, "y\n")
	_, _ = io.WriteString(keys, "y\n")
	_, _ = io.WriteString(keys, "")
	require.NoError(t, keys.Close())
	require.Error(t, p.ask(t.Context(), "pay"))
}

func TestAPipeIsNoPerson(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	defer w.Close()
	require.Nil(t, personAt(r, w).confirm(nil))
}
