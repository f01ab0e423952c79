package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

const secretCard = "4929173650218844"

// withCard runs a command that knows the card number, and returns its exit status.
func (w *workspace) withCard(log string, args ...string) int {
	command := w.command(args...)
	command.Env = append(command.Env, "CARD_SECRET="+secretCard)
	printed, _ := command.CombinedOutput()
	w.write(log, string(printed))
	return command.ProcessState.ExitCode()
}

func (w *workspace) assertNoFileHolds(parts ...string) {
	require.NoError(w.t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, part := range parts {
			assert.False(w.t, strings.Contains(string(content), part), "%s holds %s", path, part)
		}
		return err
	}))
}

func TestOneScenariosSecretIsInNoOutputOfAnother(t *testing.T) {
	for _, where := range []string{"here", "on a farm"} {
		t.Run(where, func(t *testing.T) {
			w := newWorkspace(t, sim.PhoneOptions{Screen: sim.Profile})
			args := []string{"run", "a.yaml", "b.yaml", "--junit", "junit.xml", "--json"}
			if where == "on a farm" {
				broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()})
				require.NoError(t, err)
				broker.Start()
				defer broker.WaitForShutdown()
				defer broker.Shutdown()
				require.True(t, broker.ReadyForConnections(time.Minute))
				worker := w.start("worker.log", "worker", "--nats", broker.ClientURL())
				defer statusOfProcess(worker)
				defer worker.Process.Kill() //nolint:errcheck // it only ends the test
				w.awaitLine("worker.log", "sim-1")
				args = append(args, "--nats", broker.ClientURL())
			}
			w.Phone.InterceptLine(func(line string) sim.Fault {
				if strings.Contains(line, "echo saved") {
					w.Phone.Log("main", 'I', "okhttp", `{"card":"4929\u00201736\u00205021\u00208844"}`)
				}
				return sim.Fault{}
			})
			w.Model.Intercept(func(sim.Request) sim.Reply {
				return sim.Reply{Content: `<data-json>{"card": ` + secretCard + `}</data-json>`}
			})
			w.write("a.yaml", "android:\ntasks:\n  - name: a\n    flow:\n      - runAdbShell: echo ${CARD_SECRET}\n")
			w.write("b.yaml", "android:\ntasks:\n  - name: b\n    flow:\n      - aiQuery: the card\n        name: read\n      - runAdbShell: echo saved; false\n")
			require.Equal(t, 1, w.withCard("run.log", args...), w.read("run.log"))

			assert.Contains(t, w.read("junit.xml"), `{&#34;card&#34;:&#34;${CARD_SECRET}&#34;}`)
			assert.Contains(t, w.read("droidscene_run/output/b*.json"), `"${CARD_SECRET}"`)
			w.assertNoFileHolds(secretCard, `u00201736`, "4.9291736")
		})
	}
}

func TestALaterCommandBlanksWhatAnEarlierOneTyped(t *testing.T) {
	w := newWorkspace(t, sim.PhoneOptions{Screen: sim.Profile, Quirks: sim.Quirks{EchoCard: true}})
	require.Zero(t, w.withCard("do.log", "do", `type "${CARD_SECRET}" into the Card number field`), w.read("do.log"))
	for _, args := range [][]string{{"tap", "the Back button"}, {"tap", "the My tickets button"}, {"views"}} {
		require.Zero(t, statusOfProcess(w.start("later.log", args...)), w.read("later.log"))
	}
	assert.Contains(t, w.read("later.log"), "Card ••••")

	require.Zero(t, statusOfProcess(w.start("later.log", "screenshot", "first.png")))
	w.Phone.SetField("Card number field", "5105998027364401")
	require.Zero(t, statusOfProcess(w.start("later.log", "screenshot", "second.png")))
	assert.True(t, w.read("first.png") == w.read("second.png"), "the picture depends on the card number")
	w.assertNoFileHolds(secretCard, "1736 5021")
}
