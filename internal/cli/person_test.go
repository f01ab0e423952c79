package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/internal/looptest"
	"droidscene/sim"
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

func TestATakeOverNeedsAPerson(t *testing.T) {
	w := newWorkspace(t)
	w.write(".env", "DROIDSCENE_MODEL_FAMILY=auto-glm-multilingual")
	takeOver := sim.Reply{Content: `do(action="Take_over", message="solve the captcha")`}
	w.Model.Script(takeOver)
	require.Equal(t, 1, statusOfProcess(w.start("log", "do", "open Railhop")))
	require.Contains(t, w.read("log"), "solve the captcha")

	w.Model.Script(takeOver, sim.Reply{Content: `finish(message="it is open")`})
	keyboard, keys := io.Pipe()
	defer keys.Close()
	screen, answer := &typist{keys: keys, answers: []string{"y\n"}}, &strings.Builder{}
	vars := isolated(w.Lab, w.dir)
	vars["MIDSCENE_MODEL_FAMILY"] = "auto-glm-multilingual"
	s := &system{person: newPerson(keyboard, screen), stdout: answer, stderr: screen, patience: looptest.Brisk,
		getenv: func(name string) string { return vars[name] }}
	require.NoError(t, s.app().RunContext(t.Context(), []string{"droidscene", "do", "open Railhop"}), screen.String())
	require.Contains(t, screen.String(), "The model asks for you: solve the captcha")
	require.Equal(t, "it is open\n", answer.String())
}
