package results

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"droidscene/event"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

type totals struct {
	Total         int          `json:"total"`
	Successful    int          `json:"successful"`
	Failed        int          `json:"failed"`
	PartialFailed int          `json:"partialFailed"`
	NotExecuted   int          `json:"notExecuted"`
	TotalDuration event.Millis `json:"totalDuration"`
	GeneratedAt   string       `json:"generatedAt"`
}

// An outcome has Midscene's fields, then ours.
type outcome struct {
	Success    bool         `json:"success"`
	ResultType string       `json:"resultType"`
	Output     string       `json:"output,omitempty"`
	Report     string       `json:"report,omitempty"`
	Error      string       `json:"error,omitempty"`
	Duration   event.Millis `json:"duration"`
	Status     event.Status `json:"status"`
	Device     event.Device `json:"device,omitzero"`
	App        string       `json:"app,omitempty"`
	AppVersion string       `json:"appVersion,omitempty"`
	Cost       event.Cost   `json:"cost"`
}

type scriptEntry struct {
	id     int
	Script string `json:"script"`
	outcome
	Flaky       bool           `json:"flaky,omitempty"`
	RetryReport string         `json:"retryReport,omitempty"`
	Attempts    []attemptEntry `json:"attempts,omitempty"`
}

type attemptEntry struct {
	Attempt int `json:"attempt"`
	outcome
}

// WriteSummary writes the run's summary and returns its path. name is relative
// to output/, or empty; reportOf gives a job's HTML report, if it has one.
func (w *Writer) WriteSummary(name string, run record.Record, reportOf func(event.Job) string) (path string, err error) {
	now := time.Now()
	if path = w.summaryPath(name); path == "" {
		if path, err = reserve(w.outputDir, "summary", now.UnixMilli()); err != nil {
			return "", err
		}
	}
	dir := filepath.Dir(path)
	sum, entries := totals{GeneratedAt: now.Format("1/2/2006, 3:04:05 PM")}, []scriptEntry{}
	err = run.Results(func(r *event.Result) error {
		describe := func(a event.Attempt) outcome {
			o := newOutcome(a)
			o.Report = text.Link(dir, reportOf(r.Job))
			if o.Output = text.Link(dir, w.outputs[[2]int{r.Job.ID, a.Number}]); filepath.IsLocal(o.Output) {
				o.Output = "./" + o.Output
			}
			return o
		}
		whole := text.Last(r)
		whole.Partial = whole.Partial && whole.Status == r.Status
		whole.Status, whole.Failure, whole.Cost = r.Status, r.Failure, r.Cost
		entry := scriptEntry{id: r.Job.ID, Script: text.Link(dir, r.Job.File), outcome: describe(whole), Flaky: r.Flaky}
		for _, a := range r.Attempts {
			entry.Attempts = append(entry.Attempts, attemptEntry{a.Number, describe(a)})
		}
		if len(r.Attempts) > 1 {
			entry.RetryReport = entry.Report
		} else if len(r.Attempts) == 0 && r.Status == event.Interrupted {
			entry.ResultType = "notExecuted"
		}
		sum.Total++
		sum.TotalDuration += r.Cost.Total
		*map[string]*int{"success": &sum.Successful, "failed": &sum.Failed, "partialFailed": &sum.PartialFailed, "notExecuted": &sum.NotExecuted}[entry.ResultType]++
		entries = append(entries, entry)
		return nil
	})
	if err != nil {
		return "", err
	}
	slices.SortFunc(entries, func(a, b scriptEntry) int { return cmp.Compare(a.id, b.id) })
	return path, writeJSON(path, struct {
		Format  int           `json:"format"`
		Summary totals        `json:"summary"`
		Results []scriptEntry `json:"results"`
	}{record.Format, sum, entries})
}

func (w *Writer) summaryPath(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.outputDir, name)
}

// RemoveSummary removes an earlier run's summary of this name.
func (w *Writer) RemoveSummary(name string) error { return removeJSON(w.summaryPath(name)) }

func newOutcome(a event.Attempt) outcome {
	o := outcome{Success: a.Status == event.Passed, ResultType: "failed", Duration: a.Cost.Total,
		Status: a.Status, Device: a.Device, App: a.App, AppVersion: a.AppVersion, Cost: a.Cost}
	switch {
	case o.Success:
		o.ResultType = "success"
		return o
	case a.Status == event.Skipped:
		o.ResultType = "notExecuted"
	case a.Partial:
		o.ResultType = "partialFailed"
	}
	for _, f := range text.Failures(a.Failure, a.Tasks) {
		o.Error = text.Join("; ", o.Error, f.Message)
	}
	return o
}
