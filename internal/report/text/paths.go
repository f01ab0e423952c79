package text

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
)

var notForFileName = regexp.MustCompile(`[\p{C}<>:"/\\|?*]`)

// FileName turns s into one element of a path that is valid on every system.
func FileName(s string) string {
	s = strings.ToValidUTF8(s[:min(len(s), 160)], "_")
	return cmp.Or(strings.Trim(notForFileName.ReplaceAllString(s, "_"), ". "), "_")
}

// Stem is a path's last element without its extension.
func Stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// Link is path as seen from dir, with forward slashes. It is absolute if no relative path leads there.
func Link(dir, path string) string {
	if path == "" {
		return ""
	}
	// Abs fails only with no working directory, and then Rel does too.
	dir, _ = filepath.Abs(dir)
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
