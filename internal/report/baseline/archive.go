package baseline

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"droidscene/internal/atomicfile"
	"droidscene/internal/report/record"
)

// An archive is one zip file with the frames of a scenario's last pass at one screen size.
type archive struct {
	Format int              `json:"format"`
	Time   time.Time        `json:"time"`
	Steps  map[string]views `json:"steps"`
	files  *zip.ReadCloser
}

const (
	indexFile     = "index.json"
	archiveFormat = 1
)

func writeArchive(path string, passed time.Time, steps []step, run record.Record) error {
	index := archive{Format: archiveFormat, Time: passed, Steps: map[string]views{}}
	var frames []string
	for _, s := range steps {
		index.Steps[s.key] = s.views
		frames = append(frames, s.Before, s.After)
	}
	slices.Sort(frames)
	return atomicfile.Write(path, func(w io.Writer) error {
		files := zip.NewWriter(w)
		add := func(name string, data []byte) error {
			entry, err := files.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
			if err == nil {
				_, err = entry.Write(data)
			}
			return err
		}
		data, err := json.Marshal(index)
		err = errors.Join(err, add(indexFile, data))
		for _, id := range slices.Compact(frames) {
			// A frame that never came only means that its step has nothing to be compared with.
			if picture, missing := os.ReadFile(run.FramePath(id)); missing == nil && err == nil {
				err = add(id+".jpg", picture)
			}
		}
		return errors.Join(err, files.Close())
	})
}

func openArchive(path string) (*archive, error) {
	files, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	a := &archive{files: files}
	index, err := fs.ReadFile(files, indexFile)
	if err == nil {
		err = json.Unmarshal(index, a)
	}
	if err == nil && a.Format != archiveFormat {
		err = fmt.Errorf("%s has format %d", path, a.Format)
	}
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	return a, nil
}

func (a *archive) picture(id string) ([]byte, error) { return fs.ReadFile(a.files, id+".jpg") }

// prune removes the oldest archives beyond budget bytes. Another run may be doing the same, so errors mean nothing.
func prune(dir string, budget int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".zip" {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if budget -= file.Size(); budget < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
