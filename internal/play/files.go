package play

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"droidscene/internal/atomicfile"
	"droidscene/loop"
)

// SaveUnder keeps files in a folder. A name that is taken gets a number, so that nothing is overwritten.
func SaveUnder(dir string) loop.FileSaver {
	return func(_ context.Context, name string, write func(io.Writer) error) (string, error) {
		if !filepath.IsLocal(name) {
			return "", fmt.Errorf("cannot keep a file as %.100q: the name leads out of the output folder", name)
		}
		first := filepath.Join(dir, name)
		path, extension := first, filepath.Ext(first)
		for n := 2; ; n++ {
			if _, err := os.Lstat(path); err != nil {
				break
			}
			path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(first, extension), n, extension)
		}
		// The cause matters more than the place when it is the device's.
		var cause error
		err := atomicfile.Write(path, func(w io.Writer) error {
			cause = write(w)
			return cause
		})
		if cause != nil {
			return "", cause
		}
		return path, err
	}
}

// FilesDir is where a run keeps the files that its steps pull.
func FilesDir(runDir, runID string) string { return filepath.Join(runDir, "output", "files", runID) }
