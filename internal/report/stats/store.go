// Package stats follows scenarios over many runs: how often they pass, what they
// cost, and which steps miss replay. Each run leaves a small file in stats/, so
// that no record has to be read again and the figures outlive "droidscene clean".
package stats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/record"
	"droidscene/internal/report/text"
)

const (
	// DefaultRuns is how far back the report's chart and the stats command look.
	DefaultRuns = 20
	// KeptRuns is how many runs' files stay.
	KeptRuns = 200

	format = 1
)

// A run is the content of one file.
type run struct {
	Format  int       `json:"format"`
	Time    time.Time `json:"time"`
	Results []result  `json:"results"`
}

type result struct {
	scenarioKey
	Name string `json:"name"`
	Result
	Misses []miss `json:"misses,omitempty"`
}

type scenarioKey struct {
	File    string `json:"file"`
	Example string `json:"example,omitempty"`
}

func keyOf(j event.Job) scenarioKey { return scenarioKey{text.Link(".", j.File), j.Example} }

type miss struct {
	Step  string `json:"step"`
	Place string `json:"place"`
	Why   string `json:"why"`
}

// A Collector takes the figures of one run from its events.
type Collector struct {
	run    run
	misses map[int][]miss // by job
}

// Handle takes in one event.
func (c *Collector) Handle(e event.Event) {
	if c.misses == nil {
		c.run, c.misses = run{Format: format, Time: e.Time}, map[int][]miss{}
	}
	switch body := e.Body.(type) {
	case *event.StepEnded:
		// A retry never reads the cache, so its misses say nothing about a step.
		if body.Replay.Misses > 0 && body.Replay.Why != "" && e.Attempt <= 1 {
			c.misses[e.Job] = append(c.misses[e.Job], miss{text.Head(body.Label, 160), body.Place.String(), body.Replay.Why})
		}
	case *event.JobEnded:
		if body.Status != event.Skipped && body.Status != event.Interrupted {
			c.run.Results = append(c.run.Results, result{keyOf(body.Job), cmp.Or(body.Job.Name, body.Job.File), Result{
				Time: e.Time.Truncate(time.Second), Status: body.Status, Flaky: body.Flaky, Took: body.Cost.Total,
				Calls: body.Cost.Calls, Tokens: body.Cost.InputTokens + body.Cost.OutputTokens,
			}, c.misses[body.Job.ID]})
		}
		delete(c.misses, body.Job.ID)
	}
}

// Save adds the run to runDir's statistics, and gives its record the trends of its scenarios.
func (c *Collector) Save(runDir string, r record.Record) error {
	if err := writeJSON(pathOf(runDir, r), c.run); err != nil {
		return err
	}
	files := runFiles(runDir)
	for _, id := range slices.Sorted(maps.Keys(files))[:max(0, len(files)-KeptRuns)] {
		_ = os.Remove(files[id]) // another run may be doing the same
	}
	own := map[scenarioKey]bool{}
	for _, result := range c.run.Results {
		own[result.scenarioKey] = true
	}
	runs, _ := lastRuns(runDir, DefaultRuns) // "droidscene stats" names those that cannot be read
	for i := range runs {
		runs[i].Results = slices.DeleteFunc(runs[i].Results, func(r result) bool { return !own[r.scenarioKey] })
	}
	return writeJSON(r.TrendsPath(), sum(runs))
}

func pathOf(runDir string, r record.Record) string {
	return filepath.Join(runDir, "stats", r.ID()+".json")
}

func runFiles(runDir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(runDir, "stats"))
	for _, entry := range entries {
		if id := record.IDPattern.FindString(entry.Name()); id != "" && entry.Name() == id+".json" {
			files[id] = filepath.Join(runDir, "stats", entry.Name())
		}
	}
	return files
}

// Load sums up the last runs in runDir. The error names those that could not be read and were left out.
func Load(runDir string, last int) (Trends, error) {
	runs, err := lastRuns(runDir, last)
	trends := sum(runs)
	trends.keepTopMisses()
	return trends, err
}

func lastRuns(runDir string, last int) (runs []run, err error) {
	readers := map[string]func() (run, error){}
	// A run that was killed, or made by an older release, has only its record.
	for _, r := range record.List(filepath.Join(runDir, "log")) {
		readers[r.ID()] = func() (run, error) { return readRecord(runDir, r) }
	}
	for id, path := range runFiles(runDir) {
		readers[id] = func() (run, error) { return readFile(path) }
	}
	ids := slices.Sorted(maps.Keys(readers))
	for at, id := range slices.Backward(ids) {
		// Ids give the order only to the second.
		if len(runs) >= last && (at+1 == len(ids) || startOf(id) != startOf(ids[at+1])) {
			break
		}
		if r, unreadable := readers[id](); unreadable != nil {
			err = errors.Join(err, unreadable)
		} else if len(r.Results) > 0 {
			runs = append(runs, r)
		}
	}
	slices.SortStableFunc(runs, func(a, b run) int { return a.Time.Compare(b.Time) })
	return runs[max(0, len(runs)-last):], err
}

func startOf(id string) string { return id[:strings.LastIndex(id, "-")+1] }

func readRecord(runDir string, r record.Record) (run, error) {
	if r.IsMerged() {
		return run{}, nil
	}
	var c Collector
	ended := false
	err := r.Read(func(e event.Event) error {
		c.Handle(e)
		_, ended = e.Body.(*event.RunEnded)
		return nil
	}, "run_started", "step_ended", "job_ended", "run_ended")
	if err == nil && ended && record.IDPattern.MatchString(r.ID()) {
		_ = writeJSON(pathOf(runDir, r), c.run) // it only spares reading the record again
	}
	return c.run, err
}

func readFile(path string) (r run, err error) {
	if err = readJSON(path, &r); err == nil && r.Format != format {
		err = fmt.Errorf("%s has format %d, and this droidscene reads %d", path, r.Format, format)
	}
	return r, err
}

// OfRecord returns the trends of these jobs as they stood when the run ended, or nil if there are none.
func OfRecord(r record.Record, jobs []event.Job) *Trends {
	var trends Trends
	if readJSON(r.TrendsPath(), &trends) != nil {
		return nil
	}
	wanted := map[scenarioKey]bool{}
	for _, j := range jobs {
		wanted[keyOf(j)] = true
	}
	trends.Scenarios = slices.DeleteFunc(trends.Scenarios, func(s Scenario) bool { return !wanted[s.scenarioKey] })
	trends.Misses = slices.DeleteFunc(trends.Misses, func(m Miss) bool { return !wanted[m.scenarioKey] })
	trends.keepTopMisses()
	return &trends
}

// Merge gives a merged record the trends of its parts. Where two know a scenario, the one with more results wins.
func Merge(into record.Record, parts []record.Record) error {
	var all Trends
	best := map[scenarioKey]Scenario{}
	misses := map[scenarioKey][]Miss{}
	for _, part := range parts {
		var trends Trends
		if err := readJSON(part.TrendsPath(), &trends); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		all.Runs = max(all.Runs, trends.Runs)
		taken := map[scenarioKey]bool{}
		for _, s := range trends.Scenarios {
			if taken[s.scenarioKey] = len(s.Results) > len(best[s.scenarioKey].Results); taken[s.scenarioKey] {
				best[s.scenarioKey], misses[s.scenarioKey] = s, nil
			}
		}
		for _, m := range trends.Misses {
			if taken[m.scenarioKey] {
				misses[m.scenarioKey] = append(misses[m.scenarioKey], m)
			}
		}
	}
	all.Scenarios, all.Misses = slices.Collect(maps.Values(best)), slices.Concat(slices.Collect(maps.Values(misses))...)
	all.sort()
	return writeJSON(into.TrendsPath(), all)
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}
