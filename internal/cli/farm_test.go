package cli

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"droidscene/sim"
)

func TestARunOnAWorker(t *testing.T) {
	w := newWorkspace(t, sim.PhoneOptions{Screen: sim.Home})
	const token = "farm-token-5521"
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true,
		JetStream: true, StoreDir: t.TempDir(), Authorization: token})
	require.NoError(t, err)
	broker.Start()
	defer broker.WaitForShutdown()
	defer broker.Shutdown()
	require.True(t, broker.ReadyForConnections(time.Minute))
	url := "nats://" + token + "@" + broker.Addr().String()

	worker := w.start("worker.log", "worker", "--nats", url, "--name", "shelf")
	defer statusOfProcess(worker)
	defer worker.Process.Kill() //nolint:errcheck // it only ends the test
	w.awaitLine("worker.log", "sim-1")

	// The run has neither adb nor a model: both are the worker's.
	w.write("open.yaml", "android:\ntasks:\n  - name: open\n    flow:\n      - aiTap: the Profile button\n")
	run := w.command("open.yaml", "--nats", url, "--junit", "junit.xml")
	run.Env = append(run.Env, "MIDSCENE_MODEL_NAME=", "ANDROID_ADB_SERVER_PORT=none")
	printed, err := run.CombinedOutput()
	require.NoError(t, err, string(printed))
	require.Equal(t, sim.Profile, w.Phone.Facts().Screen)
	require.Contains(t, w.read("junit.xml"), "shelf")

	require.Equal(t, 3, statusOfProcess(w.start("log", "open.yaml", "--nats", "nats://wrong-"+token+"@"+broker.Addr().String())), w.read("log"))
	require.NotContains(t, string(printed)+w.read("log")+w.read("worker.log")+w.read("junit.xml"), token)
}
