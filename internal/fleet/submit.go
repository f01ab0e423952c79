package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/clock"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

// A Submission holds what a run on a farm needs beside its plan.
type Submission struct {
	Link Link
	// Overrides and Tasks are what the scenarios were loaded with. Tasks does not apply to the setup.
	Overrides script.Overrides
	Tasks     []string

	NoCache, NoAnimations, Frames bool
	StepTimeout, Timeout          time.Duration
	// MaxCalls and MaxTokens stop the run once the steps reported have used more.
	MaxCalls, MaxTokens int
}

// Run is suite.Run on the devices of a farm's workers. A *suite.UsageError
// comes before any event. Otherwise every scenario gets a result, even when
// NATS is out of reach, and the only error is that of ctx.
func Run(ctx context.Context, plan suite.Plan, s Submission) (event.Summary, error) {
	if len(plan.Scenarios) == 0 {
		return suite.NewScheduler(plan, nil).Close(), nil
	}
	r := &run{
		Submission: s, id: runID(rand.Text()), events: plan.Events, farm: newFarm(plan),
		bundles: map[*script.Scenario]bundle{}, claims: map[string]*claim{}, lastRequest: map[string]string{},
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
		b := bundle{File: sc.Job.File, Files: map[string]int{}, Variables: sc.Variables(), Overrides: r.Overrides, Tasks: tasks}
		for _, name := range sc.Files() {
			if _, known := numbers[name]; !known {
				numbers[name], files = len(files), append(files, name)
			}
			b.Files[name] = numbers[name]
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
	limited, cancel := context.WithTimeout(ctx, longestOutage)
	defer cancel()
	err := r.retry(limited, func(ctx context.Context) (err error) {
		if r.tickets, err = r.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: r.id.tickets(), Subjects: []string{r.id.ticketSubject("*")}, Retention: jetstream.WorkQueuePolicy,
		}); err != nil {
			return err
		}
		if r.reports, err = r.js.CreateStream(ctx, jetstream.StreamConfig{Name: r.id.reports(), Subjects: []string{r.id.reportSubject()}}); err != nil {
			return err
		}
		r.objects, err = r.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: r.id.files()})
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot make the run's streams on NATS: %w", err)
	}
	ctx, cancel = r.whileReachable(ctx)
	defer cancel()
	for number, name := range files {
		if err := r.transfer(ctx, func(ctx context.Context) error { return r.upload(ctx, number, name) }); err != nil {
			return fmt.Errorf("cannot send %s to NATS: %w", name, err)
		}
	}
	return nil
}

func (r *run) upload(ctx context.Context, number int, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = r.objects.Put(ctx, jetstream.ObjectMeta{Name: fileObject(number)}, file)
	return err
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

// startHeartbeat heartbeats apart from the run's loop, which a slow terminal can hold up.
func (r *run) startHeartbeat() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for clock.Sleep(ctx, r.interval()) == nil {
			r.updateHeartbeat(func(*runHeartbeat) {})
		}
	}()
	return stop
}

// post fills one of the scheduler's queues with tickets, and calls the workers to it.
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
