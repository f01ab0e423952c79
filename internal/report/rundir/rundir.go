// Package rundir looks after the run directory as a whole: what git sees of it, and its size.
package rundir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"droidscene/internal/atomicfile"
	"droidscene/internal/report/record"
)

// The patterns name only our own files, since the folder may hold the user's too.
const gitignore = `# Written by droidscene. Only cache/ is worth committing.
/.gitignore
/cache/.*
/demo/
/history.json*
/log/
/output/
/report/
/stats/
`

// IgnoreInGit gives dir a .gitignore, unless it has one or is the root of a repository.
func IgnoreInGit(dir string) error {
	for _, name := range []string{".gitignore", ".git"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil
		}
	}
	return atomicfile.WriteBytes(filepath.Join(dir, ".gitignore"), []byte(gitignore))
}

const large = 1e9

// IsLarge reports whether runs have left more than 1 GB in dir.
func IsLarge(dir string) bool {
	var total int64
	for _, name := range []string{"report", "log", "output", "cache"} {
		total += size(filepath.Join(dir, name), large-total)
	}
	return total > large
}

// size adds up the files under path, and stops once it is past limit.
func size(path string, limit int64) (total int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if total > limit {
			return fs.SkipAll
		}
		if err == nil && entry.Type().IsRegular() { // another process may be removing files
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// An Entry is a record, or a report with its files.
type Entry struct {
	Path     string
	IsRecord bool
	Bytes    int64
}

// Old lists the records and reports in dir that were last written before the
// given time. It knows them by a run's id in their names, and leaves out runs that are going on.
func Old(dir string, before time.Time) (old []Entry, err error) {
	add := func(path string, isRecord bool) { old = append(old, Entry{path, isRecord, size(path, 1<<62)}) }
	running := map[string]bool{}
	for _, r := range record.List(filepath.Join(dir, "log")) {
		running[r.ID()] = r.Running()
		if written, err := r.Written(); err == nil && written.Before(before) && !running[r.ID()] && record.IDPattern.FindString(r.ID()) == r.ID() {
			add(string(r), true)
		}
	}
	reports, err := os.ReadDir(filepath.Join(dir, "report"))
	if errors.Is(err, fs.ErrNotExist) {
		return old, nil
	}
	for _, entry := range reports {
		name := entry.Name()
		id := record.IDPattern.FindString(name)
		ours := entry.Type().IsRegular() && (strings.HasSuffix(name, id+".html") || strings.HasSuffix(name, id+".junit.xml")) ||
			entry.IsDir() && (strings.HasSuffix(name, id) || name == id+"-dumps")
		if info, err := entry.Info(); err == nil && id != "" && ours && !running[id] && info.ModTime().Before(before) {
			add(filepath.Join(dir, "report", name), false)
		}
	}
	return old, err
}
