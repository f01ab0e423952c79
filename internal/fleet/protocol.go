package fleet

import (
	"regexp"
	"strconv"

	"droidscene/event"
	"droidscene/internal/script"
	"droidscene/internal/suite"
)

// protocol changes whenever two releases would misunderstand each other.
const protocol = 2

// Heartbeats are plain messages, which NATS does not store.
const (
	workersSubject   = "droidscene.workers"
	runsSubject      = "droidscene.runs"
	discoverySubject = "droidscene.rollcall" // asks every worker for its heartbeat now
)

// A workerHeartbeat says that a worker is alive, and what it has.
type workerHeartbeat struct {
	Protocol int            `json:"protocol"`
	Worker   string         `json:"worker"`
	Process  string         `json:"process"` // a worker that is started again keeps its name
	Devices  []suite.Device `json:"devices,omitempty"`
	Claims   []string       `json:"claims,omitempty"` // those it is working on
	Leaving  bool           `json:"leaving,omitempty"`
}

// A runHeartbeat says that a run is alive, and where its jobs wait.
type runHeartbeat struct {
	Protocol int      `json:"protocol"`
	Run      runID    `json:"run"`
	Queues   []queue  `json:"queues,omitempty"`
	Revoked  []string `json:"revoked,omitempty"`  // claims that were given up as lost
	Stopping bool     `json:"stopping,omitempty"` // reason the attempts short, and report them
	Over     bool     `json:"over,omitempty"`
}

// A queue names the JetStream consumer whose tickets need a certain kind of device.
type queue struct {
	ID        int                `json:"id"`
	Filter    suite.DeviceFilter `json:"filter"`
	CachedFor suite.Kinds        `json:"cached_for,omitempty"`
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
	Request *request `json:"request,omitempty"`

	Number int          `json:"number,omitempty"` // from 1 within the claim; a message may be stored twice
	Event  *event.Event `json:"event,omitempty"`
	JPEG   []byte       `json:"jpeg,omitempty"` // of a frame
	// File names a file that a step has pulled, in place of an event.
	File string `json:"file,omitempty"`
	// Object, in so many Parts, holds the file, or else the whole report, if that is too large for a message.
	Object string `json:"object,omitempty"`
	Parts  int    `json:"parts,omitempty"`
}

// A request asks to run a ticket's job. It is repeated until it is answered.
type request struct {
	Job     int          `json:"job"`
	Device  suite.Device `json:"device"`
	Process string       `json:"process"`
	Number  uint64       `json:"number"` // rises with each new request of a process
	Inbox   string       `json:"inbox"`
}

// An answer goes straight to the worker. It is never stored, since a grant holds secrets.
type answer struct {
	Decision decision `json:"decision"`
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
	Settings
	Bundle      bundle `json:"bundle"`
	Retry       bool   `json:"retry,omitempty"`
	RunID       string `json:"run_id"`
	DeviceIndex int    `json:"device_index"`
}

// A bundle is what a scenario is loaded from.
type bundle struct {
	File      string            `json:"file"`
	Row       int               `json:"row,omitempty"` // of its examples
	Files     map[string]upload `json:"files"`         // by name
	Variables map[string]string `json:"variables,omitempty"`
	Overrides script.Overrides  `json:"overrides,omitempty"`
	Tasks     []string          `json:"tasks,omitempty"`
}

// An upload is one of a run's files in its object store.
type upload struct {
	Number int `json:"number"`
	Parts  int `json:"parts"`
}

func (u upload) object() string { return "file-" + strconv.Itoa(u.Number) }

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
