package event

// A Status is how a step, task, attempt or job ended.
type Status string

const (
	Passed      Status = "passed"
	Failed      Status = "failed"  // the app or the scenario is at fault
	Errored     Status = "errored" // a device, the model or a replayed answer was not to be had, so nothing is known
	Skipped     Status = "skipped"
	Interrupted Status = "interrupted"
)

// A Cause is the kind of a failure.
type Cause string

const (
	CauseAssertion   Cause = "assertion"
	CauseNotFound    Cause = "not-found"
	CauseCrash       Cause = "crash"
	CauseTimeout     Cause = "timeout"
	CauseStep        Cause = "step" // any other fault of a step
	CauseDevice      Cause = "device"
	CauseModel       Cause = "model"
	CauseNotReplayed Cause = "not-replayed" // the cache had no answer, and the model may not be asked
	CauseInterrupted Cause = "interrupted"
)

// Status is the status that a failure of this kind leads to.
func (c Cause) Status() Status {
	switch c {
	case CauseDevice, CauseModel, CauseNotReplayed:
		return Errored
	case CauseInterrupted:
		return Interrupted
	}
	return Failed
}

// A Failure says why something did not pass.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"`
	Place   Place  `json:"place,omitzero"`
	Crash   string `json:"crash,omitempty"` // the app's stack or ANR report
}

// A Job is one scenario file to be run once, on any device or on a given one.
type Job struct {
	ID      int      `json:"id"` // from 1
	File    string   `json:"file"`
	Name    string   `json:"name"`
	Tags    []string `json:"tags,omitempty"`
	Serial  string   `json:"serial,omitempty"`  // the device that it is bound to, if any
	Example string   `json:"example,omitempty"` // which row of the file's examples this is; empty without any
	Repeat  int      `json:"repeat,omitempty"`  // which of several runs of the file this is, from 1
	Report  Options  `json:"report,omitzero"`
}

// Options are a scenario's settings for its report.
type Options struct {
	Omit           bool   `json:"omit,omitempty"`  // generateReport: false
	Quiet          bool   `json:"quiet,omitempty"` // autoPrintReportMsg: false
	FileName       string `json:"file_name,omitempty"`
	TestID         string `json:"test_id,omitempty"`
	Group          string `json:"group,omitempty"`
	Description    string `json:"description,omitempty"`
	ExternalAssets bool   `json:"external_assets,omitempty"`
	Dump           bool   `json:"dump,omitempty"`     // persistExecutionDump
	Output         string `json:"output,omitempty"`   // where the named results go; empty for the default
	LogFile        string `json:"log_file,omitempty"` // unstableLogContent; "true" for the default
}

// A Device says what a scenario ran on.
type Device struct {
	Serial  string `json:"serial"`
	Host    string `json:"host,omitempty"` // the worker or adb server, where there are several
	Model   string `json:"model,omitempty"`
	Release string `json:"release,omitempty"`
	API     int    `json:"api,omitempty"`
}

// A Task is the outcome of one task or hook.
type Task struct {
	Name    string   `json:"name"`
	Status  Status   `json:"status"`
	Failure *Failure `json:"failure,omitempty"`
	Took    Millis   `json:"ms"`
}

// An Attempt is the outcome of running a job once on one device.
type Attempt struct {
	Number     int            `json:"number"`
	Device     Device         `json:"device"`
	App        string         `json:"app,omitempty"`
	AppVersion string         `json:"app_version,omitempty"`
	Status     Status         `json:"status"`
	Partial    bool           `json:"partial,omitempty"` // it failed, but only in tasks with continueOnError
	Failure    *Failure       `json:"failure,omitempty"` // the first
	Tasks      []Task         `json:"tasks,omitempty"`
	Values     map[string]any `json:"values,omitempty"` // the named results
	Logcat     string         `json:"logcat,omitempty"` // kept on failure
	Cost       Cost           `json:"cost"`
}

// A Result is a job's outcome.
type Result struct {
	Job      Job       `json:"job"`
	Status   Status    `json:"status"`
	Flaky    bool      `json:"flaky,omitempty"` // it passed after an attempt that failed
	Failure  *Failure  `json:"failure,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
	Cost     Cost      `json:"cost"` // of all attempts
}

// A Summary counts a run's results.
type Summary struct {
	Passed      int    `json:"passed"` // the flaky ones too
	Flaky       int    `json:"flaky"`
	Failed      int    `json:"failed"`
	Errored     int    `json:"errored"`
	Skipped     int    `json:"skipped"`
	Interrupted int    `json:"interrupted"`
	Wall        Millis `json:"wall_ms"`
	Cost        Cost   `json:"cost"`
}

// Count adds one result.
func (s *Summary) Count(r Result) {
	switch r.Status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Skipped:
		s.Skipped++
	case Interrupted:
		s.Interrupted++
	default: // also a status from a damaged record, of which nothing is known
		s.Errored++
	}
	if r.Flaky {
		s.Flaky++
	}
	s.Cost.Add(r.Cost)
}
