// Package env reads settings from the environment and from a .env file.
//
// Every variable MIDSCENE_X may also be given as DROIDSCENE_X, which wins. Other
// packages ask only for the MIDSCENE_ name and leave that rule to this one.
package env

import (
	"os"
	"strings"
)

// Getenv is os.Getenv, except that DROIDSCENE_X answers for MIDSCENE_X if it is not empty.
func Getenv(name string) string { return Prefer(os.Getenv)(name) }

// Prefer applies Getenv's rule to any source of variables.
func Prefer(getenv func(string) string) func(string) string {
	return func(name string) string {
		if rest, theirs := strings.CutPrefix(name, "MIDSCENE_"); theirs {
			if value := getenv("DROIDSCENE_" + rest); value != "" {
				return value
			}
		}
		return getenv(name)
	}
}

// LookupEnv is os.LookupEnv under Getenv's rule.
func LookupEnv(name string) (string, bool) {
	if value := Getenv(name); value != "" {
		return value, true
	}
	return os.LookupEnv(name)
}
