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

// expected is a scenario's last time. One that is not known may be the longest of all.
func (h *history) expected(file string) time.Duration {
	if took := h.past[fileKey(file)].Took; took > 0 {
		return took.Duration()
	}
	return math.MaxInt64
}

// note records a result. A file that ran several times passed only if it always did.
func (h *history) note(r event.Result) {
	key := fileKey(r.Job.File)
	entry, known := h.fresh[key]
	entry.Passed = r.Status == event.Passed && (entry.Passed || !known)
	// Only a pass shows how long the whole scenario takes.
	if r.Status == event.Passed {
		entry.Took = max(entry.Took, r.Attempts[len(r.Attempts)-1].Cost.Total)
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
		file.Scenarios[key] = entry
	}
	data, err := json.MarshalIndent(file, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(h.path, append(data, '\n'))
}
