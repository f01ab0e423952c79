package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"droidscene/event"
	"droidscene/internal/atomicfile"
	"droidscene/internal/report/text"
)

// paths hands out file names so that no two writers get the same one.
type paths struct {
	wanted map[string]int // by how many jobs
	taken  map[string]bool
}

// identity is equal for two spellings of one file, also where case is ignored.
func identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return strings.ToLower(path)
}

func (p *paths) want(path string) {
	if path != "" {
		p.wanted[identity(path)]++
	}
}

// claim returns path itself if no other job has it; else one with the job's variant or a number.
func (p *paths) claim(path string, j event.Job) string {
	if p.wanted[identity(path)] > 1 {
		path = withVariant(path, j)
	}
	free := path
	for n := 2; p.taken[identity(free)]; n++ {
		free = suffixed(path, fmt.Sprint(n))
	}
	p.taken[identity(free)] = true
	return free
}

// withVariant adds to path what tells a job from the others of its file: its example, device and repeat.
func withVariant(path string, j event.Job) string {
	variant := text.Join("-", j.Example, j.Serial)
	if j.Repeat > 0 {
		variant = text.Join("-", variant, fmt.Sprint("run-", j.Repeat))
	}
	if variant == "" {
		return path
	}
	return suffixed(path, text.FileName(variant))
}

func suffixed(path, suffix string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "-" + suffix + extension
}

// reserve creates dir/<stem>-<epoch ms>.json, counting up past names that any process has taken.
func reserve(dir, stem string, epochMillis int64) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	for ; ; epochMillis++ {
		path := filepath.Join(dir, fmt.Sprintf("%s-%d.json", text.FileName(stem), epochMillis))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.WriteString("{}\n")
		return path, errors.Join(err, file.Close())
	}
}

// removeJSON leaves alone whatever a run cannot have written.
func removeJSON(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if data, err := os.ReadFile(path); err != nil || !json.Valid(data) {
			return err
		}
		return os.Remove(path)
	}
	return nil
}

func writeJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}
