package fleet

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

// protocol changes whenever two releases would misunderstand each other.
const protocol = 1

// Heartbeats are plain messages, which NATS does not store.
const (
	workersSubject   = "droidscene.workers"
	runsSubject      = "droidscene.runs"
	discoverySubject = "droidscene.rollcall" // asks every worker for its offer now
)

// An workerHeartbeat is a worker's heartbeat.
type workerHeartbeat struct {
	Protocol int            `json:"protocol"`
	Worker   string         `json:"worker"`
	Process  string         `json:"process"` // a worker that is started again keeps its name
	Devices  []suite.Device `json:"devices,omitempty"`
	Claims   []string       `json:"claims,omitempty"` // those it is working on
	Leaving  bool           `json:"leaving,omitempty"`
}

// A runHeartbeat is a run's heartbeat.
type runHeartbeat struct {
	Protocol int      `json:"protocol"`
	Run      runID    `json:"run"`
	Queues   []queue  `json:"queues,omitempty"`
	Revoked  []string `json:"revoked,omitempty"`  // claims that were given up for lost
	Stopping bool     `json:"stopping,omitempty"` // reason the attempts short, and report them
	Over     bool     `json:"over,omitempty"`
}

// A queue names the JetStream consumer whose tickets need a certain kind of device.
type queue struct {
	ID     int                `json:"id"`
	Filter suite.DeviceFilter `json:"want"`
}

func (q queue) consumer() string { return "queue-" + strconv.Itoa(q.ID) }

// A ticket stands for a job in the work queue.
type ticket struct {
	Job int `json:"job"`
}

// A report is a message from a worker in the run's stream: a request, or an event of
// a granted attempt. They share the stream, so that a run always knows how an
// attempt ended before it sees the next request for that job.
type report struct {
	Claim   string   `json:"claim"`
	Request *request `json:"bid,omitempty"`

	Number int          `json:"number,omitempty"` // from 1 within the claim; a message may be stored twice
	Event  *event.Event `json:"event,omitempty"`
	// Object holds a frame's JPEG, or with no Event, an event too large for a message.
	Object string `json:"object,omitempty"`
}

// A request asks to run a ticket's job. It is repeated until it is answered.
type request struct {
	Job    int          `json:"job"`
	Device suite.Device `json:"device"`
	Inbox  string       `json:"inbox"`
}

// An answer goes straight to the worker. It is never stored, since a grant holds secrets.
type answer struct {
	Decision decision `json:"verdict"`
	Grant    *grant   `json:"grant,omitempty"`
}

type decision string

const (
	granted decision = "granted"
	done    decision = "done"  // the job has its result: drop the ticket
	later   decision = "later" // not this job, but perhaps the next
	busy    decision = "busy"  // no job of this run for now
)

// A grant is all that a worker learns about an attempt.
type grant struct {
	Bundle       bundle        `json:"bundle"`
	Retry        bool          `json:"retry,omitempty"`
	NoCache      bool          `json:"no_cache,omitempty"`
	NoAnimations bool          `json:"no_animations,omitempty"`
	Frames       bool          `json:"frames,omitempty"`
	StepTimeout  time.Duration `json:"step_timeout_ns,omitempty"`
	Timeout      time.Duration `json:"timeout_ns,omitempty"`
}

// A bundle is what a scenario is loaded from.
type bundle struct {
	File      string            `json:"file"`
	Files     map[string]int    `json:"files"` // by name, the numbers of their objects
	Variables map[string]string `json:"variables,omitempty"`
	Overrides script.Overrides  `json:"overrides,omitempty"`
	Tasks     []string          `json:"tasks,omitempty"`
}

func fileObject(number int) string { return "file-" + strconv.Itoa(number) }

// A runID names a run's two streams and its object store.
type runID string

const runPattern = `[A-Z2-7]{26}` // what rand.Text makes

var (
	validRun    = regexp.MustCompile(`^` + runPattern + `$`)
	streamOfRun = regexp.MustCompile(`^(?:OBJ_)?droidscene_(?:tickets|reports|files)_(` + runPattern + `)$`)
)

func (id runID) tickets() string { return "droidscene_tickets_" + string(id) }
func (id runID) reports() string { return "droidscene_reports_" + string(id) }
func (id runID) files() string   { return "droidscene_files_" + string(id) }

func (id runID) ticketSubject(queue string) string {
	return "droidscene.run." + string(id) + ".tickets." + queue
}
func (id runID) reportSubject() string { return "droidscene.run." + string(id) + ".reports" }

// remove deletes all that NATS holds of a run.
func (b *conn) remove(ctx context.Context, id runID) error {
	return b.retry(ctx, func(ctx context.Context) error {
		for _, err := range []error{
			b.js.DeleteObjectStore(ctx, id.files()), b.js.DeleteStream(ctx, id.reports()), b.js.DeleteStream(ctx, id.tickets()),
		} {
			if err != nil && !gone(err) {
				return err
			}
		}
		return nil
	})
}

func gone(err error) bool {
	return errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound)
}
