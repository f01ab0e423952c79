// Package atomicfile replaces files so that a reader, or a crash, meets either the old content or the new.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Write replaces path with what fill writes, creating its folder if need be.
// Errors in writing are reported even if fill ignores them.
func Write(path string, fill func(io.Writer) error) error {
	if err := replace(path, fill); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func replace(path string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Renaming would put a plain file in the place of /dev/stdout, a pipe or a link.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return create(path, fill)
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()[:12]+".tmp")
	err := create(temporary, fill)
	if err == nil {
		err = rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// rename tries for a second, since Windows refuses to replace a file while someone is reading it.
func rename(from, to string) error {
	for pause := time.Millisecond; ; pause *= 2 {
		if err := os.Rename(from, to); !errors.Is(err, fs.ErrPermission) || pause > time.Second/2 {
			return err
		}
		time.Sleep(pause)
	}
}

func create(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}
