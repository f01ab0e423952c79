// Droidscene runs scenarios, written in plain words, on Android devices. See "droidscene help".
package main

import (
	"os"
	"runtime/debug"

	"droidscene/internal/cli"
)

func main() {
	// The heap is mostly pixel rows, which hold no pointers, so collecting often costs little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(35)
	}
	os.Exit(cli.Main(os.Args[1:]))
}
