package fleet

import (
	"context"
	"flag"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

const (
	// longLease keeps a loaded machine from making anybody look dead; shortLease is for tests in which somebody dies.
	longLease  = 9 * time.Second
	shortLease = 3 * time.Second
	noRestart  = "\nrestartOnAnotherDevice: false"
)

// TestMain turns the test binary into a worker or a NATS node when asked, until its input closes.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "node" {
		nodeProcess(os.Args[2])
		return
	}
	if len(os.Args) != 6 || os.Args[1] != "worker" {
		// These tests mostly wait for leases to run out, so more may run at once than there are cores.
		_ = flag.Set("test.parallel", "12")
		m.Run()
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	host := Host(os.TempDir(), os.Args[4])
	host.Stage.Getenv = os.Getenv
	if err := Work(ctx, Worker{Link: Link{URL: os.Args[2], Lease: must(time.ParseDuration(os.Args[5]))}, Name: os.Args[3], Host: host}); err != nil {
		panic(err)
	}
}

// A natsServer is an embedded NATS server.
type natsServer struct {
	t       *testing.T
	options *server.Options
	server  *server.Server
	link    Link
}

func newNATS(t *testing.T, lease time.Duration, adjust ...func(*server.Options)) *natsServer {
	h := &natsServer{t: t, options: &server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true}}
	for _, f := range adjust {
		f(h.options)
	}
	h.start()
	t.Cleanup(h.stop)
	h.options.Port = h.server.Addr().(*net.TCPAddr).Port
	h.link = Link{URL: h.server.ClientURL(), Lease: lease}
	return h
}

func (h *natsServer) start() {
	var err error
	h.server, err = server.NewServer(h.options.Clone())
	require.NoError(h.t, err)
	h.server.Start()
	require.True(h.t, h.server.ReadyForConnections(time.Minute))
}

func (h *natsServer) stop() {
	h.server.Shutdown()
	h.server.WaitForShutdown()
}

func (h *natsServer) conn() *conn {
	b, err := h.link.connect(h.t.Context(), "test")
	require.NoError(h.t, err)
	h.t.Cleanup(b.nc.Close)
	return b
}

func (h *natsServer) streams() (names []string) {
	b := h.conn()
	defer b.nc.Close()
	for name := range b.js.StreamNames(h.t.Context()).Name() {
		names = append(names, name)
	}
	return names
}

// await starts a worker and returns once it has offered its devices.
func (h *natsServer) await(name string, start func()) {
	b, heard := h.conn(), make(chan struct{})
	defer b.nc.Close()
	tell := sync.OnceFunc(func() { close(heard) })
	_, err := listen(b, workersSubject, func(o workerHeartbeat) {
		for _, d := range o.Devices {
			if !d.Ready() {
				return
			}
		}
		if o.Worker == name {
			tell()
		}
	})
	require.NoError(h.t, err)
	start()
	<-heard
}

// worker starts one in this process. One whose name begins with "trusting" allows host steps.
func (h *natsServer) worker(name string, rack *Rack, serials ...string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	host := Host(h.t.TempDir(), rack.Addr())
	host.Stage.AllowHost = strings.HasPrefix(name, "trusting")
	h.await(name, func() {
		go func() { ended <- Work(ctx, Worker{Link: h.link, Name: name, Host: host, Devices: serials}) }()
	})
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(h.t, <-ended)
	})
	h.t.Cleanup(stop)
	return stop
}

// process starts a worker in a process of its own, with more variables.
func (h *natsServer) process(name string, rack *Rack, env map[string]string) (kill func()) {
	command, temp := exec.Command(os.Args[0], "worker", h.link.URL, name, rack.Addr(), h.link.Lease.String()), h.t.TempDir()
	command.Env, command.Stderr = append(os.Environ(), "TMPDIR="+temp, "TMP="+temp), os.Stderr
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	_, err := command.StdinPipe()
	require.NoError(h.t, err)
	h.await(name, func() { require.NoError(h.t, command.Start()) })
	kill = sync.OnceFunc(func() {
		assert.NoError(h.t, command.Process.Kill())
		assert.ErrorAs(h.t, command.Wait(), new(*exec.ExitError))
	})
	h.t.Cleanup(kill)
	return kill
}

// A testRun is a run under way.
type testRun struct {
	Record
	exit chan int
	err  error
}

func submit(ctx context.Context, plan suite.Plan, s Submission) *testRun {
	tr := &testRun{exit: make(chan int, 1)}
	if plan.Events = tr.Sink; plan.Grace == 0 {
		plan.Grace = time.Minute
	}
	go func() {
		var summary event.Summary
		summary, tr.err = Run(ctx, plan, s)
		tr.exit <- suite.ExitStatus(summary, tr.err)
	}()
	return tr
}

func (h *natsServer) submit(plan suite.Plan) *testRun {
	return submit(h.t.Context(), plan, Submission{Link: h.link})
}

func (tr *testRun) end(t *testing.T) (exit int, results []event.Result) {
	t.Helper()
	exit = <-tr.exit
	return exit, tr.Results(t)
}

// hanging makes a rack's phones never answer a mark.
func hanging(rack *Rack) *Rack {
	rack.OnMark(func(*sim.Phone, string) sim.Fault { return sim.Fault{Hang: true} })
	return rack
}

func awaitMarks(t *testing.T, rack *Rack, n int) {
	Await(t, "a scenario to reach the phone", func() bool { return len(rack.Marks()) >= n })
}
