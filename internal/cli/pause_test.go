package cli

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

func TestPauseOnFailureTriesTheEditedStep(t *testing.T) {
	w := newWorkspace(t, sim.PhoneOptions{Screen: sim.SignIn})
	scenario := func(step string) {
		w.write("s.yaml", "android:\ntasks:\n  - name: mark\n    flow:\n      - runAdbShell: echo before-the-step\n      - "+step+"\n      - runAdbShell: echo after-the-step\n")
	}
	scenario("launch: com.example.absent")
	keyboard, typing := io.Pipe()
	reading, screen := io.Pipe()
	defer typing.Close()
	s := &system{person: newPerson(keyboard, screen), stdout: io.Discard, stderr: io.Discard, getenv: func(name string) string {
		if name == "MIDSCENE_RUN_DIR" {
			return w.dir
		}
		return w.Getenv(name)
	}}
	ended := make(chan error)
	go func() {
		err := s.app().RunContext(t.Context(), []string{"droidscene", "run", filepath.Join(w.dir, "s.yaml"), "--pause-on-failure", "--retry", "2"})
		screen.Close()
		ended <- err
	}()
	shown := bufio.NewReader(reading)
	untilPrompt := func() (text string) {
		for !strings.HasSuffix(text, "end the scenario:") {
			more, err := shown.ReadString(':')
			require.NoError(t, err, text)
			text += more
		}
		_, _ = shown.Discard(1)
		return text
	}
	ran := func(mark string) int { return strings.Count(strings.Join(w.Phone.Facts().Commands, "\n"), mark) }

	assert.Contains(t, untilPrompt(), "s.yaml:6:9. The phone is as the step left it")
	scenario("lanuch: " + sim.App)
	_, _ = io.WriteString(typing, "\n")
	assert.Contains(t, untilPrompt(), `did you mean "launch"`)
	assert.Zero(t, ran("after-the-step"))
	scenario("launch: " + sim.App)
	_, _ = io.WriteString(typing, "\n")
	rest, _ := io.ReadAll(shown)
	assert.Contains(t, string(rest), "still counts as failed")
	assert.Equal(t, exit{status: 1}, <-ended)
	assert.Equal(t, []int{1, 1}, []int{ran("before-the-step"), ran("after-the-step")})
}
