package script

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Expand turns files, folders and globs into scenario files, in order, duplicates kept.
// A pattern that matches nothing is an error.
func Expand(patterns []string) ([]string, error) {
	var files []string
	var failures []error
	for _, pattern := range patterns {
		found, err := expand(".", pattern)
		files, failures = append(files, found...), append(failures, err)
	}
	return files, errors.Join(failures...)
}

// expand expands one pattern, relative to dir.
func expand(dir, pattern string) ([]string, error) {
	whole := pattern
	if dir != "." && !filepath.IsAbs(pattern) {
		whole = filepath.Join(dir, pattern)
	}
	base, glob := whole, "**"
	if info, err := os.Stat(whole); err == nil && !info.IsDir() {
		return []string{whole}, nil
	} else if err != nil && !strings.ContainsAny(pattern, "*?[{") {
		return nil, fmt.Errorf("cannot read %q: %w", whole, bare(err))
	} else if err != nil {
		if base, glob = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern))); !filepath.IsAbs(pattern) {
			base = filepath.Join(dir, base)
		}
	}
	matches, err := doublestar.Glob(os.DirFS(base), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot expand %q: %w", whole, err)
	}
	var files []string
	for _, match := range slices.Sorted(slices.Values(matches)) {
		file := filepath.Join(base, match)
		if IsYAML(match) && !slices.Contains(strings.Split(match, "/"), "node_modules") && !isSupportFile(file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%q holds no scenario files (*.yaml or *.yml)", whole)
	}
	return files, nil
}

// IsYAML reports whether a file is named like a scenario.
func IsYAML(file string) bool {
	ending := strings.ToLower(filepath.Ext(file))
	return ending == ".yaml" || ending == ".yml"
}

// isSupportFile tells a batch file, a file of flows or a cache of Midscene's.
// One that cannot be read is kept, for Load to explain.
func isSupportFile(file string) bool {
	text, err := ReadFile(file)
	if err != nil || strings.Contains(text, "\ntasks:") {
		return false
	}
	root, _ := parse(file, text)
	return root != nil && root.get("tasks") == nil && (isLibrary(root) || root.get("files") != nil || root.get("midsceneVersion") != nil)
}
