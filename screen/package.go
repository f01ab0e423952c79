package screen

import "strings"

// Package is the app in front, or "" when unknown.
func (i Info) Package() string {
	pkg, _, _ := strings.Cut(i.Activity, "/")
	return pkg
}
