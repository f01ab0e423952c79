package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"mvdan.cc/sh/v3/interp"
)

const null = "/dev/null"

var (
	errMissing  = errors.New("No such file or directory") //nolint:staticcheck // Android's wording
	errReadOnly = errors.New("Read-only file system")     //nolint:staticcheck // Android's wording
	errFolder   = errors.New("Is a directory")            //nolint:staticcheck // Android's wording

	writable = []string{"/data/local/tmp", "/sdcard", "/storage/emulated/0"}
)

// Files is a phone's file system, in memory.
type Files struct {
	mu   sync.Mutex
	tree fstest.MapFS
}

// NewFiles returns a file system with only the usual folders.
func NewFiles() *Files {
	f := &Files{tree: fstest.MapFS{}}
	for _, dir := range append([]string{"/sdcard/Download", "/sdcard/Pictures", "/sdcard/DCIM"}, writable...) {
		f.tree[key(dir)] = &fstest.MapFile{Mode: fs.ModeDir | 0o771}
	}
	return f
}

// key turns a path, which the interpreter may have given the host's separators, into an fs.FS name.
func key(name string) string {
	if name = path.Clean("/" + filepath.ToSlash(name)); name == "/" {
		return "."
	}
	return name[1:]
}

// Read returns a file's content.
func (f *Files) Read(name string) ([]byte, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if file := f.tree[key(name)]; file != nil && !file.Mode.IsDir() {
		return slices.Clip(file.Data), true
	}
	return nil, name == null
}

// Write makes or replaces a file, and any folders above it.
func (f *Files) Write(name string, data []byte) error {
	if info, err := f.Stat(name); err == nil && info.IsDir() {
		return errFolder
	}
	return f.put(name, &fstest.MapFile{Data: data, Mode: 0o644})
}

func (f *Files) put(name string, file *fstest.MapFile) error {
	if !slices.ContainsFunc(writable, func(dir string) bool { return strings.HasPrefix(key(name)+"/", key(dir)+"/") }) {
		return errReadOnly
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tree[key(name)] = file
	return nil
}

// Remove deletes a file, or a folder with its content.
func (f *Files) Remove(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.tree, func(k string, _ *fstest.MapFile) bool { return strings.HasPrefix(k+"/", key(name)+"/") })
}

// Stat describes a file or folder.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tree.Stat(key(name))
}

// List returns the paths of all files, sorted.
func (f *Files) List() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var names []string
	for name, file := range f.tree {
		if !file.Mode.IsDir() {
			names = append(names, "/"+name)
		}
	}
	slices.Sort(names)
	return names
}

func (f *Files) readDir(_ context.Context, name string) ([]fs.DirEntry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tree.ReadDir(key(name))
}

func (f *Files) open(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	name = resolve(interp.HandlerCtx(ctx).Dir, name)
	data, exists := f.Read(name)
	var err error
	switch {
	case name == null:
	case flag&(os.O_WRONLY|os.O_RDWR) == 0:
		if !exists {
			err = errMissing
		}
	case flag&os.O_TRUNC != 0 || !exists:
		err = f.Write(name, nil)
	}
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: name, Err: err}
	}
	return &openFile{bytes.NewReader(data), f, name}, nil
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(filepath.ToSlash(dir), name)
}

// An openFile reads what the file held when it was opened, and writes to its end.
type openFile struct {
	io.Reader
	files *Files
	name  string
}

func (o *openFile) Write(data []byte) (int, error) {
	o.files.mu.Lock()
	defer o.files.mu.Unlock()
	if file := o.files.tree[key(o.name)]; file != nil {
		o.files.tree[key(o.name)] = &fstest.MapFile{Data: append(file.Data, data...), Mode: file.Mode}
	}
	return len(data), nil
}

func (o *openFile) Close() error { return nil }
