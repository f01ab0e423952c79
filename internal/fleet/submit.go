package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/play"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

// A Submission holds what a run on a farm needs beside its plan.
type Submission struct {
	Link Link
	// Overrides and Tasks are what the scenarios were loaded with. Tasks does not apply to the setup.
	Overrides script.Overrides
	Tasks     []string

	Settings
	// MaxCalls and MaxTokens stop the run once the steps reported have used more.
	MaxCalls, MaxTokens int
}

// Settings are the flags of a run that its workers apply.
type Settings struct {
	NoCache       bool          `json:"no_cache,omitempty"`
	NoAnimations  bool          `json:"no_animations,omitempty"`
	Frames        bool          `json:"frames,omitempty"`
	ShortenSleeps bool          `json:"shorten_sleeps,omitempty"`
	ReplayOnly    bool          `json:"replay_only,omitempty"`
	Seed          uint64        `json:"seed,omitempty"`
	StepTimeout   time.Duration `json:"step_timeout_ns,omitempty"`
	Timeout       time.Duration `json:"timeout_ns,omitempty"`
}

// Run is suite.Run on the devices of a farm's workers. A *suite.UsageError
// comes before any event. Otherwise every scenario gets a result, even when
// NATS is out of reach, and the only error is that of ctx.
func Run(ctx context.Context, plan suite.Plan, s Submission) (event.Summary, error) {
	if len(plan.Scenarios) == 0 {
		return suite.NewScheduler(plan, nil).Close(), nil
	}
	plan.Redact(play.Stage{}) // a worker knows only the secrets of the scenarios that it has run
	r := &run{
		Submission: s, id: runID(rand.Text()), events: plan.Events, farm: newFarm(plan),
		bundles: map[*script.Scenario]bundle{}, claims: map[string]*claim{}, lastRequest: map[string]uint64{},
	}
	files := r.makeBundles(plan)
	var err error
	if r.conn, err = s.Link.connect(ctx, "droidscene run"); err == nil {
		defer r.nc.Close()
		err = r.checkSizes()
	}
	if suite.ExitStatus(event.Summary{}, err) == suite.ExitUsage {
		return event.Summary{}, err
	}

	r.scheduler = suite.NewScheduler(plan, r.farm)
	if slices.ContainsFunc(plan.Scenarios, func(sc *script.Scenario) bool { return sc.ADB != script.ADB{} }) {
		r.events.Warn("androidAdbPath, remoteAdbHost and remoteAdbPort have no effect on a farm: each worker uses its own adb server")
	}
	if err == nil {
		if err = r.open(ctx, files); err == nil {
			err = r.loop(ctx)
		}
		r.close(ctx)
	}
	if ctx.Err() != nil {
		r.abandon(suite.Interrupted())
	} else if err != nil {
		r.abandon(suite.Unfinished(event.CauseDevice, err.Error()))
	}
	return r.scheduler.Close(), ctx.Err()
}

// makeBundles makes each scenario's bundle, and returns the files by number.
func (r *run) makeBundles(plan suite.Plan) (files []string) {
	numbers := map[string]int{}
	add := func(sc *script.Scenario, tasks []string) {
		b := bundle{File: sc.Job.File, Row: sc.Row, Files: map[string]upload{}, Variables: sc.Variables(), Overrides: r.Overrides, Tasks: tasks}
		for _, name := range sc.Files() {
			if _, known := numbers[name]; !known {
				numbers[name], files = len(files), append(files, name)
			}
			b.Files[name] = upload{Number: numbers[name]}
		}
		r.bundles[sc] = b
	}
	for _, sc := range plan.Scenarios {
		add(sc, r.Tasks)
	}
	if plan.Setup != nil {
		add(plan.Setup, nil)
	}
	return files
}

func (r *run) checkSizes() error {
	for _, b := range r.bundles {
		data, err := json.Marshal(b)
		if err == nil && len(data) > r.messageLimit() {
			err = fmt.Errorf("%s: its variables and file names take %d bytes, and NATS carries %d; raise the server's max_payload", b.File, len(data), r.messageLimit())
		}
		if err != nil {
			return &suite.UsageError{Err: err}
		}
	}
	return nil
}

// open makes the run's streams and uploads its files.
func (r *run) open(ctx context.Context, files []string) error {
	r.updateHeartbeat(func(*runHeartbeat) {})
	r.stopHeartbeat = r.startHeartbeat()
	if err := r.createStreams(ctx, files); err != nil {
		return fmt.Errorf("cannot make the run's streams on NATS: %w", err)
	}
	const uploadsAtOnce = 4
	parts := make([]int, len(files))
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(uploadsAtOnce)
	for number, name := range files {
		uploads.Go(func() (err error) {
			if parts[number], err = r.upload(ctx, upload{Number: number}, name); err != nil {
				return fmt.Errorf("cannot send %s to NATS: %w", name, err)
			}
			return nil
		})
	}
	if err := uploads.Wait(); err != nil {
		return err
	}
	for _, b := range r.bundles {
		for name, file := range b.Files {
			b.Files[name] = upload{file.Number, parts[file.Number]}
		}
	}
	return nil
}

func (r *run) createStreams(ctx context.Context, files []string) error {
	const overhead = 1 << 10 // of an object, beside a twentieth of its size
	filesSize := streamSize{spare: 512 * megabyte}
	for _, name := range files {
		if info, err := os.Stat(name); err == nil { // else its upload says so
			filesSize.needed += info.Size() + info.Size()/20 + overhead
		}
	}
	var refusal atomic.Pointer[error]
	degraded := func(why error) { refusal.Store(&why) }
	// Side by side, since on a cluster each may have to wait for an election.
	var streams errgroup.Group
	create := func(stream *jetstream.Stream, size streamSize, config jetstream.StreamConfig) {
		streams.Go(func() error {
			return r.createStream(ctx, size, degraded, func(ctx context.Context, replicas int, maxBytes int64) (err error) {
				config.Replicas, config.MaxBytes, config.Discard = replicas, maxBytes, jetstream.DiscardNew
				*stream, err = r.js.CreateStream(ctx, config)
				return err
			})
		})
	}
	create(&r.tickets, streamSize{spare: 16 * megabyte}, jetstream.StreamConfig{
		Name: r.id.tickets(), Subjects: []string{r.id.ticketSubject("*")}, Retention: jetstream.WorkQueuePolicy,
	})
	create(&r.reports, streamSize{spare: 64 * megabyte}, jetstream.StreamConfig{Name: r.id.reports(), Subjects: []string{r.id.reportSubject()}})
	streams.Go(func() error {
		return r.createStream(ctx, filesSize, degraded, func(ctx context.Context, replicas int, maxBytes int64) (err error) {
			r.objects, err = r.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: r.id.files(), Replicas: replicas, MaxBytes: maxBytes})
			return err
		})
	})
	err := streams.Wait()
	if why := refusal.Load(); why != nil && err == nil {
		r.events.Warn("this run will not outlast the loss of a NATS node, since the cluster refused three replicas: %v", *why)
	}
	return err
}

func (r *run) upload(ctx context.Context, to upload, name string) (parts int, err error) {
	file, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return r.putFile(ctx, r.objects, to.object(), file)
}

// close tells the workers that the run is over, and leaves nothing of it on NATS.
func (r *run) close(ctx context.Context) {
	r.stopHeartbeat()
	r.updateHeartbeat(func(c *runHeartbeat) { c.Over = true })
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	if err := r.remove(ctx, r.id); err != nil {
		r.events.Warn("cannot remove the run's files from NATS: %v; a worker will", err)
	}
}

// updateHeartbeat changes the run's heartbeat and sends it.
func (r *run) updateHeartbeat(change func(*runHeartbeat)) {
	r.heartbeatMu.Lock()
	defer r.heartbeatMu.Unlock()
	r.heartbeat.Protocol, r.heartbeat.Run = protocol, r.id
	change(&r.heartbeat)
	r.send(runsSubject, r.heartbeat)
}

// startHeartbeat sends heartbeats apart from the run's loop, which a slow terminal can hold up.
func (r *run) startHeartbeat() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for clock.Sleep(ctx, r.interval()) == nil {
			r.updateHeartbeat(func(*runHeartbeat) {})
		}
	}()
	return stop
}

// post fills one of the scheduler's queues with tickets, and tells the workers of it.
func (r *run) post(ctx context.Context, q queue, jobs []int) error {
	subject := r.id.ticketSubject(q.consumer())
	err := r.retry(ctx, func(ctx context.Context) error {
		_, err := r.tickets.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: q.consumer(), FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: r.lease, MaxAckPending: -1,
		})
		return err
	})
	// Workers come once there is enough to keep them all busy.
	const headStart = 100
	for i := 0; i < len(jobs) && err == nil; i++ {
		if err = r.store(ctx, subject, ticket{jobs[i]}); err == nil && i == min(headStart, len(jobs)-1) {
			r.updateHeartbeat(func(c *runHeartbeat) { c.Queues = append(c.Queues, q) })
		}
	}
	if err != nil {
		return fmt.Errorf("cannot queue the scenarios on NATS: %w", err)
	}
	return nil
}
