package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A file is one member of an archive.
type file struct {
	name string // with forward slashes
	mode fs.FileMode
	data []byte
}

// manual reads the documents and examples. It asks git, so that no stray .env or report is shipped.
func manual() ([]file, error) {
	list, err := output(nil, "git", "ls-files", "-z", "--", "README.md", "CHANGELOG.md", "LICENSE*", "docs", "scenarios", ":!*.go")
	if err != nil {
		return nil, err
	}
	var files []file
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == 0 }) {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
	}
	return files, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licences joins the licence files of every module that the binary links.
func licences(env []string) ([]byte, error) {
	list, err := output(env, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}", "./cmd/droidscene")
	if err != nil {
		return nil, err
	}
	root, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var text []byte
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n")))
	for _, line := range append(modules, "Go\t"+root) {
		module, dir, _ := strings.Cut(line, "\t")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s ====\n\n%s\n\n", module, entry.Name(), licence)
		}
	}
	return text, nil
}
