// Package maestro converts Maestro's flows into scenario files. What it cannot
// convert stays in place as an "unconverted" step, which the check refuses.
package maestro

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"droidscene/internal/atomicfile"
	"droidscene/internal/script"
)

// A Result is a whole import, before it is written.
type Result struct {
	Files []File
	Notes []Note // about the folder, and files that are no flows
}

// A File is one converted flow.
type File struct {
	Source, Path string // Source is empty for the file of helper flows
	Content      []byte
	Unreadable   bool // the source is not valid, so none of it was converted
	Notes        []Note
}

// A Note is something that the user should know about a place in a source.
type Note struct {
	File        string
	Line        int // 0 for the whole file
	Text        string
	Unconverted bool // otherwise it was converted, with a difference
}

func (n Note) String() string {
	if n.Line == 0 {
		return n.File + ": " + n.Text
	}
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Text)
}

// Whole reports whether every command of the file was converted.
func (f File) Whole() bool {
	return !slices.ContainsFunc(f.Notes, func(n Note) bool { return n.Unconverted })
}

const mostFiles = 20_000

// An importer holds the flows of one import.
type importer struct {
	root, out string             // absolute; the files keep their places under root
	flows     map[string]*source // by absolute path
	order     []*source
	notes     []Note
	helpers   map[string]bool // the helper flows in use
}

// Convert reads the flow or folder at path, and the flows that those run. It writes nothing.
func Convert(path, outDir string) (Result, error) {
	start, err := filepath.Abs(path)
	if err != nil {
		return Result{}, err
	}
	im := &importer{flows: map[string]*source{}, helpers: map[string]bool{}}
	if im.out, err = filepath.Abs(outDir); err != nil {
		return Result{}, err
	}
	if err := im.gather(path, start); err != nil {
		return Result{}, err
	}
	im.place()
	for _, s := range im.order {
		im.convert(s, 0)
	}
	result := Result{Notes: im.notes}
	for _, s := range im.order {
		result.Files = append(result.Files, File{Source: shown(s.path), Path: filepath.Join(outDir, s.target), Content: s.content, Unreadable: s.err != nil, Notes: s.notes})
	}
	if len(im.helpers) > 0 {
		result.Files = append(result.Files, File{Path: filepath.Join(outDir, helperFile), Content: helperFlows})
	}
	return result, nil
}

// gather reads every flow, and decides which of them are tests.
func (im *importer) gather(path, start string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	files := []string{start}
	if im.root = filepath.Dir(start); info.IsDir() {
		im.root = start
		if files, err = im.list(start); err != nil {
			return err
		}
	}
	w := workspace{dir: im.root}
	for _, file := range files {
		switch s := readSource(file); {
		case s.isFlow():
			im.add(s)
		case isConfig(file) && filepath.Dir(file) == start:
			im.notes = append(im.notes, w.read(s)...)
		default:
			im.notes = append(im.notes, Note{File: shown(file), Text: "skipped, since it is not a Maestro flow"})
		}
	}
	if len(im.order) == 0 {
		return fmt.Errorf(`%s holds no Maestro flow: a YAML file with "appId:", then "---", then a list of commands`, path)
	}
	for i := 0; i < len(im.order); i++ {
		for _, file := range im.order[i].runs() {
			if info, err := os.Stat(file); im.flows[file] == nil && err == nil && info.Mode().IsRegular() && len(im.order) < mostFiles {
				im.add(readSource(file))
			}
			if other := im.flows[file]; other != nil {
				other.isSubflow = true
			}
		}
	}
	for _, s := range im.order {
		_, listed := slices.BinarySearch(files, s.path)
		s.isTest = listed && w.selects(s)
	}
	return nil
}

func (im *importer) add(s *source) { im.flows[s.path], im.order = s, append(im.order, s) }

// list finds the YAML files in a folder, sorted.
func (im *importer) list(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (path == im.out || entry.Name() == "node_modules" || entry.Name()[0] == '.' && entry.Name() != ".maestro"):
			return fs.SkipDir
		case !entry.IsDir() && script.IsYAML(name):
			if files = append(files, path); len(files) > mostFiles {
				return fmt.Errorf("%s holds more than %d YAML files; import one of its folders", shown(dir), mostFiles)
			}
		}
		return nil
	})
	slices.Sort(files)
	return files, err
}

// place gives each flow its file and its name.
func (im *importer) place() {
	for _, s := range im.order {
		for !within(im.root, s.path) && im.root != filepath.Dir(im.root) {
			im.root = filepath.Dir(im.root)
		}
	}
	taken := map[string]bool{stem(helperFile): true}
	for _, s := range im.order {
		// A run passes over hidden folders.
		name := strings.TrimPrefix(strings.ReplaceAll("/"+relative(im.root, s.path), "/.", "/"), "/")
		s.name = stem(name)
		for n := 2; taken[strings.ToLower(s.name)]; n++ {
			s.name = fmt.Sprint(stem(name), "-", n)
		}
		taken[strings.ToLower(s.name)], s.target = true, s.name+".yaml"
	}
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func within(dir, path string) bool { return filepath.IsLocal(relative(dir, path)) }

// relative is path as seen from dir, with forward slashes.
func relative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

// shown is a path as the user would write it.
func shown(path string) string {
	if here, err := os.Getwd(); err == nil && within(here, path) {
		return relative(here, path)
	}
	return path
}

// Write writes the files. It writes none if one would replace a source or, without force, a file that differs.
func (r Result) Write(force bool) error {
	sources := map[int64][]os.FileInfo{} // by size, so that few need comparing
	for _, f := range r.Files {
		if info, err := os.Stat(f.Source); err == nil {
			sources[info.Size()] = append(sources[info.Size()], info)
		}
	}
	var changed []string
	for _, f := range r.Files {
		info, err := os.Stat(f.Path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if slices.ContainsFunc(sources[info.Size()], func(source os.FileInfo) bool { return os.SameFile(source, info) }) {
			return fmt.Errorf("%s is one of the flows to import; give -o another folder", f.Path)
		}
		if old, err := os.ReadFile(f.Path); err != nil || !bytes.Equal(old, f.Content) {
			changed = append(changed, f.Path)
		}
	}
	if len(changed) > 0 && !force {
		return fmt.Errorf("nothing was written, since files with other content are in the way (%d, the first is %s); give -o another folder, or replace them with --force", len(changed), changed[0])
	}
	for _, f := range r.Files {
		if err := atomicfile.WriteBytes(f.Path, f.Content); err != nil {
			return err
		}
	}
	return nil
}
