package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"droidscene/event"
	"droidscene/internal/atomicfile"
)

const (
	historyName    = "history.json"
	historyVersion = 1
)

var errNewerHistory = errors.New("it was written by a later release")

// A history holds each scenario's last time and result.
type history struct {
	path  string // "" if none is kept
	past  map[string]record
	fresh map[string]record // from this run
}

type record struct {
	Passed bool         `json:"passed"`
	Took   event.Millis `json:"ms,omitempty"`
	// Kinds are those of the devices on which it has passed with a model, and so has a cache; newest last.
	Kinds []string `json:"devices,omitempty"`
}

type historyFile struct {
	Version   int               `json:"version"`
	Scenarios map[string]record `json:"scenarios"`
}

// readHistory returns a usable history even with an error.
func readHistory(runDir string) (*history, error) {
	h := &history{fresh: map[string]record{}}
	if runDir == "" {
		return h, nil
	}
	h.path = filepath.Join(runDir, historyName)
	var err error
	h.past, err = h.read()
	return h, err
}

func (h *history) read() (map[string]record, error) {
	data, err := os.ReadFile(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file historyFile
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if file.Version > historyVersion {
		err = errNewerHistory
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read past results from %s: %w", h.path, err)
	}
	return file.Scenarios, nil
}

// fileKey names a scenario the same way however its path was spelt, and wherever the checkout is.
func fileKey(file string) string {
	if wd, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(wd, file); err == nil {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

// scenarioKey tells the rows of a file's examples apart too.
func scenarioKey(job event.Job) string {
	if job.Example == "" {
		return fileKey(job.File)
	}
	return fileKey(job.File) + "#" + job.Example
}

// cachedFor lists those of the kinds that a scenario has passed on, sorted.
func (h *history) cachedFor(job event.Job, kinds map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(h.past[scenarioKey(job)].Kinds)), func(kind string) bool { return !kinds[kind] })
}

func (h *history) knowsKinds() bool {
	for _, entry := range h.past {
		if len(entry.Kinds) > 0 {
			return true
		}
	}
	return false
}

func addKinds(kinds []string, newer ...string) []string {
	const most = 16
	kinds = append(slices.DeleteFunc(kinds, func(kind string) bool { return slices.Contains(newer, kind) }), newer...)
	return kinds[max(0, len(kinds)-most):]
}

// expected is a scenario's last time. One that is not known may be the longest of all.
func (h *history) expected(job event.Job) time.Duration {
	if took := h.past[scenarioKey(job)].Took; took > 0 {
		return took.Duration()
	}
	return math.MaxInt64
}

// note records a result. A file that ran several times passed only if it always did.
func (h *history) note(r event.Result, usesModel bool) {
	key := scenarioKey(r.Job)
	entry, known := h.fresh[key]
	entry.Passed = r.Status == event.Passed && (entry.Passed || !known)
	// Only a pass shows how long the whole scenario takes.
	if r.Status == event.Passed {
		last := r.Attempts[len(r.Attempts)-1]
		if entry.Took = max(entry.Took, last.Cost.Total); usesModel {
			entry.Kinds = addKinds(entry.Kinds, kindOf(last.Device))
		}
	}
	h.fresh[key] = entry
}

func (h *history) save() error {
	if h.path == "" || len(h.fresh) == 0 {
		return nil
	}
	if err := h.merge(); err != nil {
		return fmt.Errorf("cannot keep this run's times and failures: %w", err)
	}
	return nil
}

// merge reads the file again under a lock, since other shards may have ended meanwhile.
func (h *history) merge() error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o777); err != nil {
		return err
	}
	lock := flock.New(h.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	past, err := h.read()
	if errors.Is(err, errNewerHistory) {
		return err
	}
	file := historyFile{historyVersion, map[string]record{}}
	maps.Copy(file.Scenarios, past)
	for key, entry := range h.fresh {
		if entry.Took == 0 {
			entry.Took = past[key].Took
		}
		entry.Kinds = addKinds(past[key].Kinds, entry.Kinds...)
		file.Scenarios[key] = entry
	}
	data, err := json.MarshalIndent(file, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(h.path, append(data, '\n'))
}
