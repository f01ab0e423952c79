package fleet

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
	. "droidscene/internal/suite/suitetest"
	"droidscene/sim"
)

// A cluster is real NATS nodes, at the shipped lease.
type cluster struct {
	*natsServer
	kill map[string]func() // by the node's name
}

func startNode(config string) *server.Server {
	options := must(server.ProcessConfigFile(config))
	options.NoSigs, options.NoLog = true, true
	node := must(server.NewServer(options))
	node.Start()
	return node
}

// nodeProcess is the test binary's life as a node, until its input closes.
func nodeProcess(config string) {
	startNode(config)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// newCluster returns once its nodes listen, which is before they have a leader. A node in this
// process says goodbye to its peers as it stops; one with a process of its own is killed outright.
func newCluster(t *testing.T, nodes int, processes bool) *cluster {
	var addresses, routes []string
	for range 2 * nodes {
		addresses = append(addresses, freeAddress())
	}
	for _, address := range addresses[nodes:] {
		routes = append(routes, fmt.Sprintf("%q", "nats://"+address))
	}
	c := &cluster{&natsServer{t: t, link: Link{URL: strings.Join(addresses[:nodes], ","), Lease: defaultLease}}, map[string]func(){}}
	for i := range nodes {
		name, dir := fmt.Sprint("n", i), t.TempDir()
		config := Write(t, dir, "nats.conf", fmt.Sprintf("server_name: %s\nlisten: %q\njetstream {store_dir: '%s'}\ncluster {name: farm, listen: %q, routes: [%s]}",
			name, addresses[i], dir, addresses[nodes+i], strings.Join(routes, ",")))
		if processes {
			command := exec.Command(os.Args[0], "node", config)
			must(command.StdinPipe())
			require.NoError(t, command.Start())
			c.kill[name] = sync.OnceFunc(func() {
				assert.NoError(t, command.Process.Kill())
				assert.Error(t, command.Wait())
			})
		} else {
			node := startNode(config)
			c.kill[name] = func() {
				node.Shutdown()
				node.WaitForShutdown()
			}
		}
		t.Cleanup(c.kill[name])
	}
	for _, address := range addresses[:nodes] {
		Await(t, "a node to listen", func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
	}
	return c
}

var usedPorts sync.Map

// freeAddress keeps below the ports that systems hand out, which another test could get before the node listens.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 20000+rand.IntN(10000))
		if _, used := usedPorts.LoadOrStore(address, true); used {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

func streamInfo(t *testing.T, c *conn, name string) (info *jetstream.StreamInfo) {
	require.NoError(t, c.retry(t.Context(), func(ctx context.Context) error {
		stream, err := c.js.Stream(ctx, name)
		if err == nil {
			if info = stream.CachedInfo(); info.Cluster.Leader == "" {
				return nats.ErrTimeout
			}
		}
		return err
	}))
	return info
}

// installs loads scenarios that need a file, each its own, and give an event too large for a message.
func installs(t *testing.T, rack *Rack, names []string) (scenarios []*script.Scenario) {
	for _, p := range rack.Phones {
		p.FailNth("cat /sdcard/big", 0, sim.Fault{Stdout: strings.Repeat("line\n", 250<<10)})
	}
	for i, name := range names {
		steps := []string{"install: " + Write(t, t.TempDir(), "app.apk", "PK"+strings.Repeat(name, 60<<10)), "runAdbShell: getprop mark " + name}
		if i%4 == 0 {
			steps = append(steps, "{runAdbShell: cat /sdcard/big, name: big}")
		}
		scenarios = append(scenarios, load(t, "android: {}"+noRestart+"\n"+flow(steps...), nil)...)
	}
	return scenarios
}

func TestLosingAnyNodeOfThreeCostsNoResult(t *testing.T) {
	t.Parallel()
	const total = 12
	for name, c := range map[string]struct {
		node      string
		after     int // marks; -1 is before the run starts
		processes bool
	}{
		"n0 stops as the run starts": {"n0", 0, false},
		"n1 stops":                   {"n1", 2, false},
		"n2 stops":                   {"n2", 7, false},
		"the reports' leader dies":   {"", 3, true},
		"n0 died before the run":     {"n0", -1, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes, rack := newCluster(t, 3, c.processes), NewRack(t, Phones("a", "b")...)
			nodes.worker("one", rack, "a") // during the first election
			nodes.worker("two", rack, "b")
			names, admin := Numbered(total), nodes.conn()
			reached, killed := make(chan struct{}), make(chan struct{})
			tell := sync.OnceFunc(func() { close(reached) })
			rack.OnMark(func(*sim.Phone, string) sim.Fault {
				if len(rack.Marks()) >= c.after {
					tell()
					<-killed
				}
				return sim.Fault{}
			})
			if c.after < 0 {
				nodes.kill[c.node]()
			}
			tr := nodes.submit(suite.Plan{Scenarios: installs(t, rack, names), Grace: 10 * time.Second})
			if c.after > 0 {
				<-reached
				streams := admin.streamNames(t.Context())
				assert.Len(t, streams, 3)
				for _, stream := range streams {
					info := streamInfo(t, admin, stream)
					assert.Equal(t, 3, info.Config.Replicas, stream)
					if c.node == "" && strings.Contains(stream, "reports") {
						c.node = info.Cluster.Leader
					}
				}
			}
			close(killed)
			nodes.kill[c.node]()

			exit, results := tr.end(t)
			require.Len(t, results, total)
			for i, result := range results {
				require.Equal(t, event.Passed, result.Status, "%s: %+v", names[i], result.Failure)
				assert.Len(t, result.Attempts, 1, names[i])
				assert.Equal(t, 1, rack.Count(names[i]), names[i])
			}
			assert.Equal(t, suite.ExitPassed, exit)
			assert.Equal(t, 250<<10, strings.Count(results[total-4].Attempts[0].Values["big"].(string), "line"))
		})
	}
}

func TestTheCacheOutlastsItsLeader(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, 3, false)
	store := newCache(nodes.conn(), func(text string) { t.Error(text) })
	store.maxOutage = maxOutage // a loaded machine elects slowly
	add := func(old []byte) ([]byte, error) { return append(slices.Clone(old), 'x'), nil }
	require.NoError(t, store.Update(t.Context(), "entry", add))
	nodes.kill[streamInfo(t, &store.conn, "OBJ_"+cacheBucket).Cluster.Leader]()
	require.NoError(t, store.Update(t.Context(), "entry", add))
	Await(t, "every replica", func() bool { return string(must(store.Load(t.Context(), "entry"))) == "xx" })
}

func TestAClusterOfTwoRunsWithOneReplicaAndSaysSo(t *testing.T) {
	t.Parallel()
	nodes := newCluster(t, 2, false)
	nodes.worker("w", NewRack(t, Phones("a")...))
	tr := nodes.submit(suite.Plan{Scenarios: Marks(t, "x")})
	assert.Equal(t, suite.ExitPassed, <-tr.exit)
	assert.True(t, tr.Said("will not outlast the loss of a NATS node"))
}

func TestAnAccountsLimitsAreMet(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]server.JetStreamAccountLimits{
		"reservations":    {MaxBytesRequired: true, MaxStore: -1},
		"a small account": {MaxBytesRequired: true, MaxStore: 64 * megabyte, StoreMaxStreamBytes: 20 * megabyte, MaxStreams: 5, MaxAckPending: 10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, rack := newNATS(t, longLease, func(o *server.Options) { o.MaxPayload = 64 << 10 }), NewRack(t, Phones("a")...)
			require.NoError(t, h.server.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": limits}))
			require.NoError(t, newCache(h.conn(), nil).Update(t.Context(), "entry", func([]byte) ([]byte, error) { return make([]byte, megabyte), nil }))
			h.worker("w", rack)
			apk := "PK" + strings.Repeat("apk", partSize/2)
			scenarios := append(installs(t, rack, Numbered(1)), load(t, "android: {}\n"+flow("install: "+Write(t, t.TempDir(), "big.apk", apk)), nil)...)
			exit, results := h.submit(suite.Plan{Scenarios: scenarios}).end(t)
			require.Equal(t, suite.ExitPassed, exit, "%+v %+v", results[0].Failure, results[1].Failure)
			assert.True(t, apk == string(rack.Phones[0].Facts().Installs[1].APKs[0]))
		})
	}
}

func TestAFileLargerThanTheAccountIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	h := newNATS(t, longLease)
	require.NoError(t, h.server.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": {MaxStore: megabyte}}))
	scenarios := load(t, "android: {}\n"+flow("install: "+Write(t, t.TempDir(), "big.apk", "PK"+strings.Repeat("apk", megabyte))), nil)
	_, results := h.submit(suite.Plan{Scenarios: scenarios}).end(t)
	assert.Regexp(t, `cannot send .*big.apk to NATS: .*resource limits exceeded`, results[0].Failure.Message)
}

func TestATransferIsTimedByItsProgress(t *testing.T) {
	t.Parallel()
	c := newNATS(t, shortLease).conn()
	tries := 0
	require.NoError(t, c.transfer(t.Context(), func(ctx context.Context, progress func()) error {
		if tries++; tries == 1 {
			<-ctx.Done() // a request that an election swallowed
		}
		for began := time.Now(); time.Since(began) < shortLease+time.Second && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			progress()
		}
		return ctx.Err()
	}))
	assert.Greater(t, tries, 1)
}

// reordering stores its first object as an election can: with the chunks in the wrong order, and no error.
type reordering struct {
	jetstream.ObjectStore
	js   jetstream.JetStream
	puts int
}

func (r *reordering) Put(ctx context.Context, meta jetstream.ObjectMeta, data io.Reader) (*jetstream.ObjectInfo, error) {
	info, err := r.ObjectStore.Put(ctx, meta, data)
	if r.puts++; r.puts > 1 || err != nil {
		return info, err
	}
	stream, background := must(r.js.Stream(context.Background(), "OBJ_"+info.Bucket)), context.WithoutCancel(ctx)
	first := must(stream.GetMsg(background, 1))
	must(r.js.Publish(background, first.Subject, first.Data))
	return info, stream.DeleteMsg(background, 1)
}

func TestAnObjectThatAnElectionDamagedIsSentAgain(t *testing.T) {
	t.Parallel()
	c := newNATS(t, longLease).conn()
	c.clustered = true
	store := &reordering{ObjectStore: must(c.js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "files"})), js: c.js}
	content := strings.Repeat("abc", 100<<10)
	require.NoError(t, c.putObject(t.Context(), store, "file", []byte(content)))
	assert.True(t, content == must(store.GetString(t.Context(), "file")))
}

// silent is JetStream with the cache's node dead.
type silent struct {
	jetstream.JetStream
	asked *int
}

func (s silent) KeyValue(ctx context.Context, _ string) (jetstream.KeyValue, error) {
	*s.asked++
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestACacheThatTimesOutIsLeftAloneForAWhile(t *testing.T) {
	t.Parallel()
	store, asked := newCache(newNATS(t, shortLease).conn(), nil), 0
	store.js = silent{store.js, &asked}
	_, err := store.Load(t.Context(), "entry")
	require.ErrorIs(t, err, errOutage)
	asked = 0
	_, err = store.Load(t.Context(), "entry")
	assert.ErrorContains(t, err, "is not asked for another")
	assert.Zero(t, asked)
}
